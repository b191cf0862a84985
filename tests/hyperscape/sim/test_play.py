import pytest

from hyperscape.facts import LAMP, TICK, xp_for_level
from hyperscape.sim import CENTRAL_HAVEN, Layout

TREE, COPPER, BANK = "tree_23_-10", "ore_-18_33", "station_bank_spawn"
HATCHET = {"bronze_hatchet": 1}


def test_a_cut_path_ends_like_any_other(town):
    ann = town.join()
    ann.go((0, -60))
    assert ann.last("tileMovementStart")["destinationTile"] == {"x": 0, "z": -60}
    assert -25 < ann.last("tileMovementEnd")["tile"]["z"] < -20


def test_a_replaced_or_cancelled_move_never_ends(town):
    ann = town.join()
    ann.go((0, -20), 1)
    ann.go((20, 0), 1)
    ann.do("moveRequest", 10, cancel=True)
    assert [start["moveSeq"] for start in ann.all("tileMovementStart")] == [1, 2]
    assert not ann.all("tileMovementEnd")


def test_the_middle_of_the_lake_gets_no_answer(town):
    assert town.join(tile=(-58, 59)).go((-80, 59)) == []


def test_moves_too_far_end_in_a_kick(town):
    ann = town.join()
    for _ in range(11):
        ann.go((201, 0), 0.1)
    assert ann.hangup.code == 4002
    assert set(town.server.violations) == {"anti_cheat"}


def test_a_full_bag_is_reported_at_the_roll_after_the_last_log(town):
    ann = town.join(bag=HATCHET | {"logs": 26})
    ann.do("resourceInteract", resourceId=TREE)
    assert ann.await_text("too full") - ann.told("You get some")[0] == pytest.approx(4 * TICK)


def test_an_angler_with_a_full_bag_is_told_of_anchovies(new_town):
    town = new_town(layout=CENTRAL_HAVEN.without("goblin").adding("fishing_spot_net", (3, -3)))
    ann = town.join(bag={"small_fishing_net": 1, "logs": 27})
    ann.do("resourceInteract", 5, resourceId=ann.find(resourceId="fishing_spot_net")[0]["id"])
    assert ann.told("too full to hold any more raw anchovies")


def test_a_rock_looks_whole_long_before_it_can_be_mined(town):
    ann = town.join(bag={"bronze_pickaxe": 1}, tile=(-18, 31))
    ann.do("resourceInteract", resourceId=COPPER)
    mined = ann.await_text("You get some copper ore. (+17.5 mining XP)")
    assert ann.character.xp["mining"] == 17
    town.run(3)
    assert not ann.entities[COPPER]["depleted"]
    assert ann.do("resourceInteract", 5, resourceId=COPPER) == []
    town.run(60, until=lambda: ann.all("resourceRespawned"))
    assert town.now - mined == pytest.approx(80 * TICK)


def test_an_oak_stands_for_its_lifetime_and_then_stops_every_cutter(town):
    scene = {"bag": {"rune_hatchet": 1}, "xp": {"woodcutting": xp_for_level(90)}, "tile": (27, -14)}
    ann, bob = town.join(**scene), town.join("Bob", **scene)
    for cutter in (ann, bob):
        cutter.do("resourceInteract", 0, resourceId="tree_29_-14")
    first = ann.await_text("You get some")
    town.run(60, until=lambda: ann.all("resourceDepleted"))
    assert 44 * TICK < town.now - first < 54 * TICK
    assert ann.entities[ann.id]["e"] == ann.entities[bob.id]["e"] == "idle"


def test_a_tool_above_ones_level_blocks_the_skill(town):
    ann = town.join(bag=HATCHET | {"steel_hatchet": 1})
    ann.do("resourceInteract", 10, resourceId=TREE)
    assert ann.told("You need level 6 woodcutting")
    assert town.server.violations == {"error": 1}


def test_the_walk_to_a_far_fishing_spot_is_cut_and_nothing_follows(town):
    ann = town.join(bag={"small_fishing_net": 1})
    ann.do("resourceInteract", 30, resourceId=ann.find(resourceId="fishing_spot_net")[0]["id"])
    assert ann.last("tileMovementEnd")["emote"] == "fishing"
    assert not ann.all("systemMessage")


def test_a_spot_that_moves_stops_its_angler(town):
    ann = town.join(bag={"small_fishing_net": 1})
    spot = ann.find(resourceId="fishing_spot_net")[0]
    ann.character.tile = int(spot["position"][0] - 0.5), int(spot["position"][2] - 0.5)
    ann.do("resourceInteract", resourceId=spot["id"])
    moved = ann.await_text("has moved", 250)
    town.run(10)
    assert max(ann.told("You fail") + ann.told("You get")) < moved


