from itertools import pairwise

from hyperbot.llm.breaker import Breaker


def test_a_dead_model_is_tried_ever_more_rarely_however_often_it_is_wanted():
    breaker, tries = Breaker(25), []
    for now in range(3600):
        if breaker.admit(now):
            tries.append(now)
            breaker.failed(now, now)
    assert [b - a for a, b in pairwise(tries)] == [60, 120, 240, 480, 900, 900]


def test_a_fleets_burst_is_one_failure_and_then_one_bot_probes():
    breaker = Breaker(25)
    assert all(breaker.admit(0) for _ in range(50))
    for _ in range(50):
        breaker.failed(0, 1)
    assert [breaker.admit(now) for now in (60, 61, 61, 62)] == [False, True, False, False]


def test_a_success_opens_the_way_and_forgives_the_past():
    breaker = Breaker(25)
    for now in (0, 100, 300):
        breaker.failed(now, now)
    assert breaker.admit(600)
    breaker.succeeded(600)
    assert [breaker.admit(601), breaker.admit(601)] == [True, True]
    breaker.failed(601, 601)
    assert breaker.admit(661)


def test_an_older_calls_success_does_not_end_a_pause():
    breaker = Breaker(25)
    breaker.failed(1, 2, retry_after=300)
    breaker.succeeded(0)
    assert not breaker.admit(301)


def test_a_cancelled_probe_does_not_block_the_next_for_good():
    breaker = Breaker(25)
    breaker.failed(0, 0)
    assert [breaker.admit(now) for now in (60, 84, 85)] == [True, False, True]
