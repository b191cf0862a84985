import pytest
from attrs import evolve

from hyperscape import events, packets
from hyperscape.packets import Entity, MoveEnded, MoveStarted, MoveStepped, Stack
from hyperscape.requests import CloseBank, DepositAll, Equip, OpenBank
from hyperscape.tiles import Tile
from hyperscape.traces import trace_packets
from hyperscape.view import WorldView, bounded, resource_facts, surroundings

HERE, NEAR, THERE = Tile(0, 0), Tile(4, 0), Tile(8, 0)
ROCK = Entity("rock", "resource", NEAR, "ore_copper", "mining")


@pytest.fixture
def world():
    world = WorldView()
    world.apply(packets.EntryApproved("me"), 0)
    world.apply(packets.InventoryListed((), 0), 0)
    return world


def feed(world, *stream, now=0.0):
    return [event for packet in stream for event in world.apply(packet, now)]


def completions(happened):
    return [event.tile for event in happened if isinstance(event, events.MovementComplete)]


@pytest.mark.parametrize(
    "ends", [(MoveStepped,), (MoveEnded,), (MoveStepped, MoveEnded, MoveEnded)]
)
def test_a_path_completes_once_whichever_packets_end_it(world, ends):
    start = MoveStarted("me", 1, HERE, THERE, THERE)
    happened = feed(world, start, start, *(end("me", 1, THERE) for end in ends), start)
    assert completions(happened) == [THERE]
    assert not world.motion.moving


def test_an_earlier_move_or_another_walker_completes_nothing(world):
    start = MoveStarted("me", 5, HERE, THERE, THERE)
    assert not completions(feed(world, start, MoveEnded("me", 4, NEAR), MoveEnded("you", 5, THERE)))
    assert (world.tile, world.motion.moving) == (HERE, True)


def test_a_continuation_that_is_never_walked_does_not_hide_the_end_of_the_leg(world):
    leg = MoveStarted("me", 1, HERE, NEAR, THERE)
    continuation = MoveStarted("me", 2, NEAR, THERE, THERE, continuation=True)
    assert completions(feed(world, leg, continuation, MoveStepped("me", 2, NEAR))) == [NEAR]


def test_news_of_a_resource_is_given_once_and_its_respawn_time_is_learnt(world):
    gone, back = packets.ResourceChanged("rock", True), packets.ResourceChanged("rock", False)
    feed(world, packets.EntitiesAdded((ROCK,)))
    assert feed(world, gone, gone, now=10) == [events.ResourceDepleted("rock")]
    assert world.around.wait_for(ROCK, 10) > 48
    assert feed(world, back, back, now=12.4) == [events.ResourceRespawned("rock")]
    feed(world, gone, now=20)
    assert 2.4 < world.around.wait_for(ROCK, 20) < 5


def test_a_resource_found_used_up_teaches_no_respawn_time(world):
    feed(world, packets.EntitiesAdded((evolve(ROCK, depleted=True),)))
    back = packets.ResourceChanged("rock", False)
    assert feed(world, back, now=3) == [events.ResourceRespawned("rock")]
    assert world.around.respawn_seconds(ROCK) == 48


def test_a_renamed_resource_is_known_by_its_yield():
    pine = Entity("pine", "resource", NEAR, "tree_pineDead", "woodcutting", yields=("logs",))
    assert resource_facts(pine).id == "tree_normal"
    assert resource_facts(Entity("odd", "resource", NEAR, "herb", yields=("leaf",))) is None


def test_sightings_never_move_the_places_on_the_map(world):
    mapped = (packets.Place("npc", "torvin", THERE),)
    feed(world, packets.Welcome("60a03f49", places=mapped))
    feed(world, packets.EntitiesAdded((Entity("npc_1", "npc", NEAR, "torvin"),)))
    assert tuple(world.around.places("npc")) == mapped


def test_an_award_that_several_packets_repeat_is_one_event(world):
    feed(world, packets.SkillsListed({"mining": 0}))
    award = (packets.SkillsListed({"mining": 17}), packets.XpDropped("mining", 17, 17, HERE))
    assert feed(world, *award, *award) == [events.XpGained("mining", 17)]


def test_the_late_closing_of_a_bank_that_we_closed_is_no_event(world):
    closed = packets.InterfaceClosed("bank", "distance")
    world.note(OpenBank("chest"))
    assert feed(world, closed) == [events.ShutOut("distance")]
    world.note(CloseBank())
    assert feed(world, closed) == []


def test_a_weapon_that_left_the_bag_at_our_request_is_in_hand(world):
    feed(world, packets.InventoryListed((Stack("bronze_shortsword", 1),), 0))
    world.note(Equip("bronze_shortsword", 0))
    feed(world, packets.InventoryListed((), 0))
    assert world.worn == {"weapon": "bronze_shortsword"}


@pytest.mark.parametrize(
    "other_way_out", [DepositAll(), packets.HealthReported(0, 10, alive=False), packets.Welcome("")]
)
def test_a_weapon_that_was_never_wielded_is_not_in_hand_once_it_leaves(world, other_way_out):
    armed = packets.InventoryListed((Stack("bronze_shortsword", 1),), 0)
    feed(world, armed)
    world.note(Equip("bronze_shortsword", 0))
    if isinstance(other_way_out, packets.Packet):
        feed(world, other_way_out)
    else:
        world.note(other_way_out)
    feed(world, armed, packets.InventoryListed((), 0))
    assert world.worn == {}


def test_the_oldest_sightings_give_way_at_the_limit(world, monkeypatch):
    monkeypatch.setattr(surroundings, "MAX_ENTITIES", 3)
    feed(world, packets.EntitiesAdded(tuple(Entity(str(n), "item", HERE) for n in range(5))))
    assert [item.id for item in world.around.of_type("item")] == ["2", "3", "4"]


def test_invented_names_stop_being_kept_at_the_limit(world, monkeypatch):
    monkeypatch.setattr(bounded, "MAX_NAMES", 2)
    for n, name in enumerate("abcda"):
        feed(world, packets.SkillsListed({name: n}), packets.QuestStarted(name))
        feed(world, packets.QuestProgressed("a", "stage", {name: n}))
    assert world.xp == world.quests["a"].counters == {"a": 4, "b": 1}
    assert list(world.quests) == ["a", "b"]


def test_a_recorded_fight_reads_as_a_kill_a_death_and_a_grave(shared):
    world, seen = WorldView(), []
    for now, packet in trace_packets(shared / "traces/60a03f49/combat.jsonl.gz").packets:
        seen += [type(event) for event in world.apply(packet, now)]
    milestones = (events.MobDied, events.Died, events.Respawned)
    assert tuple(kind for kind in seen if kind in milestones) == milestones
    assert world.grave.tile == Tile(-3, 6)
