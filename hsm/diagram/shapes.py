"""The parts of a diagram: boxes within boxes, and arrows."""

from collections.abc import Iterator
from typing import Literal

import attrs

from hsm.diagram.changes import Mark
from hsm.diagram.extract import StateKind

SUFFIXES = {"folded": " …", "parallel": " (parallel)", "history": " (H)", "deep history": " (H*)"}
MARK_SIGNS: dict[Mark | None, str] = {None: "", "added": "+ ", "removed": "- ", "changed": "~ "}
MARK_COLOURS: dict[Mark, str] = {"added": "#15803d", "removed": "#dc2626", "changed": "#b45309"}

_colour = attrs.validators.matches_re(r"#[0-9a-fA-F]{6}|[a-z]+")


@attrs.frozen(kw_only=True)
class Style:
    """How the states with some tag are painted. A colour is `#rrggbb` or a name."""

    fill: str = attrs.field(default="#ffffff", validator=_colour)
    stroke: str = attrs.field(default="#475569", validator=_colour)


@attrs.define(eq=False)
class Box:
    """A state, a stub for one that is drawn elsewhere, or the words "any state" inside a state."""

    id: str
    title: str
    kind: StateKind | Literal["folded", "stub", "any"]
    tags: list[str] = attrs.field(factory=list)
    notes: list[Label] = attrs.field(factory=list)
    """Its actions, and the transitions that need no arrow."""
    rungs: list[str] = attrs.field(factory=list)
    """Its competing transitions in order, if they are too many to label their arrows."""
    style: Style | None = None
    mark: Mark | None = None
    parent: Box | None = attrs.field(default=None, repr=False)
    children: list[Box] = attrs.field(factory=list)
    initial: list[Box] = attrs.field(factory=list, repr=False)
    way: str = ""
    """For a stub beside an arrow's source: "to" or "back to"."""
    _extras: dict[str, Box] = attrs.field(factory=dict, init=False, repr=False)

    @property
    def heading(self) -> str:
        way = f"{self.way} " if self.way else ""
        return MARK_SIGNS[self.mark] + way + self.title + SUFFIXES.get(self.kind, "")

    @property
    def dashed(self) -> bool:
        is_region = self.parent is not None and self.parent.kind == "parallel"
        return is_region or self.kind in ("stub", "any") or self.mark == "removed"

    def any_state(self) -> Box:
        """The child that stands for all the others, added on first use."""
        return self.add_once(Box(f"{self.id}_any", "any state", "any"))

    def add_once(self, child: Box) -> Box:
        """Adds a child that is no state, or finds the one that has its id."""
        if child.id not in self._extras:
            self._extras[child.id], child.parent = child, self
            self.children.append(child)
        return self._extras[child.id]

    def walk(self) -> Iterator[Box]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> list[Box]:
        return [self, *self.parent.lineage()] if self.parent else [self]

    def holds(self, other: Box) -> bool:
        return self in other.lineage()[1:]


@attrs.frozen
class Label:
    lines: list[str]
    timed: bool = False


@attrs.define(eq=False)
class Arrow:
    """All the transitions between two boxes, each with its own lines of label."""

    id: str
    source: Box
    target: Box
    labels: list[Label] = attrs.field(factory=list)
    rungs: list[int] = attrs.field(factory=list)
    """The numbers of those transitions that are spelt out in the source's box instead."""
    mark: Mark | None = None
    returns: bool = False
    """Whether it runs against the flow, back to where the machine has already been."""

    def stop_short(self, *, shared: bool = True) -> None:
        """Ends it beside its source, in a stub of its target that neighbours may share."""
        target, around = self.target, self.source.parent
        assert around is not None
        way = target.way or ("back to" if self.returns else "to")
        owner = f"in_{around.id}" if shared else f"from_{self.source.id}"
        key = f"{target.id.partition('_')[0]}_{way.replace(' ', '_')}_{owner}"
        stub = Box(key, target.title, "stub", way=way)
        self.target, self.returns = around.add_once(stub), False

    @property
    def borders_left(self) -> list[Box]:
        """The boxes around its source that it runs out of, from the inside out."""
        return [box for box in self.source.lineage()[1:] if box not in self.target.lineage()]

    @property
    def borders_entered(self) -> list[Box]:
        return [box for box in self.target.lineage()[1:] if box not in self.source.lineage()]

    @property
    def timed(self) -> bool:
        return bool(self.labels) and all(label.timed for label in self.labels)
