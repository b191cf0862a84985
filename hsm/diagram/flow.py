"""Gives a diagram one direction of flow, so that it reads from top to bottom."""

from collections import Counter

from hsm.diagram.shapes import Arrow, Box

CROWD = 4
"""This many arrows returning to one state would tangle, so they end in a stub of it instead."""
LEAKS = 3
"""So would this many out of one box's inside, unless nothing else leads to their target."""
BUSY = 8
"""Among this many in one box, so would a long way back, two ways to an end or three to a state."""


def siblings_joined(source: Box, target: Box) -> tuple[Box, Box] | None:
    """The two children of one box that these ends lie in, unless one end holds the other."""
    above = {box.parent: box for box in target.lineage()}
    mine = next(box for box in source.lineage() if box.parent in above)
    return None if mine is above[mine.parent] else (mine, above[mine.parent])


def mark_returns(root: Box, arrows: list[Arrow]) -> None:
    """Marks the arrows that close a cycle, searching depth first from each initial state."""
    leaving: dict[Box, list[tuple[Arrow, Box]]] = {}
    for arrow in arrows:
        if pair := siblings_joined(arrow.source, arrow.target):
            leaving.setdefault(pair[0], []).append((arrow, pair[1]))
    seen: set[Box] = set()
    for start in (child for box in root.walk() for child in (*box.initial, *box.children)):
        trail = {} if start in seen else {start: iter(leaving.get(start, []))}
        seen.add(start)
        while trail:
            for arrow, box in trail[next(reversed(trail))]:
                arrow.returns = box in trail
                if box not in seen:
                    seen.add(box)
                    trail[box] = iter(leaving.get(box, []))
                    break
            else:
                trail.popitem()


def add_shortcuts(arrows: list[Arrow]) -> None:
    """Ends the arrows that would tangle in a stub of their target, beside their source."""
    returning = Counter(arrow.target for arrow in arrows if arrow.returns)
    escaping = Counter(arrow.source.parent for arrow in arrows if arrow.borders_left)
    traffic = Counter(arrow.source.parent for arrow in arrows)
    leaving = Counter(arrow.source for arrow in arrows)
    sources: dict[Box, list[Box]] = {}
    for arrow in arrows:
        if not (arrow.returns or arrow.borders_left):
            sources.setdefault(arrow.target, []).append(arrow.source)
    for arrow in arrows:
        source, target = arrow.source, arrow.target
        if source.parent is None:
            continue
        is_leaky = bool(arrow.borders_left) and escaping[source.parent] >= LEAKS
        is_busy = traffic[source.parent] >= BUSY
        # Reaching for a shared stub, it would cross the other arrows of its source.
        shared = leaving[source] == 1
        spare = sources.get(target, [])[:-1]  # the last one's arrow goes all the way
        if arrow.returns:
            is_long = sources.get(source) != [target]
            if is_leaky or (is_busy and is_long) or returning[target] >= CROWD:
                arrow.stop_short(shared=shared)
        elif is_leaky and (target in sources or target.kind == "stub"):
            arrow.stop_short(shared=shared)
        elif is_busy and source in spare and (target.kind == "final" or len(spare) > 1):
            arrow.stop_short(shared=False)


def drop_unused_starts(root: Box, arrows: list[Arrow]) -> None:
    """A box that is only ever entered by arrows to its inside needs no dot to start from."""
    started = {arrow.target for arrow in arrows} | {s for box in root.walk() for s in box.initial}
    for box in {box for arrow in arrows for box in arrow.borders_entered} - started:
        if box.parent and box.parent.kind == "state":
            is_recalled = any("history" in other.kind for other in box.parent.children)
            box.initial = box.initial if is_recalled else []


def drop_frame(box: Box, arrows: list[Arrow]) -> bool:
    """Puts a box's children in its place, unless its frame says more than their names could."""
    around = box.parent
    if around is None or box.kind != "state" or around.kind != "state" or not box.children:
        return False
    is_an_end = any(box in (arrow.source, arrow.target) for arrow in arrows)
    is_scope = any(child.kind not in ("state", "folded", "parallel") for child in box.children)
    if box.tags or box.notes or box.mark or is_an_end or is_scope:
        return False
    for child in box.children:
        child.parent, child.title = around, f"{box.title}.{child.title}"
    place = around.children.index(box)
    around.children[place : place + 1] = box.children
    for each in around.lineage()[-1].walk():
        each.initial = [
            s for start in each.initial for s in (box.initial if start is box else [start])
        ]
    return True
