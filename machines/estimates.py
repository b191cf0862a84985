"""What things cost in time, at the present levels and with the present tools."""

import math

from hyperscape.facts import (
    RECIPES,
    RUN_SPEED,
    TICK,
    Activity,
    Recipe,
    Resource,
    Tool,
    source_of,
    success_chance,
)
from hyperscape.view import WorldView
from states.kit import carried_tool
from states.mind import Mind
from states.places import bank_tiles, known_tiles
from states.prospects import LOAD, banking_seconds, items_per_visit, sources, work_seconds

STINT = 25 * 60.0
"""Seconds that an offered goal is sized to take, so that the model is seldom asked."""
HAUL_SECONDS = 20.0
"""A load's way to a station and back, roughly."""


def gather_seconds(
    mind: Mind, resource: Resource, tool: Tool | None = None, *, meanwhile: float = 0.0
) -> float:
    """One item, over a long stint, without banking. Infinite if it cannot be gathered.

    `meanwhile` is the work that each item gives us on the spot, which shortens the wait.
    """
    work = work_seconds(mind.world, resource, tool)
    found = [source for _, source in sources(mind, [resource])] if work < math.inf else []
    if not found:
        return math.inf
    first, *others = sorted(found, key=lambda source: source.tile.steps_to(mind.world.tile))
    hop = min((first.tile.steps_to(other.tile) / RUN_SPEED for other in others), default=math.inf)
    items = items_per_visit(resource, work)
    wait = max(0.0, mind.world.around.respawn_seconds(first) - items * meanwhile)
    return work + (min(hop, wait) + 2 * TICK) / items


def gather_rate(mind: Mind, resource: Resource, tool: Tool | None = None) -> float:
    """XP a second, with the trips to the bank."""
    seconds = gather_seconds(mind, resource, tool)
    if seconds == math.inf:
        return 0.0
    banks = bank_tiles(mind.world)
    hauling = min(banking_seconds(source.tile, banks) for _, source in sources(mind, [resource]))
    return resource.xp / (seconds + hauling)


def can_work(world: WorldView, recipe: Recipe) -> bool:
    """We have the level, the tool and a place to do it."""
    has_tool = recipe.tool is None or carried_tool(world, recipe.tool) is not None
    has_station = recipe.station is None or bool(known_tiles(world, recipe.station))
    return has_tool and has_station and world.level(recipe.skill) >= recipe.level


def from_scratch(mind: Mind, item: str, meanwhile: float = 0.0) -> tuple[float, float]:
    """The seconds and the XP, in all skills, of getting one item with nothing in store."""
    if resource := source_of(item):
        return gather_seconds(mind, resource, meanwhile=meanwhile), resource.xp
    recipe = RECIPES.get(item)
    if recipe is None or not can_work(mind.world, recipe):
        return math.inf, 0.0
    seconds, xp = recipe.seconds + (HAUL_SECONDS / LOAD if recipe.station else TICK), 0.0
    on_the_spot = 0.0 if recipe.station else seconds
    for part, count in recipe.inputs.items():
        part_seconds, part_xp = from_scratch(mind, part, on_the_spot)
        seconds, xp = seconds + count * part_seconds, xp + count * part_xp
    chance = success_chance(recipe, mind.world.level(recipe.skill))
    return seconds / chance, xp / chance + recipe.xp


def best_recipe(mind: Mind, activity: Activity) -> Recipe | None:
    """The one that gives most XP a second from scratch. None if none can be made."""
    costs = [(from_scratch(mind, r.product), r) for r in RECIPES.values() if r.activity == activity]
    rates = [(xp / seconds, recipe) for (seconds, xp), recipe in costs if seconds < math.inf]
    return max(rates, key=lambda rate: rate[0])[1] if rates else None
