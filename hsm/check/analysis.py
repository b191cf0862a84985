"""What a chart can do, worked out from its structure alone.

A user's guard may give either answer. States are followed one by one, not configuration by
configuration, so the cost does not multiply across parallel regions. That errs on the side of
"it can happen": whatever is reported as unreachable really is.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from hsm.callbacks import Callback, InConfiguration
from hsm.chart import Chart
from hsm.errors import Location
from hsm.planner import transition_domain
from hsm.states import Final, History, Parallel, State
from hsm.text import printable
from hsm.transition import Done, Stimulus, Timer, Transition

type Path[C] = tuple[Transition[C], ...]
type Assumptions = Mapping[Callback | InConfiguration, bool]

_NEVER_ACTIVE = "it waits for a state that is never active then"


@attrs.frozen
class Finding:
    """Something wrong with a chart, and the shortest way there if there is one."""

    rule: str
    message: str
    location: Location
    path: Path[Any] = ()

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.rule}: {self.message}"]
        lines += [f"  {number}. {step}" for number, step in enumerate(self.path, 1)]
        return "\n".join(map(printable, lines))


@attrs.frozen
class Move[C]:
    """One way that a transition can go. It has several if a history is involved."""

    transition: Transition[C] | None
    """None for the start of a machine."""
    domain: State[C] | None
    entered: tuple[State[C], ...]

    @property
    def active(self) -> tuple[State[C], ...]:
        """States that are certainly active afterwards."""
        kept = self.domain if self.entered or not self.transition else self.transition.source
        return (*(kept.lineage() if kept else ()), *self.entered)

    def exits(self, state: State[C]) -> bool:
        """Whether it exits `state`, should that be active."""
        return bool(self.entered) and (self.domain is None or self.domain.contains(state))


class Analysis[C]:
    """What a rule is given: the reachable states, and the moves that can be made."""

    def __init__(self, chart: Chart[C]) -> None:
        self.chart = chart
        self.paths: dict[State[C], Path[C]] = {}
        """The shortest path to each reachable state."""
        self.moves: dict[Move[C], Path[C]] = {}
        """Each possible move, with the shortest path that ends in it."""
        self.blocked = {t: why for t in chart.transitions if (why := self._pre_emption(t))}
        """Why each transition that can never fire cannot."""
        for move in self._moves(None):
            self._reach(move, ())
        while self._explore():
            pass
        self.live = {move.transition for move in self.moves if move.transition}
        for transition in chart.transitions:
            if transition not in self.live and transition.source in self.paths:
                self.blocked.setdefault(transition, _NEVER_ACTIVE)

    def about(self, rule: str, state: State[C], message: str) -> Finding:
        """A finding about a state, with its line and its path."""
        return Finding(rule, f"'{state}' {message}", state.declared, self.paths.get(state, ()))

    def subjects(self, guard: InConfiguration) -> list[State[C]]:
        """The states that make a configuration guard true."""
        return [state for state in self.chart.states if guard.holds([state])]

    def truth(self, guard: InConfiguration, active: Collection[State[C]]) -> bool | None:
        """A configuration guard's answer while these states are active, or None if it depends."""
        subjects = self.subjects(guard)
        if any(implies(state, subject) for state in active for subject in subjects):
            return True
        if any(all(coexist(subject, state) for state in active) for subject in subjects):
            return None
        return False

    def _explore(self) -> bool:
        improved = False
        waiting = deque(self.chart.transitions)
        while waiting:
            transition = waiting.popleft()
            if transition not in self.blocked and (path := self._path_to(transition)) is not None:
                for move in self._moves(transition):
                    if self._reach(move, (*path, transition)):
                        improved = True
                        waiting += (t for state in move.entered for t in state.transitions)
        return improved

    def _reach(self, move: Move[C], path: Path[C]) -> bool:
        if move in self.moves and len(self.moves[move]) <= len(path):
            return False
        self.moves[move] = path
        for state in move.entered:
            self.paths[state] = min(self.paths.get(state, path), path, key=len)
        return True

    def _path_to(self, transition: Transition[C]) -> Path[C] | None:
        """A path that reaches one state out of each set that the transition needs."""
        source = transition.source
        needs = [[source]]
        if isinstance(trigger := transition.trigger, Done):
            needs = [[trigger.final]] if trigger.final else _finals(source)
        for condition in transition.conditions:
            if isinstance(condition.guard, InConfiguration) and condition.expected:
                needs.append([s for s in self.subjects(condition.guard) if coexist(s, source)])
        path: Path[C] = ()
        for states in needs:
            ways = [self.paths[state] for state in states if state in self.paths]
            if not ways:
                return None
            path += tuple(step for step in min(ways, key=len) if step not in path)
        return path

    def _moves(self, transition: Transition[C] | None) -> Iterator[Move[C]]:
        if transition and not transition.targets:
            yield Move(transition, None, ())
            return
        targets = transition.targets if transition else (self.chart.root,)
        memories: list[dict[History[C], tuple[State[C], ...]]] = [{}]
        seen: set[History[C]] = set()
        for memory in memories:  # grows by one entry for each thing that a history may remember

            def recall(history: Any, memory: Any = memory) -> object:
                if transition and history not in seen:
                    seen.add(history)
                    memories.extend(memory | {history: (s,)} for s in self._memorable(history))
                return memory.get(history)

            domain = transition_domain(transition, recall) if transition else None
            entered = self.chart.planner.compute_entry_set(domain, targets, recall, [])
            yield Move(transition, domain, entered)

    def _memorable(self, history: History[C]) -> list[State[C]]:
        assert history.parent is not None
        leaves = (state for state in history.parent.subtree() if not state.children)
        return [s for s in (leaves if history.deep else history.parent.children) if s in self.paths]

    def _pre_emption(self, transition: Transition[C]) -> str | None:
        source, trigger = transition.source, transition.trigger
        assumed = assume({}, transition)
        if assumed is None:
            return "its guards contradict each other"
        for guard, expected in assumed.items():
            if isinstance(guard, InConfiguration) and self.truth(guard, [source]) is (not expected):
                return f"{guard.name} is always {str(not expected).lower()} there"
        earlier = source.transitions[: source.transitions.index(transition)]
        if all(_handled(source, earlier, each, assumed) for each in transition.stimuli):
            return "an earlier transition, or one on a descendant, always takes its turn"
        if trigger is not None and always_leaves(source, None):
            return "an eventless transition always leaves the state first"
        if isinstance(trigger, Timer) and not isinstance(trigger.delay, Callback):
            for other in source.timers:
                sooner = not isinstance(other.delay, Callback) and other.delay < trigger.delay
                if sooner and not other.restart_on and always_leaves(source, other):
                    return f"the state is always left {other}"
        return None


