import copy
import math
from collections import Counter

import attrs
import cattrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperscape import packets as p
from hyperscape.packets import Meaning
from hyperscape.reading import READERS
from hyperscape.tiles import Tile
from hyperscape.traces import trace_packets
from tests.hyperscape.wire import MAY, frame, playing, recordings, values

HERE, VECTOR, ARRAY = Tile(3, -5), {"x": 3.5, "y": 20, "z": -4.5}, [3.5, 20, -4.5]
XZ, ME = {"x": 3, "z": -5}, {"playerId": "me"}
OAK = {
    "id": "tree_4_-5",
    "type": "resource",
    "position": ARRAY,
    "resourceId": "tree_oak",
    "harvestSkill": "woodcutting",
    "requiredLevel": 15,
    "harvestYield": [{"itemId": "oak_logs"}],
    "depleted": True,
}
OAK_ENTITY = p.Entity(
    "tree_4_-5", "resource", HERE, "tree_oak", "woodcutting", 15, ("oak_logs",), True
)


def added(entity_type, kind, health=1, **fields):
    payload = {"id": "e", "type": entity_type, "position": ARRAY, **fields}
    entity = p.Entity("e", entity_type, HERE, kind, health=health)
    return "entityAdded", payload, p.EntitiesAdded((entity,))


