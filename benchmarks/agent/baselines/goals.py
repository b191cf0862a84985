"""The baselines' goals: when each is over, its next action, and the XP that it should bring."""

import math
from collections.abc import Iterator

from attrs import frozen

from benchmarks.agent.baselines.actions import PERIOD, Actor
from benchmarks.agent.baselines.client import Script
from hyperscape.facts import (
    LAMP_XP,
    MOBS,
    RECIPES,
    RESOURCES,
    RUN_SPEED,
    Recipe,
    kill_xp,
    success_chance,
)
from hyperscape.packets import Entity
from hyperscape.view import WorldView, resource_facts
from hyperscape.view.quests import COMPLETED, READY
from states.odds import fight_damage, fight_seconds
from states.places import bank_tiles, sighted
from states.processing import sets_in_bag
from states.prospects import banking_seconds, items_per_visit, work_seconds

GATHERING = ("woodcutting", "mining", "fishing")
RESOURCE_RANGE = 40.0
ERRAND_SECONDS = 30.0
"""What a walk to a station or a quest giver is reckoned to take."""
HEALING_SECONDS = 60.0
FLEE_BELOW = 0.3

_STYLES = {"attack": "accurate", "strength": "aggressive", "defense": "defensive"}


class Goal:
    def is_over(self, actor: Actor) -> bool:
        raise NotImplementedError

    def act(self, actor: Actor) -> Script:
        """The action that Hyperscape's prompt recommends for it."""
        raise NotImplementedError

    def xp_per_second(self, actor: Actor) -> float:
        raise NotImplementedError

    def repeats(self, actor: Actor) -> bool:
        """Whether the short-circuit that repeats a resource applies."""
        return False


@frozen
class Gather(Goal):
    skill: str
    level: float = math.inf
    item: str | None = None

    def is_over(self, actor: Actor) -> bool:
        return actor.world.level(self.skill) >= self.level

    def act(self, actor: Actor) -> Script:
        if resource := self._best(actor)[1]:
            yield from actor.gather(resource)

    def xp_per_second(self, actor: Actor) -> float:
        return self._best(actor)[0]

    def repeats(self, actor: Actor) -> bool:
        here = actor.world.tile
        return actor.last_action == "gather" and any(
            here.metres_to(entity.tile) <= RESOURCE_RANGE for _, entity in self._rates(actor)
        )

    def _best(self, actor: Actor) -> tuple[float, Entity | None]:
        return max(self._rates(actor), key=lambda rated: rated[0], default=(0.0, None))

    def _rates(self, actor: Actor) -> Iterator[tuple[float, Entity]]:
        world = actor.world
        banks = bank_tiles(world)
        works = {
            resource.id: work_seconds(world, resource)
            for resource in RESOURCES.values()
            if resource.skill == self.skill and self.item in (None, resource.item)
        }
        for entity in world.around.of_type("resource"):
            work = works.get(entity.kind, math.inf)
            if work < math.inf and not world.around.wait_for(entity, actor.now):
                resource = resource_facts(entity)
                assert resource
                items = items_per_visit(resource, work)
                delay = world.tile.steps_to(entity.tile) / RUN_SPEED
                delay += 0 if entity.id == actor.target else PERIOD / 2
                seconds = delay + items * (work + banking_seconds(entity.tile, banks))
                yield items * resource.xp / seconds, entity


@frozen
class Process(Goal):
    """Burn, cook, smelt or smith what is in the bag, until the level or until it runs out."""

    skill: str
    level: int

    def is_over(self, actor: Actor) -> bool:
        return actor.world.level(self.skill) >= self.level or not self._recipe(actor.world)

    def act(self, actor: Actor) -> Script:
        if recipe := self._recipe(actor.world):
            yield from actor.make(recipe, sets_in_bag(actor.world, recipe))

    def xp_per_second(self, actor: Actor) -> float:
        recipe = self._recipe(actor.world)
        return _making_rate(actor.world, recipe, sets_in_bag(actor.world, recipe)) if recipe else 0

    def _recipe(self, world: WorldView) -> Recipe | None:
        possible = (
            recipe
            for recipe in RECIPES.values()
            if recipe.skill == self.skill
            and recipe.level <= world.level(self.skill)
            and sets_in_bag(world, recipe)
        )
        return max(possible, key=lambda recipe: recipe.xp, default=None)


