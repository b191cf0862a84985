"""The real agent chart, playing on the simulator with its real guards and actions."""

import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from hsm import Chart, Machine
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperscape.sim import SimServer
from machines import agent_chart
from states import Mind


class TimedMachine(Machine[Mind]):
    """Adds up the time spent inside the machine, apart from the simulator and the codec."""

    seconds = 0.0
    inputs = 0

    def send(self, event: object) -> None:
        self._timed(super().send, event)

    def advance(self, now: float) -> None:
        if self.next_deadline <= now:
            self._timed(super().advance, now)
        else:
            super().advance(now)

    def _timed(self, call: Callable[[Any], None], argument: object) -> None:
        began = time.thread_time()
        call(argument)
        self.seconds += time.thread_time() - began
        self.inputs += 1


def measure_agent(seconds: float) -> dict[str, object]:
    """Plays the same game twice: on an empty plan table, and then on the one that this left."""
    agent_chart.cache_clear()
    began = time.process_time()
    chart = agent_chart()
    build = time.process_time() - began
    planning: list[float] = []
    with patch.object(chart.planner, "extend", _timing(chart.planner.extend, planning)):
        _play(chart, seconds)
    warm = _play(chart, seconds)
    return {
        "agent_states": len(chart.states),
        "agent_transitions": len(chart.transitions),
        "agent_build_ms": round(build * 1e3, 2),
        "agent_planning_ms": round(sum(planning) * 1e3, 2),
        "agent_plans": chart.planner.size,
        "agent_events": warm.inputs,
        "agent_events_per_second": round(warm.inputs / warm.seconds),
    }


def _timing(call: Callable[..., object], seconds: list[float]) -> Callable[..., object]:
    def timed(*arguments: object) -> object:
        began = time.thread_time()
        result = call(*arguments)
        seconds.append(time.thread_time() - began)
        return result

    return timed


def _play(chart: Chart[Mind], seconds: float) -> TimedMachine:
    server = SimServer(seed=1)
    session = Session(epoch=server.epoch, chart=chart)
    agent = session.agent
    agent.machine = machine = TimedMachine.restore(chart, agent.mind, agent.machine.save())
    simulation = Simulation(server)
    simulation.add(session)
    simulation.run(seconds)
    return machine
