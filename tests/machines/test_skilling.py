import pytest
from attrs import evolve

from hyperscape.packets import EntitiesAdded, MoveStepped
from hyperscape.requests import Harvest, LightFire, OpenBank, Stop
from hyperscape.sim import CENTRAL_HAVEN, Faults
from hyperscape.tiles import Tile
from machines import Purchase
from states.messages import Trouble
from tests.machines.game import QUIET_TOWN, TOOLS, Game, first, levels, without

BARE = QUIET_TOWN.without("tree_normal")


def worked(game):
    return [game.world.around.get(harvest.resource).tile for harvest in game.sent(Harvest)]


@pytest.mark.parametrize("seed", range(2))
def test_a_new_woodcutter_banks_all_it_cuts_and_draws_no_error(seed):
    game = Game("woodcutting", new=True, seed=seed, layout=CENTRAL_HAVEN)
    for trip in range(1, 8):
        game.until(lambda trip=trip: game.score.bank_trips >= trip)
        assert len([item for item in game.character.bag if "logs" not in item]) >= 5
    assert game.score.longest_idle(game.now) < 60
    assert not game.server.violations
    assert not game.sent(LightFire)


@pytest.mark.parametrize("distance", [30, 120, 260])
def test_the_only_tree_is_reached_however_far_it_is(distance):
    game = Game("woodcutting", layout=BARE.adding("tree_normal", (0, -distance)))
    game.until(lambda: game.score.xp["woodcutting"], within=200)
    assert not game.server.violations


def test_a_nearer_tree_above_our_level_is_passed_over_and_one_request_is_enough():
    game = Game("woodcutting", tile=(7, 3))  # diagonal to a maple
    game.until(lambda: game.score.xp["woodcutting"])
    assert worked(game) == [(22, -10)]


def test_a_tree_felled_while_we_approach_is_given_up_for_another():
    game = Game("woodcutting", tile=(5, -3)).until("approaching", step=0.05)
    game.server.deplete(game.sent(Harvest)[0].resource)
    game.until("rolling", within=15)
    assert worked(game)[-1] != worked(game)[0]


def test_with_everything_depleted_it_waits_unlocked_and_starts_on_the_respawn():
    game = Game("mining:copper").until("gathering.waiting")
    assert not game.agent.locked
    felled = game.now
    game.until("rolling")
    assert 47 < game.now - felled < 50


def test_the_wait_for_one_rock_is_spent_on_the_other():
    game = Game("mining")
    game.until(lambda: game.score.xp["mining"] >= 34)
    assert game.character.bag["copper_ore"] == game.character.bag["tin_ore"] == 1


def test_it_moves_up_to_the_tree_that_pays_best_and_fills_its_respawns_with_another():
    game = Game("woodcutting", xp=levels(woodcutting=35)).play(600)
    kinds = [game.world.around.get(harvest.resource).kind for harvest in game.sent(Harvest)]
    assert set(kinds) == {"tree_teak", "tree_willow", "tree_oak"}
    owned = game.world.owned()
    assert owned["teak_logs"] > 3 * (owned["willow_logs"] + owned["oak_logs"])
    assert game.score.longest_idle(game.now) < 5


def test_a_firemaker_burns_its_logs_while_the_tree_grows_back():
    game = Game("firemaking", xp=levels(woodcutting=35, firemaking=35)).play(600)
    assert set(worked(game)) == {(34, -16)}
    assert game.score.longest_idle(game.now) < 5
    assert len(game.sent(LightFire)) > 45


def test_a_few_fires_are_lit_without_first_earning_a_better_hatchet():
    game = Game("firemaking:3")
    game.until(lambda: "firemaking:3" in game.ended("done"), within=120)
    assert "bronze_hatchet" in game.character.bag


def test_a_hatchet_is_bought_for_the_hardest_tree_though_plain_ones_still_pay_best():
    scene = {"bag": without(TOOLS, "bronze_hatchet") | {"steel_hatchet": 1}, "coins": 800}
    game = Game("woodcutting", xp=levels(woodcutting=21), **scene)
    game.until(lambda: "mithril_hatchet" in game.character.bag, within=60)


def test_no_hatchet_is_bought_for_trees_on_which_all_hatchets_are_alike():
    game = Game("woodcutting", xp=levels(woodcutting=41), coins=9000).play(60)
    assert game.character.coins == 9000


def test_plain_logs_fill_the_waits_for_the_oak_that_pays_for_a_hatchet():
    game = Game(xp=levels(woodcutting=21))
    game.order(Purchase("steel_hatchet"))
    game.until(lambda: game.ended("done")[-1:] == ["buy steel_hatchet"], within=1500, step=5)
    assert (22, -10) in worked(game)
    assert game.score.longest_idle(game.now) < 5


def test_a_long_journey_is_broken_off_for_a_nearer_tree_that_the_server_sends_late():
    layout = BARE.adding("tree_normal", (0, -230))
    game = Game("woodcutting", layout=layout).until("travelling").play(3)
    far = next(tree for tree in game.world.around.of_type("resource") if tree.tile == (0, -230))
    game.send(EntitiesAdded((evolve(far, id="late", tile=Tile(40, 0)),)))
    game.until(lambda: game.sent(Harvest), within=20)
    assert game.sent(Harvest)[0].resource == "late"


