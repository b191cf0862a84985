"""Every transition of the agent chart fires at least once, with every promise checked.

A failure names the transitions that were missed. Add a walk for each to walks.py.
"""

from functools import partial

import pytest

from hsm.coverage import Coverage
from hyperbot.testing import AgentTrial, Mishap, Serve, Wait, sweep
from hyperbot.testing.stand_in import ME
from hyperscape.packets import MoveStepped
from machines import agent_chart
from tests.hyperbot.testing.walks import AROUND_THEM, MACHINES

CHART = agent_chart()
BUSY = CHART.find("connection.online.activity.busy")


@pytest.mark.parametrize("name", MACHINES)
def test_every_transition_of_a_machine_fires(name):
    cover(CHART.find(f"{BUSY}.{name}").subtree(), MACHINES[name])


def test_every_other_transition_fires():
    inside = {state for name in MACHINES for state in CHART.find(f"{BUSY}.{name}").subtree()}
    cover([state for state in CHART.states if state not in inside], AROUND_THEM)


def cover(states, part):
    coverage = Coverage(CHART, states)
    new_trial = partial(AgentTrial, observer=coverage)

    def play(scenario):
        trial = new_trial(scenario.start)
        trial.play(scenario.script)
        return trial

    for state, route in sweep(part.swept, new_trial, set(coverage.states)).items():
        if state.path.endswith("leg.moving"):
            play(route).play([Mishap.DAWDLE, Serve(30)])
        elif state.path.endswith("leg.requested"):
            outlast_a_deaf_server(play(route))
    for walk in part.walks.values():
        play(walk)
    assert not coverage.missed_transitions, str(coverage)


def outlast_a_deaf_server(trial):
    """A journey would give up before it reconnects, unless a step nearer renews its patience."""
    trial.play([Wait(37)])
    mind = trial.agent.mind
    nearer = mind.world.tile.toward(mind.trip.destination.tile, 1)
    trial.play([MoveStepped(ME, 99, nearer), Wait(80)])