LOGS = [{"itemId": "logs", "quantity": 2, "slot": 7}]
STYLE = {**ME, "currentStyle": {"id": "accurate"}}
SKILLS = {**ME, "skills": {"mining": {"level": 1, "xp": 17.5}}}
EXAMPLES = [
    ("kick", "banned: \x1b[2J", p.LoginRefused("the server sent this account away: banned:  [2J")),
    ("authResult", {"error": "No"}, p.LoginRefused("the server refused the login: No")),
    ("characterCreated", {"id": "c", "name": "Ada"}, p.CharacterCreated(p.Character("c", "Ada"))),
    ("enterWorldApproved", {"characterId": "me"}, p.EntryApproved("me")),
    ("enterWorldRejected", {"reason": "auth_required"}, p.EntryRejected("auth_required")),
    ("chatAdded", {"from": "System", "body": "You get some logs.", "timestamp": 1e12}, None),
    ("entityAdded", OAK, p.EntitiesAdded((OAK_ENTITY,))),
    ("entitiesBatchAdded", [{"id": 1}, OAK], p.EntitiesAdded((OAK_ENTITY,))),
    added("player", "", health=1),
    added("bank", "bank"),
    added("npc", "torvin", npcId="torvin"),
    added("item", "bones", itemId="bones"),
    added("mob", "goblin", health=4, mobType="goblin", currentHealth=4),
    added("player", "", c=True, ct="goblin", pa=None),
    added("headstone", "me", headstoneData=ME),
    ("entityModified", {"id": "e", "e": "mining"}, None),
    (
        "entityModified",
        {"id": "e", "changes": {"p": ARRAY, "position": {"x": 0, "z": 0}, "currentHealth": 3}},
        p.EntityModified("e", HERE, health=3),
    ),
    (
        "entityModified",
        {"id": "e", "changes": {"position": VECTOR, "aiState": "dead", "health": 5}},
        p.EntityModified("e", HERE, health=0),
    ),
    ("entityModified", {"id": "rock", "changes": {"depleted": False}}, None),
    ("entityRemoved", "e", p.EntityRemoved("e")),
    (
        "fireCreated",
        {"fireId": "f", "playerId": "other", "position": VECTOR},
        p.EntitiesAdded((p.Entity("f", "fire", HERE, "fire"),)),
    ),
    ("fireExtinguished", {"fireId": "f"}, p.EntityRemoved("f")),
    ("resourceDepleted", {"resourceId": "r"}, p.ResourceChanged("r", True)),
    ("resourceRespawned", {"resourceId": "r"}, p.ResourceChanged("r", False)),
    ("fishingSpotMoved", {"resourceId": "r", "newPosition": VECTOR}, p.SpotMoved("r", HERE)),
    (
        "tileMovementStart",
        {
            "id": "me",
            "moveSeq": 2,
            "startTile": {"x": 1, "z": -5},
            "path": [{"x": 2, "z": -5}, XZ],
            "destinationTile": {"x": 90, "z": 0},
            "isContinuation": True,
        },
        p.MoveStarted("me", 2, Tile(1, -5), HERE, Tile(90, 0), continuation=True),
    ),
    ("entityTileUpdate", {"id": "me", "moveSeq": 2, "tile": XZ}, p.MoveStepped("me", 2, HERE)),
    ("tileMovementEnd", {"id": "e", "moveSeq": 2, "tile": XZ}, p.MoveEnded("e", 2, HERE)),
    ("playerTeleport", {**ME, "position": ARRAY}, p.Teleported("me", HERE)),
    ("playerRespawned", {**ME, "spawnPosition": VECTOR}, p.Teleported("me", HERE)),
    (
        "inventoryUpdated",
        {**ME, "items": LOGS, "coins": 4},
        p.InventoryListed((p.Stack("logs", 2, 7),), 4),
    ),
    ("coinsUpdated", {**ME, "coins": 4}, p.CoinsCounted(4)),
    (
        "equipmentUpdated",
        {**ME, "equipment": {**ME, "weapon": {"itemId": "sword"}, "cape": {"itemId": None}}},
        p.EquipmentListed("me", {"weapon": "sword"}),
    ),
    ("skillsUpdated", SKILLS, p.SkillsListed({"mining": 17})),
    ("skillsUpdated", {"skills": SKILLS["skills"]}, None),
    ("playerState", SKILLS, p.SkillsListed({"mining": 17})),
    (
        "xpDrop",
        {"skill": "mining", "xpGained": 17, "newXp": 34, "position": VECTOR},
        p.XpDropped("mining", 17, 34, HERE),
    ),
    (
        "playerUpdated",
        {"health": 0, "maxHealth": 10, "alive": False},
        p.HealthReported(0, 10, False),
    ),
    ("attackStyleChanged", STYLE, p.StyleChanged("accurate")),
    ("attackStyleUpdate", STYLE, p.StyleChanged("accurate")),
    (
        "combatDamageDealt",
        {"attackerId": "a", "targetId": "b", "damage": 0},
        p.DamageDealt("a", "b", 0),
    ),
    ("systemMessage", {"message": "Odd.", "type": "error"}, p.Notice(Meaning.ERROR, "Odd.")),
    ("systemMessage", {"message": "You begin cooking...", "type": "info"}, None),
    (
        "showToast",
        {"message": "Invalid bank", "type": "error"},
        p.Notice(Meaning.ERROR, "Invalid bank"),
    ),
    ("showToast", {**ME, "message": "You swing your axe at the tree.", "type": "info"}, None),
    (
        "showToast",
        {"message": "Character not found. Please select a valid character.", "type": "error"},
        p.LoginRefused("the account has no such character"),
    ),
    (
        "bankState",
        {**ME, "items": [*LOGS, {"itemId": "placeholder", "quantity": 0, "slot": 8}]},
        p.BankListed((p.Stack("logs", 2, 7),)),
    ),
    (
        "storeState",
        {
            "storeId": "s",
            "items": [
                {"itemId": "hammer", "price": 1, "stockQuantity": -1},
                {"itemId": "net", "price": 5, "stockQuantity": 0},
            ],
        },
        p.StoreListed("s", {"hammer": 1}),
    ),
    ("bankClose", {"reason": "combat", "sessionType": "bank"}, p.InterfaceClosed("bank", "combat")),
    (
        "storeClose",
        {"reason": "timeout", "sessionType": "store"},
        p.InterfaceClosed("store", "timeout"),
    ),
    (
        "questList",
        {"quests": [{"id": "q", "status": "completed"}]},
        p.QuestsListed({"q": "completed"}),
    ),
    (
        "questDetail",
        {
            "id": "q",
            "status": "in_progress",
            "currentStage": "chop",
            "stageProgress": {"logs": 2},
            "stages": [{"id": "chop", "type": "gather", "target": "logs", "count": 6}],
        },
        p.QuestDetailed(
            "q", "in_progress", "chop", {"logs": 2}, (p.Stage("chop", "gather", "logs", 6),)
        ),
    ),
    ("questStarted", {"questId": "q"}, p.QuestStarted("q")),
    (
        "questProgressed",
        {"questId": "q", "stage": "chop", "progress": {"logs": 2}},
        p.QuestProgressed("q", "chop", {"logs": 2}),
    ),
    ("questCompleted", {"questId": "q"}, p.QuestCompleted("q")),
    (
        "goalOverride",
        {"source": "dashboard", "goalId": "mining"},
        p.DashboardOrder("goal", "mining"),
    ),
    ("goalOverride", {"source": "dashboard", "stop": True}, p.DashboardOrder("stop")),
]


@pytest.mark.parametrize(("name", "payload", "packet"), EXAMPLES, ids=[e[0] for e in EXAMPLES])
def test_reads_each_packet(name, payload, packet):
    connection = playing(MAY)
    assert connection.receive(frame(name, payload, MAY), 0) == packet
    assert not connection.counts


