"""Frames, and who gets them."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from random import Random
from typing import Any

from attrs import frozen

from hyperscape.codec import decode, encode, peek_id
from hyperscape.sim.faults import Faults
from hyperscape.sim.terrain import Tile
from hyperscape.versions import TABLES

TABLE = TABLES["60a03f49"]
PacketFilter = Callable[[str, Any], bool]
"""Is given a packet's name and payload."""

BLANK = "\0blank\0"
HEIGHT = 26.4  # the simulated ground is flat
FACING = (0, 0, 0, 1)
_REGION = 21

# The shares that the May server lost on its plain transport.
_LOSS = {
    "tileMovementEnd": 0.45,
    "tileMovementStart": 0.01,
    "entityTileUpdate": 0.01,
    "entityModified": 0.15,
    "resourceDepleted": 0.17,
    "combatDamageDealt": 0.16,
    "showToast": 0.75,
    "worldTimeSync": 0.6,
}
_OTHER_LOSS = 0.03


@frozen
class Hangup:
    """The end of a link, with its WebSocket close code."""

    code: int
    reason: str


def packet(name: str, /, **fields: object) -> bytes:
    return encode(TABLE.ids[name], fields)


def bare_packet(name: str, payload: object) -> bytes:
    return encode(TABLE.ids[name], payload)


@lru_cache(maxsize=8192, typed=True)
def _scalar(value: object) -> bytes:
    return encode(0, value)[2:]


def stencil(name: str, /, **fields: object) -> Callable[..., bytes]:
    """A frequent packet, encoded once. Call the result with a scalar for each `BLANK`, in order."""
    pattern = packet(name, **fields).replace(b"%", b"%%").replace(_scalar(BLANK), b"%b")
    return lambda *values: pattern % tuple(map(_scalar, values))


def centre(tile: Tile) -> tuple[float, float, float]:
    return tile[0] + 0.5, HEIGHT, tile[1] + 0.5


def vector(position: Iterable[object]) -> dict[str, object]:
    return dict(zip("xyz", position, strict=True))


class Wire:
    """Collects outgoing frames. A broadcast is one frame, however many receive it."""

    def __init__(self, faults: Faults, dice: Random, copies: int) -> None:
        self.outbox: list[tuple[int, bytes | Hangup]] = []
        self.lose: PacketFilter | None = None
        self._faults = faults
        self._dice = dice
        self._copies = copies
        self._listeners: dict[int, Tile | None] = {}  # each link's region, once it has one
        self._regions: dict[Tile, dict[int, None]] = {}
        self._audiences: dict[Tile, list[int]] = {}

    def listen(self, link: int) -> None:
        self._listeners[link] = None

    def locate(self, link: int, tile: Tile) -> None:
        region = tile[0] // _REGION, tile[1] // _REGION
        if self._listeners[link] != region:
            self.forget(link)
            self._listeners[link] = region
            self._regions.setdefault(region, {})[link] = None

    def forget(self, link: int) -> None:
        self._audiences.clear()
        if region := self._listeners.pop(link, None):
            del self._regions[region][link]

    def audience(self, tile: Tile) -> list[int]:
        """The links in the three by three block of regions around a tile."""
        x, z = region = tile[0] // _REGION, tile[1] // _REGION
        if (links := self._audiences.get(region)) is None:
            block = ((x + dx, z + dz) for dx in (-1, 0, 1) for dz in (-1, 0, 1))
            links = [link for near in block for link in self._regions.get(near, ())]
            self._audiences[region] = links
        return links

    def to(self, link: int | None, frame: bytes) -> None:
        if link is not None and not (self.lose and self._is_lost(frame)):
            self.outbox.append((link, frame))

    def to_all(self, frame: bytes, *, but: int | None = None) -> None:
        links = self._listeners
        self._broadcast(links if but is None else [n for n in links if n != but], frame)

    def to_nearby(self, tile: Tile, frame: bytes) -> None:
        links = self.audience(tile) * self._copies
        if self._faults.repeated_packets and self._dice.random() < 0.05:
            links = links * self._dice.randint(2, 9)
        self._broadcast(links, frame)

    def _broadcast(self, links: Iterable[int], frame: bytes) -> None:
        if self.lose and self._is_lost(frame):
            return
        if self._faults.lost_packets:
            loss = _LOSS.get(TABLE.names[peek_id(frame)], _OTHER_LOSS)
            links = [link for link in links if self._dice.random() >= loss]
        outbox = self.outbox
        for link in links:
            outbox.append((link, frame))

    def _is_lost(self, frame: bytes) -> bool:
        packet_id, payload = decode(frame)
        return self.lose is not None and self.lose(TABLE.names[packet_id], payload)
