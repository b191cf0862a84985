import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperscape import packets as p
from hyperscape import requests as r
from hyperscape.codec import decode, encode
from hyperscape.connection import MAX_BYTES_PER_SECOND, MAX_FRAMES_PER_SECOND, Connection
from hyperscape.inbox import MAX_REMEMBERED_BYTES, inbox_for
from hyperscape.tiles import Tile
from hyperscape.versions import PacketTable
from tests.hyperscape.wire import (
    FEBRUARY,
    MARCH,
    MAY,
    TOKEN,
    damaged,
    frame,
    playing,
    snapshot,
    values,
)

TIME, RTT = {"worldTime": 12.5}, {"rtt": 1}
REMOVED = frame("entityRemoved", "e")
NEWER = PacketTable("newer", (*MAY.names[:50], "inserted", *MAY.names[50:]))


def step(walker, table=FEBRUARY):
    return frame("entityTileUpdate", {"id": walker, "moveSeq": 1, "tile": {"x": 1, "z": 2}}, table)


def listening(token=None):
    connection = Connection(token=token, epoch=0)
    assert connection.receive(snapshot(), 0) is None
    return connection


@pytest.mark.parametrize(
    ("table", "name", "payload"),
    [
        (FEBRUARY, "worldTimeSync", TIME),
        (MARCH, "worldTimeSync", TIME),
        *((table, "rtt", RTT) for table in (FEBRUARY, MARCH, MAY)),
    ],
)
def test_is_silent_until_it_has_heard_the_version(table, name, payload):
    connection = listening()
    connection.request(r.EnterWorld("me"), 0)
    assert connection.receive(REMOVED, 1) is None
    assert connection.receive(step("me", table), 1) is None
    assert (connection.due(1), connection.next_deadline, connection.table) == ([], math.inf, None)

    assert connection.receive(frame(name, payload, table), 2) == p.Welcome(table.version)
    assert connection.due(2) == [frame("enterWorld", {"characterId": "me"}, table)]
    assert connection.receive(frame("rtt", RTT, table), 3) is None
    assert not connection.counts


def test_waits_for_rtt_where_lists_share_the_id_of_world_time():
    connection = listening()
    assert connection.receive(frame("worldTimeSync", TIME, MAY), 1) is None
    assert connection.receive(frame("rtt", RTT, MAY), 2) == p.Welcome(MAY.version)


def test_waits_for_the_snapshot_when_the_version_comes_first():
    connection = Connection(token=None, epoch=0)
    assert connection.receive(frame("rtt", RTT), 0) is None
    characters = [{"id": "me", "name": "Ada"}]
    welcome = p.Welcome(FEBRUARY.version, (p.Character("me", "Ada"),))
    assert connection.receive(snapshot(characters=characters), 1) == welcome


@pytest.mark.parametrize(
    "heard", [[(160, TIME)], [(270, RTT)], [(158, TIME), (265, RTT)], [(158, TIME), (258, RTT)]]
)
def test_refuses_an_unknown_version_and_says_what_to_do(heard):
    connection = listening()
    connection.request(r.EnterWorld("me"), 0)
    *_, refusal = (connection.receive(encode(*packet), 1) for packet in heard)
    assert isinstance(refusal, p.LoginRefused) and "--packets FILE" in refusal.reason
    assert connection.receive(frame("rtt", RTT), 2) is None
    assert connection.due(2) == []


@pytest.mark.parametrize("right", [True, False])
def test_nothing_is_sent_with_a_given_table_until_rtt_confirms_it(right):
    connection = Connection(token=None, epoch=0, table=NEWER)
    connection.request(r.EnterWorld("me"), 0)
    assert connection.receive(snapshot(), 0) is None
    assert connection.receive(frame("worldTimeSync", TIME, NEWER), 1) is None
    assert connection.due(1) == []
    verdict = connection.receive(frame("rtt", RTT, NEWER if right else MAY), 2)
    assert isinstance(verdict, p.Welcome if right else p.LoginRefused)
    assert len(connection.due(2)) == right


def test_an_assumed_table_is_used_at_once_and_checked_later():
    connection = playing(NEWER)
    assert connection.receive(step("me", NEWER), 1) == p.MoveStepped("me", 1, Tile(1, 2))
    assert "is not newer" in connection.receive(frame("rtt", RTT, MAY), 2).reason


def test_a_guest_keeps_the_token_that_it_is_issued():
    connection = Connection(token=None, epoch=0)
    assert connection.address("ws://host/ws") == "ws://host/ws?authToken=guest"
    connection.receive(snapshot(), 0)
    assert connection.token == TOKEN
    assert TOKEN not in repr(connection) + repr(inbox_for(FEBRUARY).remembered)


def test_the_address_keeps_its_query_and_escapes_the_token():
    address = Connection(token="a&b", epoch=0).address("wss://host:1/ws?x=1&authToken=old")
    assert address == "wss://host:1/ws?x=1&authToken=a%26b"


def test_a_stale_token_is_refused_and_kept():
    connection = Connection(token="stale", epoch=0)
    refusal = connection.receive(snapshot(), 0)
    assert isinstance(refusal, p.LoginRefused) and "token" in refusal.reason
    assert connection.token == "stale"


