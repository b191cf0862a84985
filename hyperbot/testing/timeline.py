"""A trial told in a few lines: what the script did, and in full only the end."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

import attrs

from hsm import Timer, Transition
from hsm.text import printable
from hyperscape.packets import InventoryListed
from hyperscape.tiles import Tile
from hyperscape.view.bag import totals
from machines import short_path
from states.messages import Decided, Tick

LAST_LINES = 12
WIDEST_LINE = 100


class Line(NamedTuple):
    """Its subject is only spelt out if the trial fails."""

    verb: str
    subject: object = ""


def tell(entries: Iterable[tuple[float, object]]) -> str:
    lines = list(_lines(entries))
    shown = _worth_showing([line.verb for _, line in lines])
    rows, clock = [], ""
    for number, (time, (verb, subject)) in enumerate(lines):
        if number in shown:
            earlier, clock = clock, f"{time:.3f} s"
            rows.append(f"{clock if clock != earlier else '':>11}  {verb:8}{_describe(subject)}")
        elif number - 1 in shown or not number:
            rows.append(f"{'...':>16}")
    cut = (row if len(row) <= WIDEST_LINE else f"{row[: WIDEST_LINE - 3]}..." for row in rows)
    return "\n".join(printable(row.rstrip()) for row in cut)


def source(value: object) -> str:
    """Python that makes this value, without the arguments that have their defaults."""
    name = type(value).__name__
    if attrs.has(type(value)):
        return f"{name}({', '.join(_arguments(value))})"
    match value:
        case Enum():
            return f"{name}.{value.name}"
        case Tile(x, z):
            return f"Tile({x}, {z})"
        case tuple():
            return f"({', '.join(map(source, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _arguments(instance: Any) -> Iterator[str]:
    for number, field in enumerate(attrs.fields(type(instance))):
        value, default = getattr(instance, field.name), field.default
        if hasattr(default, "factory") and not default.takes_self:
            default = default.factory()
        if value != default:
            is_named = field.kw_only or number > 0
            yield f"{field.alias}={source(value)}" if is_named else source(value)


def _lines(entries: Iterable[tuple[float, object]]) -> Iterator[tuple[float, Line]]:
    """Of the transitions, only those that a timer fires: nothing else shows their cause."""
    for time, entry in entries:
        if isinstance(entry, Line):
            yield time, entry
        elif isinstance(entry, Transition) and Tick() in entry.raises:
            yield time, Line("ticks")
        elif isinstance(entry, Transition) and isinstance(entry.trigger, Timer):
            yield time, Line("timer", f"{short_path(entry.source)}: {entry.trigger}")


def _worth_showing(verbs: Sequence[str]) -> set[int]:
    """The last lines, each move of the script, and the state that each move found."""
    # Of a long row of ticks, the last two show the pace.
    eventful = [n for n in range(len(verbs)) if list(verbs[n : n + 3]) != ["ticks"] * 3]
    shown, state = set(eventful[-LAST_LINES:]), 0
    for number, verb in enumerate(verbs):
        if verb == "enters":
            state = number
        elif verb == "script":
            shown |= {state, number}
    return shown


def _describe(subject: object) -> str:
    if isinstance(subject, Decided):
        return f"Decided: {subject.choice} ({subject.by}: {subject.reason})"
    if isinstance(subject, InventoryListed):
        items = (f"{count} {item}" for item, count in totals(subject.stacks).most_common())
        return f"InventoryListed: {len(subject.stacks)} slots, {', '.join(items) or 'nothing'}"
    return subject if isinstance(subject, str) else source(subject)
