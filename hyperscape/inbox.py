"""Frames to packets, shared by all the bots in a process.

Nearly every frame that a bot in a fleet receives is, byte for byte, one that the others receive
too. A packet depends on its frame alone, so each frame is read once and remembered for a while.
"""

import functools
from typing import NamedTuple

from hyperscape.codec import CodecError, decode
from hyperscape.packets import Packet
from hyperscape.reading import READERS
from hyperscape.reading.fields import Malformed, name, record
from hyperscape.reading.login import Snapshot
from hyperscape.versions import PacketTable

MALFORMED = "malformed frames"
UNKNOWN_FIELDS = "packets with unknown fields"

MAX_REMEMBERED_BYTES = 2 * 1024 * 1024
_ENTRY_BYTES = 400  # about what a dict entry and a small packet take


class Reading(NamedTuple):
    packet: Packet | None
    owner: str | None = None  # the only player whom it concerns, if it names one
    oddity: str | None = None  # what to count it as


class Inbox:
    def __init__(self, table: PacketTable) -> None:
        self.readers = {
            i: READERS[packet] for i, packet in enumerate(table.names) if packet in READERS
        }
        self.steps = {packet_id for packet_id, each in self.readers.items() if each.owner == "id"}
        self.remembered: dict[bytes, Reading] = {}
        self._room = MAX_REMEMBERED_BYTES

    def read(self, frame: bytes) -> Reading:
        """Reads a frame whose id is in `readers`, and remembers it."""
        try:
            reading = self._read(frame)
        except CodecError, Malformed:
            reading = Reading(None, oddity=MALFORMED)
        if type(reading.packet) is not Snapshot:  # which holds a token
            self._room -= len(frame) + _ENTRY_BYTES
            if self._room < 0:
                self.remembered.clear()
                self._room = MAX_REMEMBERED_BYTES
            else:
                self.remembered[frame] = reading
        return reading

    def _read(self, frame: bytes) -> Reading:
        packet_id, payload = decode(frame)
        reader = self.readers[packet_id]
        if not reader.fields:
            return Reading(reader.read(payload))
        owner = record(payload).get(reader.owner) if reader.owner else None
        return Reading(
            reader.read(record(payload)),
            None if owner is None else name(owner),
            None if reader.fields.issuperset(payload) else UNKNOWN_FIELDS,
        )


@functools.lru_cache(maxsize=8)
def inbox_for(table: PacketTable) -> Inbox:
    return Inbox(table)
