"""Recordings of frames: one JSON object a line, with `t`, `dir`, `name` and `hex`."""

import gzip
import json
import math
import zlib
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self

from attrs import frozen

from hyperscape.codec import MAX_FRAME_BYTES, CodecError, decode, peek_id
from hyperscape.connection import Connection
from hyperscape.detection import Detector, UnknownVersion
from hyperscape.inbox import inbox_for
from hyperscape.packets import Packet
from hyperscape.reading import READERS
from hyperscape.requests import EnterWorld
from hyperscape.versions import COMMON, TABLES, PacketTable

MAX_LINE_LENGTH = 8 * MAX_FRAME_BYTES  # the hex, and room for other fields
_MAX_UNNAMED_BYTES = 4 * MAX_FRAME_BYTES
_FRAME_OVERHEAD = 100  # about the bytes that holding one takes, so that tiny ones count too
_MIN_DISTINCT_LENGTH = 12

Direction = Literal["in", "out"]


class TraceError(ValueError):
    """A recording cannot be read or written."""


class Frame(NamedTuple):
    t: float
    direction: Direction
    content: bytes


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise TraceError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _open(path: Path, mode: Literal["rb", "wb"]) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path, mode, 6) if path.suffix.lower() == ".gz" else path.open(mode)


class TraceWriter:
    """Records frames, with every token in them overwritten.

    An earlier recording is replaced only once there is a frame, so a false start loses nothing.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = Path(path)
        with _reporting(self._path):
            self._path.open("ab").close()
        self._file: IO[bytes] | gzip.GzipFile | None = None
        self._tokens: deque[bytes] = deque(maxlen=8)
        self._table = COMMON
        self._unnamed: list[Frame] = []
        self._unnamed_bytes = 0

    def write(
        self, t: float, direction: Direction, frame: bytes | str, table: PacketTable | None
    ) -> None:
        """While `table` is None, frames wait for the table that will name them."""
        content = frame.encode() if isinstance(frame, str) else frame
        self._unnamed.append(Frame(t, direction, self._blank(content)))
        self._unnamed_bytes += len(frame) + _FRAME_OVERHEAD
        self._table = table or self._table
        if table or self._unnamed_bytes > _MAX_UNNAMED_BYTES:
            self._flush()

    def hide(self, token: str) -> None:
        """Overwrite this token too. Without this, a token is known only once a frame names it."""
        self._learn([token.encode()])

    def close(self) -> None:
        try:
            self._flush()
        finally:
            if self._file:
                with _reporting(self._path):
                    self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _flush(self) -> None:
        frames, self._unnamed, self._unnamed_bytes = self._unnamed, [], 0
        with _reporting(self._path):
            for t, direction, frame in frames:
                self._file = self._file or _open(self._path, "wb")
                name = _name(frame, self._table) or "unknown"
                line = {"t": round(t, 4), "dir": direction, "name": name, "hex": frame.hex()}
                self._file.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")

    def _learn(self, tokens: list[bytes]) -> None:
        self._tokens.extend(token for token in tokens if token not in self._tokens)

    def _blank(self, frame: bytes) -> bytes:
        found = []
        if b"Token" in frame or b"token" in frame:
            try:
                found = list(_tokens_in(decode(frame)[1]))
            except CodecError:  # there is no telling where the token is
                return frame[:4].ljust(len(frame), b"x")
        self._learn(found)
        for token in sorted({*found, *self._tokens}, key=len, reverse=True):
            # A short token could be part of anything, so it counts only as a whole string.
            header = bytes([0xA0 + len(token)]) if len(token) < _MIN_DISTINCT_LENGTH else b""
            frame = frame.replace(header + token, header + b"x" * len(token))
        return frame


def _tokens_in(value: object) -> Iterator[bytes]:
    """The strings under keys such as `authToken`, and LiveKit's `token`."""
    if isinstance(value, dict):
        for key, field in value.items():
            if isinstance(field, str) and field and str(key).lower().endswith("token"):
                yield field.encode()
            yield from _tokens_in(field)
    elif isinstance(value, list):
        for item in value:
            yield from _tokens_in(item)