def test_a_ban_is_final_but_a_full_server_is_not():
    assert listening().receive(frame("kick", "player_limit"), 0) is None
    refusal = listening().receive(frame("kick", f"banned: {TOKEN}"), 0)
    assert refusal == p.LoginRefused("the server sent this account away: banned: ***")


def test_a_token_that_is_quoted_in_part_is_blanked_too():
    connection = Connection(token="header.claims." + "s" * 400, epoch=0)
    assert connection.without_token(f"bad: {connection.token[:290]}") == "bad: ***"


def test_a_rejected_entry_does_not_quote_the_token():
    rejection = playing().receive(frame("enterWorldRejected", {"reason": f"{TOKEN} is in use"}), 0)
    assert rejection == p.EntryRejected("*** is in use")


def test_passes_on_only_its_own_steps_and_private_packets():
    connection = playing()
    toast = {"message": "No", "type": "error"}
    for other in (
        step("other"),
        step("me too"),
        frame("showToast", {**toast, "playerId": "other"}),
        frame("coinsUpdated", {"coins": 1, "playerId": "other"}),
    ):
        assert connection.receive(other, 0) is None
    assert connection.receive(step("me"), 0) == p.MoveStepped("me", 1, Tile(1, 2))


def test_follows_the_character_that_the_server_approves():
    connection = playing()
    connection.receive(frame("enterWorldApproved", {"characterId": "other"}), 0)
    assert connection.receive(step("me"), 0) is None
    assert connection.receive(step("other"), 0) == p.MoveStepped("other", 1, Tile(1, 2))


def test_timestamps_follow_the_servers_clock_which_players_cannot_set():
    connection = playing()
    connection.receive(frame("chatAdded", {"from": "System", "timestamp": 1_700_000_000_000}), 10)
    connection.receive(frame("chatAdded", {"from": "System", "timestamp": 5, "userId": "u"}), 11)
    connection.request(r.PickUp("bones"), 12)
    stamp = decode(*connection.due(13))[1]["timestamp"]
    assert (stamp, type(stamp)) == (1_700_000_003_000, float)


def test_paces_requests():
    connection = playing()
    for _ in range(2):
        connection.request(r.DepositAll(), 1)
    assert len(connection.due(1)) == 1
    assert connection.next_deadline == pytest.approx(1.1)
    assert len(connection.due(connection.next_deadline)) == 1
    assert (connection.next_deadline, connection.held_seconds) == (math.inf, pytest.approx(0.1))


def test_counts_and_skips_what_it_cannot_use():
    connection = playing()
    for skipped in (
        b"",
        "text",
        REMOVED[:-1],
        frame("xpDrop", {}),
        encode(300, {}),
        frame("pong", 1),
    ):
        assert connection.receive(skipped, 0) is None
    assert connection.receive(frame("coinsUpdated", {"coins": 1, "new": 2}), 0) == p.CoinsCounted(1)
    connection.request(r.ShowThought("me", "\ud800"), 0)
    assert connection.due(0) == []
    assert connection.counts == {
        "malformed frames": 4,
        "unknown packets": 1,
        "packets with unknown fields": 1,
        "dropped requests": 1,
    }


@pytest.mark.parametrize(
    ("filler", "allowed"),
    [(REMOVED, MAX_FRAMES_PER_SECOND), (bytes(MAX_BYTES_PER_SECOND // 16), 16)],
    ids=["frames", "bytes"],
)
def test_a_flood_is_refused_until_the_next_second(filler, allowed):
    connection = playing()
    for _ in range(allowed):
        connection.receive(filler, 5)
    assert connection.receive(REMOVED, 5.9) is None
    assert connection.counts["flooded frames"] == 1
    assert connection.receive(REMOVED, 6) == p.EntityRemoved("e")


def test_bots_share_a_packet_only_where_they_share_a_version():
    started = frame("questStarted", {"questId": "q"})
    assert playing().receive(started, 0) is playing().receive(bytes(bytearray(started)), 0)
    assert playing(MARCH).receive(started, 0) is None


def test_remembered_frames_are_bounded():
    connection = playing()
    for n in range(300):
        connection.receive(frame("entityRemoved", f"{n:10000}"), n)
        assert sum(map(len, inbox_for(FEBRUARY).remembered)) <= MAX_REMEMBERED_BYTES


world_maps = st.dictionaries(st.sampled_from(["towns", "npcs", "stations", "resources"]), values)
any_frame = (
    st.binary(max_size=20)
    | st.builds(encode, st.integers(0, 300), values | st.sampled_from([TIME, RTT]))
    | damaged(st.sampled_from([snapshot(), step("me"), frame("rtt", RTT)]))
    | st.builds(snapshot, values, characters=values | st.just([]), worldMap=values | world_maps)
)


@given(st.lists(any_frame, max_size=4), st.booleans())
def test_no_frame_raises(frames, entered):
    connection = playing() if entered else Connection(token=None, epoch=0)
    for now, each in enumerate(frames):
        assert isinstance(connection.receive(each, now), p.Packet | None)
    assert isinstance(connection.token, str | None)
