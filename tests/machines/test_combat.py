from hyperscape.requests import Attack, Eat, Equip, Harvest, LootGravestone, SetStyle
from hyperscape.sim import CENTRAL_HAVEN
from machines import Fight
from states.messages import Pause
from states.odds import under_attack
from tests.machines.game import QUIET_TOWN, TOOLS, Game, first, levels

ARMED = TOOLS | {"bronze_shortsword": 1}
FED = ARMED | {"shrimp": 10}
CROWD = QUIET_TOWN.adding("goblin", (3, -12), (4, -12), (5, -12))
BANDIT_AT_TREE = QUIET_TOWN.adding("bandit", (22, -7), hostile=True)


def kills(game):
    return game.score.xp["constitution"] // 6


def test_it_arms_itself_keeps_one_target_sends_one_attack_and_loots():
    game = Game(Fight("goblin", kills=1), layout=CROWD, bag=FED | {"swordfish": 1})
    game.until(lambda: game.ended("done"))
    assert [equip.item for equip in game.sent(Equip)] == ["bronze_shortsword"]
    assert len(game.sent(Attack)) == 1
    assert game.character.coins >= 3


def test_a_weapon_is_fetched_from_the_bank():
    game = Game("banking", "combat", layout=CROWD, bank={"iron_scimitar": 1, "shrimp": 20})
    game.until("fighting")
    assert game.character.equipment == {"weapon": "iron_scimitar"}


def test_an_unarmed_fighter_takes_the_quest_that_gives_a_sword():
    game = Game("combat", layout=CROWD, bag=TOOLS | {"shrimp": 10}).until("fighting")
    assert game.character.equipment == {"weapon": "bronze_shortsword"}


def test_the_style_is_the_one_that_raises_the_maximum_hit():
    game = Game("combat", layout=CROWD, bag=FED, xp=levels(strength=4)).until("fighting")
    assert game.sent(SetStyle) == [SetStyle("aggressive")]


def test_a_corpse_is_never_attacked_and_a_respawn_is_awaited():
    lone = QUIET_TOWN.adding("goblin", (3, -12))
    game = Game(Fight("goblin", kills=2), layout=lone, bag=FED).until("resting")
    assert not game.agent.locked
    game.until(lambda: game.ended("done"))
    assert len(game.sent(Attack)) == 2


def test_a_kill_is_known_by_its_xp_when_no_death_is_announced():
    game = Game(Fight("goblin", kills=3), layout=CROWD, bag=FED)
    game.server.lose = lambda name, data: name == "entityModified" and "dead" in str(data)
    game.until(lambda: game.ended("done"))
    assert kills(game) == 3


def test_an_ignored_attack_is_repeated():
    game = Game("combat", layout=CROWD, bag=FED)
    game.server.ignore = first(1, "attackMob")
    game.until(lambda: kills(game))
    assert len(set(game.sent(Attack))) == 1


def test_a_mob_that_cannot_be_beaten_is_left_alone():
    game = Game("combat", layout=QUIET_TOWN.adding("guard", (3, -12)), bag=FED).play(15)
    assert game.score.shelved == {"combat": "no mob that can be beaten is in sight"}
    assert not game.sent(Attack)


def test_it_eats_in_the_middle_of_a_fight_without_leaving_it():
    game = Game("combat", layout=CROWD, bag=FED).until("fighting")
    game.character.health = 4
    game.play(1)
    assert game.character.health >= 6
    assert game.sent(Eat)
    assert "fighting" in game.agent.state


def test_it_flees_when_weak_and_then_gets_food_before_fighting_again():
    game = Game("combat", layout=CROWD, bag=FED)
    game.until(lambda: game.world.blow.attacker)
    game.character.bag, game.character.health = TOOLS, 3
    game.until("fleeing", within=3)
    game.until("fighting", within=1500)
    assert game.character.bag["shrimp"] >= 5
    assert not game.score.deaths


def test_a_hurt_bot_that_can_get_no_food_does_safe_work():
    game = Game("combat", layout=CROWD.without("fishing_spot_net"), bag=ARMED, health=4)
    game.until("fighting", within=900)
    assert game.score.xp["woodcutting"] >= 125
    assert game.score.longest_idle(game.now) < 30


def test_a_pause_in_a_fight_ends_the_fight():
    game = Game("combat", layout=CROWD, bag=FED)
    game.until(lambda: game.world.blow.attacker)
    game.send(Pause())
    health = game.play(15).character.health
    game.play(100)
    assert not kills(game)
    assert game.character.health >= health


def test_a_place_where_a_strong_mob_attacked_us_is_shunned():
    game = Game("woodcutting", layout=BANDIT_AT_TREE).until("fleeing")
    fled_at, tree = game.now, game.sent(Harvest)[-1]
    assert tree not in game.play(110).sent(Harvest, since=fled_at)
    assert game.score.xp["woodcutting"]
    assert not game.score.deaths


def test_a_weak_mob_that_attacks_us_is_killed_and_the_work_resumed():
    strong = levels(attack=20, strength=20, defense=20)
    game = Game("woodcutting", layout=BANDIT_AT_TREE, bag=FED, xp=strong)
    game.until(lambda: "self-defence" in game.ended("done"))
    game.until("skilling", within=10)


def test_after_a_death_it_walks_to_the_gravestone_and_resumes():
    game = Game("woodcutting:20", layout=CENTRAL_HAVEN, bag=TOOLS | {"logs": 4}).until("rolling")
    game.server.kill("Hyperbot")
    game.until("recovering", within=10).until("rolling", within=20)
    assert game.has_tools()
    assert game.character.bag["logs"] >= 4
    assert str(game.agent.goal.goal) == "woodcutting:20"
    assert not game.server.violations


def test_a_gravestone_that_was_given_up_does_not_cost_the_next_one():
    game = Game("woodcutting").until("rolling")
    game.server.ignore = lambda name, _: name == "entityEvent"
    game.server.kill("Hyperbot")
    game.play(400)
    game.server.ignore = lambda name, _: False
    game.character.bag = TOOLS
    game.order("mining")
    game.until("rolling")
    game.server.kill("Hyperbot")
    game.until("recovering", within=10).until(game.has_tools, within=20)


def test_a_paused_bot_still_recovers_its_gravestone():
    game = Game("woodcutting").until("rolling")
    game.send(Pause())
    game.server.kill("Hyperbot")
    game.until(lambda: game.sent(LootGravestone), within=30).until("standing_by", within=10)
    assert game.has_tools()


def test_a_lost_respawn_packet_does_not_misplace_us():
    game = Game("woodcutting").until("rolling")
    game.server.lose = lambda name, _: name == "playerRespawned"
    game.server.kill("Hyperbot")
    game.until("recovering", within=10).until(game.has_tools, within=20)
    assert not game.server.violations


def test_a_bag_that_fills_in_a_fight_is_banked_only_afterwards():
    game = Game("combat", layout=CROWD, bag=FED).until("fighting")
    game.until(lambda: under_attack(game.agent.mind))
    game.character.bag = dict(game.character.bag) | {"logs": 26 - game.world.bag.used}
    game.until(lambda: game.world.bag.used >= 25, within=2).play(1)
    assert "fighting" in game.agent.state
    game.until(lambda: game.score.bank_trips)
