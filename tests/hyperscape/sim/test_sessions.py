import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperscape.codec import encode
from hyperscape.sim import CENTRAL_HAVEN, SimServer
from hyperscape.sim.dispatch import HANDLERS
from hyperscape.sim.wire import TABLE


def test_the_world_arrives_before_the_approval(town):
    ann = town.join()
    names = [heard.name for heard in ann.heard]
    assert "entityAdded" not in names[names.index("enterWorldApproved") :]
    assert ann.all("entityAdded")[0]["id"] == ann.id
    assert len(ann.find(resourceId="fishing_spot_net")) == 2
    assert [rock["id"] for rock in ann.find(resourceId="ore_copper")] == ["ore_-18_33"]


def test_an_idle_player_hears_about_seven_frames_a_second(new_town):
    town = new_town(layout=CENTRAL_HAVEN)
    ann = town.join()
    ann.heard.clear()
    town.run(300)
    assert 6.5 < len(ann.heard) / 300 < 8.5
    assert len(ann.all("worldTimeSync")) == len(ann.all("rtt")) == 60


def test_a_stale_token_silently_gets_a_new_account(town):
    first = town.join().last("snapshot")
    assert town.connect(first["authToken"]).last("snapshot")["account"] == first["account"]
    stale = town.connect(first["authToken"] + "x").last("snapshot")
    assert stale["account"] != first["account"]
    assert stale["characters"] == []


def test_a_token_may_come_in_the_first_packet(town):
    assert town.connect(None).do("authenticate", authToken="x") == ["authResult", "snapshot"]
    silent = town.connect(None)
    town.run(31)
    assert silent.hangup.code == 4001


def test_entering_needs_a_character_of_ones_own(town):
    client = town.connect()
    client.do("enterWorld")
    assert client.last("enterWorldRejected")["reason"] == "character_required"
    client.do("enterWorld", characterId=town.join().id)
    assert client.hangup.code == 4004


def test_a_character_is_taken_until_the_server_notices_a_broken_link(town):
    ann = town.join()
    town.server.drop(ann.link, unnoticed_for=15)
    assert town.rejoin(ann).last("enterWorldRejected")["reason"] == "already_logged_in"
    town.run(15)
    assert town.rejoin(ann).all("enterWorldApproved")


@pytest.mark.parametrize(("away", "reattached"), [(29, True), (31, False)])
def test_a_quick_return_reattaches_and_a_late_one_logs_in(town, away, reattached):
    ann = town.join(bag={"logs": 2})
    town.server.disconnect(ann.link, town.now)
    town.run(away)
    again = town.rejoin(ann)
    assert bool(again.all("reconnected")) is reattached
    assert bool(again.all("skillsUpdated")) is not reattached
    assert again.count("logs") == 2


def test_returning_too_soon_after_a_fight_leaves_a_ghost(new_town):
    town = new_town(layout=CENTRAL_HAVEN)
    ann = town.join()
    ann.do("attackMob", 6, mobId="default_goblin_1")
    town.server.drop(ann.link)
    town.run(2)
    ghost = town.rejoin(ann)
    assert ann.id in ghost.entities
    town.run(9)
    assert ann.id not in ghost.entities
    assert "tileMovementEnd" not in ghost.go((5, 5))
    town.server.drop(ghost.link)
    assert "tileMovementEnd" in town.rejoin(ann).go((-5, -5))


def test_a_restart_keeps_characters_and_gravestones_but_not_npc_ids(town):
    ann = town.join(bag={"hammer": 1}, coins=7)
    town.server.kill("Ann")
    town.server.restart(downtime=20)
    assert town.connect().hangup.reason == "the server is down"
    assert ann.hangup.code == 1006
    town.run(20)
    again = town.rejoin(ann)
    assert again.last("inventoryUpdated")["coins"] == 7
    assert again.find(type="headstone")[0]["lootItemCount"] == 1
    assert again.find(npcId="torvin")[0]["id"] != ann.find(npcId="torvin")[0]["id"]


def test_accounts_survive_as_json(town, new_town):
    ann = town.join(bag={"logs": 3}, tile=(4, -7), quests={"fresh_catch": "in_progress"})
    later = new_town(accounts=json.loads(json.dumps(town.server.accounts())))
    assert later.server.accounts() == town.server.accounts()
    assert later.rejoin(ann).count("logs") == 3
    assert later.join("Bob").id != ann.id


@pytest.mark.parametrize("saved", [[], {"version": 2}, {"version": 1, "accounts": [{"id": 1}]}])
def test_damaged_accounts_are_refused(saved):
    with pytest.raises(ValueError, match="saved accounts"):
        SimServer(accounts=saved)


