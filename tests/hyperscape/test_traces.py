import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperscape import packets as p
from hyperscape.codec import decode, encode
from hyperscape.traces import MAX_LINE_LENGTH, TraceError, TraceWriter, read_trace, trace_packets
from tests.hyperscape.wire import FEBRUARY, MARCH, MAY, TOKEN, damaged, frame, snapshot, values

LINE = b'{"t": 1, "dir": "in", "hex": "9208a165"}\n'


def recorded(path, frames, table=None):
    with TraceWriter(path) as writer:
        for t, (direction, content) in enumerate(frames):
            writer.write(t, direction, content, table)
    return path


def session(table, character):
    return [
        ("in", snapshot()),
        ("out", frame("enterWorld", {"characterId": character}, table)),
        ("in", frame("coinsUpdated", {"playerId": character, "coins": 3}, table)),
        ("in", frame("coinsUpdated", {"playerId": "other", "coins": 9}, table)),
        ("in", frame("enterWorldApproved", {"characterId": character}, table)),
    ]


@pytest.mark.parametrize(("name", "unpack"), [("a.jsonl", bytes), ("a.jsonl.GZ", gzip.decompress)])
def test_frames_heard_before_the_version_get_its_names(tmp_path, name, unpack):
    frames = [frame("tickHealth", {}, MAY), frame("rtt", {"rtt": 1}, MAY), encode(999, 1)]
    with TraceWriter(tmp_path / name) as writer:
        for content, table in zip(frames, [None, MAY, MAY], strict=True):
            writer.write(0.5, "in", content, table)
    lines = [json.loads(line) for line in unpack((tmp_path / name).read_bytes()).splitlines()]
    assert lines[0] == {"t": 0.5, "dir": "in", "name": "tickHealth", "hex": frames[0].hex()}
    assert [line["name"] for line in lines[1:]] == ["rtt", "unknown"]
    assert list(read_trace(tmp_path / name)) == [(0.5, "in", content) for content in frames]


def test_a_planted_token_never_reaches_a_recording(tmp_path):
    voice = "livekit-" + "planted" * 5
    frames = [
        ("out", frame("authenticate", {"authToken": "an-earlier-planted-token"})),
        ("in", snapshot(livekit={"wsUrl": f"wss://voice/?access={voice}", "token": voice})),
        ("in", frame("kick", f"bad {TOKEN}")),
        ("in", frame("characterList", {"characters": [{"token": "a-planted-token-in-a-list"}]})),
        ("in", f"a text frame with {TOKEN}"),
        ("in", snapshot("a-planted-token-in-a-broken-frame") + b"!"),
    ]
    written = [each.content for each in read_trace(recorded(tmp_path / "a", frames))]
    assert b"planted" not in b"".join(written)
    assert list(map(len, written)) == [len(content) for _, content in frames]
    assert decode(written[1])[1]["authToken"] == "x" * len(TOKEN)


def test_blanking_a_short_token_spares_the_rest(tmp_path):
    ((_, _, written),) = read_trace(recorded(tmp_path / "a", [("in", snapshot("a"))]))
    assert written == snapshot("x")


@pytest.mark.parametrize("table", [FEBRUARY, MARCH, MAY])
def test_reads_several_connections_too_short_for_a_beacon(tmp_path, table):
    recording = trace_packets(recorded(tmp_path / "a", session(table, "a") + session(table, "b")))
    assert recording.table is table
    assert list(recording.packets) == [
        (0, p.Welcome(table.version)),
        (2, p.CoinsCounted(3)),
        (4, p.EntryApproved("a")),
        (5, p.Welcome(table.version)),
        (7, p.CoinsCounted(3)),
        (9, p.EntryApproved("b")),
    ]


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([], "holds no frames"),
        ([("in", snapshot())], "too short.*--packets"),
        ([("in", encode(290, {"rtt": 1}))], "not a known one.*--packets"),
    ],
)
def test_does_not_guess_a_version(tmp_path, frames, cause):
    with pytest.raises(TraceError, match=cause):
        trace_packets(recorded(tmp_path / "a", frames))


def test_reads_a_file_saved_on_windows(tmp_path):
    (path := tmp_path / "a").write_bytes(b"\xef\xbb\xbf" + LINE.replace(b"\n", b"\r\n\r\n") * 2)
    assert list(trace_packets(path, MAY).packets) == [(1, p.EntityRemoved("e"))] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not a JSON object"),
        (LINE.replace(b" 1", b" NaN"), '"t" must'),
        (LINE.replace(b" 1", b" 1" + b"0" * 5000), '"t" must'),
        (LINE.replace(b'"in"', b'"up"'), '"dir" must'),
        (LINE.replace(b"a165", b"a16"), '"hex" must'),
        (b" " * MAX_LINE_LENGTH, "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_names_the_line_and_the_cause(tmp_path, line, cause):
    (path := tmp_path / "a").write_bytes(LINE + line)
    with pytest.raises(TraceError, match=f"line 2: .*{cause}"):
        list(read_trace(path))


@pytest.mark.parametrize(
    ("content", "cause"), [(LINE, "Not a gzipped file"), (gzip.compress(LINE)[:-9], "ended before")]
)
def test_names_a_broken_archive(tmp_path, content, cause):
    (path := tmp_path / "a.gz").write_bytes(content)
    with pytest.raises(TraceError, match=cause):
        list(read_trace(path))


@pytest.mark.parametrize("use", [TraceWriter, trace_packets])
def test_names_a_path_that_cannot_be_opened(tmp_path, use):
    with pytest.raises(TraceError, match="a: No such file"):
        use(tmp_path / "absent" / "a")


SESSION = "".join(
    json.dumps({"t": 0, "dir": direction, "hex": content.hex()}) + "\n"
    for direction, content in session(MAY, "me")
).encode()
entries = st.fixed_dictionaries({"t": values, "dir": values | st.just("in"), "hex": values})


@given(
    file=st.tuples(
        st.just("a"), damaged(st.just(SESSION)) | entries.map(json.dumps).map(str.encode)
    )
    | st.tuples(st.just("a.gz"), damaged(st.just(gzip.compress(SESSION, mtime=0))))
)
def test_any_file_gives_packets_or_our_error(tmp_path_factory, file):
    (path := tmp_path_factory.getbasetemp() / f"fuzzed-{file[0]}").write_bytes(file[1])
    try:
        assert all(isinstance(packet, p.Packet) for _, packet in trace_packets(path).packets)
    except TraceError as error:
        assert str(path) in str(error)
