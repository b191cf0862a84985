"""Diagrams for the page, each laid out once, with the ids by which the page lights them."""

import sys
from typing import Any

import anyio

from hsm import Chart, State, Transition
from hsm.diagram import Diagram, dot
from hyperbot.diagrams import STYLES
from states import Mind

LAYOUT_LIMIT = 60.0
# Graphviz keeps the interpreter's lock while it works, so in a thread it would still stop the bots.
_LAY_OUT = (
    "import sys, pygraphviz;"
    "graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode());"
    "sys.stdout.buffer.write(graph.draw(format='svg', prog='dot'))"
)


def key_of(transition: Transition[Mind]) -> str:
    return f"{transition.source.path}/{transition.source.transitions.index(transition)}"


class Gallery:
    def __init__(self) -> None:
        self._drawn: dict[State[Mind], dict[str, Any]] = {}
        self._one_at_a_time = anyio.Lock()

    async def drawing(self, chart: Chart[Mind], top: State[Mind]) -> dict[str, Any]:
        """The SVG, the id of each state and transition in it, and the states that it folds."""
        if top not in self._drawn:
            async with self._one_at_a_time:
                if top not in self._drawn:
                    text, legend = await anyio.to_thread.run_sync(_prepare, chart, top)
                    self._drawn[top] = legend | {"svg": await _lay_out(text)}
        return self._drawn[top]


def _prepare(chart: Chart[Mind], top: State[Mind]) -> tuple[str, dict[str, Any]]:
    diagram = Diagram(top, styles=STYLES, actions=False)
    states = {state.path: diagram.id_of(state) for state in top.subtree()}
    folded = {box.id for box in diagram.root.walk() if box.kind == "folded"}
    arrows = {arrow.id for arrow in diagram.arrows}
    return dot.render(diagram), {
        "states": states,
        "transitions": {
            key_of(t): id_ for t in chart.transitions if (id_ := diagram.id_of(t)) in arrows
        },
        # A folded state shares its id with all that it hides, and comes before them.
        "folded": {id_: path for path, id_ in reversed(states.items()) if id_ in folded},
    }


async def _lay_out(text: str) -> str:
    with anyio.fail_after(LAYOUT_LIMIT):
        done = await anyio.run_process([sys.executable, "-Pc", _LAY_OUT], input=text.encode())
    svg = done.stdout.decode()
    return svg[svg.index("<svg") :]
