"""A bot that plays Hyperscape, for your own process. See docs/embedding.md."""

# Lazy, so that the command line starts at once.
lazy from hyperbot.bot import Bot
lazy from hyperbot.driver import Chooser
lazy from hyperbot.errors import BotError, BotStopped, ConfigError, LoginError, StateError
lazy from hyperbot.news import Feed, StateChange, Ticket
lazy from hyperbot.session import Session, Watcher
lazy from hyperbot.status import Status
lazy from states import Settings
lazy from states.messages import Answer, Decided, GaveUp, GoalEnded, Outcome, Question, Trouble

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
