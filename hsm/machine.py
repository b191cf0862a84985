"""A running instance of a chart. It does no I/O and reads no clock."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

from hsm.callbacks import Callback
from hsm.chart import Chart
from hsm.errors import LoopError
from hsm.plan import UNPLANNED, Fork, Plan, Question, Step, Unplanned
from hsm.saving import Snapshot, dump, load
from hsm.states import History, State
from hsm.transition import Stimulus, Timer

MAX_MICROSTEPS = 1_000
"""How many microsteps one event may cause, and how many timers may fire without time passing."""

type Observer[C] = Callable[[Step[C], object], object]
"""Called after each microstep with its event: a Timer, a Done, or None if it was eventless."""


class Machine[C]:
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
        "_running",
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
        self._running = False
        self._inbox: deque[object] | None = None  # an empty deque outweighs all the rest
        self._error: Exception | None = None

    def send(self, event: object) -> None:
        """Runs `event` to completion. From inside an action, queues it."""
        if self._running:
            self._inbox = self._inbox or deque()
            self._inbox.append(event)
            return
        stimulus = type(event)
        plan = self._configuration.plans.get(stimulus, UNPLANNED)
        if plan is not None or self._configuration.restless:
            self._run(stimulus, event, plan)

    def advance(self, now: float) -> None:
        """Fires the timers that are due by `now`, each at its own time, and then sets the time."""
        if self._running:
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
            self._run(timer, timer, self._configuration.plans.get(timer, UNPLANNED))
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
        if self._running:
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
    ) -> Self:
        """A machine that goes on from `save()`'s data. No action runs. Raises RestoreError."""
        machine = cls.__new__(cls)
        machine._set_up(chart, context, observer, load(chart, data))
        return machine

    def _run(self, stimulus: Stimulus, event: object, plan: Plan[C] | Unplanned) -> None:
        """Runs to completion: eventless transitions first, then raised events, then sent ones.

        Every event comes through this loop, so the common case makes no call but the user's.
        """
        self._running = True
        context = self.context
        raised: tuple[tuple[Stimulus, object], ...] = ()
        trail: tuple[Step[C], ...] = ()
        try:
            while True:
                step = plan if type(plan) is Step else self._decide(stimulus, event, plan)
                if step is not None:
                    self._configuration = step.configuration
                    for action, takes_event in step.actions:
                        try:
                            if takes_event:
                                action(context, event)
                            else:
                                action(context)
                        except Exception as error:
                            self._fail(error)
                    if step.has_sequel or self.observer is not None:
                        self._follow_up(step, event)
                        raised += step.raised
                        trail += (step,)
                        if len(trail) > MAX_MICROSTEPS:
                            self._fail(_loop_error(trail))
                            break
                    elif not raised and self._inbox is None:
                        break  # the common case: without a sequel, nothing is restless either
                if self._configuration.restless and (step is not None or stimulus is not None):
                    stimulus = event = None
                elif raised:
                    (stimulus, event), raised = raised[0], raised[1:]
                elif self._inbox:
                    event = self._inbox.popleft()
                    stimulus, trail = type(event), ()
                else:
                    break
                plan = self._configuration.plans.get(stimulus, UNPLANNED)
        finally:
            failure = self._error
            self._running = False
            self._inbox = self._error = None
        if failure is not None:
            raise failure

    def _decide(
        self, stimulus: Stimulus, event: object, plan: Plan[C] | Unplanned
    ) -> Step[C] | None:
        """Walks a decision tree, and has it extended where it ends too soon."""
        fork = answer = None
        try:
            while type(plan) is Fork:
                fork = plan
                if (guard := fork.simple_guard) is None:
                    answer = self._answer(event, fork.question)
                else:
                    answer = bool(guard(self.context))
                plan = fork.branches.get(answer, UNPLANNED)
            if plan is UNPLANNED:
                if isinstance(event, type):  # never planned, so it costs other events nothing
                    raise TypeError(f"send() takes an instance: write {event.__name__}()")
                ask = partial(self._answer, event)
                return self.chart.planner.extend(self._configuration, stimulus, fork, answer, ask)
        except Exception as error:
            self._fail(error)
            return None
        return plan  # type: ignore[return-value]  # mypy does not narrow on `type(x) is not`

    def _answer(self, event: object, question: Question) -> Any:
        if isinstance(question, History):
            return self._history.get(question)
        if question.takes_event:
            return bool(question.function(self.context, event))
        return bool(question.function(self.context))

    def _follow_up(self, step: Step[C], event: object) -> None:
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


def _loop_error[C](steps: tuple[Step[C], ...]) -> LoopError:
    later = steps[len(steps) // 2 :]  # leaves out the way into the loop
    transitions = dict.fromkeys(t for step in later for t in step.transitions)
    loop = "".join(f"\n  {transition}  ({transition.declared})" for transition in transitions)
    return LoopError(f"no rest after {MAX_MICROSTEPS} microsteps, in this loop:{loop}")
