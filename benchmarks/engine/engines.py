"""The workload in each Python engine, through its public API.

A builder returns a function that starts an instance and gives back how to send it events.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from benchmarks.engine.workload import (
    RESET,
    Node,
    Tally,
    Workload,
    counts,
    divides,
    logs,
    start_over,
)
from hsm import Chart, History, Machine, Parallel, State

type Instance = tuple[Callable[[Any], object], Sequence[object]]
"""A send function, and the script in the form that it takes."""
type Starter = Callable[[Tally], Instance]


def our_chart(workload: Workload) -> tuple[Chart[Tally], list[object]]:
    names = {*workload.script, *(arrow.event for arrow in workload.transitions)}
    events = {name: type(name, (), {}) for name in names}
    root, *nodes = workload.states
    states = {root.name: State[Tally](root.name)}
    for node in nodes:
        state: State[Tally]
        if node.kind == "deep-history":
            state = History(node.name, deep=True, default=states[node.initial or ""])
        else:
            kind = Parallel if node.kind == "parallel" else State
            state = kind(node.name, enter=logs(f"+{node.name}"), exit=logs(f"-{node.name}"))
        states[node.name] = states[node.parent or ""].add(state)
    for node in workload.states:
        if node.kind == "compound" and node.initial:
            states[node.name].initial(states[node.initial])
    for arrow in workload.transitions:
        action = counts(arrow.action) if arrow.action else None
        states[arrow.source].on(
            events[arrow.event],
            when=divides(arrow.guard_modulus) if arrow.guard_modulus else None,
            to=states[arrow.target] if arrow.target else None,
            do=start_over if arrow.action == RESET else action,
        )
    return Chart(states[root.name]), [events[name]() for name in workload.script]


def ours(workload: Workload) -> Starter:
    chart, script = our_chart(workload)
    return lambda tally: (Machine(chart, tally).send, script)


def stock_transitions(workload: Workload) -> Starter:
    """It has no history, so one callback notes the leaf and another points the transition at it."""
    from transitions.extensions.nesting import HierarchicalMachine

    nodes = {node.name: node for node in workload.states}
    history = next(node for node in workload.states if node.kind == "deep-history")

    def path(name: str) -> str:
        parent = nodes[name].parent or ""
        return f"{path(parent)}_{name}" if nodes[parent].parent else name

    def note_leaf(model: Any) -> None:
        model.leaf = model.state

    def aim_at_leaf(transition: Any, model: Any) -> None:
        transition.dest = getattr(model, "leaf", path(history.initial or ""))

    def describe(node: Node) -> dict[str, Any]:
        children = [describe(child) for child in workload.children(node) if child is not history]
        leaving = [logs(f"-{node.name}")] + [note_leaf] * (node.name == history.parent)
        return {
            "name": node.name,
            "on_enter": logs(f"+{node.name}"),
            "on_exit": leaving,
            "initial": node.initial,
            "parallel" if node.kind == "parallel" else "children": children,
        }

    root = workload.states[0]
    machine: Any = HierarchicalMachine(
        model=[],
        states=describe(root)["children"],
        initial=root.initial,
        auto_transitions=False,
        ignore_invalid_triggers=True,
    )
    for arrow in workload.transitions:
        machine.add_transition(
            arrow.event,
            path(arrow.source),
            arrow.target and path(arrow.target),
            conditions=divides(arrow.guard_modulus) if arrow.guard_modulus else None,
            before=counts(arrow.action) if arrow.action else None,
        )
        if arrow.target == history.name:
            added = machine.events[arrow.event].transitions[path(arrow.source)][-1]
            added.add_callback("before", partial(aim_at_leaf, added))

    def start(tally: Any) -> Instance:
        machine.remove_model(list(machine.models))
        machine.add_model(tally)
        return lambda event: machine.trigger_event(tally, event, tally), workload.script

    return start


def python_statemachine(workload: Workload) -> Starter:
    from statemachine.io import create_machine_class_from_definition

    def describe(node: Node, parent: Node) -> dict[str, Any]:
        if node.kind == "deep-history":
            return {"type": "deep", "transitions": [{"target": node.initial}]}
        below = {child: describe(child, node) for child in workload.children(node)}
        return {
            "initial": parent.initial == node.name,
            "parallel": node.kind == "parallel",
            "enter": logs(f"+{node.name}"),
            "exit": logs(f"-{node.name}"),
            "states": {c.name: found for c, found in below.items() if c.kind != "deep-history"},
            "history": {c.name: found for c, found in below.items() if c.kind == "deep-history"},
            "transitions": [
                {
                    "event": arrow.event,
                    "target": arrow.target,
                    "cond": divides(arrow.guard_modulus) if arrow.guard_modulus else None,
                    "before": counts(arrow.action) if arrow.action else None,
                }
                for arrow in workload.arrows(node)
            ],
        }

    root = workload.states[0]
    top = {child.name: describe(child, root) for child in workload.children(root)}
    chart = create_machine_class_from_definition("Benchmark", states=top)
    return lambda tally: (chart(tally).send, workload.script)


def sismic(workload: Workload) -> Starter:
    from sismic import model
    from sismic.interpreter import Interpreter

    callbacks: dict[str, object] = {}

    def code(callback: object) -> str:
        callbacks[name := f"callback{len(callbacks)}"] = callback
        return f"{name}(tally)"

    chart = model.Statechart("benchmark")
    for node in workload.states:
        entry, leaving = code(logs(f"+{node.name}")), code(logs(f"-{node.name}"))
        if node.kind == "deep-history":
            state = model.DeepHistoryState(node.name, memory=node.initial)
        elif node.kind == "compound":
            state = model.CompoundState(node.name, node.initial, entry, leaving)
        else:
            kind = model.OrthogonalState if node.kind == "parallel" else model.BasicState
            state = kind(node.name, entry, leaving)
        chart.add_state(state, node.parent)
    for order, arrow in enumerate(workload.transitions):
        guard = code(divides(arrow.guard_modulus)) if arrow.guard_modulus else None
        action = code(counts(arrow.action)) if arrow.action else None
        chart.add_transition(
            model.Transition(arrow.source, arrow.target, arrow.event, guard, action, -order)
        )

    def start(tally: Tally) -> Instance:
        interpreter = Interpreter(chart, initial_context={**callbacks, "tally": tally})
        interpreter.execute_once()
        return lambda event: interpreter.queue(event).execute_once(), workload.script

    return start
