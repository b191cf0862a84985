"""A fleet's roster: a TOML file, checked as a whole before any bot starts."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import frozen

from hyperbot.config import ServerUrl, check_name, parse_budget, parse_duration
from hyperbot.errors import ConfigError
from hyperbot.fleet import STAGGER
from hyperbot.orders import goals_in
from hyperbot.text import nearest
from machines import GoalError
from states import Goal, Settings
from states.settings import ANSWER_MARGIN

MAX_ROSTER_BYTES = 1024 * 1024
MAX_BOTS = 10_000

_DEFAULTS = Settings()


@frozen(kw_only=True)
class Entry:
    """One bot, as a roster or the command line describes it."""

    name: str
    url: ServerUrl | None = None
    goals: tuple[Goal, ...] = ()
    llm: str | None = None
    llm_url: str | None = None
    llm_deadline: float = _DEFAULTS.answer_timeout - ANSWER_MARGIN
    directive: str = ""
    calls_per_hour: int | None = _DEFAULTS.calls_per_hour
    tokens_per_hour: int | None = _DEFAULTS.tokens_per_hour
    autonomy: bool | None = None
    token_env: str | None = None
    character: str | None = None


@frozen
class Roster:
    entries: tuple[Entry, ...]
    stagger: float


def read_roster(path: Path, given: Mapping[str, Any] | None = None) -> Roster:
    """A bot's own keys come first, then what was `given` on the command line, then the file's."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_ROSTER_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    with located(str(path)):
        return parse_roster(content, given or {})


def parse_roster(content: bytes, given: Mapping[str, Any]) -> Roster:
    if len(content) > MAX_ROSTER_BYTES:
        raise ConfigError(f"it is larger than {MAX_ROSTER_BYTES} bytes")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError("it is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"it is not valid TOML: {error}") from None
    shared = _read_table(document, _TOP_KEYS)
    stagger, tables = shared.pop("stagger", STAGGER), shared.pop("bot", [])
    entries: dict[str, Entry] = {}
    for number, table in enumerate(tables, 1):
        with located(f"bot {number}"):
            for entry in _entries(shared | dict(given) | _read_table(table, _BOT_KEYS)):
                if entries.setdefault(entry.name.casefold(), entry) is not entry:
                    raise ConfigError(f"the name {entry.name!r} is used twice")
        if len(entries) > MAX_BOTS:
            raise ConfigError(f"it has more than {MAX_BOTS} bots")
    if not entries:
        raise ConfigError("it has no bot: add a [[bot]] table with a name")
    return Roster(tuple(entries.values()), stagger)


def numbered(name: str, count: int) -> list[str]:
    return [check_name(f"{name}{number}") for number in range(1, count + 1)]


@contextmanager
def located(where: str) -> Iterator[None]:
    try:
        yield
    except (ConfigError, GoalError) as error:
        raise ConfigError(f"{where}: {error}") from None


def _entries(values: dict[str, Any]) -> list[Entry]:
    for key in ("name", "url"):
        if key not in values:
            raise ConfigError(f"it has no {key!r}")
    name, count = values.pop("name"), values.pop("count", None)
    if count and {"token_env", "character"} & values.keys():
        raise ConfigError("'count' makes guests, so it cannot go with a token or a character")
    return [Entry(name=each, **values) for each in (numbered(name, count) if count else [name])]


def _read_table(table: dict[str, Any], keys: Mapping[str, Callable[[Any], Any]]) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if re.search("token$|key$|secret|password", key, re.IGNORECASE):
            raise ConfigError(
                f"{key[:40]!r}: secrets do not belong in a roster; "
                "name the variable that holds a bot's token in 'token_env'"
            )
        if key not in keys:
            raise ConfigError(f"unknown key {key[:40]!r}: {_hint(key, keys)}")
        with located(repr(key)):
            values[key] = keys[key](value)
    return values


def _hint(key: str, known: Collection[str]) -> str:
    if key in _TOP_KEYS:
        return "it belongs above the first [[bot]]"
    return "it belongs in a [[bot]] table" if key in _BOT_KEYS else nearest(key, known)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ConfigError("it must be text in quotes")
    return value.strip()


def _truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise ConfigError("it must be true or false, without quotes")
    return value


def _goals(value: object) -> tuple[Goal, ...]:
    return goals_in(map(_text, value if isinstance(value, list) else [value]))


def _url(value: object) -> ServerUrl:
    url = ServerUrl.parse(_text(value))
    if url.token:
        raise ConfigError("it holds a token: put that in a variable, and name it in 'token_env'")
    return url


def _variable(value: object) -> str:
    if not re.fullmatch("[A-Z_][A-Z0-9_]{0,79}", name := _text(value)):
        raise ConfigError("it must be the name of a variable, in capitals, and not the token")
    return name


def _count(value: object) -> int:
    if type(value) is not int or not 1 <= value <= MAX_BOTS:
        raise ConfigError(f"it must be a whole number from 1 to {MAX_BOTS}, without quotes")
    return value


def _stagger(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 600:
        raise ConfigError("it must be a number of seconds from 0 to 600, without quotes")
    return value


def _tables(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(table, dict) for table in value):
        raise ConfigError("each bot is a table that starts with [[bot]], in double brackets")
    return value


SHARED_KEYS: dict[str, Callable[[Any], Any]] = {
    "url": _url,
    "goals": _goals,
    "llm": _text,
    "llm_url": _text,
    "llm_deadline": lambda value: parse_duration(str(value)),
    "directive": _text,
    "calls_per_hour": lambda value: parse_budget(str(value)),
    "tokens_per_hour": lambda value: parse_budget(str(value)),
    "autonomy": _truth,
}
_TOP_KEYS = SHARED_KEYS | {"stagger": _stagger, "bot": _tables}
_BOT_KEYS = SHARED_KEYS | {
    "name": lambda value: check_name(_text(value)),
    "count": _count,
    "token_env": _variable,
    "character": _text,
}
