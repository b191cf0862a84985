"""A machine's state as plain data, and back."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from hsm.chart import Chart
from hsm.errors import RestoreError
from hsm.states import History, Parallel, State, in_document_order
from hsm.transition import Timer

VERSION = 1


@attrs.frozen
class Snapshot[C]:
    now: float
    active: tuple[State[C], ...]
    history: dict[History[C], tuple[State[C], ...]]
    timers: dict[Timer, float]


def dump[C](snapshot: Snapshot[C]) -> dict[str, Any]:
    return {
        "version": VERSION,
        "now": snapshot.now,
        "leaves": [state.path for state in snapshot.active if not state.children],
        "history": {h.path: [s.path for s in states] for h, states in snapshot.history.items()},
        "timers": [
            {"state": timer.state.path, "index": timer.state.timers.index(timer), "due": due}
            for timer, due in snapshot.timers.items()
            if due < math.inf  # JSON has no infinity
        ],
    }


def load[C](chart: Chart[C], data: Mapping[str, Any]) -> Snapshot[C]:
    try:
        if data["version"] != VERSION:
            raise ValueError(f"the version is {data['version']!r}, not {VERSION}")
        active = _whole_configuration(chart.root, map(chart.find, data["leaves"]))
        history = dict(_memory(chart, path, paths) for path, paths in data["history"].items())
        timers = {}
        for saved in data["timers"]:
            state = chart.find(saved["state"])
            if state not in active or saved["index"] not in range(len(state.timers)):
                raise ValueError(f"no timer {saved['index']!r} is running in '{state}'")
            timers[state.timers[saved["index"]]] = _time(saved["due"])
        return Snapshot(_time(data["now"]), active, history, timers)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise RestoreError(f"cannot restore {chart.root.name}: {error!r}") from error


def _time(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a time")
    return value


def _memory[C](
    chart: Chart[C], path: str, paths: list[str]
) -> tuple[History[C], tuple[State[C], ...]]:
    history, states = chart.find(path), tuple(map(chart.find, paths))
    if not isinstance(history, History) or history.parent is None:
        raise ValueError(f"'{history}' is not a history")
    parent = history.parent
    if history.deep:
        _whole_configuration(parent, states)
    elif any(state not in parent.children for state in states) or not _fills(parent, set(states)):
        raise ValueError(f"'{history}' cannot remember {paths}")
    return history, states


def _whole_configuration[C](top: State[C], leaves: Iterable[State[C]]) -> tuple[State[C], ...]:
    """The states from `top` down to `leaves`, provided that they can be active together."""
    active = {top}
    for leaf in leaves:
        if isinstance(leaf, History) or top not in leaf.lineage():
            raise ValueError(f"'{leaf}' cannot be active in '{top}'")
        active.update(filter(top.contains, leaf.lineage()))
    for state in active:
        if not _fills(state, active):
            raise ValueError(f"'{state}' has too many active children, or too few")
    return tuple(sorted(active, key=in_document_order))


def _fills[C](state: State[C], active: set[State[C]]) -> bool:
    needed = state.children if isinstance(state, Parallel) else state.children[:1]
    return len(active.intersection(state.children)) == len(needed)
