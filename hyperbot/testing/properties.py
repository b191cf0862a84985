"""The property test: whatever happens, in whatever order, the agent keeps its promises."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import states
from hsm import Chart, State
from hsm.testing import Coverage, Wait, waits
from hyperbot.testing import strategies
from hyperbot.testing.invariants import PROMISES, Promise
from hyperbot.testing.invariants.lock import LOCK_LIMIT
from hyperbot.testing.moves import Serve, ServeUntil, Stall, Start
from hyperbot.testing.sweeping import Scenario, sweep
from hyperbot.testing.trial import AgentTrial, BreachError
from machines import MachineBuilder, agent_chart
from states import Goal, GoalMachine, Mind, Task
from states.messages import Cancel, Order

STEPS = 20
_STOCK = Path(states.__file__).parent

_beats = st.sampled_from([0, 1, 2, 3, 5, 8, 13, 30])
_goals: st.SearchStrategy[Goal] = st.runner().flatmap(attrgetter("goals"))
_starts: st.SearchStrategy[Start] = st.runner().flatmap(attrgetter("starts"))


class AgentStateMachine(RuleBasedStateMachine):
    """Each rule lets the stand-in server cooperate for some beats, and then upsets things.

    Subclass it to add rules of your own, which call `self.trial.play`.
    """

    goals = strategies.goals()
    """Those that the operator orders."""
    starts = strategies.starts()

    def new_trial(self, start: Start) -> AgentTrial:
        return AgentTrial(start)

    @initialize(start=_starts, goal=_goals | st.none())
    def begin(self, start: Start, goal: Goal | None) -> None:
        self.trial = self.new_trial(start)
        self.trial.play([Order(goal)] if goal else [])
        self.trial.play([ServeUntil("arriving")])

    @rule(beats=_beats, wait=waits() | st.sampled_from([Stall(), Wait(LOCK_LIMIT + 1)]))
    def silence(self, beats: int, wait: object) -> None:
        self.trial.play([Serve(beats), wait])

    @rule(beats=_beats, order=strategies.orders(_goals))
    def operator(self, beats: int, order: object) -> None:
        self.trial.play([Serve(beats), order])

    @rule(beats=_beats)
    def idleness(self, beats: int) -> None:
        self.trial.play([Cancel(), Serve(beats, until="asking")])

    @rule(beats=_beats, reply=strategies.replies())
    def model(self, beats: int, reply: object) -> None:
        self.trial.play([Serve(beats, until="asking"), reply])

    @rule(beats=_beats, mishap=strategies.mishaps())
    def world(self, beats: int, mishap: object) -> None:
        self.trial.play([Serve(beats), mishap])

    @rule(beats=_beats, fault=strategies.network_faults())
    def network(self, beats: int, fault: object) -> None:
        self.trial.play([Serve(beats), fault])

    @rule(beats=_beats, packet=strategies.packets())
    def stray_packet(self, beats: int, packet: object) -> None:
        self.trial.play([Serve(beats), packet])


def check_goal(
    machine: MachineBuilder,
    *goals: Goal,
    start: Start | None = None,
    promises: Sequence[type[Promise]] = PROMISES,
    settings: hypothesis.settings | None = None,
) -> Coverage[Mind]:
    """Tests a goal's machine inside the agent: a sweep from `start`, then random play.

    Raises the shrunk failure, or returns the coverage of that machine.
    """
    __tracebackhide__ = True
    chart, start = agent_chart(machine), start or Start()
    own = next(state for state in chart.states if isinstance(state, GoalMachine))
    if not goals or not all(isinstance(goal, own.goals) for goal in goals):
        kinds = " or ".join(f"{kind.__name__}(...)" for kind in own.goals)
        raise TypeError(f"after the machine {own.name!r}, give the goals to order: {kinds}")
    coverage = Coverage(chart, _without_stock_parts(own))
    new_trial = partial(AgentTrial, chart=chart, promises=promises, observer=coverage)
    try:
        sweep((Scenario(start, (Order(goal),)) for goal in goals), new_trial, set(own.subtree()))
        _play_at_random(new_trial, goals, st.just(start) | strategies.starts(), settings)
    except BreachError as error:
        raise error.with_traceback(None) from None  # the timeline says where; our frames do not
    return coverage


def check_agent(
    chart: Chart[Mind] | None = None,
    *,
    goals: Sequence[Goal] = (),
    promises: Sequence[type[Promise]] = PROMISES,
    settings: hypothesis.settings | None = None,
) -> Coverage[Mind]:
    """Tests the whole agent by random play. Raises the shrunk failure, or returns the coverage.

    `goals` are those that the operator orders: by default, all that come with the bot.
    """
    __tracebackhide__ = True
    coverage = Coverage(chart or agent_chart())
    new_trial = partial(AgentTrial, chart=coverage.chart, promises=promises, observer=coverage)
    try:
        _play_at_random(new_trial, goals, strategies.starts(), settings)
    except BreachError as error:
        raise error.with_traceback(None) from None
    return coverage


def _play_at_random(
    trials: partial[AgentTrial],
    orders: Sequence[Goal],
    beginnings: st.SearchStrategy[Start],
    settings: hypothesis.settings | None,
) -> None:
    class RandomPlay(AgentStateMachine):
        goals = st.sampled_from(orders) if orders else strategies.goals()
        starts = beginnings

        def new_trial(self, start: Start) -> AgentTrial:
            return trials(start)

    settings = settings or hypothesis.settings()
    run_state_machine_as_test(
        RandomPlay,
        settings=hypothesis.settings(
            settings,
            deadline=None,
            stateful_step_count=STEPS,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            # The timeline and its script take the place of Hypothesis's own account.
            verbosity=hypothesis.Verbosity.quiet,
            phases=[phase for phase in settings.phases if phase is not hypothesis.Phase.explain],
        ),
    )


def _without_stock_parts(state: State[Mind]) -> Iterator[State[Mind]]:
    """Its states, where a machine from `states`, such as a journey, counts as one."""
    yield state
    if not (isinstance(state, Task) and _STOCK in Path(state.declared.file).parents):
        for child in state.children:
            yield from _without_stock_parts(child)
