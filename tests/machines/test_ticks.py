"""What makes the ticks fast. The promises T1 to T3 hold their timing, whatever the trigger."""

from itertools import pairwise

from hyperscape.requests import Harvest
from tests.machines.game import QUIET_TOWN, Game, levels


def settled(game, state):
    game.until(lambda: state in game.agent.state and not game.agent.mind.pace.fast_left)
    return game


def next_ticks(game, count=4):
    """The seconds between the coming ticks."""
    pace, times = game.agent.mind.pace, []
    assert pace.next_tick - game.now <= 2
    while len(times) < count:
        times.append(pace.next_tick)
        game.play(pace.next_tick - game.now + 0.01)
    return [round(later - earlier, 3) for earlier, later in pairwise(times)]


def test_an_arrival_makes_three_ticks_fast():
    layout = QUIET_TOWN.without("tree_oak").adding("tree_oak", (0, -120))
    game = settled(Game("woodcutting:oak", layout=layout, xp=levels(woodcutting=15)), "travelling")
    assert next_ticks(game.until("working")) == [2, 2, 10]


def test_the_depletion_of_our_target_makes_three_ticks_fast():
    layout = QUIET_TOWN.without("tree_oak").adding("tree_oak", (0, -9)).adding("tree_oak", (3, -9))
    game = settled(Game("woodcutting:oak", layout=layout, xp=levels(woodcutting=15)), "rolling")
    game.server.deplete(game.sent(Harvest)[-1].resource)
    assert next_ticks(game.play(0.7)) == [2, 2, 10]


def test_a_new_goal_makes_three_ticks_fast():
    game = settled(Game(xp=levels(woodcutting=15), tile=(26, -14)), "standing_by")
    game.order("woodcutting:oak")
    assert next_ticks(game) == [2, 2, 10]
