import pytest
from hypothesis import strategies as st

from hsm import Machine
from hsm.testing import Coverage, InvariantError, Trial, UntilDeadline, Wait, explore, scripts
from tests.hsm.samples import Cancel, Coin, Dropped, Knock, Select, Till, vending

CHART = vending()


def never_in_debt(machine):
    assert machine.context.cents >= 0


def never_closes(machine):
    """It stays open."""
    return CHART.find("sales.closed") not in machine


def test_a_sound_chart_passes_and_its_coverage_comes_back():
    coins = st.builds(Coin, st.sampled_from([50, 100]))
    events = scripts(coins, Select, Dropped, Cancel, Knock)
    coverage = explore(CHART, lambda: Till(stock=1), events, [never_in_debt])
    assert coverage.missed_states == []


def test_a_failure_is_shrunk_to_a_short_timeline():
    with pytest.raises(InvariantError) as caught:
        explore(CHART, Till, scripts(Coin(100), Select, Knock, max_size=12), [never_closes])
    headline, *timeline = str(caught.value).splitlines()
    assert headline == "never_closes broke at 4 s: It stays open."
    assert [line for line in timeline if "->" not in line] == [
        "   0.000 s  start in sales.open.idle, alarm.quiet",
        "   0.000 s  Coin(cents=100)",
        "   0.000 s  Select()",
    ]
    assert timeline[-1] == "   4.000 s    sales.open.serving: jammed -> sales.closed"


def test_invariants_are_checked_at_each_deadline_within_a_wait():
    times = []
    trial = Trial(Machine(CHART, Till()), [lambda machine: times.append(machine.now)])
    trial.play([Coin(100), Select(), UntilDeadline(0.5), Wait(10), UntilDeadline()])
    assert times == [0, 0, 0, 1.5, 2, 4, 11.5]


def test_an_error_in_an_action_carries_the_timeline():
    with pytest.raises(TypeError) as caught:
        Trial(Machine(CHART, Till())).play([Wait(3), Coin("button")])
    assert "3.000 s  Coin(cents='button')" in caught.value.__notes__[0]


def test_coverage_lists_what_was_missed_with_its_line():
    coverage = Coverage(CHART)
    Machine(CHART, Till(), observer=coverage).send(Knock())
    assert str(coverage).startswith("7 of 13 states, 1 of 14 transitions\n")
    assert f"{CHART.find('sales.closed').declared}: never entered sales.closed" in str(coverage)