def test_the_dashboard_sees_goals_and_gives_orders(town):
    ann = town.join()
    ann.do("syncGoal", goal={"type": "mining"})
    ann.do("syncAgentThought", thought={"content": "ore"})
    assert ann.character.goal == {"goal": {"type": "mining"}}
    assert ann.character.thoughts == ({"content": "ore"},)
    town.server.dashboard("Ann", {"stop": True})
    town.run(0.01)
    assert ann.last("goalOverride") == {"source": "dashboard", "stop": True}


def test_hooks_ignore_requests_and_lose_packets(town):
    ann = town.join()
    town.server.ignore = lambda name, _: name == "getQuestList"
    town.server.lose = lambda name, _: name == "tileMovementEnd"
    assert ann.do("getQuestList") == []
    assert "tileMovementEnd" not in ann.go((3, -3))
    assert ann.tile == (3, -3)


def test_requests_over_a_limit_are_dropped_and_counted(town):
    ann = town.join()
    assert sum(len(ann.do("getQuestList")) for _ in range(7)) == 5
    assert town.server.violations == {"rate_limit": 2}


def test_chat_reaches_the_others_escaped(town):
    ann, bob = town.join(), town.join("Bob")
    ann.do("chatAdded", message="<b>")
    assert bob.last("chatAdded")["message"] == "&lt;b&gt;"
    assert not ann.all("chatAdded")


def test_steps_reach_only_those_nearby_as_one_shared_frame(town):
    ann, near, far = town.join(), town.join("Near"), town.join("Far", tile=(90, 0))
    ann.do("moveRequest", 0, targetTile={"x": 1, "z": 1})
    frames = [(link, frame) for link, frame in town.server.advance(town.now + 1)]
    mine, theirs, distant = ([f for link, f in frames if link == c.link] for c in (ann, near, far))
    assert len(mine) == 4
    assert all(a is b for a, b in zip(mine, theirs, strict=True))
    assert distant == mine[-1:]


@pytest.mark.parametrize("faults", [False, True])
def test_a_seed_fixes_every_byte_however_time_is_sliced(faults):
    def play(seed, step):
        server = SimServer(seed=seed, faults=faults)
        link = server.connect("guest", 0)
        for name in ("characterCreate", "enterWorld"):
            server.receive(link, encode(TABLE.ids[name], {}), 0)
        return [item for now in range(0, 121, step) for item in server.advance(now)]

    assert play(1, step=1) == play(1, step=60) != play(2, step=60)


_FIELDS = [
    "authToken",
    "name",
    "characterId",
    "targetTile",
    "target",
    "x",
    "z",
    "runMode",
    "cancel",
    "resourceId",
    "itemId",
    "slot",
    "quantity",
    "timestamp",
    "fromSlot",
    "toSlot",
    "inventorySlot",
    "skillId",
    "xpAmount",
    "bankId",
    "npcId",
    "npcEntityId",
    "storeId",
    "questId",
    "logsId",
    "logsSlot",
    "tinderboxSlot",
    "sourceId",
    "barItemId",
    "furnaceId",
    "recipeId",
    "anvilId",
    "mobId",
    "newStyle",
    "enabled",
    "event",
    "payload",
    "message",
    "thought",
]
_WORDS = [
    "logs",
    "hammer",
    "bronze_bar",
    "shopkeeper",
    "station_bank_spawn",
    "tree_23_-10",
    "fresh_catch",
]
_scalars = st.integers(-2, 30) | st.floats() | st.booleans() | st.none() | st.sampled_from(_WORDS)
_values = (
    _scalars
    | st.lists(_scalars, max_size=3)
    | st.fixed_dictionaries({"x": _scalars, "z": _scalars})
)


@given(
    st.lists(_values, min_size=3, max_size=3),
    st.randoms(use_true_random=True),
    st.binary(max_size=8),
)
def test_no_request_breaks_the_server(values, dice, junk):
    server = SimServer(layout=CENTRAL_HAVEN.without("goblin"))
    link = server.connect("guest", 0)
    names = ["characterCreate", "enterWorld", *dice.sample(sorted(HANDLERS), 20)]
    for now, name in enumerate(names):
        payload = {key: dice.choice(values) for key in _FIELDS} if now > 1 else {}
        server.receive(link, encode(TABLE.ids[name], payload), now)
    server.receive(link, junk, 30)
    server.advance(31)
    assert server.violations["malformed"] >= 1
