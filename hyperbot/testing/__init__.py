"""Property tests for the agent and for goals of your own. See docs/testing.md.

The names here need the `testing` extra. They are loaded on first use, so that
`hyperbot.testing.invariants` can be imported without Hypothesis.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperbot.testing.api import *  # noqa: F403

# ruff: noqa: F405
__all__ = [
    "AgentStateMachine",
    "AgentTrial",
    "BreachError",
    "Give",
    "Lose",
    "Mishap",
    "Repeat",
    "Reply",
    "Scenario",
    "Serve",
    "ServeUntil",
    "Stall",
    "Start",
    "UntilDeadline",
    "Wait",
    "check_agent",
    "check_goal",
    "sweep",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("hyperbot.testing.api"), name)
