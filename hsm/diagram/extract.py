"""A chart as plain data: what diagrams are drawn from, and what two versions are compared by."""

from collections.abc import Iterable
from typing import Any, Literal, TypedDict

from hsm.callbacks import Callback
from hsm.chart import Chart
from hsm.states import Final, History, Parallel, State
from hsm.transition import Done, Timer, Transition

VERSION = 1

StateKind = Literal["state", "parallel", "final", "history", "deep history"]
TriggerKind = Literal["on", "after", "done", "always"]


class StateOutline(TypedDict):
    name: str
    parent: str | None
    kind: StateKind
    tags: list[str]
    enter: list[str]
    exit: list[str]
    raises: list[str]
    initial: list[str]
    initial_do: list[str]
    fold: bool


class TransitionOutline(TypedDict):
    source: str
    index: int
    """Its place among the transitions of its source."""
    order: int | None
    """Its place, from 1, among those that compete with it. None if it has no rival."""
    kind: TriggerKind
    cause: str
    final: str | None
    guards: list[str]
    targets: list[str]
    do: list[str]
    raises: list[str]
    internal: bool


class Outline(TypedDict):
    """States are keyed, and referred to, by path. It survives a trip through JSON."""

    version: int
    states: dict[str, StateOutline]
    transitions: list[TransitionOutline]


def outline(subject: Chart[Any] | State[Any]) -> Outline:
    """The outline of a chart, or of the whole chart that a state belongs to."""
    *_, root = top_of(subject).lineage()
    states = [each for state in root.subtree() for each in (state, *state.histories)]
    return {
        "version": VERSION,
        "states": {state.path: _state(state) for state in states},
        "transitions": [_transition(t) for state in states for t in state.transitions],
    }


def top_of(subject: Chart[Any] | State[Any]) -> State[Any]:
    return subject.root if isinstance(subject, Chart) else subject


def _state(state: State[Any]) -> StateOutline:
    kind: StateKind = "state"
    start = state.initial_targets or state.children[:1]
    if isinstance(state, History):
        kind = "deep history" if state.deep else "history"
    elif isinstance(state, Parallel):
        kind, start = "parallel", ()
    elif isinstance(state, Final):
        kind = "final"
    return {
        "name": state.name,
        "parent": state.parent.path if state.parent else None,
        "kind": kind,
        "tags": sorted(map(str, state.tags)),
        "enter": _names(state.entry_actions),
        "exit": _names(state.exit_actions),
        "raises": _event_names(state.raises),
        "initial": [target.path for target in start],
        "initial_do": _names(state.initial_actions),
        "fold": state.fold,
    }


def _transition(transition: Transition[Any]) -> TransitionOutline:
    trigger, siblings = transition.trigger, transition.source.transitions
    rivals = [other for other in siblings if other.competes_with(transition)]
    kinds: dict[type, TriggerKind] = {tuple: "on", Timer: "after", Done: "done"}
    return {
        "source": transition.source.path,
        "index": siblings.index(transition),
        "order": rivals.index(transition) + 1 if len(rivals) > 1 else None,
        "kind": kinds.get(type(trigger), "always"),
        "cause": transition.cause,
        "final": trigger.final.path if isinstance(trigger, Done) and trigger.final else None,
        "guards": list(map(str, transition.conditions)),
        "targets": [target.path for target in transition.targets],
        "do": _names(transition.actions),
        "raises": _event_names(transition.raises),
        "internal": transition.internal,
    }


def _names(callbacks: Iterable[Callback]) -> list[str]:
    return [callback.name for callback in callbacks]


def _event_names(events: Iterable[object]) -> list[str]:
    return [type(event).__name__ for event in events]
