"""Frames to values and back, in the dialect of MessagePack that the msgpackr library speaks.

A frame is the array `[packet id, payload]`. JavaScript objects travel as *records*: a shape (a
list of keys) is defined once in a frame and given a byte from 0x40 to 0x7f, and each object is
that byte followed by bare values. The values lie outside the extension that defines the shape,
so no hook of an ordinary MessagePack library can read them.
"""

import functools
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any

__all__ = [
    "MAX_DEPTH",
    "MAX_FRAME_BYTES",
    "MAX_VALUES",
    "CodecError",
    "decode",
    "encode",
    "peek_id",
]

MAX_FRAME_BYTES = 1024 * 1024  # also once shared references are written out in full
MAX_VALUES = 100_000  # one byte can stand for a dict, which takes two hundred
MAX_DEPTH = 48

_MAX_KNOWN_SHAPES = 1024
_MAX_KNOWN_SHAPE_BYTES = 2048
_SHAPE_PREFIX = 5
_SHAPES_PER_PREFIX = 8

_Keys = tuple[str, ...]
_Unpack = Callable[[bytes, int], tuple[Any, ...]]


class CodecError(ValueError):
    """The bytes are not a frame, or the value cannot be put in one."""


def _layout(code: str) -> tuple[_Unpack, int]:
    layout = struct.Struct(">" + code)
    return layout.unpack_from, layout.size


_NUMBERS = dict(zip(range(0xCA, 0xD4), map(_layout, "fdBHIQbhiq"), strict=True))
_LENGTH_BYTES = (
    {0xC4: 1, 0xC5: 2, 0xC6: 4}  # binary
    | {0xC7: 1, 0xC8: 2, 0xC9: 4}  # extension
    | {0xD9: 1, 0xDA: 2, 0xDB: 4}  # string
    | {0xDC: 2, 0xDD: 4}  # array
    | {0xDE: 2, 0xDF: 4}  # map
)
_HEADER_BYTES = {0xCC: 3, 0xCD: 4}  # by the id's first byte, and otherwise 2
_RECORD, _SHARE, _REFERENCE, _UNDEFINED = 0x72, 0x69, 0x70, 0x00
_WRAPPERS = (0x73, 0x65, 0x78)  # a Set, an Error or a RegExp: the array that follows is its content
_float64 = _NUMBERS[0xCB][0]
_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True} | {byte: byte - 256 for byte in range(0xE0, 256)}
_INDEXES = {0x90 + length: tuple(range(length)) for length in range(16)}  # of each short array
_TOO_DEEP = f"the frame is nested deeper than {MAX_DEPTH} levels"

# Every frame spells out its keys again, and they are most of its bytes. A key list that was read
# before is found by its first bytes, and confirmed by comparing all of them.
_known_shapes: dict[bytes, list[tuple[bytes, _Keys]]] = {}


def decode(frame: bytes) -> tuple[int, Any]:
    """The packet id and the payload. Records become dicts, without their `undefined` fields."""
    if len(frame) > MAX_FRAME_BYTES:
        raise CodecError(f"the frame is larger than {MAX_FRAME_BYTES} bytes")
    packet_id, start = peek_id(frame), _HEADER_BYTES.get(frame[1], 2)
    payload = [None]
    reader = _Reader(frame) if len(frame) <= MAX_VALUES else _CountingReader(frame)
    try:
        end = reader.fill(payload, (0,), start, 0)
    except IndexError, struct.error:
        raise CodecError("the frame is cut short") from None
    except UnicodeDecodeError:
        raise CodecError("a string is not UTF-8") from None
    if end != len(frame):
        raise CodecError("the frame is cut short" if end > len(frame) else "bytes follow the frame")
    return packet_id, payload[0]


def peek_id(frame: bytes) -> int:
    """The packet id, without reading the payload."""
    if len(frame) > 2 and frame[0] == 0x92:
        byte = frame[1]
        if byte < 0x80:
            return byte
        if byte == 0xCC:
            return frame[2]
        if byte == 0xCD and len(frame) > 4:
            return frame[2] << 8 | frame[3]
    raise CodecError("the frame is not a packet id and a payload")