@pytest.mark.parametrize(("x", "works"), [(-3, False), (-2, True), (1, True), (2, False)])
def test_the_bank_opens_from_anywhere_but_works_only_within_two_metres(town, x, works):
    ann = town.join(bag={"logs": 5}, tile=(x, -1))
    assert ann.do("bankOpen", bankId=BANK) == ["bankState"]
    ann.do("bankDepositAll", 2)
    assert ann.character.bank == ({"logs": 5} if works else {})
    assert bool(ann.all("bankClose")) is not works


def test_a_withdrawal_is_cut_to_the_room_and_must_not_be_hurried(town):
    ann = town.join(bank={"logs": 40}, bag=HATCHET, tile=(1, -1))
    ann.do("bankOpen", bankId=BANK)
    ann.do("bankWithdraw", 0.01, itemId="logs", quantity=99)
    ann.do("bankDepositAll")
    assert (ann.count("logs"), ann.character.bank) == (27, {"logs": 13})
    assert ann.told("Please wait")


def test_a_store_pays_half_for_anything_and_charges_in_full(town):
    ann = town.join(bag={"bronze_shortsword": 1}, tile=(-7, 5))
    ann.do("storeOpen", npcId="shopkeeper", npcEntityId=ann.find(npcId="shopkeeper")[0]["id"])
    ann.do("storeSell", storeId="general_store", itemId="bronze_shortsword", quantity=1)
    ann.do("storeBuy", storeId="general_store", itemId="hammer", quantity=1)
    assert (ann.character.bag, ann.character.coins) == ({"hammer": 1}, 37)


def test_a_quests_tool_is_lost_to_a_full_bag(town):
    ann = town.join(bag={"logs": 27}, tile=(17, -8))
    ann.do("questAccept", questId="lumberjacks_first_lesson")
    assert (ann.count("bronze_hatchet"), ann.count("tinderbox")) == (1, 0)
    assert town.server.violations == {"item_lost": 1}


def test_cheats_work_as_on_the_real_server_but_are_counted(town):
    ann = town.join()
    ann.do("questAccept", questId="torvins_tools")
    order = {"barItemId": "bronze_bar", "furnaceId": "station_furnace_spawn", "quantity": 2}
    ann.do("processingSmelting", 6, **order)
    assert ann.count("bronze_bar") == 1
    assert town.server.violations == {"unfair": 3}


def test_quest_counters_rise_in_any_order_and_readiness_is_not_announced(town):
    quest = {"questId": "lumberjacks_first_lesson"}
    ann = town.join(bag={"logs": 6}, tile=(17, -8))
    ann.do("questAccept", **quest)
    for slot in range(6):
        ann.do("firemakingRequest", 4.5, logsId="logs", logsSlot=slot, tinderboxSlot=7)
    assert ann.last("questProgressed")["stage"] == "chop_logs"
    assert ann.do("questComplete", **quest) == []
    while ann.count("logs") < 6:
        ann.do("resourceInteract", 10, resourceId=TREE)
    ann.go((17, -8))
    ann.do("questComplete", **quest)
    ann.do("xpLampUse", itemId=LAMP, slot=ann.slot(LAMP), skillId="attack", xpAmount=100)
    assert ann.last("xpDrop")["newLevel"] == 2
    assert not town.server.violations


def test_a_fire_cooks_until_it_turns_to_ashes(town):
    ann = town.join(bag={"logs": 1, "tinderbox": 1, "raw_shrimp": 9}, tile=(5, 10))
    ann.do("firemakingRequest", 115, logsId="logs", logsSlot=0, tinderboxSlot=1)
    ann.do("cookingSourceInteract", 20, sourceId=ann.last("fireCreated")["fireId"])
    assert ann.count("shrimp") + ann.count("burnt_shrimp") == 4
    assert ann.told("fire goes out")
    assert ann.find(itemId="ashes")


def test_moving_interrupts_lighting_and_smelting(town):
    ann = town.join(bag={"logs": 1, "tinderbox": 1, "copper_ore": 1, "tin_ore": 1}, tile=(-24, 26))
    ann.do("firemakingRequest", 1, logsId="logs", logsSlot=0, tinderboxSlot=1)
    ann.do(
        "processingSmelting", barItemId="bronze_bar", furnaceId="station_furnace_spawn", quantity=1
    )
    ann.go((-24, 20))
    assert ann.told("stop trying to light")
    assert len(ann.slots) == 4


