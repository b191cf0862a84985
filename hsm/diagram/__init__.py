"""Diagrams of a chart or of any state in it, its guards as a table, and what a change did to it.

A chart is extracted as an outline (plain data), the outline becomes a `Diagram` (boxes and
arrows), and a renderer writes that in one notation.
"""

from importlib.util import find_spec
from typing import Any, Unpack

from hsm.chart import Chart
from hsm.diagram import dot, mermaid
from hsm.diagram.changes import Change, diff
from hsm.diagram.extract import Outline, outline, top_of
from hsm.diagram.model import Diagram, Options
from hsm.diagram.shapes import Style
from hsm.states import State
from hsm.text import for_markdown

__all__ = [
    "Change",
    "Diagram",
    "Options",
    "Outline",
    "Style",
    "diff",
    "guard_table",
    "outline",
    "to_dot",
    "to_mermaid",
    "to_svg",
]


def to_mermaid(subject: Chart[Any] | State[Any], **options: Unpack[Options]) -> str:
    """The diagram as Mermaid text."""
    return mermaid.render(Diagram(subject, **options))


def to_dot(subject: Chart[Any] | State[Any], **options: Unpack[Options]) -> str:
    """The diagram as Graphviz text."""
    return dot.render(Diagram(subject, **options))


def to_svg(subject: Chart[Any] | State[Any], **options: Unpack[Options]) -> str:
    """The diagram as an `<svg>` element, with the ids of `Diagram.id_of`. Needs the svg extra."""
    return dot.render_svg(Diagram(subject, **options))


def guard_table(subject: Chart[Any] | State[Any], **options: Unpack[Options]) -> str:
    """A Markdown table of the guards that the same diagram shows, in order. Empty if none."""
    diagram = Diagram(subject, **options)
    guards = dict.fromkeys(
        (condition.guard.name, condition.guard.doc)
        for state in top_of(subject).subtree()
        for transition in state.transitions
        if diagram.is_labelled(transition)
        for condition in transition.conditions
    )
    rows = [f"| {for_markdown(name)} | {for_markdown(doc)} |\n" for name, doc in guards]
    return "".join(["| Guard | Meaning |\n|---|---|\n", *rows]) if rows else ""


def for_notebook(subject: Chart[Any] | State[Any]) -> dict[str, str]:
    if find_spec("pygraphviz"):
        return {"image/svg+xml": to_svg(subject)}
    return {"text/markdown": f"```mermaid\n{to_mermaid(subject)}```"}
