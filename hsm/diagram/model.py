"""What a diagram shows, apart from any notation: which boxes, which arrows and which words."""

import hashlib
import textwrap
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from typing import Any, Literal, TypedDict, Unpack

from hsm.chart import Chart
from hsm.diagram.changes import Change, Mark, diff
from hsm.diagram.extract import Outline, TransitionOutline, outline, top_of
from hsm.diagram.flow import add_shortcuts, drop_frame, drop_unused_starts, mark_returns
from hsm.diagram.shapes import MARK_SIGNS, Arrow, Box, Label, Style
from hsm.states import State
from hsm.text import printable
from hsm.transition import Transition

LABEL_WIDTH = 42
INDENT = "\N{NO-BREAK SPACE}" * 4
LADDER = 8
"""The order of this many rivals is lost among their arrows, so their state lists them instead."""
LOOP = "↻"
"""Marks a state's way back into itself. As an arrow, its label would cover the others."""


class Options(TypedDict, total=False):
    fold: bool | Collection[State[Any]]
    """Folds the states declared with `fold=True` (the default), none, or these states as well."""
    inline: Collection[State[Any]]
    """States to draw open and, if they only group their children, without a frame."""
    styles: Mapping[str, Style]
    """A style for each tag. Of a state's tags, the first one here wins."""
    actions: bool
    """Whether actions, raised events and targetless transitions are shown, as by default."""
    omit: Collection[str]
    """The names of actions and raised events that would only be clutter."""
    since: Outline | None
    """An earlier outline of the chart. What has changed since is marked."""
    direction: Literal["TB", "LR"]


