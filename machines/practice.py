"""Turns the practice of a processing skill into sub-goals, one batch at a time."""

import math

from hyperscape.facts import RECIPES, Recipe, source_of, success_chance
from machines.estimates import STINT, best_recipe, can_work, from_scratch
from machines.goals import Collect, Make, Practise
from machines.tools import upgrade
from states.goal import Goal, Origin
from states.kit import capacity
from states.mind import Mind

BARS_AT_A_TIME = 4
"""Bars come slowly, so a smith does not wait for a bagful."""


def next_step(mind: Mind, goal: Practise) -> Goal | None:
    """Use up what we own; else get a better hatchet, if that pays; else start from scratch."""
    hatchet = _hatchet_to_earn(mind) if goal.activity == "firemaking" else None
    return _batch_in_store(mind, goal) or hatchet or _fresh_batch(mind, goal)


def _still_to_make(mind: Mind, recipe: Recipe) -> float:
    """Before an order is met. After a goal of our own choosing, more of the same will follow."""
    done, total = mind.pursuit.progress(mind.world)
    if total is None or mind.pursuit.origin is not Origin.ORDER:
        return math.inf
    return math.ceil((total - done) / recipe.xp)


def _hatchet_to_earn(mind: Mind) -> Goal | None:
    """Logs that are burnt pay for no hatchet, so the coins have to be earned on purpose."""
    if (fire := best_recipe(mind, "firemaking")) is None:
        return None
    seconds_left = _still_to_make(mind, fire) * from_scratch(mind, fire.product)[0]
    return upgrade(mind, "woodcutting", earning_seconds=min(STINT, seconds_left))


def _fresh_batch(mind: Mind, goal: Practise) -> Goal | None:
    recipe = best_recipe(mind, goal.activity)
    if recipe is None:
        return None
    chance = success_chance(recipe, mind.world.level(recipe.skill))
    sets = math.ceil(min(capacity(mind.world), _still_to_make(mind, recipe) / chance))
    if recipe.station is None:
        return Collect(tuple((item, sets) for item in recipe.inputs), casual=True)
    most = sets if all(map(source_of, recipe.inputs)) else min(sets, BARS_AT_A_TIME)
    return _batch(mind, recipe, most)


def _batch_in_store(mind: Mind, goal: Practise) -> Make | None:
    """The best batch that needs no gathering, from the bag or else from the bank."""
    recipes = [
        r for r in RECIPES.values() if r.activity == goal.activity and can_work(mind.world, r)
    ]
    for stock in (mind.world.bag.counts, mind.world.owned()):
        for recipe in sorted(recipes, key=lambda recipe: -recipe.xp):
            if batch := _batch(mind, recipe, recipe.sets_in(stock)):
                return batch
    return None


def _batch(mind: Mind, recipe: Recipe, sets: int) -> Make | None:
    sets = min(sets, capacity(mind.world) // sum(recipe.inputs.values()))
    count = int(sets * success_chance(recipe, mind.world.level(recipe.skill)))
    return Make(recipe.product, count) if count else None
