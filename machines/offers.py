"""The quests, skills and fights that are possible now, each with its end, time and XP."""

import math
from collections.abc import Iterator
from typing import get_args

from hyperscape.facts import (
    GATHERING_SKILLS,
    LAMP_XP,
    MAX_LEVEL,
    MOBS,
    QUESTS,
    RECIPES,
    Activity,
    Stage,
    kill_xp,
    level_for_xp,
    resources_for,
    xp_for_level,
)
from hyperscape.view import WorldView
from hyperscape.view.quests import COMPLETED
from machines.estimates import STINT, best_recipe, from_scratch, gather_rate
from machines.goals import FOOD, Fight, Gather, Practise, Quest
from states.goal import Offer
from states.kit import heals
from states.mind import Mind
from states.odds import beatable_mobs, fight_damage, fight_seconds, mob_facts
from states.places import sighted

QUEST_ERRANDS_SECONDS = 60.0
REST_SECONDS = 60.0
"""For one point of health."""


def quest_offers(mind: Mind) -> Iterator[Offer]:
    """The peaceful quests as one offer and those with fighting as another, where possible."""
    open_quests = [q for q in QUESTS if mind.world.quests.status(q) not in (None, COMPLETED)]
    costs = {q: _quest_cost(mind, q) for q in open_quests if not mind.is_benched(Quest(q).topic)}
    for name, fights in (("tool_quests", False), ("combat_quest", True)):
        quests = [q for q in costs if QUESTS[q].needs_a_fight == fights and costs[q][0] < math.inf]
        if quests:
            seconds, xp = map(sum, zip(*(costs[quest] for quest in quests), strict=True))
            yield Offer(
                name,
                tuple(map(Quest, quests)),
                f"finish {len(quests)}",
                minutes=seconds / 60,
                xp=round(xp),
                unlocks="XP lamps",
                risk="fighting" if fights else "",
            )


def skilling_offers(mind: Mind) -> Iterator[Offer]:
    for skill in GATHERING_SKILLS:
        yield from _gathering_offer(mind, skill)
    for activity in get_args(Activity):
        if activity != "smelting":  # smithing trains the same skill, better
            yield from _practice_offer(mind, activity)


def combat_offers(mind: Mind) -> Iterator[Offer]:
    world = mind.world
    mob = next(filter(None, map(mob_facts, beatable_mobs(mind))), None)
    if mob is None:
        return
    damage, xp = fight_damage(world, mob), kill_xp(mob, "accurate")
    seconds_to_heal = min(REST_SECONDS, from_scratch(mind, FOOD)[0] / heals(FOOD))
    each = fight_seconds(world, mob) + damage * seconds_to_heal
    skill = max("attack", "strength", key=lambda skill: world.xp.get(skill, 0))
    if found := _stint(world, skill, xp["attack"] / each):
        level, seconds = found
        yield Offer(
            "combat",
            (Fight(mob.id, level),),
            f"{mob.id}s to level {level}",
            minutes=seconds / 60,
            xp=round(sum(xp.values()) * seconds / each),
            risk=f"fighting, {damage:.0f} health a kill",
        )


def _gathering_offer(mind: Mind, skill: str) -> Iterator[Offer]:
    resources = resources_for(skill)
    rate = max(gather_rate(mind, resource) for resource in resources)
    if found := _stint(mind.world, skill, rate):
        level, seconds = found
        unlocked = [r for r in resources if mind.world.level(skill) < r.level <= level]
        yield Offer(
            skill,
            (Gather(skill, level=level),),
            f"to level {level}",
            minutes=seconds / 60,
            xp=round(rate * seconds),
            unlocks=unlocked[-1].name.lower() if unlocked else "",
        )


def _practice_offer(mind: Mind, activity: Activity) -> Iterator[Offer]:
    if (recipe := best_recipe(mind, activity)) is None:
        return
    each, xp_in_all_skills = from_scratch(mind, recipe.product)
    parts_xp = sum(RECIPES[part].xp * n for part, n in recipe.inputs.items() if part in RECIPES)
    if found := _stint(mind.world, recipe.skill, (recipe.xp + parts_xp) / each):
        level, seconds = found
        yield Offer(
            activity,
            (Practise(activity, level),),
            f"to level {level}",
            minutes=seconds / 60,
            xp=round(xp_in_all_skills * seconds / each),
        )


def _stint(world: WorldView, skill: str, rate: float) -> tuple[int, float] | None:
    """The level that a stint at this many XP a second leads to, and the seconds to reach it."""
    xp = world.xp.get(skill, 0)
    if not rate or world.level(skill) >= MAX_LEVEL:
        return None
    level = min(MAX_LEVEL, level_for_xp(xp + rate * STINT) + 1)
    return level, (xp_for_level(level) - xp) / rate


def _quest_cost(mind: Mind, quest: str) -> tuple[float, float]:
    """Seconds and XP. A stage whose yield a later one uses is paid for by that one."""
    stages = QUESTS[quest].stages
    used = {item for s in stages if s.target in RECIPES for item in RECIPES[s.target].inputs}
    seconds, xp = QUEST_ERRANDS_SECONDS, float(LAMP_XP)
    for stage in stages:
        if stage.target not in used:
            seconds_each, xp_each = _cost_of_one(mind, stage)
            seconds, xp = seconds + stage.count * seconds_each, xp + stage.count * xp_each
    return seconds, xp


def _cost_of_one(mind: Mind, stage: Stage) -> tuple[float, float]:
    if stage.type != "kill":
        return from_scratch(mind, stage.target)
    mob, in_sight = MOBS[stage.target], sighted(mind.world, "mob", stage.target)
    seconds = fight_seconds(mind.world, mob) if in_sight else math.inf
    return seconds, sum(kill_xp(mob, "accurate").values())
