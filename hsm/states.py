"""States, and the sentences that declare a chart."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, TypedDict, Unpack, overload

from hsm.callbacks import (
    Actions,
    Callback,
    EventActions,
    EventGuards,
    Guards,
    InConfiguration,
    Several,
    several,
)
from hsm.errors import ChartError, Location, declaring_line
from hsm.transition import Condition, Done, Timer, Transition, Trigger

in_document_order = attrgetter("document_order")


class StateOptions[C](TypedDict, total=False):
    """The keyword arguments of `State`, for builders and subclasses to pass on."""

    enter: Actions[C]
    exit: Actions[C]
    tags: Iterable[str]
    raises: object
    doc: str | None
    fold: bool


class Reaction[C, E](TypedDict, total=False):
    """The keyword arguments of `State.on`, for an event of type E."""

    when: EventGuards[C, E]
    unless: EventGuards[C, E]
    to: Several[State[C]] | None
    do: EventActions[C, E]
    raises: object
    internal: bool


class State[C]:
    """A state whose guards and actions take a context of type C.

    It is compound once it has children, and starts in the first unless `initial` says otherwise.
    `raises` is put on the internal queue on entry. `fold` draws it as one box in its parent.
    """

    def __init__(
        self,
        name: str,
        *,
        enter: Actions[C] = None,
        exit: Actions[C] = None,
        tags: Iterable[str] = (),
        raises: object = None,
        doc: str | None = None,
        fold: bool = False,
    ) -> None:
        self.name = name
        self.declared = declaring_line(self)
        self.parent: State[C] | None = None
        self.children: tuple[State[C], ...] = ()
        self.histories: tuple[History[C], ...] = ()
        self.transitions: tuple[Transition[C], ...] = ()
        self.timers: tuple[Timer, ...] = ()
        self.initial_targets: tuple[State[C], ...] = ()
        self.initial_actions: tuple[Callback, ...] = ()
        self.document_order = -1  # numbered by Chart, which thereby freezes the state
        if not isinstance(name, str) or not name:
            raise ChartError(f"{self.declared}: a state's name must be text, not {name!r}")
        self.entry_actions = self._callbacks(enter, self.declared)
        self.exit_actions = self._callbacks(exit, self.declared)
        self.tags = frozenset([tags] if isinstance(tags, str) else tags)
        self.raises = self._events(raises, self.declared)
        self.doc = doc
        self.fold = fold

    def add[S: State[Any]](self, child: S) -> S:
        """Makes a free-standing state the next child of this one."""
        line = self._declaration()
        if child.parent is not None or child.document_order >= 0 or child in self.lineage():
            raise self.error(f"cannot adopt '{child}', which already has its place", line)
        if isinstance(child, History):
            self.histories += (child,)
        else:
            self.children += (child,)
        child.parent = self
        return child

    def state(self, name: str, **options: Unpack[StateOptions[C]]) -> State[C]:
        """Adds a child."""
        return self.add(State(name, **options))

    def parallel(self, name: str, **options: Unpack[StateOptions[C]]) -> Parallel[C]:
        """Adds a child whose own children are all active at once."""
        return self.add(Parallel(name, **options))

    def final(self, name: str, **options: Unpack[StateOptions[C]]) -> Final[C]:
        """Adds a child that ends this state: reaching it triggers `on_done`."""
        return self.add(Final(name, **options))

    def history(
        self, name: str, *, deep: bool = False, default: Several[State[C]] | None = None
    ) -> History[C]:
        """Adds a target that stands for wherever this state was when it was last left."""
        return self.add(History(name, deep=deep, default=default))

    def initial(self, *targets: State[C], do: Actions[C] = None) -> None:
        """Says where this state starts. `do` runs after its entry actions, when it starts there."""
        line = self._declaration()
        self.initial_targets = self._states(targets, line)
        self.initial_actions = self._callbacks(do, line)

    # Short tuples are spelt out so that mypy infers a union of the classes, not their common base.
    @overload
    def on[E](
        self, event: Several[type[E]], **options: Unpack[Reaction[C, E]]
    ) -> Transition[C]: ...
    @overload
    def on[E, F](
        self, event: tuple[type[E], type[F]], **options: Unpack[Reaction[C, E | F]]
    ) -> Transition[C]: ...
    @overload
    def on[E, F, G](
        self, event: tuple[type[E], type[F], type[G]], **options: Unpack[Reaction[C, E | F | G]]
    ) -> Transition[C]: ...
    def on(
        self,
        event: Several[type],
        *,
        when: EventGuards[C, Any] = None,
        unless: EventGuards[C, Any] = None,
        to: Several[State[C]] | None = None,
        do: EventActions[C, Any] = None,
        raises: object = None,
        internal: bool = False,
    ) -> Transition[C]:
        """Reacts to instances of a class. Without `to`, no state is left or entered.

        An `internal` transition to a descendant does not leave this (compound) state.
        """
        classes = self._classes(event)
        if not classes:
            raise self.error("on() needs an event class", declaring_line())
        return self._transition(classes, when, unless, to, do, raises, internal)

    def always(
        self,
        *,
        when: Guards[C] = None,
        unless: Guards[C] = None,
        to: Several[State[C]] | None = None,
        do: Actions[C] = None,
        raises: object = None,
        internal: bool = False,
    ) -> Transition[C]:
        """Fires as soon as its guards allow. They are asked after every event and microstep."""
        return self._transition(None, when, unless, to, do, raises, internal)

    def after(
        self,
        delay: float | Callable[[C], float],
        *,
        restart_on: Several[type] | None = None,
        when: Guards[C] = None,
        unless: Guards[C] = None,
        to: Several[State[C]] | None = None,
        do: Actions[C] = None,
        raises: object = None,
        internal: bool = False,
    ) -> Transition[C]:
        """Fires `delay` seconds after entry, or after the latest `restart_on` event.

        Transitions with an equal delay and `restart_on` share one timer and are tried in order.
        """
        line = self._declaration()
        if not callable(delay) and not (isinstance(delay, int | float) and delay >= 0):
            raise self.error(f"a delay is 0 seconds or more, or a function, not {delay!r}", line)
        wait = self._callbacks(delay, line)[0] if callable(delay) else delay
        restarts = self._classes(restart_on)
        for timer in self.timers:
            if timer.delay == wait and set(timer.restart_on) == set(restarts):
                break
        else:
            timer = Timer(self, wait, restarts)
            self.timers += (timer,)
        return self._transition(timer, when, unless, to, do, raises, internal)

    def on_done(
        self,
        final: State[C] | None = None,
        *,
        when: Guards[C] = None,
        unless: Guards[C] = None,
        to: Several[State[C]] | None = None,
        do: Actions[C] = None,
        raises: object = None,
        internal: bool = False,
    ) -> Transition[C]:
        """Fires when this state reaches a final child (or just `final`), or all its regions do."""
        return self._transition(Done(self, final), when, unless, to, do, raises, internal)

    @property
    def path(self) -> str:
        """The names from below the root down to this state, dotted. A name's own dot is escaped."""
        names = [state.name for state in self.lineage()][-2::-1]
        return ".".join(name.replace("\\", "\\\\").replace(".", "\\.") for name in names)

    @property
    def starts_deep(self) -> bool:
        """Whether its initial is something other than one of its children."""
        return any(target not in self.children for target in self.initial_targets)

    def lineage(self) -> Iterator[State[C]]:
        """This state, its parent, and so on up to the root."""
        state: State[C] | None = self
        while state is not None:
            yield state
            state = state.parent

    def subtree(self) -> Iterator[State[C]]:
        """This state and all its descendants, in document order, without histories."""
        waiting = [self]
        while waiting:
            state = waiting.pop()
            yield state
            waiting += reversed(state.children)

    def contains(self, other: State[C]) -> bool:
        """Whether `other` is a descendant of this state, and not the state itself."""
        ancestor = other.parent
        while ancestor is not None and ancestor is not self:
            ancestor = ancestor.parent
        return ancestor is self

    def error(self, problem: str, line: Location | None = None) -> ChartError:
        """An error that names this state and a line: by default, the one that declared it."""
        return ChartError(f"{line or self.declared}: state '{self}': {problem}")

    def __str__(self) -> str:
        return self.path or self.name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    def _declaration(self) -> Location:
        line = declaring_line()
        if self.document_order >= 0:
            raise self.error("it belongs to a built chart and can no longer change", line)
        return line

    def _transition(
        self,
        trigger: Trigger,
        when: object,
        unless: object,
        to: Several[State[C]] | None,
        do: object,
        raises: object,
        internal: bool,
    ) -> Transition[C]:
        line = self._declaration()
        has_event = isinstance(trigger, tuple)
        conditions = tuple(
            Condition(guard, expected)
            if isinstance(guard, InConfiguration)
            else Condition(self._callbacks(guard, line, has_event)[0], expected)
            for guards, expected in ((when, True), (unless, False))
            for guard in several(guards)
            if guard is not None
        )
        targets = self._states(several(to), line)
        actions = self._callbacks(do, line, has_event)
        raised = self._events(raises, line)
        transition = Transition(self, trigger, conditions, targets, actions, raised, internal, line)
        self.transitions += (transition,)
        return transition

    def _callbacks(
        self, functions: object, line: Location, has_event: bool = False
    ) -> tuple[Callback, ...]:
        try:
            return tuple(Callback.of(f, may_take_event=has_event) for f in several(functions))
        except TypeError as error:
            raise self.error(str(error), line) from None

    def _states(self, targets: tuple[State[C], ...], line: Location) -> tuple[State[C], ...]:
        for target in targets:
            if not isinstance(target, State):
                raise self.error(f"a target must be a state, not {target!r}", line)
        return targets

    def _classes(self, events: Several[type] | None) -> tuple[type, ...]:
        classes: tuple[type, ...] = several(events)
        for event in classes:
            if not isinstance(event, type):
                raise self.error(f"an event class is needed, not {event!r}", declaring_line())
        return classes

    def _events(self, raises: object, line: Location) -> tuple[object, ...]:
        if type(raises) is list:
            raise self.error("raises= takes an event or a tuple of events, not a list", line)
        events = several(raises)
        for event in events:
            if isinstance(event, type):
                raise self.error(f"raises= takes an instance: write {event.__name__}()", line)
        return events


class Parallel[C](State[C]):
    """A state whose children, its regions, are all active at once."""


class Final[C](State[C]):
    """A state that ends its parent."""


class History[C](State[C]):
    """A target that stands for its parent's last active children or, if deep, leaves."""

    def __init__(
        self, name: str, *, deep: bool = False, default: Several[State[C]] | None = None
    ) -> None:
        super().__init__(name)
        self.deep = deep
        self.initial_targets = self._states(several(default), self.declared)
