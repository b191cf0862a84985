from itertools import pairwise

from hyperscape.requests import CreateCharacter
from hyperscape.sim import CENTRAL_HAVEN
from states import Settings
from states.messages import Connect, GaveUp, Pause, Resume
from tests.machines.game import TOOLS, Game


def connects(game):
    return [t for t, command in game.log if isinstance(command, Connect)]


def test_a_quick_reconnection_resumes_the_same_character_and_goal():
    game = Game("woodcutting:20").until("rolling")
    game.server.drop(game.character.link)
    game.until("offline", within=1).until("rolling", within=20)
    assert len(game.sent(CreateCharacter)) == 1
    assert str(game.agent.goal.goal) == "woodcutting:20"


def test_a_character_that_the_server_still_holds_is_asked_for_until_it_is_free():
    game = Game("woodcutting").until("rolling")
    game.server.drop(game.character.link, unnoticed_for=20)
    game.until("offline", within=1).until("rolling", within=60)
    assert len(connects(game)) > 2


def test_after_a_drop_in_combat_it_waits_out_the_removal_of_the_body():
    game = Game("combat", layout=CENTRAL_HAVEN, bag=TOOLS | {"shrimp": 10})
    game.until(lambda: game.world.blow.attacker)
    dropped_at = game.now
    game.server.drop(game.character.link)
    game.play(90)
    assert len(connects(game)) == 2
    assert connects(game)[1] - dropped_at > 10
    assert game.agent.online


def test_a_long_outage_is_met_with_growing_jittered_waits_and_new_npc_ids():
    game = Game("quest:goblin_slayer").until("walking")
    game.server.restart(downtime=300)
    game.until(lambda: game.character.quests["goblin_slayer"] == "in_progress", within=360)
    waits = [later - earlier for earlier, later in pairwise(connects(game)[1:])]
    assert waits[0] < 10 < waits[-1] <= 31
    assert len(set(waits)) == len(waits) < 25


def test_a_silent_socket_is_given_up():
    game = Game("woodcutting").until("rolling")
    game.server.lose = lambda *_: True
    game.until("offline", within=45)
    game.server.lose = None
    game.until("rolling", within=120)


def test_a_server_that_stops_answering_for_the_character_is_connected_to_again():
    game = Game("woodcutting").until("rolling")
    link = game.character.link
    game.server.ignore = lambda *_: game.character.link == link
    game.send(Pause())
    game.play(5).send(Resume())
    game.until(lambda: game.score.logins == 2, within=280).until("rolling", within=200)


def test_a_first_login_that_cannot_connect_gives_up_with_the_cause():
    game = Game(settings=Settings())
    game.server.restart(downtime=100)
    assert game.play(60).sent(GaveUp) == [GaveUp("the server is down")]
    assert len(connects(game)) == 1


def test_a_character_that_the_account_lacks_is_refused_and_none_is_made():
    game = Game(settings=Settings(character="nobody")).play(60)
    assert game.sent(GaveUp, CreateCharacter) == [GaveUp("the account has no such character")]


def test_a_pause_outlasts_a_reconnection():
    game = Game("woodcutting").until("rolling")
    game.send(Pause())
    game.server.restart(downtime=5)
    game.until(lambda: game.score.logins == 2).play(30)
    assert game.agent.state == "standing_by"