class _Reader:
    """Reads one frame. Containers grow value by value, so a length field allocates nothing."""

    __slots__ = ("deepest", "expansion", "frame", "shapes", "shared")

    def __init__(self, frame: bytes) -> None:
        self.frame = frame
        self.shapes: dict[int, _Keys] = {}
        self.shared: dict[bytes, tuple[object, int, int]] = {}  # the value, its size and its height
        self.expansion = 0  # the bytes that references stand for
        self.deepest = 0

    def fill(self, into: Any, keys: Sequence[object], at: int, depth: int) -> int:
        """Reads a value into each key of a dict or list, and gives the position after them.

        An `undefined` leaves its key alone. The common cases are inline, as calls would double
        the time.
        """
        if depth > self.deepest:
            if depth > MAX_DEPTH:
                raise CodecError(_TOO_DEEP)
            self.deepest = depth
        frame = self.frame
        record: dict[str, object]
        for key in keys:
            byte = frame[at]
            at += 1
            if byte < 0x40:
                into[key] = byte
            elif byte < 0xA0:
                if byte >= 0x90:
                    into[key] = items = [None] * (byte - 0x90)
                    at = self.fill(items, _INDEXES[byte], at, depth + 1)
                elif byte in self.shapes:
                    into[key] = record = {}
                    at = self.fill(record, self.shapes[byte], at, depth + 1)
                elif byte < 0x80:
                    into[key] = byte
                else:
                    into[key], at = self._map(at, byte - 0x80, depth)
            elif byte < 0xC0:
                end = at + byte - 0xA0
                into[key] = frame[at:end].decode()
                at = end
            elif byte == 0xCB:
                (into[key],) = _float64(frame, at)
                at += 8
            elif byte == 0xD4 and frame[at] == _RECORD:
                label = frame[at + 1]
                at += 2
                for spelling, shape in _known_shapes.get(frame[at : at + _SHAPE_PREFIX], ()):
                    end = at + len(spelling)
                    if frame[at:end] == spelling:
                        self.shapes[label] = shape
                        break
                else:
                    end = self._define(label, at, depth)
                into[key] = record = {}
                at = self.fill(record, self.shapes[label], end, depth + 1)
            elif byte in _CONSTANTS:
                into[key] = _CONSTANTS[byte]
            elif byte in _NUMBERS:
                unpack, size = _NUMBERS[byte]
                (into[key],) = unpack(frame, at)
                at += size
            elif byte == 0xD4 and frame[at] == _UNDEFINED:
                at += 2
            else:
                into[key], at = self._rare(byte, at, depth)
        return at

    def _array(self, at: int, count: int, depth: int) -> tuple[list[Any], int]:
        items: dict[int, object] = {}
        at = self.fill(items, range(count), at, depth + 1)
        return list(map(items.get, range(count))), at

    def _map(self, at: int, count: int, depth: int) -> tuple[dict[object, object], int]:
        items, at = self._array(at, 2 * count, depth)
        if not all(isinstance(key, str | int | float) for key in items[::2]):
            raise CodecError("a map's key is neither a string nor a number")
        return dict(zip(items[::2], items[1::2], strict=True)), at

    def _define(self, label: int, at: int, depth: int) -> int:
        (listed,), end = self._array(at, 1, depth)
        if not isinstance(listed, list) or not all(isinstance(key, str) for key in listed):
            raise CodecError("a record's keys are not a list of strings")
        if not 0x40 <= label < 0x80:
            raise CodecError("a record's shape has an id out of range")
        keys = self.shapes[label] = tuple(listed)
        spelling = self.frame[at:end]
        # Only a plain spelling means the same in every frame: a reference does not.
        if _SHAPE_PREFIX <= len(spelling) <= _MAX_KNOWN_SHAPE_BYTES and spelling == _spell(keys):
            if len(_known_shapes) >= _MAX_KNOWN_SHAPES:
                _known_shapes.clear()
            alike = _known_shapes.setdefault(spelling[:_SHAPE_PREFIX], [])
            alike[_SHAPES_PER_PREFIX - 1 :] = [(spelling, keys)]
        return end

    def _rare(self, byte: int, at: int, depth: int) -> tuple[object, int]:
        if 0xD4 <= byte <= 0xD8:
            return self._extension(at, 1 << (byte - 0xD4), depth)
        if byte not in _LENGTH_BYTES:
            raise CodecError(f"byte {byte:#x} starts no value")
        start = at + _LENGTH_BYTES[byte]
        length = int.from_bytes(self.frame[at:start])
        if start + length > len(self.frame):
            raise CodecError("the frame is cut short")
        if byte >= 0xDE:
            return self._map(start, length, depth)
        if byte >= 0xDC:
            return self._array(start, length, depth)
        if 0xC7 <= byte <= 0xC9:
            return self._extension(start, length, depth)
        content = self.frame[start : start + length]
        return content.decode() if byte >= 0xD9 else content, start + length

    def _extension(self, at: int, length: int, depth: int) -> tuple[object, int]:
        kind, end = self.frame[at], at + 1 + length
        content = self.frame[at + 1 : end]
        if kind == _REFERENCE:
            return self._recall(content, depth), end
        if kind == _SHARE:
            return self._remember(content, end, depth)
        if kind in _WRAPPERS:
            (value,), end = self._array(end, 1, depth)
            return value, end
        if kind == _RECORD:
            raise CodecError("a record's shape has a long id")
        return content, end  # a date or a typed array, which the bot has no use for

    def _remember(self, label: bytes, at: int, depth: int) -> tuple[object, int]:
        deepest, expansion = self.deepest, self.expansion
        self.deepest = depth
        (value,), end = self._array(at, 1, depth)
        self.shared[label] = value, end - at + self.expansion - expansion, self.deepest - depth
        self.deepest = max(self.deepest, deepest)
        return value, end

    def _recall(self, label: bytes, depth: int) -> object:
        if label not in self.shared:
            raise CodecError("a reference is to an unknown value, or to its own container")
        value, size, height = self.shared[label]
        self.expansion += size
        if len(self.frame) + self.expansion > MAX_FRAME_BYTES:
            raise CodecError(f"shared references expand beyond {MAX_FRAME_BYTES} bytes")
        if depth + height > MAX_DEPTH:
            raise CodecError(_TOO_DEEP)
        self.deepest = max(self.deepest, depth + height)
        return value


