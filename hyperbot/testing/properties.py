"""The property test: whatever happens, in whatever order, the agent keeps its promises."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from hsm import Chart, Transition
from hsm.testing import Coverage, Wait, waits
from hyperbot.testing import strategies
from hyperbot.testing.invariants import PROMISES, Promise
from hyperbot.testing.invariants.lock import LOCK_LIMIT
from hyperbot.testing.moves import Serve, ServeUntil, Start
from hyperbot.testing.trial import AgentTrial
from machines import agent_chart
from states import Goal, GoalMachine, Mind, Task
from states.messages import Order

STEPS = 20

_beats = st.sampled_from([0, 1, 2, 3, 5, 8, 13, 30])
_goals: st.SearchStrategy[Goal] = st.runner().flatmap(attrgetter("goals"))


class AgentStateMachine(RuleBasedStateMachine):
    """Each rule lets the stand-in server cooperate for some beats, and then upsets things.

    Subclass it to add rules of your own, which call `self.trial.play`.
    """

    def __init__(
        self,
        coverage: Coverage[Mind] | None = None,
        goals: Sequence[Goal] = (),
        promises: Iterable[type[Promise]] = PROMISES,
    ) -> None:
        super().__init__()
        self.coverage = coverage or Coverage(agent_chart())
        self.goals = st.sampled_from(goals) if goals else strategies.goals()
        self.promises = promises

    @initialize(start=strategies.starts(), goal=_goals | st.none())
    def begin(self, start: Start, goal: Goal | None) -> None:
        chart, coverage = self.coverage.chart, self.coverage
        self.trial = AgentTrial(start, chart=chart, promises=self.promises, observer=coverage)
        self.trial.play([Order(goal)] if goal else [])
        self.trial.play([ServeUntil("arriving")])

    @rule(beats=_beats, wait=waits() | st.just(Wait(LOCK_LIMIT + 1)))
    def silence(self, beats: int, wait: object) -> None:
        self.trial.play([Serve(beats), wait])

    @rule(beats=_beats, order=strategies.orders(_goals))
    def operator(self, beats: int, order: object) -> None:
        self.trial.play([Serve(beats), order])

    @rule(beats=_beats, reply=strategies.replies())
    def model(self, beats: int, reply: object) -> None:
        self.trial.play([ServeUntil("asking", beats), reply])

    @rule(beats=_beats, mishap=strategies.mishaps())
    def world(self, beats: int, mishap: object) -> None:
        self.trial.play([Serve(beats), mishap])

    @rule(beats=_beats, fault=strategies.network_faults())
    def network(self, beats: int, fault: object) -> None:
        self.trial.play([Serve(beats), fault])

    @rule(beats=_beats, packet=strategies.packets())
    def stray_packet(self, beats: int, packet: object) -> None:
        self.trial.play([Serve(beats), packet])


def check_agent(
    chart: Chart[Mind] | None = None,
    *,
    goals: Sequence[Goal] = (),
    promises: Sequence[type[Promise]] = PROMISES,
    settings: hypothesis.settings | None = None,
) -> Coverage[Mind]:
    """Raises the shrunk failure, or returns what was covered.

    `goals` are those that the operator orders: by default, all that come with the bot.
    """
    coverage = Coverage(chart or agent_chart())
    settings = hypothesis.settings(
        settings,
        deadline=None,
        stateful_step_count=STEPS,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )

    class Agent(AgentStateMachine):
        def __init__(self) -> None:
            super().__init__(coverage, goals, promises)

    run_state_machine_as_test(Agent, settings=settings)
    return coverage


def never_taken(coverage: Coverage[Mind], *, within: str | None = None) -> list[Transition[Mind]]:
    """The transitions that were missed, in the whole chart or within the states of one name.

    One inside a reusable machine, such as walking, counts as taken if any of its copies was.
    """
    missed = dict.fromkeys(coverage.missed_transitions)
    if within is not None and all(state.name != within for state in coverage.chart.states):
        raise KeyError(f"the chart has no state named {within!r}")
    taken = {_original(t) for t in coverage.chart.transitions if t not in missed}
    inside = (t for t in missed if within in (None, *(s.name for s in t.source.lineage())))
    return list({_original(t): t for t in inside if _original(t) not in taken}.values())


def _original(transition: Transition[Mind]) -> object:
    """What the copies of a transition share. A helper's one line may declare several others."""
    source = transition.source
    task = next((s for s in source.lineage() if s is not source and isinstance(s, Task)), None)
    if task is None or isinstance(task, GoalMachine):
        return transition
    place = source.path.removeprefix(task.path)
    return task.declared, place, transition.declared, len(transition.conditions)
