"""Melee between players and mobs."""

from math import ceil
from random import Random

from hyperscape.facts import REGENERATION_TICKS, STYLES, Fighter, hit_chance, kill_xp, max_hit
from hyperscape.sim import death, mobs, quests
from hyperscape.sim.accounts import Stack
from hyperscape.sim.agenda import COMBAT, UPKEEP, Script, once
from hyperscape.sim.counters import close_session
from hyperscape.sim.entities import Entity, Mob
from hyperscape.sim.movement import walk
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Request
from hyperscape.sim.terrain import beside
from hyperscape.sim.wire import packet, vector
from hyperscape.sim.world import World

# Each is rolled by itself, besides bones and coins.
# fmt: off
_DROPS = {
    "goblin": {
        "bronze_shortsword": 0.1, "bronze_dagger": 0.1, "bronze_longsword": 0.08,
        "bronze_full_helm": 0.08, "bronze_platelegs": 0.05, "bronze_kiteshield": 0.06,
        "leather_boots": 0.08, "leather_gloves": 0.08, "cape": 0.02, "gold_ring": 0.015,
        "uncut_sapphire": 0.02, "uncut_emerald": 0.005,
    },
    "bandit": {
        "bronze_scimitar": 0.1, "bronze_dagger": 0.08, "bronze_shortsword": 0.06,
        "iron_scimitar": 0.02, "iron_dagger": 0.02,
    },
    "barbarian": {
        "iron_scimitar": 0.1, "iron_dagger": 0.08, "iron_shortsword": 0.06,
        "iron_full_helm": 0.08, "steel_scimitar": 0.02,
    },
    "cow": {"cowhide": 1.0},
}
# fmt: on


def _roll(dice: Random, attacker: Fighter, defender: Fighter, health: int) -> int:
    if dice.random() >= hit_chance(attacker, defender):
        return 0
    return min(health, dice.randint(0, max_hit(attacker)))


def _show_blow(world: World, attacker: Entity, target: Entity, damage: int) -> None:
    sides = {"attackerId": attacker.id, "targetId": target.id}
    place = {"targetType": target.type, "position": vector(target.position)}
    world.wire.to_nearby(target.tile, packet("combatDamageDealt", **sides, damage=damage, **place))


def attack(player: Player, mob: Mob) -> None:
    if mob is player.target or not mob.health:
        return
    player.stop_fighting()
    player.stop_gathering()
    player.stop("moving", "smelting")
    player.target = mob
    _close_in(player, mob)
    player.begin("fighting", _fighting(player, mob), COMBAT)


def _close_in(player: Player, mob: Mob) -> None:
    walk(player, player.world.terrain.path_beside(player.tile, mob.tile), run=True)


def _fighting(player: Player, mob: Mob) -> Script:
    """Follows the mob without a time limit."""
    last_seen = mob.tile
    while mob.health:
        if beside(player.tile, mob.tile):
            player.stop("walking")
            if player.world.ticks.now >= player.next_swing:
                _swing(player, mob)
        elif mob.tile != last_seen or (player.engaged and not player.is_doing("walking")):
            _close_in(player, mob)
        last_seen = mob.tile
        yield 1
    player.stop_fighting()


def _swing(player: Player, mob: Mob) -> None:
    world, fighter, now = player.world, player.fighter, player.world.ticks.now
    speed = fighter.weapon.speed
    player.next_swing, player.fought_at = now + speed, now
    player.emote = "sword_swing" if "weapon" in player.character.equipment else "combat"
    player.show(e=player.emote, c=True, ct=None)
    player.begin("recovering", once(lambda: player.show_emote("idle")), UPKEEP, after=speed - 1)
    damage = _roll(world.dice, fighter, mob.kind.fighter, mob.health)
    mob.health -= damage
    world.touch(player)
    world.touch(mob)
    if not mob.health:
        _kill(player, mob, damage)
        return
    _show_blow(world, player, mob, damage)
    if player.engaged:
        player.tell(f"You hit the {mob.name} for {damage} damage!", "combat")
    else:
        player.engaged = True
        player.send("combatFaceTarget", playerId=player.id, targetId=mob.id)
        player.show(c=True, ct=mob.id)
    if mob.target is None:
        mob.target, mob.next_swing = player, max(mob.next_swing, now + 1)
        mobs.rouse(world, mob, strike)