def assume(assumed: Assumptions, transition: Transition[Any]) -> Assumptions | None:
    """These assumptions plus the answers that let a transition fire. None if they clash."""
    result = dict(assumed)
    for condition in transition.conditions:
        if result.setdefault(condition.guard, condition.expected) != condition.expected:
            return None
    return result


def exhaustive(transitions: Iterable[Transition[Any]], assumed: Assumptions) -> bool:
    """Whether one of the transitions is enabled, whatever the other guards answer."""
    possible = [t for t in transitions if assume(assumed, t) is not None]
    unknown = [[c for c in t.conditions if c.guard not in assumed] for t in possible]
    if not all(unknown):
        return True
    asked = {(c.guard, c.expected) for conditions in unknown for c in conditions}
    both_ways = (c.guard for cs in unknown for c in cs if (c.guard, not c.expected) in asked)
    guard = next(both_ways, None)
    return guard is not None and all(
        exhaustive(possible, {**assumed, guard: answer}) for answer in (True, False)
    )


def outranking[C](transition: Transition[C]) -> list[Transition[C]]:
    """The transitions of the same state that are always tried before this one."""
    siblings = transition.source.transitions
    earlier = siblings[: siblings.index(transition)]
    return [t for t in earlier if all(map(t.responds_to, transition.stimuli))]


def always_leaves(state: State[Any], stimulus: Timer | None) -> bool:
    """Whether the state's own transitions on a timer, or its eventless ones, always exit it."""
    own = [t for t in state.transitions if t.trigger is stimulus]
    return exhaustive(own, {}) and all(t.targets and not t.internal for t in own)


def coexist(one: State[Any], other: State[Any]) -> bool:
    """Whether two states can be active together."""
    others = set(other.lineage())
    meeting = next(state for state in one.lineage() if state in others)
    return meeting in (one, other) or isinstance(meeting, Parallel)


def implies(state: State[Any], other: State[Any]) -> bool:
    """Whether `other` is active whenever `state` is."""
    if other is state or other.contains(state):
        return True
    parent = other.parent
    assert parent is not None  # the root contains every other state
    return (isinstance(parent, Parallel) or len(parent.children) == 1) and implies(state, parent)


def _handled[C](
    state: State[C], own: Sequence[Transition[C]], stimulus: Stimulus, assumed: Assumptions
) -> bool:
    """Whether a stimulus never gets past `own` and the transitions of the state's descendants."""
    if exhaustive((t for t in own if t.responds_to(stimulus)), assumed):
        return True
    children = state.children
    return bool(children) and all(_handled(c, c.transitions, stimulus, assumed) for c in children)


def _finals[C](state: State[C]) -> list[list[State[C]]]:
    if isinstance(state, Parallel):
        return [finals for region in state.children for finals in _finals(region)]
    return [[child for child in state.children if isinstance(child, Final)]]
