"""Skilling: gather or process toward a level or a count."""

import math
from collections.abc import Iterator
from typing import get_args

from hyperscape.events import InventoryChanged, XpGained
from hyperscape.facts import (
    RECIPES,
    RESOURCES,
    Activity,
    Recipe,
    Resource,
    success_chance,
)
from machines.estimates import STINT, can_work, from_scratch, gather_rate, source_of, stint
from machines.goals import Collect, Gather, Make, Practise
from machines.supplies import supply
from machines.tools import upgrade
from states.gathering import gather
from states.goal import Goal, Offer, Origin
from states.kit import capacity
from states.mind import Mind
from states.processing import batch_is_over, process, sets_in_bag
from states.task import GoalMachine, goal_met

BARS_AT_A_TIME = 4
"""Bars come slowly, so a smith does not wait for a bagful."""


def skilling_machine() -> GoalMachine:
    skilling = GoalMachine(
        "skilling", Gather, Collect, Practise, Make, offers=offers, doc="Gathers and processes."
    )
    planning = skilling.state("planning")
    gathering = skilling.add(gather(wanted=wanted_resources, stopgaps=stopgap_resources))
    processing = skilling.add(process(job=current_job))

    planning.always(when=goal_met, to=skilling.done)
    skilling.delegate(planning, groundwork)
    planning.always(when=is_gathering_goal, to=gathering)
    planning.always(when=has_inputs, to=processing)
    planning.always(do=explain_lack, to=skilling.failed)
    gathering.on((InventoryChanged, XpGained), when=goal_met, to=skilling.done)
    gathering.on_done(gathering.done, when=one_visit_will_do, to=skilling.done)
    gathering.then(skilling.yielded, otherwise=skilling.failed)
    processing.on(XpGained, when=(goal_met, batch_is_over), to=skilling.done)
    processing.then(planning, otherwise=skilling.failed)
    return skilling


def is_gathering_goal(mind: Mind) -> bool:
    """The goal is woodcutting, mining or fishing."""
    return isinstance(mind.pursuit.goal, Gather | Collect)


def one_visit_will_do(mind: Mind) -> bool:
    """What we have can be put to use while the resource grows back."""
    return isinstance(goal := mind.pursuit.goal, Collect) and goal.casual


def has_inputs(mind: Mind) -> bool:
    """The bag holds the makings of at least one item that we can make."""
    if not isinstance(goal := mind.pursuit.goal, Make):
        return False
    recipe = RECIPES[goal.product]
    return can_work(mind.world, recipe) and sets_in_bag(mind.world, recipe) > 0


def groundwork(mind: Mind) -> Goal | None:
    """Something comes first: a level, a better tool, materials, or the choice of a batch."""
    match goal := mind.pursuit.goal:
        case Gather():
            level = min(resource.level for resource in wanted_resources(mind))
            if mind.world.level(goal.skill) < level:
                return Gather(goal.skill, level=level)
            return None if mind.agenda.on_errand else upgrade(mind, goal.skill)
        case Practise():
            hatchet = _hatchet_to_earn(mind) if goal.activity == "firemaking" else None
            return _batch_in_store(mind, goal) or hatchet or _fresh_batch(mind, goal)
        case Make() if can_work(mind.world, RECIPES[goal.product]):
            return supply(mind)
    return None


def wanted_resources(mind: Mind) -> list[Resource]:
    goal = mind.pursuit.goal
    assert isinstance(goal, Gather | Collect)
    return goal.resources(mind.pursuit.tally)


def stopgap_resources(mind: Mind) -> list[Resource]:
    wanted = wanted_resources(mind) if one_visit_will_do(mind) else []
    return [r for r in RESOURCES.values() if any(r.skill == w.skill and r != w for w in wanted)]


def current_job(mind: Mind) -> tuple[Recipe, int]:
    goal = mind.goal(Make)
    return RECIPES[goal.product], goal.count - mind.pursuit.tally["made"]


def explain_lack(mind: Mind) -> None:
    mind.problem = (
        f"the materials, the tool or the station to {mind.pursuit.goal} are not to be had"
    )


def offers(mind: Mind) -> Iterator[Offer]:
    world = mind.world
    for skill in dict.fromkeys(resource.skill for resource in RESOURCES.values()):
        rate = max(gather_rate(mind, r) for r in RESOURCES.values() if r.skill == skill)
        if found := stint(world, skill, rate):
            level, seconds = found
            better = [
                r
                for r in RESOURCES.values()
                if r.skill == skill and world.level(skill) < r.level <= level
            ]
            unlocks = better[-1].name.lower() if better else ""
            goal = Gather(skill, level=level)
            yield Offer(
                skill, (goal,), f"to level {level}", seconds / 60, round(rate * seconds), unlocks
            )
    for activity in get_args(Activity):
        recipe = _best_recipe(mind, activity)
        if recipe is None or activity == "smelting":  # smithing trains the same skill, better
            continue
        each, xp = from_scratch(mind, recipe.product)
        own_xp = recipe.xp + sum(
            RECIPES[i].xp * n for i, n in recipe.inputs.items() if i in RECIPES
        )
        if found := stint(world, recipe.skill, own_xp / each):
            level, seconds = found
            goals = (Practise(activity, level),)
            yield Offer(
                activity, goals, f"to level {level}", seconds / 60, round(xp * seconds / each)
            )


def _best_recipe(mind: Mind, activity: Activity) -> Recipe | None:
    costs = [(from_scratch(mind, r.product), r) for r in RECIPES.values() if r.activity == activity]
    rates = [(xp / seconds, recipe) for (seconds, xp), recipe in costs if seconds < math.inf]
    return max(rates, key=lambda rate: rate[0])[1] if rates else None


def _still_to_make(mind: Mind, recipe: Recipe) -> float:
    """Before an order is met. After a goal of our own choosing, more of the same will follow."""
    done, total = mind.pursuit.goal.progress(mind.world, mind.pursuit.tally)
    if total is None or mind.pursuit.origin is not Origin.ORDER:
        return math.inf
    return math.ceil((total - done) / recipe.xp)


def _hatchet_to_earn(mind: Mind) -> Goal | None:
    """Logs that are burnt pay for no hatchet, so the coins have to be earned on purpose."""
    if (fire := _best_recipe(mind, "firemaking")) is None:
        return None
    seconds_left = _still_to_make(mind, fire) * from_scratch(mind, fire.product)[0]
    return upgrade(mind, "woodcutting", earning_seconds=min(STINT, seconds_left))


def _fresh_batch(mind: Mind, goal: Practise) -> Goal | None:
    recipe = _best_recipe(mind, goal.activity)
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
            sets = min(stock[item] // count for item, count in recipe.inputs.items())
            if batch := _batch(mind, recipe, sets):
                return batch
    return None


def _batch(mind: Mind, recipe: Recipe, sets: int) -> Make | None:
    sets = min(sets, capacity(mind.world) // sum(recipe.inputs.values()))
    count = int(sets * success_chance(recipe, mind.world.level(recipe.skill)))
    return Make(recipe.product, count) if count else None
