"""Graphviz DOT, and SVG laid out from it.

Graphviz joins nodes, not clusters. So a cluster has a point at its top and, if need be, at its
foot. An arrow uses the nearer one and is cut off at the border, which keeps its label outside.
"""

import html
from collections.abc import Iterator

from hsm.diagram.flow import siblings_joined
from hsm.diagram.model import Diagram
from hsm.diagram.shapes import MARK_COLOURS, Arrow, Box, Label, Style

INK, FAINT, TIMED = "#1e293b", "#64748b", "#1d4ed8"
FONT = "Helvetica,Arial,sans-serif"
HIDDEN_POINT = "shape=point style=invis width=0.01 height=0.01"
CLUSTER_STYLE = Style(fill="#f8fafc", stroke="#94a3b8")


def render(diagram: Diagram) -> str:
    layout = _attributes(
        rankdir=diagram.direction, compound="true", newrank="true", nodesep=0.3, ranksep=0.45
    )
    footed = _needing_feet(diagram)
    text = _attributes(fontname=FONT, fontcolor=INK)
    lines = [
        f"graph [{layout} {text} fontsize=14 labeljust=l mclimit=8 pad=0.15]",
        f'node [{text} fontsize=13 shape=box margin="0.14,0.06" height=0.4]',
        f'edge [{text} fontsize=11 color="{FAINT}" arrowsize=0.7]',
        *(line for box in (diagram.root, *diagram.stubs) for line in _box(box, footed)),
        *(line for box in diagram.root.walk() for line in _starts(box)),
        *_struts(diagram, footed),
        *map(_arrow, diagram.arrows),
    ]
    return "digraph statechart {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def render_svg(diagram: Diagram) -> str:
    try:
        import pygraphviz
    except ImportError as error:
        raise ImportError(
            "SVG needs the extra hyperscape-hsm[svg]: in the clone, run pip install '.[svg]'"
        ) from error
    svg: str = pygraphviz.AGraph(string=render(diagram)).draw(format="svg", prog="dot").decode()
    return svg[svg.index("<svg") :]  # without the XML prologue, it can stand inside a page


def _box(box: Box, footed: list[Box]) -> Iterator[str]:
    style = box.style or (CLUSTER_STYLE if box.children else Style())
    look = _attributes(
        id=box.id,
        style="rounded,filled" + ",dashed" * box.dashed,
        fillcolor=style.fill,
        color=MARK_COLOURS[box.mark] if box.mark else style.stroke,
        penwidth=2.5 if box.mark else 1,
    )
    if not box.children:
        border = " peripheries=2" * (box.kind == "final")
        yield f"{box.id} [{look}{border} label={_box_label(box)}]"
        return
    yield f"subgraph cluster_{box.id} {{"
    yield f"  graph [{look} margin=12 label={_box_label(box)}]"
    if box in footed:
        yield f"  {_foot(box)} [{HIDDEN_POINT}]"
    if not box.initial:
        yield f"  {box.id} [{HIDDEN_POINT}]"
    else:
        yield f'  {box.id} [id="{box.id}_start" shape=point width=0.13 height=0.13 color="{INK}"]'
    yield from (f"  {line}" for child in box.children for line in _box(child, footed))
    yield "}"


def _box_label(box: Box) -> str:
    weight = "i" if box.kind in ("stub", "any") else "b"
    title = f"<{weight}>{_escape(box.heading)}</{weight}>"
    align = "left" if box.children else "center"
    rows = [f'<td align="{align}">{title}</td>']
    if box.tags:
        tags = _escape(" ".join(f"«{tag}»" for tag in box.tags))
        rows.append(f'<td align="{align}"><font point-size="10">{tags}</font></td>')
    if box.rungs:
        rungs = _left_aligned(box.rungs)
        rows.append(f'<td align="left"><font point-size="11">{rungs}</font></td>')
    for note in box.notes:
        look = f'point-size="11" color="{TIMED if note.timed else FAINT}"'
        rows.append(f'<td align="left"><font {look}>{_left_aligned(note.lines)}</font></td>')
    return _table(rows, padding=1)


