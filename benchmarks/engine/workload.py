"""One chart, one script of events and one set of callbacks, for every engine to run."""

import random
from collections.abc import Callable
from pathlib import Path

import attrs
from cattrs.preconf.json import make_converter

REFERENCE = Path(__file__).parents[3] / "shared" / "reference" / "engine-benchmark.json"
JSON = make_converter()
RESET = "reset"
"""The action that sets the counter back, so that guards answer alike in every copy of a chart."""


@attrs.frozen
class Node:
    name: str
    parent: str | None
    kind: str
    initial: str | None = None


@attrs.frozen
class Arrow:
    source: str
    event: str
    target: str | None
    guard_modulus: int | None = None
    action: str | None = None


@attrs.frozen
class Workload:
    states: list[Node]
    transitions: list[Arrow]
    script: list[str]
    expected: list[list[str]] | None = None
    """The log of each scripted event."""

    def children(self, parent: Node) -> list[Node]:
        return [node for node in self.states if node.parent == parent.name]

    def arrows(self, source: Node) -> list[Arrow]:
        return [arrow for arrow in self.transitions if arrow.source == source.name]


class Tally:
    """An instance's context."""

    def __init__(self) -> None:
        self.n = 1
        self.log: list[str] = []


# python-statemachine passes arguments by name, so every callback calls its own `model`.
def logs(text: str) -> Callable[[Tally], None]:
    def log(model: Tally) -> None:
        model.log.append(text)

    return log


def counts(text: str) -> Callable[[Tally], None]:
    def count(model: Tally) -> None:
        model.n += 1
        model.log.append(text)

    return count


def start_over(model: Tally) -> None:
    model.n = 1


def divides(modulus: int) -> Callable[[Tally], bool]:
    def guard(model: Tally) -> bool:
        return model.n % modulus == 0

    return guard


def reference() -> Workload:
    return JSON.loads(REFERENCE.read_bytes(), Workload)


def generated() -> Workload:
    """A workload of the reference's shape: nested goals, a parallel state and a deep history."""
    dice = random.Random(1)
    events = [f"e{number}" for number in range(8)]
    states = [Node("root", None, "compound", "work"), Node("work", "root", "compound", "g0")]
    arrows: list[Arrow] = []

    def arrow(source: str, event: str, target: str | None, modulus: int | None = None) -> None:
        arrows.append(Arrow(source, event, target, modulus, f"!{len(arrows)}"))

    def goal(name: str, parent: str, own_events: list[str]) -> None:
        states.append(Node(name, parent, "compound", f"{name}s0"))
        for step in range(4):
            states.append(Node(f"{name}s{step}", name, "atomic"))
            target = f"{name}s{(step + 1) % 4}"
            arrow(f"{name}s{step}", dice.choice(own_events), target, dice.choice([None, None, 2]))

    for number in range(5):
        goal(f"g{number}", "work", events[:2])
        arrow(f"g{number}", "e3", f"g{(number + 1) % 5}")
        arrow(f"g{number}", "e2", None)
    states.append(Node("fight", "root", "parallel"))
    goal("left", "fight", events[:2])
    goal("right", "fight", events[2:4])
    states.append(Node("H", "work", "deep-history", "g0"))
    arrow("work", "e4", "fight", 3)
    arrow("work", "e5", None)
    arrow("fight", "e6", "H")
    return Workload(states, arrows, dice.choices(events, [4, 4, 2, 2, 1, 1, 2, 1], k=2000))


def repeated(workload: Workload, times: int) -> Workload:
    """Copies of the chart side by side, and a script that does the same work in each in turn."""
    states = [Node("root", None, "compound", "c0root")]
    arrows = []
    for number in range(times):
        copy = f"c{number}"
        for node in workload.states:
            parent = copy + node.parent if node.parent else "root"
            initial = node.initial and copy + node.initial
            states.append(Node(copy + node.name, parent, node.kind, initial))
        for arrow in workload.transitions:
            target = arrow.target and copy + arrow.target
            arrows.append(attrs.evolve(arrow, source=copy + arrow.source, target=target))
        arrows.append(Arrow(f"{copy}root", "next", f"c{(number + 1) % times}root", None, RESET))
    return Workload(states, arrows, [*workload.script, "next"] * times)
