"""Plays a bot on the simulator, to make journals and to be watched."""

from attrs import frozen

from hsm import Chart, State
from hyperbot.journal import JournalWriter
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperscape.sim import SimServer
from machines import parse_goal
from states import Goal, GoalMachine, Settings
from states.messages import Answer, Order

REASON = "it pays <b>well</b>\x1b[31m"


def first_offer(session, question):
    return Answer((question.offers[0].id,), REASON, tokens=420), 1.5


def start(watchers, *, faults=False, chart=None, goal=None, token=None, **settings):
    server = SimServer(seed=1, faults=faults)
    simulation = Simulation(server, oracle=first_offer)
    session = Session(
        Settings(patient=True, has_chooser=True, **settings),
        epoch=server.epoch,
        token=token,
        chart=chart,
        watchers=watchers,
    )
    simulation.add(session)
    if goal:
        simulation.send(session, Order(parse_goal(goal)[0] if isinstance(goal, str) else goal))
    return simulation, session


def record(path, seconds, **options):
    with JournalWriter(path) as journal:
        simulation, session = start([journal], **options)
        simulation.run(seconds)
    return session


@frozen
class Rest(Goal):
    naps: int = 1


def stray_chart():
    root = State("door")
    root.state("shut")
    return Chart(root)


def resting_machine():
    resting = GoalMachine("resting", Rest)
    resting.state("napping").after(5.0, to=resting.done)
    return resting
