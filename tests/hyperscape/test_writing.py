import pytest

from hyperscape import requests as r
from hyperscape.tiles import Tile
from hyperscape.versions import TABLES
from hyperscape.writing import write
from tests.hyperscape.wire import recordings

CARD = r.GoalCard("mining", "skilling", "Mine", 3, "Ore is near", 2, 5, ordered=True, started=1)
EXAMPLES = [
    (r.CreateCharacter("Ada"), "characterCreate", {"name": "Ada", "isAgent": True}),
    (r.EnterWorld("me"), "enterWorld", {"characterId": "me"}),
    (r.ReportReady(), "clientReady", {}),
    (r.Walk(Tile(3, -4)), "moveRequest", {"targetTile": {"x": 3, "z": -4}, "runMode": True}),
    (r.Stop(), "moveRequest", {"cancel": True}),
    (r.Harvest("tree"), "resourceInteract", {"resourceId": "tree", "runMode": True}),
    (
        r.LightFire("logs", 1, 2),
        "firemakingRequest",
        {"logsId": "logs", "logsSlot": 1, "tinderboxSlot": 2},
    ),
    (
        r.Cook("fire", Tile(3, -4)),
        "cookingSourceInteract",
        {"sourceId": "fire", "position": [3, 0, -4], "runMode": True},
    ),
    (
        r.Smelt("bar", "f", 4),
        "processingSmelting",
        {"barItemId": "bar", "furnaceId": "f", "quantity": 4},
    ),
    (
        r.Smith("axe", "a", 1),
        "processingSmithing",
        {"recipeId": "axe", "anvilId": "a", "quantity": 1},
    ),
    (r.PickUp("ground"), "pickupItem", {"itemId": "ground", "timestamp": 1_002_500.0}),
    (r.Equip("sword", 3), "equipItem", {"itemId": "sword", "inventorySlot": 3}),
    (r.Eat("shrimp", 3), "useItem", {"itemId": "shrimp", "slot": 3}),
    (
        r.RubLamp("lamp", 3, "mining", 100),
        "xpLampUse",
        {"itemId": "lamp", "slot": 3, "skillId": "mining", "xpAmount": 100},
    ),
    (r.OpenBank("chest"), "bankOpen", {"bankId": "chest"}),
    (r.DepositAll(), "bankDepositAll", {}),
    (r.Withdraw("logs", 2), "bankWithdraw", {"itemId": "logs", "quantity": 2}),
    (r.CloseBank(), "bankClose", {}),
    (
        r.OpenStore("s", "k", "npc_k"),
        "storeOpen",
        {"storeId": "s", "npcId": "k", "npcEntityId": "npc_k"},
    ),
    (r.Buy("s", "net", 1), "storeBuy", {"storeId": "s", "itemId": "net", "quantity": 1}),
    (r.Sell("s", "net", 1), "storeSell", {"storeId": "s", "itemId": "net", "quantity": 1}),
    (r.CloseStore("s"), "storeClose", {"storeId": "s"}),
    (r.ListQuests(), "getQuestList", {}),
    (r.DetailQuest("q"), "getQuestDetail", {"questId": "q"}),
    (r.AcceptQuest("q"), "questAccept", {"questId": "q"}),
    (r.CompleteQuest("q"), "questComplete", {"questId": "q"}),
    (r.Attack("goblin"), "attackMob", {"mobId": "goblin"}),
    (r.SetStyle("accurate"), "changeAttackStyle", {"newStyle": "accurate"}),
    (r.SetRetaliation(False), "setAutoRetaliate", {"enabled": False}),
    (r.Respawn(), "requestRespawn", {}),
    (
        r.LootGravestone("stone", "me"),
        "entityEvent",
        {
            "id": "world",
            "event": "corpse:loot_all_request",
            "payload": {"corpseId": "stone", "playerId": "me"},
        },
    ),
    (r.ShowGoal("me", None), "syncGoal", {"characterId": "me", "goal": None, "availableGoals": []}),
    (
        r.ShowGoal("me", CARD, (CARD,)),
        "syncGoal",
        {
            "characterId": "me",
            "goal": {
                "type": "skilling",
                "description": "Mine",
                "progress": 2,
                "target": 5,
                "startedAt": 1_001_000.0,
                "locked": True,
                "lockedBy": "manual",
            },
            "availableGoals": [
                {
                    "id": "mining",
                    "type": "skilling",
                    "description": "Mine",
                    "priority": 3,
                    "reason": "Ore is near",
                }
            ],
        },
    ),
    (
        r.ShowThought("me", "Hm"),
        "syncAgentThought",
        {
            "characterId": "me",
            "thought": {
                "id": "thought-1002500",
                "type": "decision",
                "content": "Hm",
                "timestamp": 1_002_500.0,
            },
        },
    ),
]


@pytest.mark.parametrize(("asked", "name", "payload"), EXAMPLES, ids=[e[1] for e in EXAMPLES])
def test_writes_each_request_as_a_packet_that_every_version_has(asked, name, payload):
    assert write(asked, now=2.5, epoch=1000) == (name, payload)
    assert all(name in table.ids for table in TABLES.values())


def test_every_request_has_an_example():
    declared = {c for c in vars(r).values() if isinstance(c, type) and r.Request in c.__bases__}
    assert {type(request) for request, _, _ in EXAMPLES} == declared


def test_uses_the_fields_that_worked_on_real_servers(shared):
    worked = {}
    for lines in recordings(shared).values():
        for line in lines:
            if line["dir"] == "out" and isinstance(line["data"], dict):
                worked.setdefault(line["name"], {"runMode", "isAgent"}).update(line["data"])
    tried = [(name, payload) for _, name, payload in EXAMPLES if name in worked]
    assert len(tried) > 20
    assert all(payload.keys() <= worked[name] for name, payload in tried)