class _CountingReader(_Reader):
    """For a frame that is long enough to hold too many values."""

    values = 0

    def fill(self, into: Any, keys: Sequence[object], at: int, depth: int) -> int:
        self.values += len(keys)
        if self.values > MAX_VALUES:
            raise CodecError(f"the frame holds more than {MAX_VALUES} values")
        return super().fill(into, keys, at, depth)


def encode(packet_id: int, payload: object) -> bytes:
    """The frame for a packet. Dicts become records: the server reads a plain map as empty."""
    if not 0 <= packet_id <= 0xFFFF:
        raise CodecError(f"{packet_id} is not a packet id")
    frame = bytearray(b"\x92")
    try:
        _write(frame, (packet_id, payload), {}, 0)
    except (OverflowError, UnicodeEncodeError) as error:
        raise CodecError(f"a value cannot be encoded: {type(error).__name__}") from None
    if len(frame) > MAX_FRAME_BYTES:
        raise CodecError(f"the frame is larger than {MAX_FRAME_BYTES} bytes")
    return bytes(frame)


_pack_float = struct.Struct(">Bd").pack


def _write(
    frame: bytearray, values: Iterable[object], shapes: dict[_Keys, int], depth: int
) -> None:
    if depth > MAX_DEPTH:
        raise CodecError(_TOO_DEEP)
    for value in values:
        if isinstance(value, str):
            frame += _string(value)
        elif isinstance(value, float):
            frame += _pack_float(0xCB, value)
        elif isinstance(value, bool):
            frame.append(0xC3 if value else 0xC2)
        elif isinstance(value, int):
            if -32 <= value < 0x40:
                frame.append(value & 0xFF)
            else:
                frame += _integer(value)
        elif isinstance(value, dict):
            keys = tuple(value)
            if keys in shapes:
                frame.append(shapes[keys])
            else:
                if len(shapes) == 0x40:
                    shapes.clear()
                shapes[keys] = 0x40 + len(shapes)
                frame += b"\xd4\x72%c%b" % (shapes[keys], _spell_cached(keys))
            _write(frame, value.values(), shapes, depth + 1)
        elif isinstance(value, list | tuple):
            frame += _array_header(len(value))
            _write(frame, value, shapes, depth + 1)
        elif value is None:
            frame.append(0xC0)
        else:
            raise CodecError(f"a {type(value).__name__} cannot be encoded")


def _integer(value: int) -> bytes:
    """Never a bare 64 to 127, which would name a shape, nor 64 bits, which would be a BigInt."""
    for size, unsigned, signed in ((1, 0xCC, 0xD0), (2, 0xCD, 0xD1), (4, 0xCE, 0xD2)):
        if -(1 << 8 * size - 1) <= value < 1 << 8 * size:
            marker = signed if value < 0 else unsigned
            return bytes([marker]) + value.to_bytes(size, signed=value < 0)
    return _pack_float(0xCB, float(value))


def _string(text: str) -> bytes:
    content = text.encode()
    length = len(content)
    if length < 0x20:
        return b"%c%b" % (0xA0 + length, content)
    if length < 0x100:
        return b"\xd9%c%b" % (length, content)
    if length < 0x10000:
        return b"\xda" + length.to_bytes(2) + content
    return b"\xdb" + length.to_bytes(4) + content


def _array_header(length: int) -> bytes:
    if length < 0x10:
        return b"%c" % (0x90 + length)
    return b"\xdc" + length.to_bytes(2) if length < 0x10000 else b"\xdd" + length.to_bytes(4)


def _spell(keys: _Keys) -> bytes:
    if not all(isinstance(key, str) for key in keys):
        raise CodecError("a record's keys must be strings")
    return _array_header(len(keys)) + b"".join(map(_string, keys))


_spell_cached = functools.lru_cache(maxsize=_MAX_KNOWN_SHAPES)(_spell)