@frozen
class Fight(Goal):
    """Train a melee skill on goblins, the only mobs of the map."""

    skill: str
    level: float = math.inf

    def is_over(self, actor: Actor) -> bool:
        return actor.world.level(self.skill) >= self.level or is_weak(actor.world)

    def act(self, actor: Actor) -> Script:
        alive = (mob for mob in sighted(actor.world, "mob", "goblin") if mob.health)
        if mob := min(alive, key=lambda mob: mob.id != actor.target, default=None):
            yield from actor.attack(mob, _STYLES[self.skill])

    def xp_per_second(self, actor: Actor) -> float:
        world, goblin = actor.world, MOBS["goblin"]
        healing = 0 if "shrimp" in world.bag else fight_damage(world, goblin) * HEALING_SECONDS
        seconds = fight_seconds(world, goblin) + healing + PERIOD / 2
        return sum(kill_xp(goblin, _STYLES[self.skill]).values()) / seconds


@frozen
class Quest(Goal):
    """Work through the stages of a quest that has been accepted, and hand it in."""

    id: str

    def is_over(self, actor: Actor) -> bool:
        record = actor.world.quests[self.id]
        must_fight = any(stage.type == "kill" for stage in record.pending)
        return record.status == COMPLETED or (must_fight and is_weak(actor.world))

    def act(self, actor: Actor) -> Script:
        record = actor.world.quests[self.id]
        if record.status == READY or not record.pending:
            yield from actor.hand_in(self.id)
        elif (stage := record.pending[0]).type == "kill":
            yield from Fight(weakest_melee_skill(actor.world)).act(actor)
        else:
            yield from _obtain(actor, stage.target, record.remaining(stage))

    def xp_per_second(self, actor: Actor) -> float:
        """That of its slowest stage."""
        rates = [LAMP_XP / ERRAND_SECONDS]
        for stage in actor.world.quests[self.id].pending:
            if stage.type == "kill":
                rates.append(Fight("attack").xp_per_second(actor))
            elif stage.target in RECIPES:
                rates.append(_making_rate(actor.world, RECIPES[stage.target], stage.count))
            else:
                rates.append(_gathering(stage.target).xp_per_second(actor))
        return min(rates)


def is_weak(world: WorldView) -> bool:
    return world.health <= FLEE_BELOW * world.max_health and "shrimp" not in world.bag


def weakest_melee_skill(world: WorldView) -> str:
    return min(_STYLES, key=world.level)


def _gathering(item: str) -> Gather:
    return Gather(next(r.skill for r in RESOURCES.values() if r.item == item), item=item)


def _obtain(actor: Actor, item: str, count: int) -> Script:
    """One action toward so many more of an item. Its materials are got for a whole batch."""
    world, recipe = actor.world, RECIPES.get(item)
    if recipe is None:
        yield from _gathering(item).act(actor)
        return
    tries = math.ceil(count / success_chance(recipe, world.level(recipe.skill)))
    sets = sets_in_bag(world, recipe)
    if sets >= tries or (sets and actor.last_action == item):
        yield from actor.make(recipe, sets if recipe.activity == "cooking" else min(sets, tries))
    else:
        part, each = min(recipe.inputs.items(), key=lambda need: world.bag[need[0]] / need[1])
        yield from _obtain(actor, part, tries * each - world.bag[part])


def _making_rate(world: WorldView, recipe: Recipe, sets: int) -> float:
    each = recipe.seconds + ERRAND_SECONDS / sets if recipe.station else PERIOD
    return recipe.xp * success_chance(recipe, world.level(recipe.skill)) / each
