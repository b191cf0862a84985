"""Tells the server's version from what it sends unasked.

Probing is unsafe: one version's harmless question is another's `characterCreate`. But two packets
come every few seconds, and each is known by its only field, whatever its id.
"""

from hyperscape.codec import CodecError, decode
from hyperscape.versions import TABLES, PacketTable

_BEACONS = {("worldTime",): "worldTimeSync", ("rtt",): "rtt"}
_MAX_BEACON_BYTES = 32
_NEWEST = list(TABLES.values())[-1]


class UnknownVersion(ValueError):
    """The server numbers its packets in a way that we do not know."""


class Detector:
    """Finds the server's table among the known ones, or checks the one that it was given."""

    def __init__(self, expected: PacketTable | None = None) -> None:
        self._expected = expected
        self.table: PacketTable | None = None
        self.confirmed = False  # `rtt` lies near the end of the list, so it has the last word
        self.candidates = [expected] if expected else list(TABLES.values())

    def hear(self, frame: bytes) -> None:
        if len(frame) > _MAX_BEACON_BYTES:
            return
        try:
            packet_id, payload = decode(frame)
        except CodecError:
            return
        beacon = _BEACONS.get(tuple(payload)) if isinstance(payload, dict) else None
        if beacon is None:
            return
        matches = [table for table in self.candidates if table.ids.get(beacon) == packet_id]
        if not matches:
            believed = self._expected or self.table
            cause = f"is not {believed.version}" if believed else "is not a known one"
            raise UnknownVersion(
                f"the server's packet list {cause} ({beacon} has id {packet_id}): "
                "pass --packets FILE with the server's own packets.ts"
            )
        self.candidates = matches
        self.confirmed = beacon == "rtt"
        # Several different lists share the newest one's id for `worldTimeSync`, as a given one may.
        if self.confirmed or matches[0] not in (_NEWEST, self._expected):
            self.table = matches[0]
