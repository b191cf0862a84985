"""The parts of a diagram: boxes within boxes, and arrows."""

from __future__ import annotations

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
    lines: list[str] = attrs.field(factory=list)
    rungs: list[str] = attrs.field(factory=list)
    """Its competing transitions in order, if they are too many to label their arrows."""
    style: Style | None = None
    mark: Mark | None = None
    parent: Box | None = attrs.field(default=None, repr=False)
    children: list[Box] = attrs.field(factory=list)
    initial: list[Box] = attrs.field(factory=list, repr=False)

    @property
    def heading(self) -> str:
        return MARK_SIGNS[self.mark] + self.title + SUFFIXES.get(self.kind, "")

    @property
    def dashed(self) -> bool:
        is_region = self.parent is not None and self.parent.kind == "parallel"
        return is_region or self.kind in ("stub", "any") or self.mark == "removed"

    def any_state(self) -> Box:
        """The child that stands for all the others, added on first use."""
        for child in self.children:
            if child.kind == "any":
                return child
        self.children.append(Box(f"{self.id}_any", "any state", "any", parent=self))
        return self.children[-1]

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
    timed: bool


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

    @property
    def timed(self) -> bool:
        return bool(self.labels) and all(label.timed for label in self.labels)
