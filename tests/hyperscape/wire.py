"""What the tests of the wire layer share."""

import functools
import gzip
import json

from hypothesis import strategies as st

from hyperscape.codec import encode
from hyperscape.connection import Connection
from hyperscape.requests import EnterWorld
from hyperscape.versions import TABLES

FEBRUARY, MARCH, MAY = TABLES.values()
TOKEN = "eyJhbGciOiJIUzI1NiJ9.cGxhbnRlZA.planted-signature"

scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**31), 2**32 - 1)
    | st.floats(allow_nan=False)
    | st.text(max_size=40)
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=6), inner),
    max_leaves=12,
)


def frame(name, payload, table=FEBRUARY):
    return encode(table.ids[name], payload)


def snapshot(token=TOKEN, **fields):
    return frame("snapshot", {"authToken": token, "characters": [], **fields})


def playing(table=FEBRUARY):
    """A connection whose character, `me`, has asked to enter the world."""
    connection = Connection(token=TOKEN, epoch=1_800_000_000, table=table, assumed=True)
    connection.receive(snapshot(), 0)
    connection.request(EnterWorld("me"), 0)
    connection.due(0)
    return connection


@functools.cache
def recordings(shared):
    """The lines of each recording, by its path."""
    paths = sorted(shared.glob("traces/*/*.jsonl.gz"))
    assert paths
    return {
        path: [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        for path in paths
    }


@st.composite
def damaged(draw, originals):
    """Bytes with a few stretches cut out or replaced."""
    content = bytearray(draw(originals))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        content[at : at + draw(st.integers(0, 3))] = draw(st.binary(max_size=3))
    return bytes(content)
