"""A bot that plays Hyperscape, for your own process. See docs/embedding.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperbot.api import *  # noqa: F403

# ruff: noqa: F405
__all__ = [
    "Answer",
    "Bot",
    "BotError",
    "BotStopped",
    "Chooser",
    "ConfigError",
    "Decided",
    "Feed",
    "GaveUp",
    "GoalEnded",
    "LoginError",
    "Outcome",
    "Question",
    "Session",
    "Settings",
    "StateChange",
    "StateError",
    "Status",
    "Ticket",
    "Trouble",
    "Watcher",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        """Imports wait for their first use, so that the command line starts at once."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("hyperbot.api"), name)
