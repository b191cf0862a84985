"""Mobs and the melee formulas."""

from collections.abc import Mapping

from attrs import evolve, frozen

from hyperscape.facts.items import UNARMED, Weapon

STYLES: Mapping[str, tuple[str, ...]] = {
    "accurate": ("attack",),
    "aggressive": ("strength",),
    "defensive": ("defense",),
    "controlled": ("attack", "strength", "defense"),
}
"""The skills that each melee style trains. The first two also add 3 levels to their skill."""

_STYLE_BONUSES = {"accurate": (3, 0), "aggressive": (0, 3), "controlled": (1, 1)}


@frozen
class Fighter:
    """Either side of a fight. The defaults are a new character."""

    attack: int = 1
    strength: int = 1
    defense: int = 1
    weapon: Weapon = UNARMED
    style: str = "accurate"


@frozen
class Mob:
    id: str
    level: int
    health: int
    attack: int
    strength: int
    defense: int
    respawn_ticks: int
    coins: int = 0
    """Its usual drop, give or take a quarter. Every mob also leaves bones."""
    aggressive: bool = False
    wander: int = 5
    leash: int = 7
    """It gives up on a target more than this and one tile from where it spawned."""

    @property
    def fighter(self) -> Fighter:
        """Every one of these swings as often as an unarmed player."""
        return Fighter(self.attack, max(1, self.strength // 2), self.defense)

    def at_level(self, level: int) -> Mob:
        """Outside town a mob spawns at one of several levels, each worth 10 health."""
        up = level - self.level
        return evolve(
            self,
            level=level,
            health=max(1, self.health + 10 * up),
            attack=max(1, self.attack + up),
            strength=max(1, self.strength + 2 * up),
            defense=max(1, self.defense + up),
        )


MOBS: Mapping[str, Mob] = {
    mob.id: mob
    for mob in (
        # id, level, health, attack, strength, defense, respawn
        Mob("goblin", 2, 5, 1, 1, 1, 35, coins=5),
        Mob("cow", 2, 8, 1, 1, 1, 25, wander=4, leash=6),
        Mob("bandit", 7, 10, 5, 5, 4, 40, coins=5, aggressive=True),
        Mob("barbarian", 14, 17, 11, 12, 10, 45, coins=10, aggressive=True),
        Mob("guard", 21, 22, 19, 18, 18, 50, coins=15, wander=4),
    )
}


def hit_chance(attacker: Fighter, defender: Fighter) -> float:
    """The chance that a swing connects. It may still roll no damage.

    Neither armour nor the weapon's attack bonus counts: the server reads a stab, slash or crush
    bonus, which no weapon has.
    """
    attack = (attacker.attack + 8 + _STYLE_BONUSES.get(attacker.style, (0, 0))[0]) * 64
    defense = (defender.defense + 9) * 64
    if attack > defense:
        return 1 - (defense + 2) / (2 * (attack + 1))
    return attack / (2 * (defense + 1))


def max_hit(attacker: Fighter) -> int:
    strength = attacker.strength + 8 + _STYLE_BONUSES.get(attacker.style, (0, 0))[1]
    return int(0.5 + strength * (attacker.weapon.strength_bonus + 64) / 640)


def damage_per_swing(attacker: Fighter, defender: Fighter) -> float:
    """The mean, misses included. A swing that connects rolls evenly from 0 to `max_hit`."""
    return hit_chance(attacker, defender) * max_hit(attacker) / 2


def kill_xp(mob: Mob, style: str) -> dict[str, int]:
    """Experience by skill. It all comes with the kill."""
    share = int(1.33 * mob.health)
    each = share if style == "controlled" else 4 * mob.health
    return dict.fromkeys(STYLES[style], each) | {"constitution": share}