def test_a_failed_pickup_blocks_that_item_for_five_seconds(town):
    ann = town.join(bag={"hammer": 1})
    ann.do("dropItem", itemId="hammer", slot=0)
    ann.go((3, 0), 1)

    def pick_up(wait):
        ann.do("pickupItem", wait, itemId="ground_item_1", timestamp=(ann.epoch + town.now) * 1000)
        return ann.count("hammer")

    assert not pick_up(0.1)
    ann.go((1, 0), 1)
    assert not pick_up(4)
    assert pick_up(0.1)
    assert town.server.violations == {"repeat": 1}


def test_food_heals_three_ticks_apart_and_rest_a_point_a_minute(town):
    ann = town.join(bag={"shrimp": 2}, health=2)
    ann.do("useItem", 0.6, itemId="shrimp", slot=0)
    ann.do("useItem", 125, itemId="shrimp", slot=1)
    assert ann.told("already eating")
    assert ann.character.health == 2 + 3 + 2


def test_a_kill_gives_experience_and_loot_that_is_the_killers(new_town):
    town = new_town(layout=Layout().adding("goblin", (4, 4)))
    ann, bob = town.join(xp={"attack": 50_000, "strength": 50_000}), town.join("Bob")
    ann.do("attackMob", 20, mobId="default_goblin_1")
    assert [(d["skill"], d["xpGained"]) for d in ann.all("xpDrop")] == [
        ("attack", 20),
        ("constitution", 6),
    ]
    assert ann.entities["default_goblin_1"]["aiState"] == "dead"
    bob.character.tile = ann.tile
    loot = {"itemId": ann.find(itemId="coins")[0]["id"], "timestamp": (ann.epoch + town.now) * 1000}
    bob.do("pickupItem", **loot)
    ann.do("pickupItem", 26, **loot)
    assert bob.told("belongs to another")
    assert 3 <= ann.character.coins <= 6
    assert ann.entities["default_goblin_1"]["currentHealth"] == 5


@pytest.mark.parametrize("retaliates", [True, False])
def test_a_hostile_mob_attacks_and_running_escapes_it(new_town, retaliates):
    town = new_town(layout=Layout().adding("bandit", (20, 0), hostile=True))
    ann = town.join(xp={"defense": 50_000})
    ann.do("setAutoRetaliate", enabled=retaliates)
    ann.go((20, 1), 25)
    attackers = {blow["attackerId"] for blow in ann.all("combatDamageDealt")}
    assert attackers == ({"gdd_bandit_1", ann.id} if retaliates else {"gdd_bandit_1"})
    ann.go((0, 0))
    ann.heard.clear()
    town.run(30)
    assert not ann.all("combatDamageDealt")


def test_death_takes_everything_and_the_gravestone_gives_back_what_fits(town):
    ann = town.join(bag={"logs": 28}, equipment={"weapon": "bronze_dagger"}, tile=(3, -9), coins=5)
    town.server.kill("Ann")
    assert "tileMovementStart" not in ann.go((9, 9), 4.5)
    assert (ann.tile, ann.slots, ann.character.coins) == ((0, 0), {}, 5)
    ann.go((3, -9))
    stone = {"corpseId": ann.find(type="headstone")[0]["id"]}
    ann.do("entityEvent", 1, id="world", event="corpse:loot_all_request", payload=stone)
    assert ann.count("logs") == 28
    town.run(900)
    assert not ann.find(type="headstone")
    assert ann.find(itemId="bronze_dagger")


def test_the_dying_characters_state_comes_before_the_news_of_its_death(town):
    ann = town.join(bag=HATCHET)
    town.run(1)
    start = len(ann.own)
    town.server.kill("Ann")
    town.run(0.1)
    state, *rest = ann.own[start + 6 : start + 10]
    assert state.data["changes"]["health"] == 0
    assert [h.name for h in rest] == ["inventoryUpdated", "playerWeightUpdated", "playerSetDead"]


def test_a_layout_can_lack_things_and_wall_them_in(new_town):
    layout = CENTRAL_HAVEN.without("fishing_spot_net", "goblin").enclosing((22, -10))
    ann = new_town(layout=layout).join(bag=HATCHET)
    ann.do("resourceInteract", 20, resourceId=TREE)
    assert not ann.find(resourceId="fishing_spot_net")
    assert ann.all("tileMovementEnd")
    assert not ann.all("systemMessage")
    with pytest.raises(ValueError, match="not a kind"):
        layout.without("trees")


def test_setting_the_scene_tells_a_connected_client(town):
    ann = town.join()
    ann.character.bag = {"logs": 3}
    town.run(0.01)
    assert ann.count("logs") == 3
    with pytest.raises(ValueError, match="overfill"):
        ann.character.bag = {"logs": 29}
    with pytest.raises(TypeError):
        ann.character.bag["logs"] = 4
