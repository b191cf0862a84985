"""Mermaid's `stateDiagram-v2`."""

import json
import re
from collections.abc import Iterator

from hsm.diagram.model import Diagram
from hsm.diagram.shapes import MARK_COLOURS, Arrow, Box, Label, Style

# All but plain words and a little punctuation; an underscore that Markdown would take for
# emphasis; a numbered list; and "direction LR", which Mermaid obeys wherever it stands.
_UNSAFE = re.compile(
    r"[^\w ,./()|\[\]«»…→↻\xa0]|(?<![^\W_])_|_(?![^\W_])|(?<=\d)[.)](?= )|(?<=\[)\[|(?<=\])\(|"
    r"(?<=direction) ",
    re.IGNORECASE,
)

_LONGEST_TITLE = 48
_SETTINGS = {
    "theme": "base",
    "themeVariables": {
        "primaryColor": "#ffffff",
        "primaryTextColor": "#1e293b",
        "primaryBorderColor": "#64748b",
        "lineColor": "#64748b",
        "background": "#f8fafc",
        "tertiaryColor": "#f8fafc",
    },
    # Lines are broken already, and Mermaid would break them again at 200 pixels.
    "themeCSS": "p { white-space: nowrap } .edgeLabel p { text-align: left }"
    " .node p::first-line { font-weight: bold }",
    # With a curve that misses its own points, Mermaid moves labels on top of each other.
    "flowchart": {"curve": "monotoneY"},
    "state": {"nodeSpacing": 20, "rankSpacing": 40},
}


def render(diagram: Diagram) -> str:
    """The text of a diagram, which is rearranged on the way to suit Mermaid's layout."""
    _keep_arrows_off_crossed_borders(diagram)
    boxes = [*diagram.root.walk(), *diagram.stubs]
    lines = [f"direction {diagram.direction}"]
    lines += [line for box in (diagram.root, *diagram.stubs) for line in _box(box, diagram)]
    # An arrow written inside a state would pull both its ends into that state.
    for box in boxes:
        lines += [f"{box.id} --> {target.id}" for target in box.initial if not box.children]
    for arrow in diagram.arrows:
        label = _text([line for label in arrow.labels for line in label.lines])
        lines.append(f"{arrow.source.id} --> {arrow.target.id}" + (label and f" : {label}"))
    looks: dict[str, list[str]] = {}
    for box in boxes:
        if look := _look(box):
            looks.setdefault(look, []).append(box.id)
    for number, (look, ids) in enumerate(looks.items()):
        lines += [f"classDef look{number} {look}", f"class {','.join(ids)} look{number}"]
    lines.append(f"%%{{init: {json.dumps(_SETTINGS)}}}%%")
    return "stateDiagram-v2\n" + "".join(f"  {line}\n" for line in lines)


def _keep_arrows_off_crossed_borders(diagram: Diagram) -> None:
    """Mermaid misplaces an arrow that ends on a border which other arrows cross.

    So an arrow out of such a box stops inside it, at a stub. Where arrows cross on their way in,
    those on the border move to the initial state or to "any state", which means the same.
    """
    entered = {box for arrow in diagram.arrows for box in arrow.borders_entered}
    touched = diagram.ends
    reached = {arrow.target for arrow in diagram.arrows if not arrow.borders_left}
    for arrow in diagram.arrows.copy():
        if arrow.source in entered:
            arrow.source = arrow.source.any_state()
        while arrow.target in entered and len(arrow.target.initial) == 1:
            arrow.target = arrow.target.initial[0]
        target, left = arrow.target, arrow.borders_left
        if not left or not (target.kind == "stub" or touched.intersection(left)):
            continue
        if arrow.returns or target in reached or target.kind == "stub":
            arrow.stop_short()
        elif borders := [box for box in left if box not in entered]:
            arrow.stop_short()
            label = Label([f"from {arrow.source.title}"])
            diagram.arrows.append(Arrow(arrow.id, borders[-1], target, [label]))


def _box(box: Box, diagram: Diagram) -> Iterator[str]:
    title = box.heading
    tags = [f"«{tag}»" for tag in box.tags]
    lines = [*box.rungs, *(line for note in box.notes for line in note.lines)]
    if not box.children:
        yield f'state "{_text([title, *tags, *lines])}" as {box.id}'
        return
    # A state with children has room for one line only.
    title = " ".join([title, *tags])
    if len(whole := ", ".join([title, *lines])) <= _LONGEST_TITLE:
        title, lines = whole, []
    yield f'state "{_text([title])}" as {box.id} {{'
    yield f"  direction {diagram.direction}"
    if lines:
        yield f'  state "{_text([f"in {box.title}", *lines])}" as {box.id}_text'
    for child in box.children:
        yield from (f"  {line}" for line in _box(child, diagram))
    for target in box.initial:
        if target.parent is box:
            yield f"  [*] --> {target.id}"
        else:
            yield f'  state "starts in {_text([target.title])}" as {box.id}_{target.id}'
            yield f"  [*] --> {box.id}_{target.id}"
    yield "}"


def _look(box: Box) -> str:
    style = box.style or (Style() if box.mark else None)
    rules = []
    if style:
        stroke = MARK_COLOURS[box.mark] if box.mark else style.stroke
        rules += [f"fill:{style.fill}", f"stroke:{stroke}", "color:#1e293b"]
    if box.kind == "final" or box.mark:
        rules.append("stroke-width:3px")
    if box.rungs or any(note.lines[1:] for note in box.notes):
        rules.append("text-align:left")
    if box.dashed:
        rules.append("stroke-dasharray:4 3")
    return ",".join(rules)


def _text(lines: list[str]) -> str:
    return "<br>".join(_UNSAFE.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
