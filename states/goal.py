"""Goals are data: what to achieve, apart from the machine that achieves it."""

from collections import Counter
from collections.abc import Mapping
from enum import IntEnum, StrEnum
from typing import ClassVar

from attrs import Factory, define, frozen

from hyperscape.view import WorldView


class Priority(IntEnum):
    LOW = 3
    MEDIUM = 5
    HIGH = 9
    HIGHEST = 10


@frozen
class Goal:
    """Subclass this as a frozen attrs class of plain fields, so that it can be stored."""

    priority: ClassVar[Priority] = Priority.MEDIUM
    fills_bag: ClassVar[bool] = False
    """Whether banking must leave it room to gather."""

    def __str__(self) -> str:
        return type(self).__name__.lower()

    @property
    def topic(self) -> str:
        """What failures are counted under: its name, without the part that says how much."""
        return str(self)

    def counts(self, event: object) -> Mapping[str, int]:
        """What an event adds to the tally, while this goal is the current one."""
        return {}

    def progress(self, world: WorldView, tally: Counter[str]) -> tuple[int, int | None]:
        """How much is done, and of how much. None stands for a goal without an end."""
        return 0, 1

    def inputs(self, world: WorldView, tally: Counter[str]) -> Mapping[str, int]:
        """The items that should stay in the bag through a trip to the bank."""
        return {}


class Origin(StrEnum):
    ORDER = "order"
    CHOICE = "choice"  # the model's, or the rules'
    ERRAND = "errand"  # a guard's: it interrupts another goal, which outlives its failure
    STEP = "step"  # a sub-goal: its parent fails with it


@define(eq=False)
class Pursuit:
    """A goal with its progress. This is what survives an interruption or a restart."""

    goal: Goal
    origin: Origin
    tally: Counter[str] = Factory(Counter)
    started: float = 0.0
    ticket: int = 0
    """The number of the order that asked for it."""

    def progress(self, world: WorldView) -> tuple[int, int | None]:
        return self.goal.progress(world, self.tally)

    def is_met(self, world: WorldView) -> bool:
        done, target = self.progress(world)
        return target is not None and done >= target


@frozen
class Offer:
    """Something that is possible now, with an end and an estimate."""

    id: str
    goals: tuple[Goal, ...]
    summary: str
    minutes: float
    xp: int
    unlocks: str = ""
    risk: str = ""

    @property
    def priority(self) -> Priority:
        return self.goals[0].priority

    @property
    def xp_per_hour(self) -> float:
        return 60 * self.xp / self.minutes
