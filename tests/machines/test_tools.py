import pytest

from hyperscape.requests import AcceptQuest, Buy, Harvest, OpenBank, Sell
from hyperscape.sim import CENTRAL_HAVEN
from states.messages import GoalEnded
from tests.machines.game import QUIET_TOWN, TOOL_QUESTS, TOOLS, Game, levels, without

NO_HATCHET = without(TOOLS, "bronze_hatchet")


def test_a_new_character_walks_to_each_giver_and_accepts_each_quest_once():
    game = Game("woodcutting", new=True)
    game.until(lambda: game.score.xp["woodcutting"])
    assert sorted(accept.quest for accept in game.sent(AcceptQuest)) == sorted(TOOL_QUESTS)
    assert game.score.equipped_at - game.score.entered_at < 45
    assert not game.server.violations


def test_a_banked_tool_is_withdrawn_and_a_pickaxe_is_not_taken_for_a_hatchet():
    game = Game("woodcutting", bag=NO_HATCHET, bank={"bronze_hatchet": 1})
    game.until(lambda: game.sent(Harvest))
    assert game.has_tools()
    assert not game.sent(AcceptQuest, Buy)


def test_a_worn_tool_is_not_missing():
    game = Game("woodcutting", bag=NO_HATCHET, equipment={"weapon": "bronze_hatchet"})
    game.until(lambda: game.score.xp["woodcutting"])
    assert not game.sent(OpenBank, Buy)


def test_a_full_bag_is_banked_before_a_quest_whose_grant_would_be_lost():
    game = Game(new=True, bag={"logs": 28})
    game.until(game.has_tools)
    assert isinstance(game.sent(OpenBank, AcceptQuest)[0], OpenBank)
    assert not game.server.violations


def test_a_lost_tool_is_bought_with_coins_in_hand():
    game = Game(bag=NO_HATCHET, coins=60)
    game.until(game.has_tools)
    assert game.character.coins == 10
    assert not game.sent(AcceptQuest, Sell)


def test_only_as_many_gathered_goods_are_sold_as_the_tool_costs():
    game = Game(bag=NO_HATCHET, bank={"logs": 40, "gold_ring": 1})
    game.until(game.has_tools)
    assert game.character.bank == {"logs": 15, "gold_ring": 1}


def test_the_coins_for_a_tool_are_earned_with_another():
    game = Game(bag=without(TOOLS, "bronze_pickaxe"))
    game.until(game.has_tools)
    assert game.score.xp["woodcutting"] >= 25 * 25


def test_with_nothing_at_all_the_first_coins_come_from_goblins():
    game = Game(layout=CENTRAL_HAVEN, bag={})
    game.until(game.has_tools, within=1800, step=5)
    assert game.score.xp["constitution"]


def test_a_tool_that_the_world_does_not_offer_holds_nothing_up():
    game = Game("fishing", layout=QUIET_TOWN.without("shopkeeper"), bag=NO_HATCHET, coins=99)
    game.until(lambda: game.score.xp["fishing"])
    assert len(game.play(200).sent(OpenBank)) <= 2
    assert not [end for end in game.sent(GoalEnded) if end.outcome != "done"]


@pytest.mark.parametrize(
    ("level", "bought"), [(5, ["iron_hatchet"]), (6, ["steel_hatchet"]), (35, [])]
)
def test_a_better_hatchet_is_bought_if_it_is_usable_and_would_pay(level, bought):
    game = Game("woodcutting", xp=levels(woodcutting=level), coins=500).until("rolling")
    assert [buy.item for buy in game.sent(Buy)] == bought
