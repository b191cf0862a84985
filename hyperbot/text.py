"""Words and figures for people."""

import re
import textwrap
from collections.abc import Collection, Mapping
from difflib import get_close_matches

_GLUE = "\N{NO-BREAK SPACE}"


def clock_face(seconds: float) -> str:
    """Such as 0:12:04."""
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def timestamp(seconds: float) -> str:
    """Such as 0:12:03.600."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, known: Collection[str]) -> str:
    """What to say after "unknown ...: "."""
    close = get_close_matches(word[:60].lower(), known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"


def listing(values: Mapping[str, object]) -> str:
    pairs = (f"{k} {v:,}" if isinstance(v, int) else f"{k} {v}" for k, v in values.items())
    return ", ".join(pairs) or "none"


def wrap(text: str, width: int) -> list[str]:
    """A figure stays on the same line as its name."""
    lines = textwrap.wrap(re.sub(r" (?=\d)", _GLUE, text), max(20, width))
    return [line.replace(_GLUE, " ") for line in lines]
