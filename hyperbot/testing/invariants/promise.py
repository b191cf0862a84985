"""What a promise is shown."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from hsm import Step
from machines import Agent
from states import Command, Mind

EPSILON = 1e-6
"""Seconds by which sums of floats may differ."""


class Moment(NamedTuple):
    """One microstep of the chart."""

    step: Step[Mind]
    event: object
    sent: Sequence[Command]
    """What its actions sent."""
    was_locked: bool

    def raises(self, kind: type) -> bool:
        return any(isinstance(event, kind) for _, event in self.step.raised)

    def is_in(self, *names: str) -> bool:
        return any(state.name in names for state in self.step.active)

    def enters(self, name: str) -> bool:
        return any(state.name == name for state in self.step.entered)


class Promise:
    """Follows one agent. A hook returns what is wrong, or None. Override the ones that you need.

    A promise keeps its own account of what happened, and never asks the guard that it checks.
    """

    id: ClassVar[str]

    def __init__(self, agent: Agent) -> None:
        self.agent, self.mind, self.world = agent, agent.mind, agent.mind.world

    def on_event(self, event: object) -> str | None:
        """The world view has taken a packet in, and the chart is about to get this event."""
        return None

    def on_step(self, moment: Moment) -> str | None:
        """The chart has made a microstep."""
        return None

    def on_traffic(self, item: object) -> str | None:
        """Once the chart has settled: each input and each command, in their true order."""
        return None

    def at_rest(self) -> str | None:
        """The agent has dealt with an input, or with the passing of time."""
        return None

    def on_departure(self, kind: type, now: float) -> str | None:
        """A request of this class has left the pacer."""
        return None
