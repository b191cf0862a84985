import pytest

from hyperscape.requests import CloseBank, DepositAll, Harvest, OpenBank, Walk, Withdraw
from hyperscape.tiles import Tile
from states.messages import Pause, Resume
from tests.machines.game import QUIET_TOWN, TOOLS, Game, first, levels, without

FAR_BANK = QUIET_TOWN.without("bank", "bank_clerk").adding("bank", (170, 0))


def test_gathering_stops_at_slot_25_banks_and_goes_back_to_the_same_tree():
    game = Game("woodcutting", bag=TOOLS | {"logs": 19}).until("banking")
    tree = game.sent(Harvest)[-1]
    assert sum(game.character.bag.values()) == 25

    left_at = game.now
    game.until("rolling")
    assert game.character.bank == {"logs": 20}
    assert game.sent(Harvest, since=left_at) == [tree]
    steps = [type(r) for r in game.sent(OpenBank, DepositAll, Withdraw, CloseBank)]
    assert steps == [OpenBank, DepositAll, *[Withdraw] * 5, CloseBank]
    assert game.has_tools()
    assert not game.server.violations


def test_a_distant_bank_is_reached_before_anything_is_deposited():
    game = Game("woodcutting", layout=FAR_BANK, bag=TOOLS | {"logs": 23})
    game.until(lambda: game.sent(OpenBank), step=0.05)
    assert game.character.tile[0] >= 169
    assert not game.sent(Harvest)
    game.until(lambda: game.score.bank_trips)
    assert game.character.bank == {"logs": 23}


def test_an_ignored_deposit_is_no_success_and_is_asked_for_again():
    game = Game("banking", bag=TOOLS | {"logs": 3})
    game.server.ignore = first(1, "bankDepositAll")
    game.until(lambda: game.score.bank_trips)
    assert game.character.bank == {"logs": 3}
    assert len(game.sent(DepositAll)) == 2


def test_a_lost_reply_does_not_make_a_withdrawal_happen_twice():
    game = Game("banking", bank={"shrimp": 30})
    game.until(lambda: game.sent(Withdraw), step=0.005)
    game.server.lose = first(1, "bankState")
    game.until(lambda: game.score.bank_trips)
    assert game.sent(Withdraw) == [Withdraw("shrimp", 5)]


def test_a_bank_that_never_deposits_cools_down_while_gathering_goes_on():
    game = Game("woodcutting", bag=TOOLS | {"logs": 20})
    game.server.ignore = lambda name, _: name == "bankDepositAll"
    game.until("rolling")
    assert game.ended("failed") == ["banking"]
    assert game.sent(CloseBank)

    game.server.ignore = None
    game.until(lambda: game.score.bank_trips)
    assert game.character.bank["logs"] >= 20


def test_the_goal_comes_back_with_its_kind_and_its_level():
    game = Game("woodcutting:oak:18", xp=levels(woodcutting=15), bag=TOOLS | {"logs": 19})
    game.until(lambda: "woodcutting:oak:18" in game.ended("done"), within=1200)
    assert game.score.bank_trips >= 2
    assert game.world.level("woodcutting") == 18
    assert {game.world.around.get(h.resource).kind for h in game.sent(Harvest)} == {"tree_oak"}


def test_the_kept_items_are_the_best_usable_tools_the_weapon_and_five_food():
    hoard = {"steel_hatchet": 1, "rune_hatchet": 1, "iron_pickaxe": 1, "shrimp": 40}
    junk = {"logs": 9, "swordfish": 1, "bronze_dagger": 1, "bronze_shortsword": 1}
    game = Game("banking", xp=levels(woodcutting=6), bag=TOOLS | junk, bank=hoard)
    game.until(lambda: game.score.bank_trips)
    best = {"steel_hatchet": 1, "iron_pickaxe": 1, "shrimp": 5, "bronze_dagger": 1}
    assert game.character.bag == without(TOOLS, "bronze_hatchet", "bronze_pickaxe") | best


def test_a_tool_above_our_level_is_banked_because_it_blocks_the_skill():
    game = Game("woodcutting", bag=TOOLS | {"rune_hatchet": 1})
    game.until(lambda: game.score.xp["woodcutting"])
    assert game.character.bank == {"rune_hatchet": 1}
    assert not game.server.violations


def test_processing_never_sets_off_banking():
    game = Game("firemaking", bag=TOOLS | {"logs": 19}).until("making")
    game.character.bag = TOOLS | {"logs": 22}
    game.until(lambda: game.score.xp["firemaking"] >= 400)
    assert not game.sent(OpenBank)


@pytest.mark.parametrize("interruption", ["pause", "order", "drop"])
def test_tools_left_in_the_bank_by_an_interruption_are_fetched(interruption):
    game = Game("woodcutting", bag=TOOLS | {"logs": 20}).until("withdrawing", step=0.01)
    at = game.now
    if interruption == "pause":
        game.send(Pause())
        assert game.sent(CloseBank, since=at)
        assert not game.play(30).sent(Withdraw, Walk, since=at + 0.001)
        game.send(Resume())
    elif interruption == "order":
        game.order("mining")
    else:
        game.server.drop(game.character.link)
    game.until("rolling")
    assert game.has_tools()


def test_an_unreachable_bank_gives_way_to_another():
    walled = QUIET_TOWN.without("bank_clerk").enclosing((0, 0))
    game = Game("banking", layout=walled, tile=(10, 0), bag=TOOLS | {"logs": 3})
    game.until(lambda: game.score.bank_trips)
    assert game.character.tile[0] > 130


def test_a_bank_out_of_sight_is_found_on_the_world_map():
    game = Game(layout=FAR_BANK).until("standing_by")
    around = game.world.around
    for bank in list(around.of_type("bank")):
        around.remove(bank.id)
    assert Tile(170, 0) in [place.tile for place in around.places("bank")]
    game.order("banking")
    game.until(lambda: game.character.tile[0] > 130, within=60)


@pytest.mark.parametrize("metal", ["bronze", "iron", "steel", "mithril"])
def test_tools_of_each_metal_are_taken_back(metal):
    tools = without(TOOLS, "bronze_hatchet", "bronze_pickaxe")
    tools |= {f"{metal}_hatchet": 1, f"{metal}_pickaxe": 1}
    game = Game("banking", xp=levels(woodcutting=25, mining=25), bag=tools | {"logs": 3})
    game.until(lambda: game.score.bank_trips)
    assert (game.character.bag, game.character.bank) == (tools, {"logs": 3})
