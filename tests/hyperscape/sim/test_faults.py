from itertools import pairwise

import pytest

from hyperscape.sim import CENTRAL_HAVEN, Faults, SimServer
from hyperscape.sim.layout import SPAWN
from hyperscape.sim.terrain import Terrain, beside, distance


def pace(town, moves):
    ann = town.join()
    for move in range(moves):
        ann.go((3, -2 - 16 * (move % 2)), 4)
    return ann


def test_without_faults_every_move_starts_and_ends_once(town):
    ann = pace(town, 100)
    assert len(ann.all("tileMovementStart")) == len(ann.all("tileMovementEnd")) == 100


def test_near_half_the_ends_of_moves_are_lost_but_nothing_private(new_town):
    ann = pace(new_town(faults=Faults(lost_packets=True)), 100)
    assert 40 < len(ann.all("tileMovementEnd")) < 70
    assert len(ann.all("xpDrop")) == ann.character.xp["agility"] // 50


def test_each_packet_for_those_nearby_can_come_nine_times(new_town):
    assert len(pace(new_town(nearby_copies=9), 3).all("tileMovementEnd")) == 27


def test_packets_for_those_nearby_are_repeated(new_town):
    assert (
        len(pace(new_town(faults=Faults(repeated_packets=True)), 100).all("tileMovementEnd")) > 100
    )


def test_a_few_requests_are_ignored(new_town):
    ann = new_town(faults=Faults(ignored_requests=True)).join()
    assert 380 < sum(len(ann.do("getQuestList", 0.3)) for _ in range(400)) < 400


def test_ticks_stretch_and_bunch(new_town):
    ann = pace(new_town(faults=Faults(slow_ticks=True)), 300)
    steps = [heard for heard in ann.own if heard.name == "entityTileUpdate"]
    gaps = [b.time - a.time for a, b in pairwise(steps) if a.data["moveSeq"] == b.data["moveSeq"]]
    assert min(gaps) < 0.1
    assert max(gaps) > 1


def test_now_and_then_the_whole_server_freezes(new_town):
    town = new_town(faults=Faults(slow_ticks=True))
    ann = town.join()
    town.run(20_000)
    gaps = [later.time - earlier.time for earlier, later in pairwise(ann.heard)]
    assert 15 < max(gaps) <= 40
    assert sum(gap > 10 for gap in gaps) < 20


def test_requests_that_a_stall_bunches_are_refused_but_not_blamed(new_town):
    town = new_town(faults=Faults(slow_ticks=True))
    ann = town.join(tile=(1, -1), bag={"ashes": 5000})
    ann.do("bankOpen", 5, bankId="station_bank_spawn")
    while not ann.told("Please wait") and town.now < 2000:
        ann.do("bankDeposit", 0.7, itemId="ashes", quantity=1)
    assert ann.told("Please wait")
    assert not town.server.violations


@pytest.mark.parametrize(("fault", "reason"), [("disconnects", "lost"), ("restarts", "restarting")])
def test_links_break(new_town, fault, reason):
    town = new_town(faults=Faults(**{fault: True}))
    ann = town.join()
    town.run(20_000, until=lambda: ann.hangup)
    assert reason in ann.hangup.reason


def test_competitors_use_things_up_and_are_not_blamed(new_town):
    town = new_town(faults=Faults(competitors=True))
    ann = town.join()
    town.run(600)
    assert ann.all("resourceDepleted")
    assert not town.server.violations


@pytest.mark.parametrize("seed", range(8))
def test_a_varied_world_differs_but_stays_playable(seed):
    layout = SimServer(seed=seed, faults=True).layout
    usual, added = (
        layout.sites[: len(CENTRAL_HAVEN.sites)],
        layout.sites[len(CENTRAL_HAVEN.sites) :],
    )
    assert sum(a.tile == b.tile for a, b in zip(usual, CENTRAL_HAVEN.sites, strict=True)) < 5
    terrain = Terrain(layout.blocked())

    def can_reach(site):
        return beside((SPAWN, *terrain.path_beside(SPAWN, site.tile))[-1], site.tile)

    assert all(can_reach(site) for site in usual if distance(site.tile, SPAWN) < 45)
    assert [can_reach(site) for site in added] == [False, False, False, True, True]
    assert all(distance(site.tile, SPAWN) >= 25 for site in added if site.hostile)
