"""What changed between two outlines."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, Literal

import attrs

from hsm.diagram.extract import VERSION, Outline, StateOutline, TransitionOutline
from hsm.text import printable

Mark = Literal["added", "removed", "changed"]

# A transition has no name, so it is recognised by as much as the two versions have in common.
_LIKENESSES = (
    ("source", "cause", "guards", "targets"),
    ("source", "cause", "guards"),
    ("source", "cause", "targets"),
    ("source", "kind", "guards", "targets"),
)


@attrs.frozen
class Change:
    """One difference. `transition` is None when it concerns the state at `path` itself."""

    mark: Mark
    path: str
    transition: TransitionOutline | None = None
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        subject = f"state {self.path or '(root)'}"
        if t := self.transition:
            guards = f" [{' and '.join(t['guards'])}]" if t["guards"] else ""
            targets = f" -> {', '.join(t['targets'])}" if t["targets"] else ""
            cause = t["cause"] or "always"
            subject = f"transition {self.path or '(root)'}: {cause}{guards}{targets}"
        details = f" ({'; '.join(self.details)})" if self.details else ""
        return printable(f"{self.mark} {subject}{details}")


def diff(old: Outline, new: Outline) -> list[Change]:
    """The states, and then the transitions, that were added, removed or changed."""
    for each in (old, new):
        if each.get("version") != VERSION:
            raise ValueError(f"an outline has version {each.get('version')!r}, not {VERSION}")
    return [
        *_state_changes(old["states"], new["states"]),
        *_transition_changes(old["transitions"], new["transitions"]),
    ]


def _state_changes(old: dict[str, StateOutline], new: dict[str, StateOutline]) -> Iterator[Change]:
    for path, state in new.items():
        if path not in old:
            yield Change("added", path)
        elif details := _differences(old[path], state):
            yield Change("changed", path, details=details)
    yield from (Change("removed", path) for path in old if path not in new)


def _transition_changes(
    old: list[TransitionOutline], new: list[TransitionOutline]
) -> Iterator[Change]:
    unmatched = dict(enumerate(old))
    earlier: dict[int, TransitionOutline] = {}
    for fields in _LIKENESSES:
        waiting: dict[str, list[int]] = {}
        for number, transition in unmatched.items():
            waiting.setdefault(_likeness(transition, fields), []).append(number)
        for number, transition in enumerate(new):
            if number not in earlier and (alike := waiting.get(_likeness(transition, fields))):
                earlier[number] = unmatched.pop(alike.pop(0))

    for _, group in groupby(range(len(new)), key=lambda number: new[number]["source"]):
        numbers = list(group)
        for number in numbers:
            transition, was = new[number], earlier.get(number)
            if was is None:
                yield Change("added", transition["source"], transition)
                continue
            # A newcomer renumbers its rivals, but only overtaking one changes a transition.
            overtakes = any(
                other > number
                and new[other]["kind"] == transition["kind"]
                and new[other]["order"]
                and earlier[other]["index"] < was["index"]
                for other in numbers
                if other in earlier
            )
            ignored = ["index"] if overtakes else ["index", "order"]
            if details := _differences(was, transition, *ignored):
                yield Change("changed", transition["source"], transition, details)
    yield from (Change("removed", gone["source"], gone) for gone in unmatched.values())


def _likeness(transition: Mapping[str, Any], fields: tuple[str, ...]) -> str:
    return repr([transition[field] for field in fields])


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], *ignored: str) -> tuple[str, ...]:
    def show(value: object) -> str:
        return (", ".join(value) or "none") if isinstance(value, list) else str(value)

    changed = [field for field in new if field not in ignored and old[field] != new[field]]
    return tuple(f"{field}: {show(old[field])} => {show(new[field])}" for field in changed)
