"""Turns goals, messages and commands into JSON data and back, for everything that is stored."""

import json
from collections.abc import Iterable
from typing import Any

import attrs
from cattrs.preconf.json import JsonConverter, make_converter

from states import Goal

_SHORTEST_SECRET = 12  # a shorter token could be an ordinary word of the game
# An object that JSON cannot hold is written as its class alone: its repr might hold a secret.
_dumps = json.JSONEncoder(separators=(",", ":"), default=lambda it: type(it).__name__).encode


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


def to_json(data: object, *, hiding: Iterable[str | None] = ()) -> str:
    """One line of ASCII, without the tokens, which a server may quote in any message."""
    text = _dumps(data)
    for token in hiding:
        if token and len(token) >= _SHORTEST_SECRET:
            text = text.replace(_dumps(token)[1:-1], "***")
    return text
