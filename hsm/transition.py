"""A transition, and the four things that can trigger one."""

from typing import TYPE_CHECKING, Any

import attrs

from hsm.callbacks import Callback, InConfiguration
from hsm.errors import Location

if TYPE_CHECKING:
    from hsm.states import State


@attrs.frozen(eq=False)
class Timer:
    """A state's deadline. An observer receives it as the event when it fires."""

    state: State[Any]
    delay: float | Callback
    restart_on: tuple[type, ...]

    def __str__(self) -> str:
        delay = self.delay.name if isinstance(self.delay, Callback) else f"{self.delay:g} s"
        since = f" since {_names(self.restart_on)}" if self.restart_on else ""
        return f"after {delay}{since}"


@attrs.frozen
class Done:
    """The event that `state` has reached `final`, or that all its regions have finished."""

    state: State[Any]
    final: State[Any] | None = None

    def __str__(self) -> str:
        return self.final.name if self.final else "done"


type Trigger = tuple[type, ...] | Timer | Done | None
"""What a transition waits for: event classes, a timer, a state's end, or nothing."""

type Stimulus = type | Timer | Done | None
"""What a machine reacts to. Plans are filed under it."""


@attrs.frozen
class Condition:
    """A guard, and the answer that lets its transition fire."""

    guard: Callback | InConfiguration
    expected: bool

    def __str__(self) -> str:
        return self.guard.name if self.expected else f"not {self.guard.name}"


@attrs.frozen(eq=False, repr=False)
class Transition[C]:
    """One arrow of a chart. Made by `State.on`, `always`, `after` and `on_done`."""

    source: State[C]
    trigger: Trigger
    conditions: tuple[Condition, ...]
    targets: tuple[State[C], ...]
    actions: tuple[Callback, ...]
    raises: tuple[object, ...]
    internal: bool
    declared: Location

    def responds_to(self, stimulus: Stimulus) -> bool:
        trigger = self.trigger
        if isinstance(trigger, tuple):
            kind = Done if isinstance(stimulus, Done) else stimulus
            return isinstance(kind, type) and issubclass(kind, trigger)
        if isinstance(trigger, Done) and isinstance(stimulus, Done):
            return trigger.state is stimulus.state and trigger.final in (None, stimulus.final)
        return trigger is stimulus

    @property
    def stimuli(self) -> tuple[Stimulus, ...]:
        """The most general things that it responds to."""
        return self.trigger if isinstance(self.trigger, tuple) else (self.trigger,)

    def competes_with(self, other: Transition[C]) -> bool:
        """Whether one event could trigger both."""
        return any(map(self.responds_to, other.stimuli)) or any(
            map(other.responds_to, self.stimuli)
        )

    @property
    def cause(self) -> str:
        """The trigger in words. Empty for an eventless transition."""
        if isinstance(self.trigger, tuple):
            return _names(self.trigger)
        return str(self.trigger or "")

    def __str__(self) -> str:
        guards = f" [{' and '.join(map(str, self.conditions))}]" if self.conditions else ""
        targets = f" -> {', '.join(map(str, self.targets))}" if self.targets else ""
        return f"{self.source}: {self.cause or 'always'}{guards}{targets}"

    def __repr__(self) -> str:
        return f"<Transition {self}>"


def _names(classes: tuple[type, ...]) -> str:
    return " | ".join(kind.__name__ for kind in classes)
