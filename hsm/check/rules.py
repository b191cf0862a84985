"""The rules that every chart is held to, and two that a chart with tags can opt into."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from hsm.callbacks import InConfiguration, tagged
from hsm.check.analysis import (
    Analysis,
    Assumptions,
    Finding,
    Move,
    assume,
    coexist,
    exhaustive,
    implies,
    outranking,
)
from hsm.states import Final, Parallel, State
from hsm.transition import Done, Timer, Transition

type Rule[C] = Callable[[Analysis[C]], Iterable[Finding]]


def unreachable_states[C](analysis: Analysis[C]) -> Iterator[Finding]:
    for state in analysis.chart.states:
        if state not in analysis.paths and state.parent in analysis.paths:
            yield analysis.about("unreachable", state, "is never entered")


def dead_ends[C](analysis: Analysis[C]) -> Iterator[Finding]:
    root = analysis.chart.root
    moves: dict[State[C], list[Move[C]]] = {}
    for move in analysis.moves:
        if move.transition:
            moves.setdefault(_origin(move.transition), []).append(move)
    for state in analysis.chart.states:
        if state.children or state not in analysis.paths or implies(root, state):
            continue
        parent = state.parent
        assert parent is not None
        if isinstance(state, Final) and (parent is root or isinstance(parent.parent, Parallel)):
            continue  # the machine has finished, or this region waits for the others
        # The way out is nearly always its own or an ancestor's, so those are tried first.
        sources = chain(state.lineage(), (source for source in moves if coexist(source, state)))
        if not any(move.exits(state) for source in sources for move in moves.get(source, ())):
            yield analysis.about("dead end", state, "is never left")


def transitions_that_never_fire[C](analysis: Analysis[C]) -> Iterator[Finding]:
    for transition, reason in analysis.blocked.items():
        if (path := analysis.paths.get(transition.source)) is not None:
            yield Finding("never fires", f"{transition}: {reason}", transition.declared, path)


def has_deadline(tag: str) -> Rule[Any]:
    """Every state under `tag` has a deadline, or is transient or final; and deadlines lead out."""

    def rule[C](analysis: Analysis[C]) -> Iterator[Finding]:
        leaves = [s for s in analysis.chart.states if not s.children and s in analysis.paths]
        holding = [leaf for leaf in leaves if tagged(tag).holds(list(leaf.lineage()))]
        unbounded = [leaf for leaf in holding if not _is_bounded(leaf)]
        for leaf in unbounded:
            yield analysis.about("no deadline", leaf, f"is {tag} and can wait for ever")

        onward = {leaf: _without_input(analysis, leaf) for leaf in holding if leaf not in unbounded}
        while escaped := [leaf for leaf, ends in onward.items() if not ends <= onward.keys()]:
            onward = {leaf: ends for leaf, ends in onward.items() if leaf not in escaped}
        for leaf in onward:
            if not isinstance(leaf, Final):
                message = f"is {tag}, and its deadline leads only to states that are too"
                yield analysis.about("no deadline", leaf, message)

    return rule


def never_entered_while(tag: str, held: str) -> Rule[Any]:
    """No step that enters a state with `tag` ends with a state tagged `held` active."""

    def rule[C](analysis: Analysis[C]) -> Iterator[Finding]:
        holders = [state for state in analysis.subjects(tagged(held)) if state in analysis.paths]
        for move, path in analysis.moves.items():
            for state in (state for state in move.entered if tag in state.tags):
                holder = next((h for h in holders if _may_follow(analysis, move, h)), None)
                if holder:
                    message = f"'{state}' is {tag} and can be entered while '{holder}' is {held}"
                    line = move.transition.declared if move.transition else state.declared
                    yield Finding("forbidden entry", message, line, path)

    return rule


def _origin[C](transition: Transition[C]) -> State[C]:
    """The deepest state that must be active for a transition to fire."""
    trigger = transition.trigger
    return trigger.final if isinstance(trigger, Done) and trigger.final else transition.source


def _is_bounded[C](leaf: State[C]) -> bool:
    """Whether some timer, or the eventless transitions, are certain to move the machine on."""
    above = [t for state in leaf.lineage() for t in state.transitions]
    for trigger in [None, *(timer for state in leaf.lineage() for timer in state.timers)]:
        tried = [t for t in above if t.trigger is trigger]
        # A timer fires once, so a targetless transition that takes it uses it up.
        stays = next((n for n, t in enumerate(tried) if trigger and not t.targets), len(tried))
        if exhaustive((t for t in tried[:stays] if t.targets), {}):
            return True
    return isinstance(leaf, Final)


def _without_input[C](analysis: Analysis[C], leaf: State[C]) -> set[State[C]]:
    """The leaves that time alone can lead to from this one, in one move."""
    triggers = (Timer, type(None), Done) if isinstance(leaf, Final) else (Timer, type(None))
    above = set(leaf.lineage())
    return {
        state
        for move in analysis.moves
        if (t := move.transition) and t.source in above and isinstance(t.trigger, triggers)
        for state in move.entered
        if not state.children
    }


def _may_follow[C](analysis: Analysis[C], move: Move[C], state: State[C]) -> bool:
    """Whether `state` can be active once the step that makes this move is over."""
    if state in move.active:
        return True
    transition = move.transition
    if transition is None or move.exits(state) or not coexist(state, transition.source):
        return False
    # It lies in another region. Either it is active already, or the same event enters it.
    return _can_fire_in(analysis, transition, state) or any(
        other.transition
        and state in other.entered
        and not other.exits(transition.source)
        and coexist(other.transition.source, transition.source)
        and other.transition.competes_with(transition)
        and assume(assume({}, transition) or {}, other.transition) is not None
        for other in analysis.moves
    )


def _can_fire_in[C](analysis: Analysis[C], transition: Transition[C], state: State[C]) -> bool:
    siblings = transition.source.transitions
    known: Assumptions = {
        condition.guard: answer
        for sibling in siblings
        for condition in sibling.conditions
        if isinstance(condition.guard, InConfiguration)
        and (answer := analysis.truth(condition.guard, [transition.source, state])) is not None
    }
    assumed = assume(known, transition)
    return assumed is not None and not exhaustive(outranking(transition), assumed)
