import json

import pytest

from hyperscape import facts
from hyperscape.facts import ITEMS, MOBS, RECIPES, RESOURCES, STORES, TOOLS, WEAPONS, Fighter


@pytest.mark.parametrize(("level", "xp"), [(1, 0), (2, 83), (4, 275), (15, 2406), (99, 13034394)])
def test_a_level_begins_at_the_servers_threshold(level, xp):
    assert facts.xp_for_level(level) == xp
    assert facts.level_for_xp(xp) == level
    assert facts.level_for_xp(xp - 1) == max(1, level - 1)


@pytest.mark.parametrize("level", [0, 100])
def test_there_is_no_threshold_outside_the_levels(level):
    with pytest.raises(ValueError, match="between 1 and 99"):
        facts.xp_for_level(level)


@pytest.mark.parametrize(
    ("kind", "level", "tool", "odds", "ticks"),
    [
        ("tree_normal", 1, "bronze_hatchet", 65, 4),
        ("tree_normal", 99, "iron_hatchet", 256, 4),
        ("tree_oak", 15, "steel_hatchet", 79, 4),
        ("ore_copper", 1, "bronze_pickaxe", 49, 8),
        ("ore_iron", 99, "rune_pickaxe", 181, 3),
        ("fishing_spot_net", 1, "small_fishing_net", 49, 5),
    ],
)
def test_a_hatchet_raises_the_chance_and_a_pickaxe_the_pace(kind, level, tool, odds, ticks):
    assert facts.gather_chance(RESOURCES[kind], level, TOOLS[tool]) == odds / 256
    assert facts.roll_ticks(RESOURCES[kind], TOOLS[tool]) == ticks


@pytest.mark.parametrize(
    ("product", "level", "chance"),
    [
        ("shrimp", 1, 0.5),
        ("shrimp", 34, 1),
        ("shrimp", 50, 1),
        ("iron_bar", 14, 0),
        ("iron_bar", 99, 0.5),
    ],
)
def test_only_cooking_improves_with_skill(product, level, chance):
    assert facts.success_chance(RECIPES[product], level) == chance


def test_half_of_a_novices_hits_do_no_damage():
    goblin = MOBS["goblin"].fighter
    assert facts.hit_chance(Fighter(), goblin) == pytest.approx(0.583, abs=0.001)
    assert facts.damage_per_swing(Fighter(), goblin) == pytest.approx(0.291, abs=0.001)
    assert facts.damage_per_swing(goblin, Fighter()) == pytest.approx(0.291, abs=0.001)
    aggressive = Fighter(style="aggressive")
    assert facts.damage_per_swing(aggressive, goblin) == pytest.approx(0.225, abs=0.001)


def test_a_weapon_adds_damage_but_no_accuracy():
    armed = Fighter(weapon=WEAPONS["rune_longsword"])
    assert facts.hit_chance(armed, Fighter()) == facts.hit_chance(Fighter(), Fighter())
    assert facts.max_hit(armed) == 2


def test_a_kill_trains_the_styles_skills_and_constitution():
    assert facts.kill_xp(MOBS["goblin"], "aggressive") == {"strength": 20, "constitution": 6}
    assert set(facts.kill_xp(MOBS["goblin"], "controlled").values()) == {6}


def test_each_level_of_a_mob_is_worth_ten_health():
    assert [MOBS["bandit"].at_level(level).health for level in (5, 7, 8)] == [1, 10, 20]


def test_every_quest_stage_can_be_met_from_the_tables():
    sources = {"gather": {r.item for r in RESOURCES.values()}, "interact": RECIPES, "kill": MOBS}
    for quest in facts.QUESTS.values():
        assert all(stage.target in sources[stage.type] for stage in quest.stages)
        assert ITEMS.keys() >= set(quest.grants)


def test_every_tool_can_be_bought():
    assert {item for store in STORES.values() for item in store.prices} >= TOOLS.keys()


@pytest.fixture
def manifest(shared):
    return lambda name: json.loads((shared / "reference/manifests" / f"{name}.json").read_text())


def test_items_agree_with_the_games_data(manifest):
    groups = ("resources", "misc", "weapons", "armor", "food", "tools")
    listed = {item["id"]: item for group in groups for item in manifest(f"items/{group}")}
    assert ITEMS.keys() - listed.keys() == {"gold_ore"}  # a rock yields it, but no list defines it
    for ours in (item for item in ITEMS.values() if item.id in listed):
        theirs = listed[ours.id]
        assert (ours.type, ours.value) == (theirs["type"], theirs["value"])
        assert ours.name.lower() == theirs["name"].lower()
        assert (ours.stackable, ours.heals) == (
            theirs.get("stackable", False),
            theirs.get("healAmount", 0),
        )
    for weapon in WEAPONS.values():
        theirs, bonuses = listed[weapon.id], listed[weapon.id]["bonuses"]
        assert (weapon.attack_bonus, weapon.strength_bonus) == (
            bonuses["attack"],
            bonuses["strength"],
        )
        assert weapon.speed == theirs["attackSpeed"]


def test_prices_agree_with_the_games_data(manifest):
    listed = {s["id"]: {i["itemId"]: i["price"] for i in s["items"]} for s in manifest("stores")}
    for store in STORES.values():
        assert store.prices.items() <= listed[store.id].items()


def test_quests_and_mobs_agree_with_the_games_data(manifest):
    for quest in facts.QUESTS.values():
        theirs = manifest("quests")[quest.id]
        work = [
            facts.Stage(s["id"], s["type"], s["target"], s["count"]) for s in theirs["stages"][1:-1]
        ]
        assert (quest.giver, list(quest.stages)) == (theirs["startNpc"], work)
        assert list(quest.grants) == [item["itemId"] for item in theirs["onStart"]["items"]]
    stats = {npc["id"]: npc.get("stats") for npc in manifest("npcs")}
    for mob in MOBS.values():
        for stat in ("level", "health", "attack", "strength", "defense"):
            assert getattr(mob, stat) == stats[mob.id][stat]