def test_every_reader_and_every_packet_has_an_example():
    assert {name for name, _, _ in EXAMPLES} == READERS.keys() - {"snapshot"}
    declared = {c for c in vars(p).values() if isinstance(c, type) and p.Packet in c.__bases__}
    assert {type(packet) for _, _, packet in EXAMPLES if packet} == declared - {p.Welcome}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("You swing your pickaxe at the tin rock.", Meaning.GATHER_STARTED),
        ("You attempt to catch some fish.", Meaning.GATHER_STARTED),
        ("You fail to gather from the tree.", Meaning.GATHER_MISSED),
        ("You get some logs. (+25 woodcutting XP)", Meaning.GATHER_HIT),
        ("This tree is depleted. Please wait for it to respawn.", Meaning.DEPLETED),
        ("Move closer to the tree.", Meaning.OUT_OF_REACH),
        ("The fishing spot has moved!", Meaning.OUT_OF_REACH),
        ("You need to be closer to your grave.", Meaning.OUT_OF_REACH),
        ("You need a hatchet to harvest the tree.", Meaning.UNQUALIFIED),
        ("You have run out of bars.", Meaning.UNQUALIFIED),
        ("Your inventory is too full to hold any more logs.", Meaning.BAG_FULL),
        ("You hit the Goblin for 1 damage!", Meaning.STRUCK),
        ("The goblin hits you for 1 damage!", Meaning.WOUNDED),
    ],
)
def test_understands_messages(text, meaning):
    message = frame("systemMessage", {"message": text, "type": "info"})
    assert playing().receive(message, 0) == p.Notice(meaning, text)


def test_every_recorded_frame_is_understood(shared):
    read, sent = Counter(), Counter()
    for path, lines in recordings(shared).items():
        recording = trace_packets(path)
        read.update(type(packet) for _, packet in recording.packets)
        sent.update(line["name"] for line in lines if line["dir"] == "in")
        assert (recording.table.version, recording.counts) == (path.parent.name, {})
    assert read[p.Welcome] == sent["snapshot"]
    assert (
        read[p.EntitiesAdded]
        == sent["entityAdded"] + sent["entitiesBatchAdded"] + sent["fireCreated"]
    )
    assert read[p.SkillsListed] == sent["skillsUpdated"] + sent["playerState"]
    assert read[p.InventoryListed] == sent["inventoryUpdated"]
    assert read[p.MoveEnded] == sent["tileMovementEnd"]
    assert 0 < read[p.MoveStarted] < sent["tileMovementStart"]


def test_places_and_entities_share_a_vocabulary(shared):
    packets = [
        packet for _, packet in trace_packets(shared / "traces/60a03f49/chop.jsonl.gz").packets
    ]
    entities = [e for each in packets if isinstance(each, p.EntitiesAdded) for e in each.entities]
    landmarks = {
        p.Place("resource", "tree_oak", Tile(28, -14)),
        p.Place("npc", "torvin", Tile(-28, 24)),
        p.Place("bank", "bank", Tile(0, 0)),
    }
    assert landmarks <= {p.Place(e.type, e.kind, e.tile) for e in entities}
    assert {*landmarks, p.Place("town", "Lowhollow", Tile(177, 10))} <= set(packets[0].places)


def slots(container):
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from slots(container[key])


def assert_clean(value):
    if attrs.has(type(value)):
        # Structuring coerces each field to its declared type, so any other type would differ.
        rebuilt = cattrs.structure(attrs.asdict(value), type(value))
        assert repr(rebuilt) == repr(value)
        value = attrs.astuple(value, recurse=False)
    if isinstance(value, tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            assert_clean(item)
    elif isinstance(value, str):
        assert value.isprintable() and len(value) < 400
    elif value is not None:
        assert isinstance(value, int) and abs(value) <= 2**32


def assert_survives(name, payload, slot, replacement):
    holder = copy.deepcopy([payload])
    places = list(slots(holder))
    container, key = places[slot % len(places)]
    if replacement is ... and container is not holder:
        del container[key]
    elif replacement is not ...:
        container[key] = replacement
    assert_clean(playing(MAY).receive(frame(name, holder[0], MAY), 0))


ODD = [..., None, True, -1, 0.5, 1e300, math.nan, math.inf, "", "\x1b" * 999, [], [1], {}, {"x": 1}]


def test_no_single_odd_field_gets_through():
    for name, payload, _ in EXAMPLES:
        for slot, _ in enumerate(slots([payload])):
            for replacement in ODD:
                assert_survives(name, payload, slot, replacement)


@settings(max_examples=3 * settings.default.max_examples)
@given(st.sampled_from(EXAMPLES), st.integers(0, 40), values)
def test_any_payload_gives_a_clean_packet_or_none(example, slot, replacement):
    assert_survives(*example[:2], slot, replacement)
