from benchmarks.deciding import STAND_INS, measure, with_stand_in
from tests.hyperbot.llm.providers import Anthropic


def test_a_short_run_gives_every_figure():
    figures = measure(quick=True)
    assert figures["calls_per_hour"] >= figures["calls_per_hour_spread"][0] > 0
    assert 300 < figures["tokens_per_call"] <= 600
    assert figures["hostile_xp_ratio"] == round(figures["hostile_xp"] / figures["no_model_xp"], 3)
    assert 0 < figures["hostile_requests_per_hour"] <= 24


def test_an_hour_of_free_play_takes_at_most_six_calls():
    assert 1 <= len(with_stand_in(STAND_INS["best"], Anthropic(), seed=0, hours=1)) <= 6
