"""Guards and actions: the user's functions, with their names and their arity."""

import inspect
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

if TYPE_CHECKING:
    from hsm.states import State


@attrs.frozen
class Callback:
    """A guard, an action or a delay. Two are equal when they call the same function."""

    function: Callable[..., Any]
    takes_event: bool
    name: str = attrs.field(eq=False)
    doc: str = attrs.field(eq=False)

    @classmethod
    def of(cls, function: object, *, may_take_event: bool = False) -> Callback:
        """Inspects a function once. Raises TypeError if the engine could not call it."""
        if not callable(function):
            raise TypeError(f"{function!r} is not a function")
        named: object = function
        if isinstance(function, partial) and not hasattr(function, "__name__"):
            named = function.func
        name = str(getattr(named, "__name__", type(named).__name__))
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"{name} is async, and a machine never waits")
        takes_event = not _accepts(function, arguments=1)
        if takes_event and not (may_take_event and _accepts(function, arguments=2)):
            also = " or (context, event)" if may_take_event else ""
            raise TypeError(f"{name} must take (context){also}")
        return cls(function, takes_event, name, first_line(named.__doc__))

    def __hash__(self) -> int:
        return hash(getattr(self.function, "__code__", self.name))  # it may be unhashable


@attrs.frozen
class InConfiguration:
    """A guard on which states are active. It is answered when a step is planned."""

    subject: State[Any] | str

    @property
    def name(self) -> str:
        if isinstance(self.subject, str):
            return f"tagged({self.subject})"
        return f"active({self.subject.name})"

    @property
    def doc(self) -> str:
        if isinstance(self.subject, str):
            return f"A state tagged {self.subject} is active."
        return f"The state {self.subject} is active."

    def holds(self, states: Collection[State[Any]]) -> bool:
        if isinstance(self.subject, str):
            return any(self.subject in state.tags for state in states)
        return self.subject in states


def active(state: State[Any]) -> InConfiguration:
    """A guard that holds while `state` is active: SCXML's `In`."""
    return InConfiguration(state)


def tagged(tag: str) -> InConfiguration:
    """A guard that holds while any active state has `tag`."""
    return InConfiguration(tag)


type Several[T] = T | tuple[T, ...]
type Action[C] = Callable[[C], object]
type Guard[C] = Callable[[C], bool] | InConfiguration
type Actions[C] = Several[Action[C]] | None
type Guards[C] = Several[Guard[C]] | None
type EventActions[C, E] = Several[Action[C] | Callable[[C, E], object]] | None
type EventGuards[C, E] = Several[Guard[C] | Callable[[C, E], bool]] | None


def several[T](value: T | tuple[T, ...] | None) -> tuple[T, ...]:
    """Reads an argument that may be nothing, one thing or a plain tuple of things."""
    if value is None:
        return ()
    # An event may itself be a named tuple, so the test is on the exact type.
    return value if type(value) is tuple else (value,)  # type: ignore[return-value]


def first_line(doc: str | None) -> str:
    return (doc or "").strip().partition("\n")[0]


def _accepts(function: Callable[..., object], *, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    except ValueError:  # some builtins do not describe themselves
        return arguments == 1
    return True
