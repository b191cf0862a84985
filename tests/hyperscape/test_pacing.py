import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperscape import requests as r
from hyperscape.pacing import LIMITS, MARGIN, MAX_WAITING, Pacer
from hyperscape.tiles import Tile
from tests.hyperscape.test_writing import EXAMPLES

REQUESTS = [request for request, _, _ in EXAMPLES]
HARVEST, WALK = r.Harvest("tree"), r.Walk(Tile(1, 1))


def breaches(sent):
    """Each request that broke a limit, judged with nothing of `Pacer`'s but the table."""
    found = []
    counted = {limit: [] for limit in LIMITS}
    for time, request in sent:
        for limit, times in counted.items():
            recent = [earlier for earlier in times if time - earlier < limit.seconds]
            if isinstance(request, limit.holds) and len(recent) >= limit.count:
                found.append((time, request, limit))
            times[:] = [*recent, time] if isinstance(request, limit.counts) else recent
    return found


def paced(arrivals, lateness=0.0):
    """When each request leaves, under a driver that wakes `lateness` after each deadline."""
    pacer, sent = Pacer(), []
    for arrival, request in [*arrivals, (math.inf, None)]:
        while (now := pacer.next_deadline + lateness) < arrival:
            now = max([now, *(time for time, _ in sent[-1:])])
            sent += [(now, leaving) for leaving in pacer.due(now)]
        if request:
            assert pacer.add(request, arrival)
            sent += [(arrival, leaving) for leaving in pacer.due(arrival)]
    return sent


@st.composite
def bursts(draw):
    kinds = draw(st.lists(st.sampled_from(REQUESTS), min_size=1, max_size=4))
    gaps = st.sampled_from([0, 0, 0, 0.01, 0.05, 0.2, 0.6, 1.0])
    now, arrivals = 0.0, []
    for gap, request in draw(st.lists(st.tuples(gaps, st.sampled_from(kinds)), max_size=40)):
        now += gap
        arrivals.append((now, request))
    return arrivals


@given(bursts(), st.sampled_from([0, 0.03, 0.7]))
def test_p1_requests_leave_in_order_and_never_exceed_a_limit(arrivals, lateness):
    sent = paced(arrivals, lateness)
    assert [request for _, request in sent] == [request for _, request in arrivals]
    assert breaches(sent) == []


@given(bursts())
def test_a_request_waits_only_until_one_of_its_own_limits_lapses(arrivals):
    sent = paced(arrivals)
    for index, (time, request) in enumerate(sent):
        ready = max(arrivals[index][0], sent[index - 1][0] if index else 0)
        if time != ready:
            assert any(
                time == pytest.approx(earlier + limit.seconds + MARGIN)
                for earlier, cause in sent[:index]
                for limit in LIMITS
                if isinstance(cause, limit.counts) and isinstance(request, limit.holds)
            )


@pytest.mark.parametrize("limit", LIMITS, ids=lambda limit: limit.name)
def test_each_limit_is_noticed_when_broken_and_kept_when_paced(limit):
    counted = next(request for request in REQUESTS if isinstance(request, limit.counts))
    held = next(request for request in REQUESTS if isinstance(request, limit.holds))
    burst = [(0.0, counted)] * limit.count + [(0.0, held)]
    assert (0.0, held, limit) in breaches(burst)
    assert limit not in [broken for _, _, broken in breaches(burst[:-1])]
    assert breaches(paced(burst)) == []


@pytest.mark.parametrize(
    ("requests", "times"),
    [
        ([r.OpenBank("b"), r.DepositAll(), r.Withdraw("net", 1), r.CloseBank()], [0, 0, 0.1, 0.1]),
        ([r.Buy("s", "net", 1), r.Sell("s", "net", 1), r.DepositAll()], [0, 0.1, 0.1]),
        ([r.Stop(), WALK, HARVEST], [0, 0, 0.65]),
        ([HARVEST, HARVEST, WALK], [0, 0.65, 0.65]),
        ([r.PickUp("bones")] * 2, [0, 0]),
    ],
)
def test_spaces_only_what_must_be_spaced(requests, times):
    assert [time for time, _ in paced([(0, each) for each in requests])] == pytest.approx(times)


def test_tallies_the_time_that_limits_hold_requests_but_not_the_drivers_lateness():
    pacer = Pacer()
    for request in (HARVEST, HARVEST, WALK):
        pacer.add(request, 0)
    assert (pacer.due(0), pacer.due(0.6), pacer.due(9)) == ([HARVEST], [], [HARVEST, WALK])
    assert (pacer.held_seconds, pacer.next_deadline) == (pytest.approx(1.3), math.inf)


def test_the_queue_is_bounded():
    pacer = Pacer()
    assert [pacer.add(WALK, 0) for _ in range(MAX_WAITING + 1)] == [True] * MAX_WAITING + [False]
