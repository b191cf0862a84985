"""Finds faults in a chart without running it."""

from collections.abc import Iterable

from hsm.chart import Chart
from hsm.check.analysis import Analysis, Finding, Move
from hsm.check.loops import eventless_loops
from hsm.check.rules import (
    Rule,
    dead_ends,
    has_deadline,
    never_entered_while,
    transitions_that_never_fire,
    unreachable_states,
)

__all__ = ["Analysis", "Finding", "Move", "Rule", "check", "has_deadline", "never_entered_while"]


def check[C](chart: Chart[C], rules: Iterable[Rule[C]] = ()) -> list[Finding]:
    """What the general rules find, and then what `rules` find. An empty list is a clean bill."""
    analysis = Analysis(chart)
    general: list[Rule[C]] = [
        unreachable_states,
        dead_ends,
        transitions_that_never_fire,
        eventless_loops,
    ]
    return list(dict.fromkeys(found for rule in (*general, *rules) for found in rule(analysis)))
