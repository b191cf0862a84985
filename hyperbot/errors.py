"""What can stop a bot. Each message names the cause, and none holds a token."""


class BotError(Exception):
    """The base of the errors below."""


class ConfigError(BotError, ValueError):
    """A name, a URL, a duration, a variable or a roster is wrong."""


class StateError(BotError):
    """Stored state is in use, damaged, newer than this program or out of reach."""


class LoginError(BotError):
    """The server cannot be reached, or will not have the bot."""


class BotStopped(BotError):
    """The bot stopped before the goal that was awaited had ended."""
