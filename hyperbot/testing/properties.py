"""The property test: whatever happens, in whatever order, the agent keeps its promises."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

from hsm.testing import Coverage, Wait, waits  # first, as it says how to install Hypothesis

# isort: split
import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

import states
from hsm import Chart, State
from hyperbot.testing import strategies
from hyperbot.testing.invariants import PROMISES, Promise
from hyperbot.testing.invariants.lock import LOCK_LIMIT
from hyperbot.testing.moves import Scenario, Serve, Stall, Start
from hyperbot.testing.shrinking import Shrinker
from hyperbot.testing.sweeping import sweep
from hyperbot.testing.trial import AgentTrial, NewTrial
from machines import MachineBuilder, agent_chart
from states import Goal, GoalMachine, Mind, Task
from states.messages import Cancel, Order, Resume

STEPS = 20
_ANY_GOAL, _ANY_START = strategies.goals(), strategies.starts()
_STOCK = Path(states.__file__).parent

_MANY_BEATS, _BEATS_TO_LOG_IN = 3, 8
_beats = st.sampled_from([0, 1, 2, 3, 4, 5, 8, 13, 30])
_goals: st.SearchStrategy[Goal] = st.runner().flatmap(attrgetter("goals"))
_starts: st.SearchStrategy[Start] = st.runner().flatmap(attrgetter("starts"))


class AgentStateMachine(RuleBasedStateMachine):
    """Each rule lets the stand-in server cooperate for some beats, and then upsets things.

    Subclass it to add rules of your own, which call `self.upset`.
    """

    def __init__(
        self,
        new_trial: NewTrial = AgentTrial,
        goals: st.SearchStrategy[Goal] = _ANY_GOAL,
        starts: st.SearchStrategy[Start] = _ANY_START,
    ) -> None:
        super().__init__()
        self.new_trial, self.goals, self.starts = new_trial, goals, starts

    @initialize(start=_starts, goal=_goals | st.none())
    def begin(self, start: Start, goal: Goal | None) -> None:
        self.trial = self.new_trial(start)
        self.trial.play([Order(goal)] if goal else [])

    @rule(beats=_beats, wait=waits() | st.sampled_from([Stall(), Wait(LOCK_LIMIT + 1)]))
    def silence(self, beats: int, wait: object) -> None:
        self.upset(beats, wait)

    @rule(beats=_beats, order=strategies.orders(_goals))
    def operator(self, beats: int, order: object) -> None:
        self.upset(beats, order)

    @precondition(attrgetter("trial.agent.mind.settings.has_chooser"))
    @rule(beats=_beats, frees=st.booleans(), reply=strategies.replies())
    def model(self, beats: int, frees: bool, reply: object) -> None:
        if frees:  # an agent with a goal has nothing to ask
            self.upset(beats, Cancel())
        self.trial.play([Serve(beats, until="asking"), reply])

    @rule(beats=_beats, mishap=strategies.mishaps())
    def world(self, beats: int, mishap: object) -> None:
        self.upset(beats, mishap)

    @rule(beats=_beats, fault=strategies.network_faults())
    def network(self, beats: int, fault: object) -> None:
        self.upset(beats, fault)

    @rule(beats=_beats, packet=strategies.packets())
    def stray_packet(self, beats: int, packet: object) -> None:
        self.upset(beats, packet)

    def upset(self, beats: int, move: object) -> None:
        """Plays some beats and then the move. Many beats first bring an absent agent back."""
        agent = self.trial.agent
        if beats >= _MANY_BEATS and (agent.paused or not agent.online):
            self.trial.play([Resume(), Serve(_BEATS_TO_LOG_IN)])
        self.trial.play([Serve(beats), move])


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
    own = next(state for state in chart.states if isinstance(state, GoalMachine))  # it is first
    if not goals or not all(isinstance(goal, own.goals) for goal in goals):
        kinds = " or ".join(f"{kind.__name__}(...)" for kind in own.goals)
        raise TypeError(f"after the machine {own.name!r}, give the goals to order: {kinds}")
    coverage = Coverage(chart, _without_stock_parts(own))
    trials = partial(AgentTrial, chart=chart, promises=promises, observer=coverage)
    sweep((Scenario(start, (Order(goal),)) for goal in goals), trials, set(own.subtree()))
    _play_at_random(trials, st.sampled_from(goals), st.just(start) | _ANY_START, settings)
    return coverage


def check_agent(
    chart: Chart[Mind] | None = None,
    *,
    goals: Sequence[Goal] = (),
    start: Start | None = None,
    promises: Sequence[type[Promise]] = PROMISES,
    settings: hypothesis.settings | None = None,
) -> Coverage[Mind]:
    """Tests the whole agent by random play. Raises the shrunk failure, or returns the coverage.

    `goals` are those that the operator orders: by default, all that come with the bot.
    Without a `start`, the character and the town are random too.
    """
    __tracebackhide__ = True
    coverage = Coverage(chart or agent_chart())
    trials = partial(AgentTrial, chart=coverage.chart, promises=promises, observer=coverage)
    orders = st.sampled_from(goals) if goals else _ANY_GOAL
    _play_at_random(trials, orders, st.just(start) if start else _ANY_START, settings)
    return coverage


def _play_at_random(
    trials: NewTrial,
    goals: st.SearchStrategy[Goal],
    starts: st.SearchStrategy[Start],
    settings: hypothesis.settings | None,
) -> None:
    __tracebackhide__ = True
    settings = hypothesis.settings(
        settings,
        deadline=None,
        stateful_step_count=STEPS,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        # Our shrunk timeline takes the place of Hypothesis's shrinking and its account.
        verbosity=hypothesis.Verbosity.quiet,
        phases=[hypothesis.Phase.reuse, hypothesis.Phase.generate],
    )
    with Shrinker(trials) as new_trial:
        run_state_machine_as_test(
            lambda: AgentStateMachine(new_trial, goals, starts),  # type: ignore[arg-type]
            settings=settings,
        )


def _without_stock_parts(state: State[Mind]) -> Iterator[State[Mind]]:
    """Its states, where a machine from `states`, such as a journey, counts as one."""
    yield state
    if not (isinstance(state, Task) and _STOCK in Path(state.declared.file).parents):
        for child in state.children:
            yield from _without_stock_parts(child)
