"""One socket's conversation with the server, without the socket: frames in, frames out."""

import math
import re
from collections import Counter
from urllib.parse import parse_qsl, quote_plus, urlencode, urlsplit

from hyperscape.codec import CodecError, encode, peek_id
from hyperscape.detection import Detector, UnknownVersion
from hyperscape.inbox import MALFORMED, inbox_for
from hyperscape.pacing import Pacer
from hyperscape.packets import EntryApproved, EntryRejected, LoginRefused, Packet, Welcome
from hyperscape.reading.login import ServerClock, Snapshot
from hyperscape.requests import EnterWorld, Request
from hyperscape.versions import COMMON, PacketTable
from hyperscape.writing import write

MAX_FRAMES_PER_SECOND = 20_000
MAX_BYTES_PER_SECOND = 8 * 1024 * 1024

UNKNOWN_PACKET = "unknown packets"
FLOODED = "flooded frames"
DROPPED = "dropped requests"

_GUEST = "guest"  # any token that does not verify opens a new account
_TELLING_LENGTH = 12  # characters that can only be the start of a token
_CONNECTION_PACKETS = frozenset({Snapshot, ServerClock, EntryApproved, EntryRejected, LoginRefused})


class Connection:
    """Logs in, finds the server's version, reads its frames and paces the bot's requests.

    `epoch` is the wall clock, in seconds, at the bot's time 0. Nothing is sent before `Welcome`,
    and nothing is sent or read after `LoginRefused`. What is skipped is tallied in `counts`.
    A given `table` waits for the server to confirm it, unless it is `assumed`, as for a recording.
    """

    def __init__(
        self,
        *,
        token: str | None,
        epoch: float,
        table: PacketTable | None = None,
        assumed: bool = False,
        counts: Counter[str] | None = None,
    ) -> None:
        self.token = token
        self.table = table if assumed else None
        self.counts: Counter[str] = Counter() if counts is None else counts
        self.next_deadline = math.inf  # when `due` will next have a frame
        self._epoch = epoch
        self._detector: Detector | None = Detector(table)
        self._inbox = inbox_for(self.table or COMMON)
        self._pacer = Pacer()
        self._snapshot: Snapshot | None = None
        self._welcomed = False
        self._refused = False
        self._character: str | None = None
        self._character_bytes: bytes | None = None
        self._second_ends = -math.inf
        self._frames_left = self._bytes_left = 0

    @property
    def held_seconds(self) -> float:
        """How long the rate limits have held requests, summed over the requests."""
        return self._pacer.held_seconds

    def address(self, url: str) -> str:
        """The URL to connect to. It holds the token, so never log it."""
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        query["authToken"] = self.token or _GUEST
        return parts._replace(query=urlencode(query)).geturl()

    def without_token(self, text: str) -> str:
        """A server may quote the token, as it is or as the URL spelt it, whole or cut short."""
        for spelling in (self.token, quote_plus(self.token)) if self.token else ():
            beginning = re.escape(spelling[:_TELLING_LENGTH])
            text = re.sub(rf"{beginning}\S*", "***", text.replace(spelling, "***"))
        return text

    def request(self, request: Request, now: float) -> None:
        if isinstance(request, EnterWorld):
            self._become(request.character)
        if not self._pacer.add(request, now):
            self.counts[DROPPED] += 1
        self._schedule()

    def due(self, now: float) -> list[bytes]:
        """The frames to send now, in order."""
        if now < self.next_deadline or self.table is None:
            return []
        frames = []
        for request in self._pacer.due(now):
            name, payload = write(request, now=now, epoch=self._epoch)
            try:
                frames.append(encode(self.table.ids[name], payload))
            except KeyError, CodecError:  # a packet that this server lacks, or unsendable text
                self.counts[DROPPED] += 1
        self._schedule()
        return frames

    def receive(self, frame: bytes | str, now: float) -> Packet | None:
        """The packet in a frame, if it means something to this bot. A bad frame never raises."""
        if now >= self._second_ends:
            self._second_ends = now + 1
            self._frames_left, self._bytes_left = MAX_FRAMES_PER_SECOND, MAX_BYTES_PER_SECOND
        self._frames_left -= 1
        self._bytes_left -= len(frame)
        if self._frames_left < 0 or self._bytes_left < 0:
            return self._skip(FLOODED)
        if self._refused:
            return None
        if isinstance(frame, str):
            return self._skip(MALFORMED)
        if self._detector and (verdict := self._listen(self._detector, frame)):
            return verdict
        try:
            packet_id = peek_id(frame)
        except CodecError:
            return self._skip(MALFORMED)

        inbox = self._inbox
        if packet_id in inbox.steps:  # most of the traffic, and only our own matter
            if self._character_bytes is None or self._character_bytes not in frame:
                return None
        elif packet_id not in inbox.readers:
            unknown = self.table and packet_id >= len(self.table.names)
            return self._skip(UNKNOWN_PACKET) if unknown else None
        packet, owner, oddity = inbox.remembered.get(frame) or inbox.read(frame)
        if oddity:
            self.counts[oddity] += 1
        if owner and self._character and owner != self._character:
            return None
        if type(packet) in _CONNECTION_PACKETS:
            return self._take(packet, now)
        return packet if self.table else None

    def _skip(self, cause: str) -> Packet | None:
        self.counts[cause] += 1
        return None

    def _listen(self, detector: Detector, frame: bytes) -> Packet | None:
        try:
            detector.hear(frame)
        except UnknownVersion as error:
            return self._refuse(str(error))
        if detector.confirmed:
            self._detector = None
        if self.table or not detector.table:
            return None
        self.table = detector.table
        self._inbox = inbox_for(self.table)
        return self._welcome()

    def _take(self, packet: Packet | None, now: float) -> Packet | None:
        match packet:
            case ServerClock(seconds):
                self._epoch = seconds - now
                return None
            case Snapshot():
                return self._log_in(packet)
            case LoginRefused(reason):
                return self._refuse(self.without_token(reason))
            case EntryRejected(reason):
                return EntryRejected(self.without_token(reason))
            case EntryApproved(character):  # after a drop, it may not be the one that we asked for
                self._become(character)
        return packet

    def _log_in(self, snapshot: Snapshot) -> Packet | None:
        # The server echoes a token that it accepts, and answers any other with a new account's.
        if self.token and snapshot.token and snapshot.token != self.token:
            return self._refuse(
                "the server did not accept the token, which has expired or is another server's"
            )
        self.token = self.token or snapshot.token or None
        self._snapshot = snapshot
        return self._welcome()

    def _welcome(self) -> Welcome | None:
        if self._welcomed or self._snapshot is None or self.table is None:
            return None
        snapshot, self._snapshot, self._welcomed = self._snapshot, None, True
        self._schedule()
        return Welcome(self.table.version, snapshot.characters, snapshot.places)

    def _refuse(self, reason: str) -> LoginRefused:
        self._refused = True
        self._schedule()
        return LoginRefused(reason)

    def _become(self, character: str) -> None:
        self._character, self._character_bytes = character, character.encode(errors="replace")

    def _schedule(self) -> None:
        sending = self._welcomed and not self._refused
        self.next_deadline = self._pacer.next_deadline if sending else math.inf