class Diagram:
    """A chart, or one state of it, laid out as boxes and arrows."""

    def __init__(self, subject: Chart[Any] | State[Any], **options: Unpack[Options]) -> None:
        self.direction = options.get("direction", "TB")
        if self.direction not in ("TB", "LR"):
            raise ValueError(f"direction is 'TB' or 'LR', not {self.direction!r}")
        self._options = options
        current = outline(subject)
        earlier = options.get("since") or current
        changes = [] if earlier is current else diff(earlier, current)
        gone = {path: s for path, s in earlier["states"].items() if path not in current["states"]}
        self._states = current["states"] | gone
        self._children: dict[str | None, list[str]] = {}
        for path, state in self._states.items():
            self._children.setdefault(state["parent"], []).append(path)
        self._marks = {change.path: change.mark for change in changes if not change.transition}
        self._folded = self._paths_to_fold(top_of(subject))
        self._ladders = {
            (t["source"], t["cause"]) for t in current["transitions"] if t["order"] == LADDER
        }

        self._boxes: dict[str, Box] = {}  # by the path of every state that a box stands for
        self._stubs: dict[str, Box] = {}
        self._arrows: dict[str, Arrow] = {}
        self._drawn_under: dict[tuple[str, int], str] = {}
        self._labelled: set[tuple[str, int]] = set()
        self.root = self._add_state(top_of(subject).path, None)
        self._add_starts()
        self._add_transitions(current["transitions"], changes)
        self.arrows = list(self._arrows.values())
        self._arrange()

    @property
    def ends(self) -> set[Box]:
        """The boxes that an arrow starts or stops at."""
        return {end for arrow in self.arrows for end in (arrow.source, arrow.target)}

    @property
    def stubs(self) -> list[Box]:
        """The boxes outside the root, for states that are drawn elsewhere."""
        ends = self.ends
        return [stub for stub in self._stubs.values() if stub in ends]

    def id_of(self, element: State[Any] | Transition[Any]) -> str | None:
        """The id of what shows a state or a transition, or None if this diagram leaves it out.

        That is the folded box for anything hidden in one, and the source for a targetless
        transition. Ids depend on paths alone, so they outlast changes elsewhere in the chart.
        """
        if isinstance(element, Transition):
            return self._drawn_under.get(_key(element))
        box = self._boxes.get(element.path) or self._stubs.get(element.path)
        if box and box.kind == "stub" and box not in self.stubs:
            return None
        return box.id if box else None

    def is_labelled(self, transition: Transition[Any]) -> bool:
        """Whether a transition's own words appear in this diagram."""
        return _key(transition) in self._labelled

    def _paths_to_fold(self, top: State[Any]) -> set[str]:
        fold = self._options.get("fold", True)
        declared = {path for path, s in self._states.items() if s["fold"] and fold is not False}
        asked = set() if isinstance(fold, bool) else {state.path for state in fold}
        kept_open = {state.path for state in (top, *self._options.get("inline", ()))}
        return (declared | asked) - kept_open

    def _add_starts(self) -> None:
        for path, box in self._boxes.items():
            if _is_box_of(path, box) and box.kind != "folded":
                starts = (self._boxes.get(target) for target in self._states[path]["initial"])
                box.initial = list(dict.fromkeys(filter(None, starts)))

    def _add_transitions(self, current: list[TransitionOutline], changes: list[Change]) -> None:
        marks = {id(change.transition): change.mark for change in changes}
        removed = [c.transition for c in changes if c.transition and c.mark == "removed"]
        for transition in current + removed:
            mark = marks.get(id(transition))
            drawn = self._add_transition(transition, mark)
            if drawn and mark != "removed":
                self._drawn_under[transition["source"], transition["index"]] = drawn
        for arrow in self._arrows.values():
            if arrow.rungs:
                arrow.labels.append(Label([_spans(arrow.rungs)]))

    def _arrange(self) -> None:
        for path in (state.path for state in self._options.get("inline", ())):
            if path in self._boxes and drop_frame(self._boxes[path], self.arrows):
                del self._boxes[path]
        mark_returns(self.root, self.arrows)
        drop_unused_starts(self.root, self.arrows)
        add_shortcuts(self.arrows)

    def _add_state(self, path: str, parent: Box | None) -> Box:
        state = self._states[path]
        box = Box(_id("s", path), printable(state["name"]), state["kind"], parent=parent)
        self._boxes[path] = box
        box.mark = self._marks.get(path)
        tags, inner = state["tags"], set[str]()
        if path in self._folded and path in self._children:
            box.kind = "folded"
            for hidden in self._descendants(path):
                self._boxes[hidden] = box
                inner.update(tag for tag in self._states[hidden]["tags"] if tag not in tags)
                box.mark = box.mark or ("changed" if hidden in self._marks else None)
        else:
            box.children = [self._add_state(child, box) for child in self._children.get(path, [])]
        box.tags = [printable(tag) for tag in tags + [f"{tag} within" for tag in sorted(inner)]]
        styles = self._options.get("styles", {})
        within = [styles[tag] for tag in inner if tag in styles]
        box.style = next(
            (styles[tag] for tag in styles if tag in tags), within[0] if len(within) == 1 else None
        )
        for moment, effects in (
            ("enter", self._effects(state["enter"], state["raises"])),
            ("initial", self._effects(state["initial_do"], [])),
            ("exit", self._effects(state["exit"], [])),
        ):
            if effects:
                box.notes.append(Label(_wrap([f"{moment} {effects}"])))
        return box

    def _descendants(self, path: str) -> Iterator[str]:
        for child in self._children.get(path, []):
            yield child
            yield from self._descendants(child)

    def _add_transition(self, transition: TransitionOutline, mark: Mark | None) -> str | None:
        path = transition["source"]
        source = self._boxes.get(path)
        hidden = source is not None and not _is_box_of(path, source)
        if source and not transition["targets"] and not hidden:
            if mark or self._effects(transition["do"], transition["raises"]):
                self._list(source, transition, mark)
            return source.id
        if source and transition["targets"] == [path] and not (hidden or source.children):
            self._list(source, transition, mark, LOOP)
            return source.id
        drawn = []
        for target_path in transition["targets"]:
            target = self._boxes.get(target_path)
            if source is None:  # a way in is worth showing when it bypasses the initial state
                if target and target is not self.root:
                    drawn.append(self._connect(self._stub(path), target, transition, mark))
            elif target is source and (hidden or target_path != path):
                continue
            else:
                end = target or self._stub(target_path)
                drawn.append(
                    self._connect(self._tail(source, end, transition), end, transition, mark)
                )
        if source and not drawn:
            source.mark = source.mark or ("changed" if mark else None)
            return source.id
        return drawn[0] if drawn else None

    def _list(self, box: Box, transition: TransitionOutline, mark: Mark | None, *sign: str) -> None:
        if self._is_rung(transition, box):
            box.rungs.append(printable(" ".join([*self._label(transition, mark), *sign])))
        else:
            first, *rest = self._label(transition, mark)
            lines = _wrap([" ".join([*sign, first]), *rest])
            box.notes.append(Label(lines, timed=transition["kind"] == "after"))

    def _tail(self, source: Box, target: Box, transition: TransitionOutline) -> Box:
        """Where an arrow starts. It cannot run from a box's border to that box's inside."""
        if transition["final"] in self._boxes and source.children:
            return self._boxes[transition["final"] or ""]
        if not source.children or not (source is target or source.holds(target)):
            return source
        return source.any_state()

    def _stub(self, path: str) -> Box:
        if path not in self._stubs:
            state = self._states[path]
            title = printable(state["name"])
            is_taken = any(box.title == title for box in (*self.root.walk(), *self._stubs.values()))
            if is_taken and state["parent"] is not None:
                title = f"{printable(self._states[state['parent']]['name'])}.{title}"
            self._stubs[path] = Box(_id("s", path), title, "stub")
        return self._stubs[path]

    def _connect(
        self, source: Box, target: Box, transition: TransitionOutline, mark: Mark | None
    ) -> str:
        key = _id("t", source.id + target.id)
        arrow = self._arrows.setdefault(key, Arrow(key, source, target, mark=mark))
        parts = self._label(transition, mark)
        if self._is_rung(transition, source):
            source.rungs.append(printable(f"{' '.join(parts)} → {target.title}"))
            if mark != "removed":
                arrow.rungs.append(transition["order"] or 0)
            parts = []
        elif source.kind == "folded" and not _is_box_of(transition["source"], source):
            parts[0] = f"{self._states[transition['source']]['name']}: {parts[0]}".strip()
        label = Label(_wrap(parts), timed=transition["kind"] == "after")
        if label.lines and label not in arrow.labels:
            arrow.labels.append(label)
        arrow.mark = mark if mark == arrow.mark else "changed"
        return key

    def _is_rung(self, transition: TransitionOutline, source: Box) -> bool:
        is_own_box = _is_box_of(transition["source"], source) and source.kind != "stub"
        return is_own_box and (transition["source"], transition["cause"]) in self._ladders

    def _label(self, transition: TransitionOutline, mark: Mark | None) -> list[str]:
        if mark != "removed":
            self._labelled.add((transition["source"], transition["index"]))
        order, guards = transition["order"], " and ".join(transition["guards"])
        if not guards and order and order > 1:
            guards = "else"
        head = MARK_SIGNS[mark] + (f"{order}. " if order else "")
        effects = self._effects(transition["do"], transition["raises"])
        # A final state is often called "done", and this is the end of any of them.
        is_any_end = transition["kind"] == "done" and transition["final"] is None
        cause = "finished" if is_any_end else transition["cause"]
        parts = [part for part in (cause, guards and f"[{guards}]", effects) if part]
        return [(head + "".join(parts[:1])).strip(), *parts[1:]]

    def _effects(self, actions: list[str], raises: list[str]) -> str:
        omitted = self._options.get("omit", ())
        effects = [action for action in actions if action not in omitted]
        effects += [f"raise {event}" for event in raises if event not in omitted]
        return f"/ {', '.join(effects)}" if effects and self._options.get("actions", True) else ""


def _key(transition: Transition[Any]) -> tuple[str, int]:
    return transition.source.path, transition.source.transitions.index(transition)


def _is_box_of(path: str, box: Box) -> bool:
    """Whether it is the state's own box, and not a folded one that hides it."""
    return box.id == _id("s", path)


def _spans(numbers: list[int]) -> str:
    """Rising numbers in brief: "2, 5-7"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _wrap(parts: list[str]) -> list[str]:
    """Short lines, broken between the parts if that is enough. All but the first are indented."""
    lines: list[str] = []
    for part in map(printable, parts):
        if lines and len(lines[-1]) + len(part) < LABEL_WIDTH:
            lines[-1] += f" {part}"
        else:
            lines += textwrap.wrap(
                part, LABEL_WIDTH + 8, break_long_words=False, break_on_hyphens=False
            )
    return lines[:1] + [INDENT + line for line in lines[1:]]


def _id(prefix: str, key: str) -> str:
    return prefix + hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:10]
