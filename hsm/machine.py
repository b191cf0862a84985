"""A running instance of a chart. It does no I/O and reads no clock."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Generic, TypeAlias

from hsm.callbacks import C, Callback
from hsm.chart import Chart
from hsm.errors import LoopError
from hsm.plan import Fork, Question, Step
from hsm.saving import Snapshot, dump, load
from hsm.states import History, State
from hsm.transition import Stimulus, Timer

MAX_MICROSTEPS = 1_000
"""How many microsteps one event may cause, and how many timers may fire without time passing."""

_LOOP_SAMPLE = 200  # how many of the last microsteps are kept to name a loop

Observer: TypeAlias = Callable[[Step[C], object], object]
"""Called after each microstep with its event: a Timer, a Done, or None if it was eventless."""


class Machine(Generic[C]):
    """Enters the initial configuration of `chart`, at time `now`.

    An exception from an action does not stop the machine: it runs to completion as if the action
    had returned, and then the exception is raised. A guard that raises cancels its microstep.
    """

    __slots__ = (
        "__weakref__",
        "_configuration",
        "_error",
        "_history",
        "_inbox",
        "_timers",
        "chart",
        "context",
        "next_deadline",
        "now",
        "observer",
    )

    def __init__(
        self, chart: Chart[C], context: C, *, now: float = 0.0, observer: Observer[C] | None = None
    ) -> None:
        self._set_up(chart, context, observer, Snapshot(now, (), {}, {}))
        self._run(None, None, chart.planner.start)

    def _set_up(
        self, chart: Chart[C], context: C, observer: Observer[C] | None, snapshot: Snapshot[C]
    ) -> None:
        self.chart = chart
        self.context = context
        self.observer = observer
        self.now = snapshot.now
        self.next_deadline = min(snapshot.timers.values(), default=math.inf)
        self._configuration = chart.planner.configuration(snapshot.active)
        self._history = snapshot.history
        self._timers = snapshot.timers
        self._inbox: list[object] | None = None  # a list while the machine is running
        self._error: Exception | None = None

    def send(self, event: object) -> None:
        """Runs `event` to completion. From inside an action, queues it."""
        if self._inbox is not None:
            self._inbox.append(event)
            return
        configuration = self._configuration
        if configuration.plans.get(type(event), True) or configuration.restless:
            self._run(type(event), event)

    def advance(self, now: float) -> None:
        """Fires the timers that are due by `now`, each at its own time, and then sets the time."""
        if self._inbox is not None:
            raise RuntimeError("advance() cannot be called from an action or an observer")
        if not self.now <= now < math.inf:
            raise ValueError(f"cannot advance from {self.now} to {now}")
        repeats: dict[Timer, int] = {}
        while self.next_deadline <= now:
            timer = min(self._timers, key=self._timers.__getitem__)
            if self.next_deadline > self.now:
                self.now, repeats = self.next_deadline, {}
            del self._timers[timer]
            self.next_deadline = min(self._timers.values(), default=math.inf)
            repeats[timer] = repeats.get(timer, 0) + 1
            if repeats[timer] > MAX_MICROSTEPS:
                loop = "".join(f"\n  {t.state}: {t}" for t, n in repeats.items() if n > 1)
                raise LoopError(f"timers keep firing while no time passes:{loop}")
            self._run(timer, timer)
        self.now = now

    @property
    def active(self) -> tuple[State[C], ...]:
        """The active states, in document order."""
        return self._configuration.active

    @property
    def leaves(self) -> tuple[State[C], ...]:
        """The active states that have no children."""
        return self._configuration.leaves

    @property
    def finished(self) -> bool:
        """Whether the root has reached a final state. A finished machine ignores events."""
        return self._configuration.finished

    @property
    def deadlines(self) -> tuple[tuple[State[C], float], ...]:
        """The pending timers, soonest first."""
        pending = sorted(self._timers, key=self._timers.__getitem__)
        return tuple((timer.state, self._timers[timer]) for timer in pending)

    def has_tag(self, tag: str) -> bool:
        return tag in self._configuration.tags

    def __contains__(self, state: object) -> bool:
        return state in self._configuration.active

    def __repr__(self) -> str:
        return f"<Machine {self.chart.root.name} in {', '.join(map(str, self.leaves))}>"

    def save(self) -> dict[str, Any]:
        """The time, configuration, history and timers as plain data. The context is not saved."""
        if self._inbox is not None:
            raise RuntimeError("save() cannot be called from an action or an observer")
        return dump(Snapshot(self.now, self.active, self._history, self._timers))

    @classmethod
    def restore(
        cls,
        chart: Chart[C],
        context: C,
        data: Mapping[str, Any],
        *,
        observer: Observer[C] | None = None,
    ) -> Machine[C]:
        """A machine that goes on from `save()`'s data. No action runs. Raises RestoreError."""
        machine = cls.__new__(cls)
        machine._set_up(chart, context, observer, load(chart, data))
        return machine

    def _run(self, stimulus: Stimulus, event: object, first: Step[C] | None = None) -> None:
        """Handles one event, and then those that actions sent meanwhile."""
        inbox: list[object] = []
        self._inbox = inbox
        try:
            self._macrostep(stimulus, event, first)
            for sent in inbox:
                self._macrostep(type(sent), sent, None)
        except LoopError as error:
            self._fail(error)
        finally:
            self._inbox, failure, self._error = None, self._error, None
        if failure is not None:
            raise failure

    def _macrostep(self, stimulus: Stimulus, event: object, step: Step[C] | None) -> None:
        """Takes microsteps until no eventless transition fires and no raised event is left."""
        raised: deque[tuple[Stimulus, object]] = deque()
        last: list[Step[C]] = []
        taken = 0
        while True:
            step = step or self._decide(stimulus, event)
            if step is not None:
                taken += 1
                if taken > MAX_MICROSTEPS - _LOOP_SAMPLE:
                    last.append(step)
                    if taken > MAX_MICROSTEPS + 1:
                        raise _loop_error(last)
                self._take(step, event)
                raised.extend(step.raised)
            if self._configuration.restless and (step is not None or stimulus is not None):
                stimulus = event = None
            elif raised:
                stimulus, event = raised.popleft()
            else:
                return
            step = None

    def _decide(self, stimulus: Stimulus, event: object) -> Step[C] | None:
        """Walks the decision tree, and has it extended where it ends too soon."""
        configuration = self._configuration
        fork, answer = None, None
        try:
            plan = configuration.plans.get(stimulus, False)
            while isinstance(plan, Fork):
                fork, answer = plan, self._answer(event, plan.question)
                plan = fork.branches.get(answer, False)
            if isinstance(plan, bool):
                ask = partial(self._answer, event)
                return self.chart.planner.extend(configuration, stimulus, fork, answer, ask)
        except Exception as error:
            self._fail(error)
            return None
        return plan

    def _answer(self, event: object, question: Question) -> Any:
        if isinstance(question, History):
            return self._history.get(question)
        if question.takes_event:
            return bool(question.function(self.context, event))
        return bool(question.function(self.context))

    def _take(self, step: Step[C], event: object) -> None:
        self._configuration = step.configuration
        context = self.context
        for action, takes_event in step.actions:
            try:
                action(context, event) if takes_event else action(context)
            except Exception as error:
                self._fail(error)
        if step.remembered:
            self._history.update(step.remembered)
        if step.stopped or step.started:
            self._set_timers(step)
        if self.observer is not None and (step.transitions or step.entered):
            try:
                self.observer(step, event)
            except Exception as error:
                self._fail(error)

    def _set_timers(self, step: Step[C]) -> None:
        timers = self._timers
        for timer in step.stopped:
            timers.pop(timer, None)
        for timer in step.started:
            timers.pop(timer, None)  # of two that are due together, the older fires first
            try:
                delay = timer.delay
                seconds = delay.function(self.context) if isinstance(delay, Callback) else delay
                if math.isnan(seconds):
                    raise ValueError(f"state '{timer.state}': the delay is not a number")
                timers[timer] = self.now + max(seconds, 0.0)
            except Exception as error:
                self._fail(error)
        self.next_deadline = min(timers.values(), default=math.inf)

    def _fail(self, error: Exception) -> None:
        """Keeps the first error for the caller, and mentions later ones in its notes."""
        if self._error is None:
            self._error = error
        elif (note := f"then: {error!r}") not in getattr(self._error, "__notes__", ()):
            self._error.add_note(note)


def _loop_error(steps: list[Step[C]]) -> LoopError:
    transitions = dict.fromkeys(t for step in steps for t in step.transitions)
    loop = "".join(f"\n  {transition}  ({transition.declared})" for transition in transitions)
    return LoopError(f"no rest after {MAX_MICROSTEPS} microsteps, in this loop:{loop}")