def _kill(player: Player, mob: Mob, damage: int) -> None:
    world, kind = player.world, mob.kind
    player.stop("fighting")
    player.target, player.engaged = None, False
    player.show(c=False, ct=None)
    quests.count(player, "kill", kind.id)
    for skill, xp in kill_xp(kind, player.character.style).items():
        player.gain_xp(skill, xp)
    _show_blow(world, player, mob, damage)
    loot = [Stack("bones")]
    if kind.coins:
        loot.append(Stack("coins", world.dice.randint(kind.coins * 3 // 4, kind.coins * 5 // 4)))
    odds = _DROPS.get(kind.id, {})
    loot += (Stack(item) for item, chance in odds.items() if world.dice.random() < chance)
    for stack in loot:
        world.drop(stack, mob.tile, ticks=death.LOOT_TICKS, owner=player.id)
    mob.state, mob.target = "dead", None
    mobs.rouse(world, mob, strike)


def strike(mob: Mob, player: Player) -> None:
    world, me = player.world, player.character
    damage = _roll(world.dice, mob.kind.fighter, player.fighter, me.health)
    player.fought_at = world.ticks.now
    player.stop("smelting")
    close_session(player, "combat")
    world.touch(mob)
    if damage == me.health:
        slay(player, blow=(mob, damage))
        return
    if damage:
        player.heal(-damage)
        world.touch(player)
    player.tell(f"The {mob.kind.id} hits you for {damage} damage!", "damage")
    _show_blow(world, mob, player, damage)
    if me.retaliates and player.target is None:
        player.stop_gathering()
        player.target, player.engaged = mob, True
        delay = ceil(player.fighter.weapon.speed / 2) + 1
        player.next_swing = max(player.next_swing, world.ticks.now + delay)
        player.show(c=True, ct=mob.id)
        player.begin("fighting", _fighting(player, mob), COMBAT)


def slay(player: Player, blow: tuple[Mob, int] | None = None) -> None:
    player.character.health = 0
    player.show(c=False, ct=None)
    player.send_vitals()
    player.send_vitals()
    player.show(c=False, ct=None)
    if blow:
        _show_blow(player.world, blow[0], player, blow[1])
    death.die(player)


def regenerate(world: World) -> Script:
    while True:
        yield REGENERATION_TICKS
        for player in world.players.values():
            if 0 < player.character.health < player.max_health and not player.in_combat:
                player.heal(1)


def _attack_mob(player: Player, request: Request) -> None:
    if mob := player.world.find(request.optional("mobId", str) or request.text("targetId"), Mob):
        attack(player, mob)


def send_style(player: Player, name: str, **state: object) -> None:
    styles = {style: {"id": style, "name": style.title()} for style in STYLES}
    current, available = styles[player.character.style], list(styles.values())
    player.send(name, playerId=player.id, currentStyle=current, availableStyles=available, **state)


def _change_style(player: Player, request: Request) -> None:
    old, new = player.character.style, request.text("newStyle")
    if new not in STYLES:
        player.tell(f"Invalid attack style: {new}", "error")
    elif new not in player.fighter.weapon.styles:
        refusal = f"{new.title()} style is not available for this weapon."
        player.tell(f"{refusal} Available: {', '.join(player.fighter.weapon.styles)}", "warning")
    else:
        player.character.style = new
        send_style(player, "attackStyleChanged", canChange=False, cooldownRemaining=0)
        player.tell(f"Attack style changed from {old.title()} to {new.title()}.")
        send_style(player, "attackStyleUpdate", canChange=True)


def _set_retaliation(player: Player, request: Request) -> None:
    enabled = request.required("enabled", bool)
    if enabled != player.character.retaliates:
        player.character.retaliates = enabled
        player.send("autoRetaliateChanged", enabled=enabled)
        player.tell(f"Auto retaliate: {'ON' if enabled else 'OFF'}")


HANDLERS = {
    "attackMob": _attack_mob,
    "changeAttackStyle": _change_style,
    "setAutoRetaliate": _set_retaliation,
}
