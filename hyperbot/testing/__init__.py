"""Property tests for the agent and for goals of your own.

The names here are loaded on first use, so that `hyperbot.testing.invariants` can be imported
without Hypothesis. For the rest, install the `testing` extra.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperbot.testing.moves import Give, Lose, Mishap, Repeat, Reply, Serve, ServeUntil, Start
    from hyperbot.testing.properties import AgentStateMachine, check_agent, never_taken
    from hyperbot.testing.trial import AgentTrial, BreachError

__all__ = [
    "AgentStateMachine",
    "AgentTrial",
    "BreachError",
    "Give",
    "Lose",
    "Mishap",
    "Repeat",
    "Reply",
    "Serve",
    "ServeUntil",
    "Start",
    "check_agent",
    "never_taken",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{part}") for part in ("moves", "trial", "properties"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
