import json

import pytest

from hsm import Machine, RestoreError
from tests.hsm.samples import Coin, Till, vending

CHART = vending()


@pytest.fixture
def saved():
    machine = Machine(CHART, Till(), now=100)
    machine.send(Coin(50))
    return json.loads(json.dumps(machine.save()))


def test_a_machine_goes_on_in_a_rebuilt_chart_without_rerunning_actions(saved):
    chart, till = vending(), Till(cents=50)
    machine = Machine.restore(chart, till, saved)
    assert (machine.now, machine.deadlines) == (100, ((chart.find("sales.open.paying"), 130),))
    assert till.cents == 50
    machine.advance(130)
    assert till.cents == 0


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"version": 2}, "version is 2"),
        ({"leaves": ["sales.gone"]}, "no state 'sales.gone'"),
        ({"leaves": ["sales.closed"]}, "too few"),
        ({"leaves": ["sales.closed", "alarm.quiet", "alarm.ringing"]}, "too many"),
        ({"leaves": ["sales.open.resume", "alarm.quiet"]}, "cannot be active"),
        ({"history": {"sales": []}}, "not a history"),
        ({"history": {"sales.open.resume": ["alarm"]}}, "cannot remember"),
        ({"timers": [{"state": "alarm.ringing", "index": 0, "due": 1}]}, "no timer"),
        ({"timers": [{}]}, "state"),
        ({"now": "noon"}, "must be real number"),
    ],
)
def test_data_that_does_not_fit_the_chart_is_refused(saved, damage, cause):
    with pytest.raises(RestoreError, match=cause):
        Machine.restore(CHART, Till(), saved | damage)
