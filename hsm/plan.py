"""Plans: what a machine looks up, in place of working out, when something happens."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Final

import attrs

from hsm.callbacks import Callback, InConfiguration
from hsm.states import History, State
from hsm.transition import Stimulus, Timer, Transition

type Question = Callback | History[Any]
"""What only a running machine knows: a guard's answer, or what a history remembers."""


@attrs.define(eq=False)
class Configuration[C]:
    """A set of active states, shared by all the machines that are in it."""

    active: tuple[State[C], ...]
    leaves: tuple[State[C], ...]
    tags: frozenset[str]
    finished: bool
    restless: bool
    """Whether an active state has an eventless transition."""
    plans: dict[Stimulus, Plan[C]] = attrs.field(factory=dict, repr=False)


@attrs.frozen
class Answer[C]:
    """What a guard said when it was asked for a transition."""

    transition: Transition[C]
    guard: Callback | InConfiguration
    answer: bool


@attrs.frozen(eq=False, repr=False)
class Step[C]:
    """One microstep. It is planned once, and every machine that takes it shares it."""

    configuration: Configuration[C]
    transitions: tuple[Transition[C], ...] = ()
    exited: tuple[State[C], ...] = ()
    entered: tuple[State[C], ...] = ()
    answers: tuple[Answer[C], ...] = ()
    actions: tuple[tuple[Callable[..., object], bool], ...] = ()
    """Each function to call, and whether it takes the event."""
    raised: tuple[tuple[Stimulus, object], ...] = ()
    remembered: tuple[tuple[History[C], tuple[State[C], ...]], ...] = ()
    stopped: tuple[Timer, ...] = ()
    started: tuple[Timer, ...] = ()
    has_sequel: bool = attrs.field(init=False)
    """Whether anything is left to do once the actions have run."""

    @has_sequel.default
    def _has_sequel(self) -> bool:
        changes = self.raised or self.remembered or self.stopped or self.started
        return bool(changes) or self.configuration.restless

    @property
    def active(self) -> tuple[State[C], ...]:
        """The states that are active after the step, in document order."""
        return self.configuration.active

    @property
    def leaves(self) -> tuple[State[C], ...]:
        return self.configuration.leaves

    @property
    def tags(self) -> frozenset[str]:
        return self.configuration.tags

    def __repr__(self) -> str:
        return f"<Step to {', '.join(map(str, self.leaves))}>"


@attrs.define(eq=False)
class Fork[C]:
    """A question in a decision tree. A branch is planned when its answer is first given."""

    question: Question
    known: dict[Question, object]
    """The answers that lead here."""
    branches: dict[object, Plan[C]] = attrs.field(factory=dict)
    simple_guard: Callable[[C], object] | None = attrs.field(init=False, default=None)
    """The function to call, in the common case of a guard on the context alone."""

    def __attrs_post_init__(self) -> None:
        if isinstance(self.question, Callback) and not self.question.takes_event:
            self.simple_guard = self.question.function


class Unplanned(Enum):
    """What a look-up gives when no machine has come this way yet."""

    UNPLANNED = auto()


UNPLANNED: Final = Unplanned.UNPLANNED


type Plan[C] = Step[C] | Fork[C] | None
"""None means that nothing happens."""
