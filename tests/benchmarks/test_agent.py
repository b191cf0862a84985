import pytest

from benchmarks.agent import Figures, _against_best
from benchmarks.agent.baselines import BASELINES
from benchmarks.agent.limit import best_rate, woodcutting_limit
from benchmarks.agent.meter import Meter
from benchmarks.agent.runs import OURS, Trial, play
from hyperscape import events
from hyperscape.facts import TOOLS
from hyperscape.sim import Layout

MINUTES = 60.0
BRONZE = TOOLS["bronze_hatchet"]
GROVE = Layout().adding("bank", (0, 0)).adding("tree_normal", (0, 23)).adding("tree_oak", (0, 90))


@pytest.fixture(scope="module")
def results():
    return {agent: play(Trial(agent, 0, 10 * MINUTES)) for agent in (OURS, *BASELINES)}


def test_every_agent_plays_without_getting_stuck(results):
    for result in results.values():
        assert result.xp_per_hour > 2000
        assert result.longest_idle_seconds < 90


def test_the_ticker_calls_on_every_tick_and_the_features_save_calls_and_time(results):
    ticker, documented = results["ticker"], results["documented"]
    assert 6 <= ticker.calls_per_hour / 60 < 7.5  # a new goal costs one more
    assert documented.calls_per_hour < 0.6 * ticker.calls_per_hour
    assert documented.decision_seconds < 3 < ticker.decision_seconds


def test_a_ratio_is_taken_against_the_best_baseline_for_that_figure(results):
    figures, runs = Figures(), {agent: [result] for agent, result in results.items()}
    _against_best(figures, "saving", runs, "tokens_per_hour", less_is_better=True)
    least = min(results[baseline].tokens_per_hour for baseline in BASELINES)
    assert figures["saving"] == pytest.approx(least / results[OURS].tokens_per_hour, abs=1e-3)


def test_only_the_time_between_steps_counts_as_idle():
    meter = Meter()
    for now in (0.6, 1.2, 1.2, 10.0):
        meter.on_event(events.Stepped(), now)
    assert meter.busy_seconds == pytest.approx(1.8)
    assert meter.longest_idle == pytest.approx(8.2)


def test_the_limit_is_a_full_bag_of_the_best_tree_and_the_run_to_the_bank():
    ticks = 2 * 5 + 1 + (28 * 256 / 65 - 1) * 4
    assert best_rate(1, BRONZE, GROVE) == pytest.approx(28 * 25 / (ticks * 0.6))
    history = [(0.0, 1, None), (40.0, 1, BRONZE)]
    assert woodcutting_limit(history, 100.0, GROVE) == 60 * best_rate(1, BRONZE, GROVE)
