"""How a fight would go, and whether we are in one."""

import math

from attrs import evolve

from hyperscape.facts import MOBS, TICK, Fighter, Mob, damage_per_swing, level_for_xp
from hyperscape.packets import Entity
from hyperscape.view import WorldView
from states.kit import heals, wielded
from states.mind import Mind
from states.places import sighted

UNDER_ATTACK_SECONDS = 6.0
"""A mob swings every 2.4 s, and one packet can be lost."""
ESCAPE_STEPS = 6
BAD_LUCK = 1.5
"""A fight is taken on only if we would survive this many times its expected damage."""
LOOK_AHEAD_XP = 200
MOST_FOOD = 12


def fighter(world: WorldView, style: str) -> Fighter:
    attack, strength, defense = map(world.level, ("attack", "strength", "defense"))
    return Fighter(attack, strength, defense, wielded(world), style)


def mob_facts(entity: Entity) -> Mob | None:
    """Outside town, mobs of one kind come in several levels, which their health betrays."""
    if (mob := MOBS.get(entity.kind)) is None:
        return None
    return mob.at_level(mob.level + max(0, math.ceil((entity.health - mob.health) / 10)))


def best_style(world: WorldView, mob: Mob) -> str:
    """The style that kills fastest, now and after the levels that it will soon bring."""

    def damage(style: str, skill: str) -> float:
        now = fighter(world, style)
        level = level_for_xp(world.xp.get(skill, 0) + LOOK_AHEAD_XP)
        soon = evolve(now, attack=level) if skill == "attack" else evolve(now, strength=level)
        return damage_per_swing(now, mob.fighter) + damage_per_swing(soon, mob.fighter)

    stronger = damage("aggressive", "strength") > damage("accurate", "attack")
    return "aggressive" if stronger else "accurate"


def fight_seconds(world: WorldView, mob: Mob) -> float:
    us = fighter(world, best_style(world, mob))
    return mob.health / damage_per_swing(us, mob.fighter) * us.weapon.speed * TICK


def fight_damage(world: WorldView, mob: Mob) -> float:
    """The health that one kill is expected to cost."""
    swings = fight_seconds(world, mob) / (mob.fighter.weapon.speed * TICK)
    return swings * damage_per_swing(mob.fighter, fighter(world, "accurate"))


def flee_health(world: WorldView) -> int:
    return max(3, round(0.3 * world.max_health))


def is_beatable(world: WorldView, mob: Mob | None) -> bool:
    """With full health and a bite or two, that is."""
    return mob is not None and fight_damage(world, mob) <= 1.2 * world.max_health


def beatable_mobs(mind: Mind, kind: str | None = None) -> list[Entity]:
    """Those in sight that are not benched, nearest first."""
    mobs = sighted(mind.world, "mob", kind)
    return [m for m in mobs if not mind.is_benched(m.id) and is_beatable(mind.world, mob_facts(m))]


def is_fit(world: WorldView, mob: Mob | None) -> bool:
    food = sum(heals(item) * count for item, count in world.bag.counts.items())
    reserve = world.health - flee_health(world) + food
    return mob is not None and reserve >= BAD_LUCK * fight_damage(world, mob)


def under_attack(mind: Mind) -> bool:
    """Something that is still alive swung at us just now, about here."""
    blow, world = mind.world.blow, mind.world
    if mind.now - blow.time > UNDER_ATTACK_SECONDS:
        return False
    attacker = world.around.get(blow.attacker)
    is_alive = attacker is None or attacker.health > 0
    return is_alive and world.tile.steps_to(blow.tile) < ESCAPE_STEPS
