"""Checks on the values in a payload. Each gives a clean value or raises `Malformed`."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from hyperscape.tiles import Tile

MAX_NAME_LENGTH = 200
MAX_PROSE_LENGTH = 300
MAX_AMOUNT = 2**32
MAX_COORDINATE = 100_000  # the server refuses moves beyond a tenth of this

Record = dict[str, Any]


class Malformed(ValueError):
    """A payload does not have the shape of its packet."""


def record(value: object) -> Record:
    if type(value) is dict:
        return value
    raise Malformed("expected a record")


def records(value: object) -> list[Record]:
    if type(value) is list:
        return [record(item) for item in value]
    raise Malformed("expected a list")


def readable[T](value: object, read: Callable[[Record], T]) -> Iterator[T]:
    """The entries of a list that can be read, where one odd entry should not cost the others."""
    for item in value if type(value) is list else ():
        with suppress(Malformed):
            yield read(record(item))


def name(value: object) -> str:
    if type(value) is str and len(value) <= MAX_NAME_LENGTH and value.isprintable():
        return value
    raise Malformed("expected a short, printable string")


def prose(value: object) -> str:
    """Free text, cut short and made harmless to a terminal."""
    if type(value) is not str:
        raise Malformed("expected a string")
    text = value[:MAX_PROSE_LENGTH]
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def amount(value: object, limit: int = MAX_AMOUNT) -> int:
    """A count, rounded down: XP can be fractional. NaN fails the comparison."""
    if (type(value) is int or type(value) is float) and 0 <= value <= limit:
        return int(value)
    raise Malformed("expected an amount")


def amounts(value: object) -> dict[str, int]:
    return {name(key): amount(count) for key, count in record(value).items()}


def tile(value: object) -> Tile:
    """The tile under a position, which comes as `[x, y, z]`, `{x, y, z}` or `{x, z}`."""
    if type(value) is dict:
        x, z = value.get("x"), value.get("z")
    elif type(value) is list and len(value) == 3:
        x, _, z = value
    else:
        raise Malformed("expected a position")
    return Tile(_coordinate(x), _coordinate(z))


def _coordinate(value: object) -> int:
    if (type(value) is int or type(value) is float) and abs(value) <= MAX_COORDINATE:
        return math.floor(value)
    raise Malformed("expected a coordinate")
