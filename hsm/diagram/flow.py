"""Gives a diagram one direction of flow, so that it reads from top to bottom."""

from collections import Counter

from hsm.diagram.shapes import Arrow, Box

CROWD = 4
"""This many arrows returning to one state would tangle, so they end in a stub of it instead."""
LEAKS = 3
"""So would this many out of one box's inside, unless nothing else leads to their target."""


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
    escaping = Counter(arrow.source.parent for arrow in arrows if _escapes(arrow))
    reached = {arrow.target for arrow in arrows if not (_escapes(arrow) or arrow.returns)}
    stubs: dict[tuple[Box, Box], Box] = {}
    for arrow in arrows:
        target, beside = arrow.target, arrow.source.parent
        if beside is None:
            continue
        is_crowded = arrow.returns and returning[target] >= CROWD
        is_leaky = _escapes(arrow) and escaping[beside] >= LEAKS
        if is_crowded or (is_leaky and (arrow.returns or target in reached)):
            if (target, beside) not in stubs:
                title = f"{'back to' if arrow.returns else 'to'} {target.title}"
                stub = Box(f"{target.id}_in_{beside.id}", title, "stub", parent=beside)
                stubs[target, beside] = stub
                beside.children.append(stub)
            arrow.target, arrow.returns = stubs[target, beside], False


def _escapes(arrow: Arrow) -> bool:
    """Whether it crosses the border of the box around its source."""
    around = arrow.source.parent
    return around is not None and around not in arrow.target.lineage()