def test_a_kind_above_our_level_is_trained_for():
    game = Game("woodcutting:oak", xp=levels(woodcutting=14))
    game.until(lambda: "oak_logs" in game.character.bag)
    assert game.ended("done")[0] == "woodcutting:15"


def test_fishing_is_done_from_the_shore_and_follows_a_spot_that_moves():
    game = Game("fishing").play(700)
    assert len(game.sent(Harvest)) > 2
    assert game.score.xp["fishing"] > 250
    assert game.score.longest_idle(game.now) < 20


def test_an_unreachable_tree_is_set_aside_with_a_reason():
    game = Game("woodcutting", layout=QUIET_TOWN.adding("tree_normal", (0, 10)).enclosing((0, 10)))
    game.until(lambda: game.score.xp["woodcutting"], within=120)
    assert "could not be reached" in game.sent(Trouble)[0].text


def test_an_ignored_gather_request_is_repeated():
    game = Game("woodcutting")
    game.server.ignore = first(2, "resourceInteract")
    game.until("rolling", within=25)
    assert len(game.sent(Harvest)) == 3


def test_a_depletion_that_we_never_hear_of_does_not_hold_us():
    game = Game("woodcutting")
    game.server.lose = lambda name, _: name in ("resourceDepleted", "resourceRespawned")
    game.play(600)
    assert game.score.xp["woodcutting"] > 25 * 25
    assert game.score.longest_idle(game.now) < 60


def test_a_wall_across_the_way_is_walked_around():
    wall = [(x, -15) for x in range(-35, 36)]
    game = Game("woodcutting", layout=BARE.adding("tree_normal", (0, -60)).walling(wall))
    game.until(lambda: game.score.xp["woodcutting"], within=200)


def test_walking_needs_no_end_packet():
    game = Game("woodcutting", new=True)
    game.server.lose = lambda name, _: name == "tileMovementEnd"
    game.until(game.has_tools, within=25)
    assert not game.sent(Stop)


def test_walking_needs_no_movement_packet_at_all():
    game = Game("woodcutting", new=True)
    game.server.lose = lambda name, _: "ileMovement" in name or name == "entityTileUpdate"
    game.until(game.has_tools, within=90)
    assert not game.server.violations


def test_stretched_ticks_lead_to_retries_not_failures():
    game = Game("woodcutting", new=True, faults=Faults(slow_ticks=True)).play(1200)
    assert not game.ended("failed") + game.ended("shelved")


def test_walking_that_never_works_releases_the_lock_and_shelves_the_goal():
    game = Game("banking", tile=(40, 40))
    game.server.ignore = lambda name, _: name == "moveRequest"
    game.until(lambda: game.ended("shelved"), within=120)
    assert not game.agent.locked
    assert not game.agent.moving
    assert game.score.shelved == {"banking": "found no way there"}


@pytest.mark.parametrize(
    ("goal", "skill"),
    [
        ("firemaking", "firemaking"),
        ("cooking", "cooking"),
        ("smelting", "smithing"),
        ("smithing", "smithing"),
    ],
)
def test_each_kind_of_processing_is_a_goal_that_gathers_its_own_materials(goal, skill):
    game = Game(goal)
    game.until(lambda: game.score.xp[skill] > 20, within=1500, step=5)
    assert not game.server.violations


def test_materials_come_from_the_bank_before_any_are_gathered():
    game = Game("smelting", bank={"copper_ore": 12, "tin_ore": 12})
    game.until(lambda: game.score.xp["smithing"] == 12 * 6)
    assert not game.sent(Harvest, since=0)[:-1]
    assert len(game.sent(OpenBank)) == 2


def test_an_ignored_request_to_light_a_fire_is_repeated():
    game = Game("firemaking:2", bag=TOOLS | {"logs": 3})
    game.server.ignore = first(1, "firemakingRequest")
    game.until(lambda: "firemaking:2" in game.ended("done"), within=60)
    assert game.character.bag == TOOLS


def test_a_leg_that_goes_on_and_on_is_cut_off_after_15_seconds():
    game = Game("woodcutting", layout=BARE.adding("tree_normal", (0, -120)))
    game.until("leg.moving", step=0.05)
    sequence = game.world.motion.path.sequence
    game.server.lose = lambda name, _: name.startswith(("tileMovement", "entityTile"))
    for step in range(14):
        game.send(MoveStepped(game.world.me, sequence, Tile(step, 0)))
        assert "leg.moving" in game.play(1).agent.state
    game.until("locating", within=1)


@pytest.mark.parametrize(("metres", "state"), [(39, "travelling"), (41, "waiting")])
def test_a_rock_within_40_metres_is_preferred_to_a_short_wait(metres, state):
    rocks = QUIET_TOWN.without("ore_copper").adding("ore_copper", (0, -9), (0, -8 - metres))
    game = Game(layout=rocks, tile=(0, -8)).until("standing_by").play(1)
    near = next(rock for rock in game.world.around.of_type("resource") if rock.tile == (0, -9))
    game.server.deplete(near.id)
    game.play(47).order("mining:copper")
    assert f"gathering.{state}" in game.agent.state
