"""The shape that every reusable machine and every goal's machine shares."""

from collections.abc import Callable, Iterable
from functools import cached_property

from hsm import State
from states.goal import Goal, Offer, Origin, Pursuit
from states.messages import GoalChanged, GoalEnded, Outcome
from states.mind import LastAction, Mind

LOCKED = "locked"
"""The action lock is this tag. Under it, ticks decide nothing and the model is not called."""

FIRST_BENCH = 20.0
"""Seconds before a goal that failed once is tried again."""

Action = Callable[[Mind], None]
Guard = Callable[[Mind], bool]


def named[F: Callable[..., object]](function: F, name: str, meaning: str | None = None) -> F:
    """Give a closure the name and the meaning that diagrams show."""
    function.__name__, function.__doc__ = name, meaning or function.__doc__
    return function


def blame(reason: str) -> Action:
    """An action that records why the task is failing."""

    def give_up(mind: Mind) -> None:
        mind.problem = reason

    return give_up


class Task(State[Mind]):
    """A machine that ends in `done` or `failed`. Each exists once something leads to it."""

    @cached_property
    def done(self) -> State[Mind]:
        return self.final("done", enter=self._record(lambda mind: "success"))

    @cached_property
    def failed(self) -> State[Mind]:
        return self.final("failed", enter=self._record(lambda mind: f"failed: {mind.problem}"))

    def then(self, success: State[Mind], *, otherwise: State[Mind]) -> None:
        self.on_done(self.done, to=success)
        self.on_done(self.failed, to=otherwise)

    def _record(self, result: Callable[[Mind], str]) -> Action:
        def record_result(mind: Mind) -> None:
            mind.last_action = LastAction(self.name, result(mind))

        return record_result


class GoalMachine(Task):
    """The machine for some types of goal. It starts afresh whenever its goal is resumed."""

    def __init__(
        self,
        name: str,
        *goals: type[Goal],
        offers: Callable[[Mind], Iterable[Offer]] = lambda mind: (),
        doc: str | None = None,
    ) -> None:
        super().__init__(name, doc=doc, fold=True)
        self.goals = goals
        self.offers = offers

    @cached_property
    def done(self) -> State[Mind]:
        return self.final("done", enter=finish_goal, raises=GoalChanged())

    @cached_property
    def failed(self) -> State[Mind]:
        return self.final("failed", enter=fail_goal, raises=GoalChanged())

    @cached_property
    def yielded(self) -> State[Mind]:
        """The goal stays on the stack, and `choosing` has the word."""
        return self.final("yielded")

    def delegate(
        self, state: State[Mind], need: Callable[[Mind], Goal | None], *, do: Action | None = None
    ) -> None:
        """Whenever `need` names a sub-goal in this state, push it and yield to it."""

        def is_needed(mind: Mind) -> bool:
            return need(mind) is not None

        def push_subgoal(mind: Mind) -> None:
            if goal := need(mind):
                push(mind, goal, Origin.STEP)

        state.always(
            when=named(is_needed, need.__name__, need.__doc__),
            do=(do, push_subgoal) if do else push_subgoal,
            raises=GoalChanged(),
            to=self.yielded,
        )


def goal_met(mind: Mind) -> bool:
    """The current goal has reached its end."""
    return mind.pursuit.is_met(mind.world)


def push(mind: Mind, goal: Goal, origin: Origin) -> None:
    mind.agenda.stack.append(Pursuit(goal, origin, started=mind.now))


def end(mind: Mind, pursuit: Pursuit, outcome: Outcome, reason: str = "") -> None:
    mind.agenda.previous = pursuit
    mind.send(GoalEnded(pursuit.goal, outcome, reason, pursuit.ticket))


def finish_goal(mind: Mind) -> None:
    pursuit = mind.agenda.stack.pop()
    mind.bench.pardon(pursuit.goal.topic)
    end(mind, pursuit, Outcome.DONE)


def fail_goal(mind: Mind) -> None:
    """Bench the goal that the failed work was for. An order goes on the shelf."""
    agenda = mind.agenda
    pursuit = agenda.stack.pop()
    mind.last_action = LastAction(str(pursuit.goal), f"failed: {mind.problem}")
    while pursuit.origin is Origin.STEP and agenda.stack:
        end(mind, pursuit, Outcome.FAILED, mind.problem)
        pursuit = agenda.stack.pop()
    mind.bench.add(pursuit.goal.topic, mind.now, FIRST_BENCH, mind.problem)
    if pursuit.origin is Origin.ORDER:
        agenda.shelf.append(pursuit)
        end(mind, pursuit, Outcome.SHELVED, mind.problem)
        return
    if pursuit.origin is Origin.CHOICE:
        agenda.plan.clear()  # it was made on the premise that this would work
    end(mind, pursuit, Outcome.FAILED, mind.problem)
