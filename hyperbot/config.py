"""Reads what people type: durations, URLs, names and environment variables."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

from attrs import evolve, field, frozen

from hyperbot.errors import ConfigError
from states import Settings

LONGEST_NAME = 50
LONGEST_DIRECTIVE = 500  # it is paid for in every call
SHORTEST_TICK_MS, LONGEST_TICK_MS = 50, 3_600_000

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_SPAN = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([smhd]) ?")
_TRUTHS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


def parse_duration(text: str) -> float:
    """The seconds in `90s`, `45m`, `2h` or `1h30m`."""
    spans = text.strip().lower()
    seconds = sum(float(number) * _UNITS[unit] for number, unit in _SPAN.findall(spans))
    if _SPAN.sub("", spans) or seconds <= 0:
        raise ConfigError(f"bad duration {text[:40]!r}: give a time such as 90s, 45m or 2h")
    return seconds


def parse_budget(text: str) -> int | None:
    """So many an hour, or with `off` no limit."""
    if text.strip().lower() == "off":
        return None
    if not re.fullmatch("[0-9]{1,12}", text.strip()):
        raise ConfigError(f"bad budget {text[:40]!r}: give a whole number, or off")
    return int(text)


def check_name(name: str) -> str:
    if not (0 < len(name.strip()) <= LONGEST_NAME and name.isprintable()):
        raise ConfigError(f"a bot's name must be 1 to {LONGEST_NAME} printable characters")
    return name.strip()


def check_directive(text: str) -> None:
    if len(text) > LONGEST_DIRECTIVE or not " ".join(text.split()).isprintable():
        raise ConfigError(f"a directive must be at most {LONGEST_DIRECTIVE} printable characters")


def check_token(token: str | None) -> str | None:
    if token and not re.fullmatch("[!-~]+", token.strip()):
        raise ConfigError("the token holds a space or a stray character: give the token alone")
    return token.strip() if token else None


@frozen
class ServerUrl:
    """A checked URL. Its `str` is safe to show, and is the same however the URL was typed."""

    public: str
    query: str = field(repr=False)
    token: str | None = field(repr=False)
    """The `authToken` that the URL came with."""

    def __str__(self) -> str:
        return self.public

    @property
    def whole(self) -> str:
        return f"{self.public}?{self.query}"

    @classmethod
    def parse(cls, text: str) -> ServerUrl:
        # No message quotes the text, since a token may be anywhere in a mistyped URL.
        example = "such as ws://127.0.0.1:5555/ws"
        try:
            parts = urlsplit(text.strip())
            port, host = parts.port, (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise ConfigError(
                f"bad URL: its host or port is not valid; give one {example}"
            ) from None
        if parts.scheme not in ("ws", "wss") or not host:
            raise ConfigError(f"bad URL: it needs ws:// or wss:// and a host, {example}")
        if parts.username is not None:
            raise ConfigError("bad URL: the server takes a token, not a user and a password")
        if not re.fullmatch(r"[\w./~%:-]*", host + parts.path, re.ASCII):
            raise ConfigError(
                f"bad URL: its host or path has a stray character; give one {example}"
            )
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        token = check_token(query.pop("authToken", None))
        host = f"[{host}]" if ":" in host else host
        is_default = port in (None, 443 if parts.scheme == "wss" else 80)
        public = f"{parts.scheme}://{host}{'' if is_default else f':{port}'}{parts.path or '/'}"
        return cls(public, urlencode(query, errors="replace"), token)


def settings_from(environ: Mapping[str, str]) -> Settings:
    """The defaults, as changed by the variables that Hyperscape's own agent reads."""
    base = Settings()

    def interval(variable: str, seconds: float) -> float:
        limits = SHORTEST_TICK_MS, LONGEST_TICK_MS
        return whole_number(environ, variable, round(seconds * 1000), *limits) / 1000

    tick = interval("AGENT_TICK_INTERVAL_MS", base.tick)
    fast_tick = interval("AGENT_FAST_TICK_INTERVAL_MS", min(base.fast_tick, tick))
    if fast_tick > tick:
        raise ConfigError("AGENT_FAST_TICK_INTERVAL_MS must not exceed AGENT_TICK_INTERVAL_MS")
    autonomy = switch(environ, "EMBEDDED_AGENT_AUTONOMY_ENABLED", base.autonomy)
    return evolve(base, tick=tick, fast_tick=fast_tick, autonomy=autonomy)


def switch(environ: Mapping[str, str], variable: str, default: bool) -> bool:
    text = environ.get(variable, "").strip()
    if text and text.lower() not in _TRUTHS:
        raise ConfigError(f"{variable} must be true or false, not {text[:40]!r}")
    return _TRUTHS.get(text.lower(), default)


def whole_number(
    environ: Mapping[str, str], variable: str, default: int, least: int, most: int
) -> int:
    text = environ.get(variable, "").strip()
    if text and not (re.fullmatch("[0-9]{1,18}", text) and least <= int(text) <= most):
        raise ConfigError(
            f"{variable} must be a whole number from {least} to {most}, not {text[:40]!r}"
        )
    return int(text or default)