def _name(frame: bytes, table: PacketTable) -> str | None:
    try:
        return table.names[peek_id(frame)]
    except CodecError, IndexError:
        return None


def read_trace(path: str | PathLike[str]) -> Iterator[Frame]:
    """The frames of a recording, read as they are asked for."""
    path = Path(path)
    with _reporting(path), _open(path, "rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), b""), 1):
            try:
                if len(line) == MAX_LINE_LENGTH:
                    raise ValueError(f"it is longer than {MAX_LINE_LENGTH} bytes")
                if text := line.decode("utf-8-sig", errors="replace").strip():
                    yield _parse(text)
            except ValueError as error:
                raise TraceError(f"{path}, line {number}: {error}") from None


def _parse(line: str) -> Frame:
    try:
        entry = json.loads(line, parse_int=float)
    except ValueError, RecursionError:
        raise ValueError("it is not JSON") from None
    if not isinstance(entry, dict):
        raise ValueError("it is not a JSON object")
    if "journal" in entry:
        raise ValueError("it begins a journal, which `hyperbot replay` reads")
    t, direction, digits = entry.get("t"), entry.get("dir"), entry.get("hex")
    if not isinstance(t, float) or not math.isfinite(t):
        raise ValueError('"t" must be a number of seconds')
    if direction not in ("in", "out"):
        raise ValueError('"dir" must be "in" or "out"')
    with suppress(ValueError):
        if isinstance(digits, str):
            return Frame(t, direction, bytes.fromhex(digits))
    raise ValueError('"hex" must be the frame in hexadecimal')


@frozen
class Recording:
    table: PacketTable
    packets: Iterator[tuple[float, Packet]]  # each connection's start with a `Welcome`
    counts: Counter[str]  # of what was skipped; complete once `packets` has been read


def trace_packets(path: str | PathLike[str], table: PacketTable | None = None) -> Recording:
    """What a bot would have made of a recording."""
    table = table or _detect(path)
    counts: Counter[str] = Counter()
    return Recording(table, _packets(path, table, counts), counts)


def _packets(
    path: str | PathLike[str], table: PacketTable, counts: Counter[str]
) -> Iterator[tuple[float, Packet]]:
    connection = None
    for t, direction, frame in read_trace(path):
        name = _name(frame, table)
        if connection is None or name == "snapshot":
            connection = Connection(token=None, epoch=0, table=table, assumed=True, counts=counts)
        if direction == "in":
            if packet := connection.receive(frame, t):
                yield t, packet
        elif name == "enterWorld":
            with suppress(CodecError):
                match decode(frame)[1]:
                    case {"characterId": str(character)}:
                        connection.request(EnterWorld(character), t)


def _detect(path: str | PathLike[str]) -> PacketTable:
    """Listens as a connection does. Failing that, takes the table that reads the most frames."""
    detector = Detector()
    votes = Counter(dict.fromkeys(TABLES.values(), 0))
    empty = True
    for _, direction, frame in read_trace(path):
        empty = False
        if direction == "in":
            try:
                detector.hear(frame)
            except UnknownVersion as error:
                raise TraceError(f"{path}: {error}") from None
            if detector.table:
                return detector.table
            votes.update(table for table in TABLES.values() if _fits(frame, table))
    (best, most), (_, next_most) = votes.most_common(2)
    if empty:
        raise TraceError(f"{path}: it holds no frames")
    if len(detector.candidates) == 1:
        return detector.candidates[0]
    if most == next_most:
        raise TraceError(f"{path}: too short to tell the server's version: pass --packets FILE")
    return best


def _fits(frame: bytes, table: PacketTable) -> bool:
    return _name(frame, table) in READERS and inbox_for(table).read(frame).oddity is None
