"""The table of readers, by packet name."""

from collections.abc import Callable
from typing import Any

from attrs import frozen

from hyperscape import packets as p


@frozen
class Reader:
    read: Callable[[Any], p.Packet | None]
    fields: frozenset[str]  # empty where the payload is not a record
    owner: str | None  # the field that names the only player whom the packet concerns


READERS: dict[str, Reader] = {}


def reads[Read: Callable[[Any], p.Packet | None]](
    packets: str, fields: str = "", *, owner: str | None = None
) -> Callable[[Read], Read]:
    def register(read: Read) -> Read:
        known = frozenset(f"{fields} {owner or ''}".split())
        READERS.update(dict.fromkeys(packets.split(), Reader(read, known, owner)))
        return read

    return register
