"""The real agent chart, playing on the simulator with its real guards and actions."""

import time
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

from hsm import Chart, Machine
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperscape.sim import SimServer
from machines import agent_chart
from states import Mind


class Stopwatch:
    seconds = 0.0
    calls = 0

    def time(self, call: Callable[..., object], *arguments: object) -> object:
        began = time.thread_time()
        result = call(*arguments)
        self.seconds += time.thread_time() - began
        self.calls += 1
        return result


class TimedMachine(Machine[Mind]):
    """Adds up the time spent inside the machine, apart from the simulator and the codec."""

    watch: Stopwatch

    def send(self, event: object) -> None:
        self.watch.time(super().send, event)

    def advance(self, now: float) -> None:
        if self.next_deadline <= now:
            self.watch.time(super().advance, now)
        else:
            super().advance(now)


def measure_agent(seconds: float) -> dict[str, object]:
    """Plays the same game twice: on an empty plan table, and then on the one that this left."""
    agent_chart.cache_clear()
    began = time.process_time()
    chart = agent_chart()
    build = time.process_time() - began
    planning = Stopwatch()
    with patch.object(chart.planner, "extend", partial(planning.time, chart.planner.extend)):
        _play(chart, seconds)
    warm = _play(chart, seconds)
    return {
        "agent_states": len(chart.states),
        "agent_transitions": len(chart.transitions),
        "agent_build_ms": round(build * 1e3, 2),
        "agent_planning_ms": round(planning.seconds * 1e3, 2),
        "agent_plans": chart.planner.size,
        "agent_events": warm.calls,
        "agent_events_per_second": round(warm.calls / warm.seconds),
    }


def _play(chart: Chart[Mind], seconds: float) -> Stopwatch:
    server = SimServer(seed=1)
    session = Session(epoch=server.epoch, chart=chart)
    agent = session.agent
    agent.machine = machine = TimedMachine.restore(chart, agent.mind, agent.machine.save())
    machine.watch = Stopwatch()
    simulation = Simulation(server)
    simulation.add(session)
    simulation.run(seconds)
    return machine.watch
