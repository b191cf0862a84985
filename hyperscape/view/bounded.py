"""Keeps a server that invents names from growing our tables without end."""

from collections.abc import Mapping
from typing import TypeVar

MAX_NAMES = 1000
"""Of skills, of quests, of one quest's counters and of kinds of resource. Servers have dozens."""

V = TypeVar("V")


def merge(table: dict[str, V], news: Mapping[str, V]) -> None:
    """As `dict.update`, except that a full table takes no new name."""
    for name, value in news.items():
        if name in table or len(table) < MAX_NAMES:
            table[name] = value
