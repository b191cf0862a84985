"""The monitor on a whole session: through the codec and the pacer, against the simulator."""

from hyperbot.testing.invariants import Monitor, Promise
from hyperbot.testing.invariants.monitor import KEPT_OF_EACH
from hyperscape import pacing
from tests.machines.game import TOOLS, Game


def watch(game, monitor, seconds):
    game.session.watch(monitor)
    game.play(seconds)
    return monitor


def test_a_new_character_keeps_every_promise_on_a_faulty_server():
    game = Game("woodcutting", new=True, faults=True)
    assert watch(game, Monitor(), 900).breaches == []
    assert "banking" in game.ended("done")


def test_rate_limits_are_judged_by_the_frames_that_leave(monkeypatch):
    monkeypatch.setattr(pacing, "MARGIN", -0.5)
    game = Game("woodcutting", bag=TOOLS | {"logs": 19})
    assert set(watch(game, Monitor(), 300).counts) == {"P1"}


def test_it_counts_every_breach_and_keeps_only_the_first():
    class Contrary(Promise):
        id = "X1"

        def at_rest(self):
            return "no"

    monitor = watch(Game("woodcutting"), Monitor([Contrary]), 30)
    assert monitor.counts["X1"] > len(monitor.breaches) == KEPT_OF_EACH
