"""Gives a diagram one direction of flow, so that it reads from top to bottom."""

from collections import Counter

from hsm.diagram.shapes import Arrow, Box

CROWD = 5
"""This many arrows returning to one state would tangle, so they end in a stub of it instead."""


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
    returning = [arrow for arrow in arrows if arrow.returns]
    crowds = Counter(arrow.target for arrow in returning)
    stubs: dict[tuple[Box, Box], Box] = {}
    for arrow in returning:
        target, beside = arrow.target, arrow.source.parent
        if crowds[target] >= CROWD and beside is not None:
            if (target, beside) not in stubs:
                stub = Box(f"{target.id}_in_{beside.id}", f"back to {target.title}", "stub")
                stubs[target, beside], stub.parent = stub, beside
                beside.children.append(stub)
            arrow.target, arrow.returns = stubs[target, beside], False
