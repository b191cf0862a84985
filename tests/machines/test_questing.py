from hyperscape.facts import LAMP, QUESTS
from hyperscape.packets import QuestDetailed
from hyperscape.requests import AcceptQuest, Attack, CompleteQuest, Harvest, Request, RubLamp, Walk
from hyperscape.sim import CENTRAL_HAVEN
from states import Settings
from tests.machines.game import QUIET_TOWN, TOOLS, Game, first

LUMBERJACK = "lumberjacks_first_lesson"


def test_a_new_character_finishes_all_four_quests_fairly():
    game = Game("quests", new=True, layout=CENTRAL_HAVEN)
    game.until(lambda: len(game.score.quests) == 4, within=3600, step=10)
    assert list(game.score.quests) == list(QUESTS)
    assert set(game.character.quests.values()) == {"completed"}
    assert not game.server.violations
    assert [lamp.skill for lamp in game.sent(RubLamp)] == ["strength"] * 4


def test_nine_copies_of_each_nearby_packet_change_no_request():
    once, nine_times = (
        Game("quests", new=True, layout=CENTRAL_HAVEN, nearby_copies=copies).play(1200)
        for copies in (1, 9)
    )
    assert once.sent(Attack)
    assert nine_times.sent(Request) == once.sent(Request)


def test_a_lamp_goes_to_the_skill_that_is_trained_next():
    game = Game(f"quest:{LUMBERJACK}", "mining", quests={LUMBERJACK: "ready_to_complete"})
    game.until(lambda: game.sent(Harvest))
    assert game.character.xp["mining"] == 100
    assert LAMP not in game.character.bag


def test_a_quest_that_is_ready_is_handed_in_whatever_its_stage_says():
    game = Game(f"quest:{LUMBERJACK}", quests={LUMBERJACK: "ready_to_complete"})
    game.until(lambda: game.score.quests)
    assert game.sent(CompleteQuest, Harvest) == [CompleteQuest(LUMBERJACK)]


def test_a_finished_quest_is_done_at_once():
    game = Game(f"quest:{LUMBERJACK}").play(10)
    assert game.ended("done") == [f"quest:{LUMBERJACK}"]
    assert not game.sent(Walk)


def test_each_stage_has_its_own_count_and_burnt_food_is_made_up_for():
    game = Game("quest:fresh_catch", quests={"fresh_catch": "in_progress"})
    game.until(lambda: game.score.quests, within=1500)
    assert game.ended("done")[0] == "collect 6 raw_shrimp"
    assert "make 6 shrimp" in game.ended("done")
    assert game.world.owned()["burnt_shrimp"]
    assert game.world.owned()["shrimp"] >= 6


def test_materials_for_a_stage_come_from_the_bank():
    game = Game("quest:fresh_catch", quests={"fresh_catch": "in_progress"}, bank={"raw_shrimp": 50})
    game.until(lambda: game.score.quests, within=1500)
    assert game.score.xp["fishing"] == 6 * 10


def test_nothing_is_decided_before_the_quests_are_known():
    game = Game(new=True, settings=Settings())
    game.server.ignore = first(3, "getQuestList")
    assert not game.play(13).sent(Walk)
    game.until(game.has_tools, within=30)


def test_an_ignored_accept_is_retried_a_bounded_number_of_times():
    game = Game("quest:goblin_slayer")
    game.server.ignore = lambda name, _: name == "questAccept"
    game.until(lambda: game.score.shelved)
    assert game.score.shelved == {"quest:goblin_slayer": "no answer while accepting"}
    assert len(game.sent(AcceptQuest)) == 3


def test_a_quest_that_the_world_cannot_support_is_shelved_and_tried_again():
    dry = QUIET_TOWN.without("fishing_spot_net")
    game = Game("quest:fresh_catch", "woodcutting", layout=dry, new=True).play(900)
    assert game.score.shelved == {
        "quest:fresh_catch": "no net fishing spot can be found or reached"
    }
    assert 3 <= len(game.ended("shelved")) <= 6
    assert game.score.xp["woodcutting"] > 1500


def test_a_stage_that_the_server_does_not_count_is_shelved():
    game = Game(f"quest:{LUMBERJACK}", quests={LUMBERJACK: "in_progress"})

    def wipe_counters(name, payload):
        if name == "getQuestDetail":
            game.character.quests = {LUMBERJACK: "in_progress"}

    game.server.ignore = wipe_counters
    game.until(lambda: game.score.shelved)
    assert "does not count" in game.score.shelved[f"quest:{LUMBERJACK}"]
    assert game.character.bag == TOOLS | {"logs": 12}


def test_banking_between_two_stages_keeps_what_the_next_one_needs():
    bag = TOOLS | {"bones": 12}  # the eighth ore fills slot 25
    game = Game("quest:torvins_tools", bag=bag, quests={"torvins_tools": "in_progress"})
    game.until(lambda: game.score.xp["smithing"], step=2)
    assert game.score.bank_trips == 1


def test_a_late_reply_about_another_quest_is_not_taken_for_ours():
    game = Game("quest:fresh_catch", quests={"fresh_catch": "in_progress"})
    game.server.ignore = first(1, "getQuestDetail")
    game.until("reading")
    game.send(QuestDetailed("torvins_tools", "not_started", "", {}, ()))
    assert "reading" in game.agent.state
    game.until("skilling", within=10)
    assert not game.ended("shelved")
