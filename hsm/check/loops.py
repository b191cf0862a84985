"""Finds cycles that a machine could go round for ever, with no input."""

from collections.abc import Callable, Iterator
from typing import Any

from hsm.callbacks import Callback, InConfiguration
from hsm.check.analysis import Analysis, Assumptions, Finding, Move, assume, exhaustive, outranking
from hsm.states import Final, Parallel
from hsm.transition import Done, Transition

type Graph[C] = dict[Move[C], list[Move[C]]]

MAX_SEARCH = 200_000
"""How many partial cycles are tried. Their number can grow exponentially."""


def eventless_loops[C](analysis: Analysis[C]) -> Iterator[Finding]:
    """Cycles with no guard, and cycles with no action that could change a guard's answer."""
    graph = _successors(analysis)
    reported: set[Move[C]] = set()
    kinds: dict[str, Callable[[Move[C]], bool]] = {
        "no guard": _is_unguarded,
        "no action that could change a guard's answer": _is_inert,
    }
    for reason, qualifies in kinds.items():
        within = _cyclic_part({move: graph[move] for move in graph if qualifies(move)})
        budget = iter(range(MAX_SEARCH))
        for move in list(within):
            first = _transition(move)
            cycle = None if move in reported else _cycle(within, move, budget)
            if cycle:
                reported.update(cycle)
                steps = "; ".join(str(each.transition) for each in cycle)
                message = f"this loop has {reason}: {steps}"
                yield Finding("eventless loop", message, first.declared, analysis.moves[move])
            elif next(budget, None) is None:
                message = f"too many cycles with {reason} pass through '{first}' to rule one out"
                yield Finding("eventless loop", message, first.declared, analysis.moves[move])
                break
            del within[move]  # every cycle through it has been tried


def _successors[C](analysis: Analysis[C]) -> Graph[C]:
    by_source: dict[object, list[Move[C]]] = {}
    for move in analysis.moves:
        if move.transition:
            by_source.setdefault(move.transition.source, []).append(move)
    return {
        move: [
            after
            for state in move.active
            for after in by_source.get(state, [])
            if _sets_off(analysis, move, _transition(after))
        ]
        for moves in by_source.values()
        for move in moves
    }


def _sets_off[C](analysis: Analysis[C], move: Move[C], transition: Transition[C]) -> bool:
    if transition.trigger is not None:
        raised = [*_transition(move).raises, *(e for state in move.entered for e in state.raises)]
        stimuli: list[Any] = [type(event) for event in raised]
        for final in move.entered:
            if isinstance(final, Final) and final.parent:
                stimuli.append(Done(final.parent, final))
                stimuli += [Done(state) for state in final.lineage() if isinstance(state, Parallel)]
        if not any(map(transition.responds_to, stimuli)):
            return False
    return not any(
        isinstance(c.guard, InConfiguration)
        and analysis.truth(c.guard, move.active) is (not c.expected)
        for c in transition.conditions
    )


def _is_unguarded[C](move: Move[C]) -> bool:
    """An unguarded transition that comes after guarded ones is their `else`, so it is guarded."""
    transition = _transition(move)
    return not transition.conditions and not outranking(transition)


def _is_inert[C](move: Move[C]) -> bool:
    # Round a cycle, whatever is entered is also exited.
    return not _transition(move).actions and not any(
        state.entry_actions or state.exit_actions or state.initial_actions for state in move.entered
    )


def _cyclic_part[C](graph: Graph[C]) -> Graph[C]:
    """The graph without the moves that lead nowhere in it, or that nothing in it leads to."""
    while True:
        led_to = {after for successors in graph.values() for after in successors}
        kept = {m: nxt for m, nxt in graph.items() if m in led_to and any(n in graph for n in nxt)}
        if len(kept) == len(graph):
            return graph
        graph = kept


def _cycle[C](graph: Graph[C], start: Move[C], budget: Iterator[int]) -> list[Move[C]] | None:
    """A cycle through `start` that one fixed set of guards' answers would follow."""
    waiting: list[tuple[list[Move[C]], Assumptions]] = [([start], {})]
    while waiting and next(budget, None) is not None:
        trail, before = waiting.pop()
        assumed = assume(before, _transition(trail[-1]))
        if assumed is None:
            continue
        # The configuration does change on the way round, so its guards' answers are not fixed.
        assumed = {
            guard: answer for guard, answer in assumed.items() if isinstance(guard, Callback)
        }
        if exhaustive((t for move in trail for t in outranking(_transition(move))), assumed):
            continue
        if start in graph[trail[-1]]:
            return trail
        onward = (move for move in graph[trail[-1]] if move in graph and move not in trail)
        waiting += [([*trail, move], assumed) for move in onward]
    return None


def _transition[C](move: Move[C]) -> Transition[C]:
    assert move.transition is not None
    return move.transition
