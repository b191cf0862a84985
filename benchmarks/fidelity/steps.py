"""The steps that scripts are made of."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from benchmarks.fidelity.probe import Heard, Probe, Script, Tile, Wait, tile_of
from hyperscape.facts import BAG_SIZE, RESOURCES

Test = Callable[[Heard], bool]
_SETTLE = 1.5  # long enough for the packets that follow at the end of the next tick
_PATIENCE = 20.0
_HOP = 8
_DROPPED = 16


def named(name: str) -> Test:
    return lambda heard: heard.name == name


def saying(*texts: str) -> Test:
    return lambda heard: any(map(heard.says, texts))


def exchange(
    me: Probe, label: str, until: Test | None, request: str, /, **fields: object
) -> Script:
    """Sends a request and records all that follows, until a moment after the awaited packet."""
    start = len(me.own)
    me.send(request, **fields)
    answer = (yield Wait(_PATIENCE, until)) if until else None
    yield Wait(_SETTLE)
    me.exchanges.setdefault(label, me.own[start:])
    return answer


def episode(me: Probe, label: str, first: Test, last: Test) -> None:
    """Records the earliest run of packets that ends on `last`, from the `first` before it."""
    end = next((n for n, heard in enumerate(me.own) if last(heard)), 0)
    if starts := [n for n in range(end + 1) if first(me.own[n])]:
        me.exchanges.setdefault(label, me.own[starts[-1] : end + 1])


def sample_gaps(me: Probe, label: str, packets: list[Heard]) -> None:
    me.samples[label] += (later.time - earlier.time for earlier, later in pairwise(packets))


def log_in(me: Probe) -> Script:
    yield Wait(3 * _PATIENCE, named("snapshot"))
    me.send("characterCreate", name="Fidelity Probe")
    yield Wait(_PATIENCE, named("characterCreated"))
    entered = named("friendsListSync")
    if not (yield from exchange(me, "login", entered, "enterWorld", characterId=me.id)):
        raise TimeoutError("the server did not let a character into its world")
    yield from exchange(me, "client ready", named("entityModified"), "clientReady")


def move(tile: Tile, *, run: bool = True) -> dict[str, object]:
    return {"targetTile": {"x": tile[0], "z": tile[1]}, "runMode": run}


def travel(me: Probe, tile: Tile) -> Script:
    """Ends on the tile, or as near as the server will go.

    It goes in hops, since the time that a search blocks the server grows with distance squared.
    """
    tried = set()
    while me.tile != tile:
        (x, z), (goal_x, goal_z) = me.tile, tile
        hop = x + max(-_HOP, min(_HOP, goal_x - x)), z + max(-_HOP, min(_HOP, goal_z - z))
        leg = next((to for to in (hop, tile) if (me.tile, to) not in tried), None)
        if leg is None:
            break
        tried.add((me.tile, leg))
        me.send("moveRequest", **move(leg))
        if (yield Wait(4, named("tileMovementStart"))):
            yield Wait(_PATIENCE, named("tileMovementEnd"))
    yield Wait(_SETTLE)


def visit(me: Probe, **fields: object) -> Script:
    """Walks to the nearest entity with these fields, and gives it."""
    entity = me.find(**fields)[0]
    x, z = tile_of(entity["position"])
    yield from travel(me, (x + 1, z - 1))
    return entity


def approach(me: Probe, entity: dict[str, Any]) -> Script:
    """Spares the server its own search for a far target, which has no limit and stops its ticks."""
    if me.gap(entity) > _HOP:
        yield from travel(me, tile_of(entity["position"]))


def accept(me: Probe, quest: str, giver: str) -> Script:
    yield from visit(me, npcId=giver)
    yield from exchange(me, f"accept {quest}", named("questStarted"), "questAccept", questId=quest)


def gather(me: Probe, kind: str, until: float) -> Script:
    """Samples every roll, the time between rolls, and how long the resource stays used up."""
    skill, item = RESOURCES[kind].skill, RESOURCES[kind].item
    roll = saying("You fail to gather", "You get some")
    while me.now < until:
        if len(me.slots) == BAG_SIZE:
            for _ in range(_DROPPED):
                me.send("dropItem", itemId=item, slot=me.slot(item))
                yield Wait(_PATIENCE, named("inventoryUpdated"))
                yield Wait(0.3)
        node = me.find(resourceId=kind)[0]
        yield from approach(me, node)
        me.send("resourceInteract", resourceId=node["id"], runMode=True)
        rolls = []
        while me.now < until and (heard := (yield Wait(7, roll))):
            rolls.append(heard)
        sample_gaps(me, f"{skill}: seconds between rolls", rolls)
        me.samples[f"{skill}: chance of a roll"] += (h.says("You get some") for h in rolls)
    fell: dict[str, float] = {}
    for time, name, data in me.heard:
        if name == "resourceDepleted" and me.entities[data["resourceId"]]["resourceId"] == kind:
            fell.setdefault(data["resourceId"], time)
        elif name == "resourceRespawned" and data["resourceId"] in fell:
            me.samples[f"{skill}: seconds to respawn"].append(time - fell.pop(data["resourceId"]))
    episode(me, f"{skill}: a hit", named("inventoryUpdated"), saying("You get some"))
    episode(me, f"{skill}: a full bag", saying("too full"), saying("too full"))
