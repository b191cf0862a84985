"""The comparison must pass a server that is the same, and notice one that is not."""

from functools import partial

import pytest

from benchmarks.fidelity import compare
from benchmarks.fidelity.compare import compare_rate, samples
from benchmarks.fidelity.roles import banker, fighter, miner, walker
from benchmarks.fidelity.runners import simulate
from hyperscape import facts
from hyperscape.sim import CENTRAL_HAVEN, SimServer, movement

ROLES = walker, banker, partial(miner, seconds=300, kind="ore_copper")


def play(seed, lose=None):
    server = SimServer(seed=seed, layout=CENTRAL_HAVEN.without("goblin"))
    server.lose = lose
    return simulate(ROLES, server)


@pytest.fixture(scope="module")
def simulated():
    return play(seed=0)


def disagreeing(result):
    return {label for label, rate in result["by_rate"].items() if not rate["agrees"]}


def test_other_dice_agree(simulated):
    result = compare(play(seed=1), simulated)
    assert result["exchanges_agreeing"] == result["exchanges"] > 20
    assert result["rates_agreeing"] == result["rates"] == 4


def test_a_missing_packet_is_shown(simulated):
    real = play(seed=0, lose=lambda name, _: name == "playerWeightUpdated")
    lines = compare(real, simulated)["differences"]["bank: withdraw"]
    assert [line.split()[1] for line in lines if line[0] == "-"] == ["playerWeightUpdated"]


def test_another_pace_is_noticed(simulated, monkeypatch):
    monkeypatch.setattr(movement, "WALK_TILES_PER_TICK", 1)
    monkeypatch.setattr(facts, "roll_ticks", lambda *_: 6)
    result = compare(play(seed=0), simulated)
    assert "walk" in result["differences"]
    assert disagreeing(result) == {"mining: seconds between rolls"}


def test_what_the_real_server_never_showed_is_not_counted_as_agreeing(simulated):
    result = compare(simulated[:1], simulated)
    assert {"bank: open", "mining: chance of a roll"} <= {*result["not_seen_on_the_real_server"]}
    assert result["rates"] == 1


def test_a_login_that_is_not_answered_ends_the_comparison():
    server = SimServer(seed=0)
    server.ignore = lambda name, _: name == "enterWorld"
    with pytest.raises(TimeoutError, match="did not let a character"):
        simulate([banker], server)


def test_the_killing_blow_is_among_the_swings_sampled():
    role = partial(fighter, seconds=200, style="accurate", goblin="default_goblin_1")
    (me,) = simulate([role], SimServer(seed=0))
    blows = [heard.data for heard in me.own if heard.name == "combatDamageDealt"]
    hits = sum(blow["damage"] > 0 for blow in blows if blow["attackerId"] == me.id)
    sampled = (sum(values) for label, values in samples([me]).items() if "accurate" in label)
    assert sum(sampled) == hits > 5


@pytest.mark.parametrize(("rolls", "agrees"), [(20, True), (400, False)])
def test_a_chance_is_judged_by_the_size_of_its_sample(rolls, agrees):
    half, quarter = [1, 0] * (rolls // 2), [1, 0, 0, 0] * 1000
    assert compare_rate("chance", half, quarter)["agrees"] is agrees
