"""Property tests for machines. This module needs Hypothesis: install the `testing` extra."""

import math
from collections.abc import Callable, Iterable

import attrs

from hsm.callbacks import first_line
from hsm.chart import Chart
from hsm.coverage import Coverage
from hsm.machine import Machine
from hsm.plan import Step
from hsm.text import printable
from hsm.transition import Transition

try:
    from hypothesis import given, settings
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise ImportError(
        "property tests need Hypothesis, from the testing extra: "
        "run pip install '.[testing]' in a clone of hyperscape-hsm"
    ) from error

__all__ = [
    "Coverage",
    "Invariant",
    "InvariantError",
    "Trial",
    "UntilDeadline",
    "Wait",
    "explore",
    "scripts",
    "waits",
]

type Invariant[C] = Callable[[Machine[C]], bool | None]
"""A promise about a machine at rest. It breaks by returning False or by failing an assert."""

TIMELINE_LINES = 40


class InvariantError(AssertionError):
    """An invariant broke. The message ends with the timeline that led there."""


@attrs.frozen
class Wait:
    """In a script: let this many seconds pass."""

    seconds: float


@attrs.frozen
class UntilDeadline:
    """In a script: wait for the next timer, if there is one, or until just before it."""

    early_by: float = 0.0


def waits(longest: float = 60.0) -> st.SearchStrategy[Wait | UntilDeadline]:
    """Passages of time, in tenths of a second, which favour the edges of deadlines."""
    tenths = st.integers(0, round(longest * 10)).map(lambda count: Wait(count / 10))
    return st.sampled_from([UntilDeadline(), UntilDeadline(0.001)]) | tenths


def scripts(
    *events: object, longest_wait: float = 60.0, max_size: int = 50
) -> st.SearchStrategy[list[object]]:
    """Lists of events and waits. An event is a strategy, a class to build, or an instance."""

    def strategy(event: object) -> st.SearchStrategy[object]:
        if isinstance(event, st.SearchStrategy):
            return event
        return st.builds(event) if isinstance(event, type) else st.just(event)

    items = st.one_of(*map(strategy, events), waits(longest_wait))
    # Hypothesis's lists average five items, too few to get far into a chart.
    return st.lists(items, max_size=max_size) | st.lists(
        items, min_size=max_size // 2, max_size=max_size
    )


class Trial[C]:
    """Drives a machine, keeps its timeline, and checks invariants after each event and deadline.

    For a machine that lives inside something else, pass that thing's `send` and `advance`.
    """

    def __init__(
        self,
        machine: Machine[C],
        invariants: Iterable[Invariant[C]] = (),
        *,
        send: Callable[[object], object] | None = None,
        advance: Callable[[float], object] | None = None,
    ) -> None:
        self.machine = machine
        self._invariants = tuple(invariants)
        self._send, self._advance = send or machine.send, advance or machine.advance
        self.entries: list[tuple[float, object]] = []
        """Each event, transition and note, with its time."""
        self._observer, machine.observer = machine.observer, self._observe
        self.note(f"start in {', '.join(map(str, machine.leaves))}")
        self._check(lambda: None)

    def play(self, script: Iterable[object]) -> None:
        for item in script:
            if isinstance(item, type):
                raise TypeError(f"a script takes instances: write {item.__name__}()")
            if isinstance(item, Wait):
                self.advance(self.machine.now + item.seconds)
            elif not isinstance(item, UntilDeadline):
                self.send(item)
            elif self.machine.next_deadline < math.inf:
                self.advance(max(self.machine.now, self.machine.next_deadline - item.early_by))

    def send(self, event: object) -> None:
        self.note(event)
        self._check(lambda: self._send(event))

    def advance(self, now: float) -> None:
        """Moves on to `now`, stopping at each deadline on the way."""
        while True:
            self._check(lambda: self._advance(min(now, self.machine.next_deadline)))
            if self.machine.now >= now:
                return

    def note(self, entry: object) -> None:
        """Adds a line of the caller's own to the timeline."""
        self.entries.append((self.machine.now, entry))

    @property
    def timeline(self) -> str:
        lines = [
            f"{time:8.3f} s  {_spell(entry)}" for time, entry in self.entries[-TIMELINE_LINES:]
        ]
        if (skipped := len(self.entries) - len(lines)) > 0:
            lines.insert(0, f"({skipped} earlier lines)")
        return "\n".join(map(printable, lines))

    def _observe(self, step: Step[C], event: object) -> None:
        for transition in step.transitions:
            self.note(transition)
        if self._observer:
            self._observer(step, event)

    def _check(self, act: Callable[[], object]) -> None:
        try:
            act()
        except Exception as error:
            error.add_note(self.timeline)
            raise
        for invariant in self._invariants:
            try:
                if invariant(self.machine) not in (True, None):
                    raise AssertionError(first_line(invariant.__doc__))
            except AssertionError as error:
                name = getattr(invariant, "__name__", type(invariant).__name__)
                reason = f": {error}" if str(error) else ""
                message = f"{name} broke at {self.machine.now:g} s{reason}\n{self.timeline}"
                raise InvariantError(message) from error


def _spell(entry: object) -> str:
    if isinstance(entry, Transition):
        return f"  {entry}"
    return f"{type(entry).__name__}()" if type(entry).__repr__ is object.__repr__ else str(entry)


def explore[C](
    chart: Chart[C],
    new_context: Callable[[], C],
    scripts: st.SearchStrategy[list[object]],
    invariants: Iterable[Invariant[C]] = (),
) -> Coverage[C]:
    """Plays scripts on fresh machines. Raises the shrunk failure, or returns what was covered."""
    coverage, promises = Coverage(chart), tuple(invariants)

    @settings(report_multiple_bugs=False)
    @given(scripts)
    def play(script: list[object]) -> None:
        Trial(Machine(chart, new_context(), observer=coverage), promises).play(script)

    play()
    return coverage
