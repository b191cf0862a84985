"""Graphviz DOT, and SVG laid out from it."""

import html
from collections.abc import Iterator

from hsm.diagram.model import MARK_COLOURS, Arrow, Box, Diagram, Style

INK, FAINT, TIMED = "#1e293b", "#64748b", "#1d4ed8"
FONT = "Helvetica,Arial,sans-serif"
CLUSTER_STYLE = Style(fill="#f8fafc", stroke="#94a3b8")


def render(diagram: Diagram) -> str:
    layout = _attributes(
        rankdir=diagram.direction, compound="true", newrank="true", nodesep=0.4, ranksep=0.35
    )
    text = _attributes(fontname=FONT, fontcolor=INK)
    lines = [
        f"graph [{layout} {text} fontsize=13 labeljust=l pad=0.15]",
        f'node [{text} fontsize=12 shape=box margin="0.14,0.06" height=0.4]',
        f'edge [{text} fontsize=10 color="{FAINT}" arrowsize=0.7]',
        *(line for box in (diagram.root, *diagram.stubs) for line in _box(box)),
        *(line for box in diagram.root.walk() for line in _starts(box)),
        *map(_arrow, diagram.arrows),
    ]
    return "digraph statechart {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def render_svg(diagram: Diagram) -> str:
    try:
        import pygraphviz
    except ImportError as error:
        raise ImportError("SVG needs the svg extra: install 'hyperscape-hsm[svg]'") from error
    svg: str = pygraphviz.AGraph(string=render(diagram)).draw(format="svg", prog="dot").decode()
    return svg[svg.index("<svg") :]  # without the XML prologue, it can stand inside a page


def _box(box: Box) -> Iterator[str]:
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
    if box.kind != "parallel":
        yield f'  {box.id} [id="{box.id}_start" shape=point width=0.13 height=0.13 color="{INK}"]'
    yield from (f"  {line}" for child in box.children for line in _box(child))
    yield "}"


def _box_label(box: Box) -> str:
    weight = "i" if box.kind in ("stub", "any") else "b"
    title = f"<{weight}>{_escape(box.heading)}</{weight}>"
    align = "left" if box.children else "center"
    rows = [f'<td align="{align}">{title}</td>']
    if box.tags:
        tags = _escape(" ".join(f"«{tag}»" for tag in box.tags))
        rows.append(f'<td align="{align}"><font point-size="10">{tags}</font></td>')
    if box.lines:
        lines = _left_aligned(box.lines)
        rows.append(f'<td align="left"><font point-size="9" color="{FAINT}">{lines}</font></td>')
    return _table(rows, padding=1)


def _starts(box: Box) -> Iterator[str]:
    for target in box.initial:
        look = "style=dotted" if not box.children else "weight=4"  # a history's default is dotted
        yield f"{box.id} -> {_head(target)} [{look}{_clip('lhead', target, box)}]"


def _arrow(arrow: Arrow) -> str:
    source, target = arrow.source, arrow.target
    colour = MARK_COLOURS[arrow.mark] if arrow.mark else TIMED if arrow.timed else None
    look = _attributes(id=arrow.id)
    if colour:
        look += " " + _attributes(color=colour, fontcolor=colour, penwidth=2 if arrow.mark else 1)
    if arrow.timed or arrow.mark == "removed":
        look += " style=dashed"
    if arrow.labels:
        rows = [f'<td align="left">{_left_aligned(label)}</td>' for label in arrow.labels]
        look += f" label={_table(rows, padding=3)}"
    clips = _clip("ltail", source, target) + _clip("lhead", target, source)
    return f"{_tail(source)} -> {_head(target)} [{look}{clips}]"


# Graphviz joins nodes only. An arrow to or from a cluster uses a node inside, and is cut off.
def _head(box: Box) -> str:
    return _head(box.children[0]) if box.kind == "parallel" and box.children else box.id


def _tail(box: Box) -> str:
    states = [child for child in box.children if child.kind in ("state", "folded", "parallel")]
    return _tail(states[-1]) if states else _head(box)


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
