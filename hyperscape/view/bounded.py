"""Keeps a server that invents names from growing our tables without end."""

from collections.abc import Mapping

MAX_NAMES = 1000
"""Of skills, of quests, of one quest's counters and of kinds of resource. Servers have dozens."""


def merge[V](table: dict[str, V], news: Mapping[str, V]) -> None:
    """As `dict.update`, except that a full table takes no new name."""
    for name, value in news.items():
        if name in table or len(table) < MAX_NAMES:
            table[name] = value
