import random

import pytest

from hyperbot.journal import JournalError
from hyperbot.replay import Replay, verdict
from hyperbot.web import ReplayView, playback
from hyperbot.web.playback import Playback
from tests.hyperbot.journals import record


def test_a_step_looks_the_same_however_it_is_reached(tmp_path, monkeypatch):
    monkeypatch.setattr(playback, "FIRST_SPACING", 20)
    monkeypatch.setattr(playback, "MOST_COPIES", 6)
    for seconds in (40, 20):
        record(tmp_path / "j", seconds)
    shown = Playback(tmp_path / "j")
    in_order = [shown.frame(step) for step in range(len(shown))]
    for step in random.Random(1).sample(range(len(shown)), 12):
        assert shown.frame(step) == in_order[step]
    times = [frame["now"] - frame["origin"] for frame in in_order]
    assert times == sorted(times) and times[-1] > 50
    assert all(frame["why"] for frame in in_order)
    assert shown.about()["verdict"] == verdict(Replay(tmp_path / "j").run())


def test_a_replay_that_differs_ends_at_the_difference(journal, tmp_path):
    (tmp_path / "j").write_text(journal.read_text().replace('["Walk"', '["Fly"'))
    shown = Playback(tmp_path / "j")
    assert shown.about()["differs"]
    assert shown.frame(len(shown) - 1)["now"] == shown.progress.difference.time


def test_a_journal_without_steps_is_refused(journal, tmp_path):
    (tmp_path / "j").write_text(journal.read_text().partition("\n")[0])
    with pytest.raises(JournalError, match="no step to show"):
        Playback(tmp_path / "j")


def test_a_replay_has_figures_and_takes_no_orders(loop, journal):
    client = loop.serve(ReplayView(journal))
    steps = client.json("api/about")["replay"]["steps"]
    client.ask(f"api/steps/{steps - 1}")
    assert 'hyperbot_online{bot="Hyperbot"} 1.0' in client.ask("metrics").text
    assert client.order(action="pause").status == 404
    assert client.ask(f"api/steps/{steps}").status == 404
