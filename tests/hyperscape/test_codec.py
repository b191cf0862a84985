import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperscape.codec import (
    MAX_DEPTH,
    MAX_FRAME_BYTES,
    MAX_VALUES,
    CodecError,
    decode,
    encode,
    peek_id,
)
from tests.hyperscape.wire import damaged, recordings, values

# What msgpackr itself writes.
VECTORS = [
    (107, {"characterId": "a"}, "92 cc6b d47240 91 ab6368617261637465724964 a161"),
    (150, {}, "92 cc96 d47240 90"),
    (258, {"rtt": 1}, "92 cd0102 d47240 91 a3727474 01"),
    (
        6,
        {"targetTile": {"x": 3, "z": -4}, "runMode": True},
        "92 06 d47240 92 aa74617267657454696c65 a772756e4d6f6465 d47241 92 a178 a17a 03 fc c3",
    ),
    (
        147,
        {"path": [{"x": 1, "z": 70}, {"x": 2, "z": 63}]},
        "92 cc93 d47240 91 a470617468 92 d47241 92 a178 a17a 01 cc46 41 02 3f",
    ),
    (1, 2**32, "92 01 cb41f0000000000000"),
]


@pytest.mark.parametrize(("packet_id", "payload", "digits"), VECTORS)
def test_writes_and_reads_the_bytes_of_msgpackr(packet_id, payload, digits):
    frame = bytes.fromhex(digits)
    assert encode(packet_id, payload) == frame
    assert decode(frame) == (packet_id, payload)
    assert peek_id(frame) == packet_id


@pytest.mark.parametrize(
    ("digits", "payload"),
    [
        ("d47240 92 a161 a162 d40000 c0", {"b": None}),
        ("92 d40000 01", [None, 1]),
        ("d40000", None),
        (
            "d47240 92 a161 a162 d66900000001 d47241 91 a178 01 d67000000001",
            {"a": {"x": 1}, "b": {"x": 1}},
        ),
        ("92 d47240 d66900000001 91 a178 01 d47240 d67000000001 02", [{"x": 1}, {"x": 2}]),
        ("92 41 7f", [65, 127]),
        ("d47300 92 01 02", [1, 2]),
        ("81 a161 01", {"a": 1}),
        ("93 ca3fc00000 d1ff00 cf0000000100000000", [1.5, -256, 2**32]),
        ("92 c4020102 d6ff00000001", [b"\1\2", b"\0\0\0\1"]),
    ],
)
def test_reads_forms_that_it_never_writes(digits, payload):
    assert decode(bytes.fromhex("9205" + digits)) == (5, payload)


def test_reads_every_recorded_frame_as_msgpackr_does(shared):
    for lines in recordings(shared).values():
        for line in lines:
            assert decode(bytes.fromhex(line["hex"]))[1] == line["data"]


@given(st.integers(0, 0xFFFF), values)
def test_reads_what_it_writes(packet_id, payload):
    assert decode(encode(packet_id, payload)) == (packet_id, payload)


@pytest.mark.parametrize("length", [15, 16, 31, 32, 255, 256, 65535, 65536])
def test_lengths_at_the_edge_of_each_header(length):
    payload = ["x" * length, [1] * length]
    assert decode(encode(1, payload)) == (1, payload)


def test_shape_ids_are_reused_after_64_shapes():
    payload = {
        "inner": [{f"key{n % 150}": n} for n in range(300)],
        "after": {"inner": 1, "after": 2},
    }
    assert decode(encode(1, payload)) == (1, payload)


def test_shapes_that_begin_alike_are_told_apart():
    for _ in range(2):
        for n in range(20):
            payload = {"position": 1, f"key{n}": 2}
            assert decode(encode(1, payload)) == (1, payload)


def test_keys_given_by_reference_are_not_carried_to_the_next_frame():
    for key in "ab":
        digits = f"9205 92 d66900000001 91 a1{ord(key):x} d47240 d67000000001 01"
        assert decode(bytes.fromhex(digits))[1][1] == {key: 1}


def _chain(links, form):
    """Shared values, each made of references to the one before."""
    values = [f"d669{n:08x}" + form.format(f"d670{n - 1:08x}") for n in range(1, links)]
    return f"9205 dc{links:04x} d66900000000 01" + "".join(values)


@pytest.mark.parametrize(
    ("digits", "cause"),
    [
        ("", "not a packet id"),
        ("93 05 01 01", "not a packet id"),
        ("92 a161 01", "not a packet id"),
        ("92 cc05", "cut short"),
        ("9205 a56162", "cut short"),
        ("9205 d9246162", "cut short"),
        ("9205 cb0000", "cut short"),
        ("9205 ddffffffff", "cut short"),
        ("9205 dbffffffff", "cut short"),
        ("9205 dfffffffff", "cut short"),
        ("9205 01 01", "bytes follow"),
        ("9205 c1", "starts no value"),
        ("9205 a1ff", "not UTF-8"),
        ("9205 d47240 91 01 01", "keys are not"),
        ("9205 d47205 90", "out of range"),
        ("9205 81 90 01", "map's key"),
        ("9205 d66900000001 91 d67000000001", "its own container"),
        ("9205" + "91" * 5000 + "01", "nested deeper"),
        ("9205" + "d66900000001" * 5000 + "01", "nested deeper"),
        ("9205" + "d47240" * 5000, "nested deeper"),
        ("9205" + "dd0000ffff" * 40 + "00" * 0xFFFF, "cut short"),
        ("9205 dd000f0000" + "80" * 0xF0000, "more than .* values"),
        ("9205" + "d47240" * 50_000, "nested deeper"),
        (_chain(40, "92{0}{0}"), "expand beyond"),
        (_chain(200, "91{0}"), "nested deeper"),
        ("9205" + "01" * MAX_FRAME_BYTES, "larger than"),
    ],
    ids=lambda text: text[:30],
)
def test_refuses_a_bad_frame_without_allocating_for_it(digits, cause):
    frame = bytes.fromhex(digits)
    tracemalloc.start()
    try:
        with pytest.raises(CodecError, match=cause):
            decode(frame)
        assert tracemalloc.get_traced_memory()[1] < 100_000 + 120 * len(frame)
    finally:
        tracemalloc.stop()


def test_values_are_counted_over_the_whole_frame():
    pairs = [{"x": 100}] * (MAX_VALUES // 2 - 10)
    assert decode(encode(1, pairs)) == (1, pairs)
    with pytest.raises(CodecError, match=f"more than {MAX_VALUES} values"):
        decode(encode(1, pairs + pairs[:20]))


def test_refuses_to_write_what_it_could_not_read():
    nested = []
    for _ in range(MAX_DEPTH + 1):
        nested = [nested]
    for payload in (nested, {1: 2}, object(), "\ud800", 10**400, "x" * MAX_FRAME_BYTES):
        with pytest.raises(CodecError):
            encode(1, payload)


TOKENS = (
    "90 92 9f 81 a161 a0 01 40 41 c0 cb dc00 d47240 d47241 d40000 d47300 d66900000001 d67000000001"
)
frames = (
    st.binary().map(b"\x92\x05".__add__)
    | st.lists(st.sampled_from(TOKENS.split())).map(
        lambda parts: bytes.fromhex("9205" + "".join(parts))
    )
    | damaged(values.map(lambda payload: encode(5, payload)))
)


@given(frames)
def test_any_bytes_give_a_value_or_a_codec_error(frame):
    with suppress(CodecError):
        assert decode(frame)[0] == peek_id(frame)
