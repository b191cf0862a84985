"""Turns goals, messages and commands into JSON data and back, for everything that is stored."""

from collections.abc import Iterable
from typing import Any

import attrs
from cattrs.preconf.json import JsonConverter, make_converter

from states import Goal


def converter(goal_types: Iterable[type[Goal]]) -> JsonConverter:
    """A goal is stored as its fields and, under `type`, the name of its class."""
    known = {goal_type.__name__: goal_type for goal_type in goal_types}
    records = make_converter()

    def unstructure_goal(goal: Goal) -> dict[str, Any]:
        fields = attrs.fields(type(goal))
        values = {f.name: records.unstructure(getattr(goal, f.name), f.type) for f in fields}
        return {"type": type(goal).__name__, "fields": values}

    def structure_goal(data: dict[str, Any], _: type) -> Goal:
        if data["type"] not in known:
            raise ValueError(f"this bot has no machine for goals of type {data['type']!r}")
        return records.structure(data["fields"], known[data["type"]])

    records.register_unstructure_hook_func(lambda kind: kind is Goal, unstructure_goal)
    records.register_structure_hook_func(lambda kind: kind is Goal, structure_goal)
    return records
