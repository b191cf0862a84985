"""Which resource pays best from here, counting walks, respawns, other players and bank trips."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from hyperscape.facts import RESOURCES, RUN_SPEED, TICK, Resource, Tool, gather_chance, roll_ticks
from hyperscape.packets import Entity, Place
from hyperscape.tiles import Tile
from hyperscape.view import WorldView, resource_facts
from states.kit import carried_tool
from states.mind import Mind, Prospect
from states.places import bank_tiles

NEARBY = 40.0
"""Metres within which a resource is taken without a thought of those beyond."""
IN_REACH = 20
"""Steps within which the server's own approach is never cut short."""
LOAD = 20
"""Items that one trip takes to the bank."""
BANKING_SECONDS = 3.0


def can_gather(world: WorldView, resource: Resource) -> bool:
    has_level = world.level(resource.skill) >= resource.level
    return has_level and carried_tool(world, resource.tool) is not None


def work_seconds(world: WorldView, resource: Resource, tool: Tool | None = None) -> float:
    """The mean time for one item while standing at the resource."""
    level = world.level(resource.skill)
    if level < resource.level or (tool := tool or carried_tool(world, resource.tool)) is None:
        return math.inf
    return roll_ticks(resource, tool) * TICK / gather_chance(resource, level, tool)


def items_per_visit(resource: Resource, work: float, rivals: int = 0) -> float:
    if resource.depletion:
        return 1 / resource.depletion / (1 + rivals)
    if resource.lifetime_ticks:
        return 2 + resource.lifetime_ticks * TICK / work  # the first log, and the one that fells
    return LOAD


def banking_seconds(tile: Tile, banks: Collection[Tile]) -> float:
    """One item's share of the trips to the bank."""
    steps = min(map(tile.steps_to, banks), default=0)
    return (2 * steps / RUN_SPEED + BANKING_SECONDS) / LOAD


def sources(mind: Mind, wanted: Collection[Resource]) -> Iterator[tuple[Resource, Entity | Place]]:
    """The entities of these kinds that are not benched; for a kind with none in sight, places."""
    around, kinds = mind.world.around, {resource.id for resource in wanted}
    unseen = kinds.copy()
    for entity in around.of_type("resource"):
        resource = resource_facts(entity)
        if resource and resource.id in kinds:
            unseen.discard(resource.id)
            if entity.level <= mind.world.level(resource.skill) and not mind.is_benched(entity.id):
                yield resource, entity
    for place in around.places("resource") if unseen else ():
        if place.kind in unseen and not mind.is_benched(f"{place.kind} at {place.tile}"):
            yield RESOURCES[place.kind], place


def appraise(mind: Mind, wanted: Collection[Resource]) -> list[Prospect]:
    """What one visit to each source would pay, from here and now."""
    world, here = mind.world, mind.world.tile
    usable = [resource for resource in wanted if can_gather(world, resource)]
    work = {resource.id: work_seconds(world, resource) for resource in usable}
    banks = bank_tiles(world)
    crowd = Counter(player.tile for player in world.around.of_type("player"))

    def visit(resource: Resource, source: Entity | Place) -> Prospect:
        tile, entity = source.tile, source if isinstance(source, Entity) else None
        wait = world.around.wait_for(entity, mind.now) if entity else 0.0
        rivals = sum(crowd.get(beside, 0) for beside in _neighbours(tile)) if crowd else 0
        items = items_per_visit(resource, work[resource.id], rivals)
        delay = max(wait, here.steps_to(tile) / RUN_SPEED) + TICK
        seconds = delay + items * (work[resource.id] + banking_seconds(tile, banks))
        rate = items * resource.xp / seconds
        return Prospect(resource, tile, entity.id if entity else None, wait, rate, rivals)

    return [visit(*source) for source in sources(mind, usable)]


def best_prospect(
    mind: Mind, wanted: Collection[Resource], stopgaps: Collection[Resource] = ()
) -> Prospect | None:
    """The best kind decides: its same target, one nearby, or other work until one is back."""
    here, last = mind.world.tile, mind.prospect
    prospects = appraise(mind, wanted)
    if not prospects:
        return None
    doubt = _doubt(mind.world, prospects)
    prospects.sort(key=lambda p: p.xp_per_second * (1 - doubt * mind.dice.random()), reverse=True)
    best = prospects[0]
    ready = [p for p in prospects if p.entity and not p.wait]
    nearby = [p for p in ready if p.resource == best.resource and here.metres_to(p.tile) <= NEARBY]
    same = [p for p in nearby if last and p.entity == last.entity]
    awaited = [p for p in prospects if p.resource == best.resource and p.wait]
    if stopgaps and awaited:
        others = (p for p in appraise(mind, stopgaps) if p.entity and not p.wait)
        ready += sorted(others, key=lambda prospect: -prospect.xp_per_second)
    fillers = (p for p in ready if any(_fills_wait(here, p, one) for one in awaited))
    return next(chain(same, nearby, fillers), best)


def _doubt(world: WorldView, prospects: list[Prospect]) -> float:
    """The share of a rate left to chance, so that bots that decide together do not choose alike."""
    if not world.around.of_type("player"):
        return 0.0
    rivals = sum(prospect.rivals for prospect in prospects)
    return max(0.1, 1 - 1 / math.sqrt(1 + rivals))


def _fills_wait(here: Tile, stopgap: Prospect, best: Prospect) -> bool:
    """Working there until the best respawns gains more than the walk back loses."""
    working = best.wait - here.steps_to(stopgap.tile) / RUN_SPEED - TICK
    returning = stopgap.tile.steps_to(best.tile) / RUN_SPEED
    return working * stopgap.xp_per_second > returning * best.xp_per_second


def _neighbours(tile: Tile) -> Iterator[Tile]:
    return (Tile(tile.x + dx, tile.z + dz) for dx, dz in ((1, 0), (-1, 0), (0, 1), (0, -1)))