def _starts(box: Box) -> Iterator[str]:
    for target in box.initial:
        # A box without children that starts somewhere is a history, and this is its default.
        look = "weight=4" if box.children else "style=dotted constraint=false"
        yield f"{box.id} -> {target.id} [{look}{_clip('lhead', target, box)}]"


def _needing_feet(diagram: Diagram) -> list[Box]:
    uppers = (upper for upper, lower in map(_ends, diagram.arrows) if not upper.holds(lower))
    return list(dict.fromkeys(box for box in uppers if box.children))


def _struts(diagram: Diagram, footed: list[Box]) -> Iterator[str]:
    """Unseen edges that hold a parallel state's top above its regions, and a foot below all."""
    for box in diagram.root.walk():
        if box.kind == "parallel":
            yield from (f"{box.id} -> {region.id} [style=invis]" for region in box.children)
    pairs = [ends for ends in map(_ends, diagram.arrows) if siblings_joined(*ends)]
    for upper, lower in pairs:
        # An arrow into a box comes from above all of it, not from beside its first state.
        _, entered = siblings_joined(upper, lower) or (upper, lower)
        if entered is not lower and upper.parent is entered.parent:
            yield f"{_foot(upper)} -> {entered.id} [style=invis weight=0]"
    for box in footed:
        propped = {upper for upper, lower in pairs if box.holds(lower)}
        for inner in box.walk():
            has_foot = inner in footed or not inner.children
            if has_foot and inner is not box and inner not in propped:
                yield f"{_foot(inner)} -> {_foot(box)} [style=invis weight=0]"


def _arrow(arrow: Arrow) -> str:
    upper, lower = _ends(arrow)
    look = _attributes(id=arrow.id) + " dir=back" * arrow.returns
    if arrow.mark:
        colour = MARK_COLOURS[arrow.mark]
        look += " " + _attributes(color=colour, fontcolor=colour, penwidth=2)
    elif arrow.timed:
        look += " " + _attributes(color=TIMED)
    if arrow.timed or arrow.mark == "removed":
        look += " style=dashed"
    if arrow.labels:
        look += f" label={_table([_label(label, arrow) for label in arrow.labels], padding=3)}"
    clips = _clip("ltail", upper, lower) + _clip("lhead", lower, upper)
    return f"{upper.id if upper.holds(lower) else _foot(upper)} -> {lower.id} [{look}{clips}]"


def _label(label: Label, arrow: Arrow) -> str:
    text = _left_aligned(label.lines)
    if label.timed and not arrow.mark:
        text = f'<font color="{TIMED}">{text}</font>'
    return f'<td align="left">{text}</td>'


def _ends(arrow: Arrow) -> tuple[Box, Box]:
    """The upper end and the lower one."""
    return (arrow.target, arrow.source) if arrow.returns else (arrow.source, arrow.target)


def _foot(box: Box) -> str:
    return f"{box.id}_foot" if box.children else box.id


def _clip(end: str, box: Box, other: Box) -> str:
    return f" {end}=cluster_{box.id}" if box.children and not box.holds(other) else ""


def _table(cells: list[str], padding: int) -> str:
    rows = "".join(f"<tr>{cell}</tr>" for cell in cells)
    return f'<<table border="0" cellspacing="0" cellpadding="{padding}">{rows}</table>>'


def _left_aligned(lines: list[str]) -> str:
    return "".join(f'{_escape(line)}<br align="left"/>' for line in lines)


def _escape(text: str) -> str:
    # Graphviz expands \N and its kin even in HTML labels, and its parser trips on "]]".
    return html.escape(text).replace("\\", "\\\\").replace("]", "&#93;")


def _attributes(**values: object) -> str:
    return " ".join(f'{name}="{value}"' for name, value in values.items())
