"""A chart: a tree of states, validated, frozen and ready to be shared by many machines."""

import difflib
from collections.abc import Iterable
from itertools import combinations

from hsm.callbacks import InConfiguration
from hsm.errors import Location
from hsm.planner import Planner
from hsm.states import Final, History, Parallel, State
from hsm.transition import Done, Transition
lazy from hsm.diagram import for_notebook  # which imports this module

MAX_DEPTH = 64


class Chart[C]:
    """Builds the chart under `root`, or raises ChartError.

    `max_plans` bounds the table of plans that its machines share. A full table starts afresh.
    """

    def __init__(self, root: State[C], *, max_plans: int = 100_000) -> None:
        if root.parent is not None or isinstance(root, History):
            raise root.error("the root of a chart must be a free-standing state")
        self.root = root
        self.states = tuple(root.subtree())
        self.transitions = tuple(t for state in self.states for t in state.transitions)
        everything = [s for state in self.states for s in (state, *state.histories)]
        for state in everything:
            _validate(state, root)
        for number, state in enumerate(everything):
            state.document_order = number
            state.initial_targets = state.initial_targets or _default_start(state)
        self._by_path = {state.path: state for state in everything}
        self.planner = Planner(root, max_plans)

    def find(self, path: str) -> State[C]:
        """The state with this dotted path. Raises KeyError if there is none."""
        if path not in self._by_path:
            close = difflib.get_close_matches(path, self._by_path, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise KeyError(f"{self.root.name} has no state {path!r}{hint}")
        return self._by_path[path]

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return for_notebook(self)

    def __repr__(self) -> str:
        return f"<Chart {self.root.name}: {len(self.states)} states>"


def _default_start[C](state: State[C]) -> tuple[State[C], ...]:
    if not isinstance(state, History):
        return () if isinstance(state, Parallel) else state.children[:1]
    parent = state.parent
    assert parent is not None
    if isinstance(parent, Parallel):
        return parent.children
    starts_in_history = any(target in parent.histories for target in parent.initial_targets)
    return parent.children[:1] if starts_in_history else parent.initial_targets


def _validate[C](state: State[C], root: State[C]) -> None:
    if sum(1 for _ in state.lineage()) > MAX_DEPTH:
        raise state.error(f"states nest at most {MAX_DEPTH} deep")
    named: dict[str, State[C]] = {}
    for child in (*state.children, *state.histories):
        if (first := named.setdefault(child.name, child)) is not child:
            raise child.error(f"a sibling has the same name, at {first.declared}")
    if isinstance(state, Final | History) and (named or state.transitions):
        raise state.error("a final or history state has no children and no transitions")
    if isinstance(state, Final) and isinstance(state.parent, Parallel):
        raise state.error("a final state belongs inside a region, not beside one")
    if state.histories and not state.children:
        raise state.histories[0].error("its parent has no children to remember")
    if isinstance(state, Parallel) and state.initial_targets:
        raise state.error("a parallel state starts in all its regions, so it takes no initial")

    scope = state.parent if isinstance(state, History) and state.parent else state
    for target in state.initial_targets:
        if not scope.contains(target) or (scope is not state and target in scope.histories):
            raise state.error(f"it cannot start in '{target}', which is no state inside '{scope}'")
    _require_compatible(state, state.initial_targets, state.declared)
    for transition in state.transitions:
        _validate_transition(transition, root)


def _validate_transition[C](transition: Transition[C], root: State[C]) -> None:
    state, line, trigger = transition.source, transition.declared, transition.trigger
    watched = [
        c.guard.subject for c in transition.conditions if isinstance(c.guard, InConfiguration)
    ]
    for other in (*transition.targets, *watched):
        if isinstance(other, State) and root not in other.lineage():
            raise state.error(f"'{other}' ({other.declared}) is not in this chart", line)
    if any(isinstance(other, History) for other in watched):
        raise state.error("a history is never active", line)
    _require_compatible(state, transition.targets, line)
    if isinstance(trigger, Done):
        final = trigger.final
        if final is not None and not (isinstance(final, Final) and final.parent is state):
            raise state.error(f"'{final}' is not one of its final children", line)
        if not _can_finish(state):
            raise state.error("on_done needs a final child, or one in every region", line)


def _can_finish[C](state: State[C]) -> bool:
    if isinstance(state, Parallel):
        return bool(state.children) and all(map(_can_finish, state.children))
    return any(isinstance(child, Final) for child in state.children)


def _require_compatible[C](state: State[C], targets: Iterable[State[C]], line: Location) -> None:
    """Several targets must lie in different regions of a parallel state."""
    for pair in combinations(targets, 2):
        # A history may stand for anything inside its parent.
        one, other = (s.parent if isinstance(s, History) and s.parent else s for s in pair)
        meeting = next(s for s in one.lineage() if s in other.lineage())
        if meeting in (one, other) or not isinstance(meeting, Parallel):
            raise state.error(f"'{pair[0]}' and '{pair[1]}' are not in parallel regions", line)
