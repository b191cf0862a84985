"""Combat: arm, pick a mob that can be beaten, keep to it until it dies, and loot."""

from hyperscape.events import (
    EntitiesChanged,
    EquipmentChanged,
    InventoryChanged,
    MobDied,
    MobRespawned,
    Stepped,
    Struck,
    XpGained,
)
from hyperscape.facts import QUESTS, RESOURCES
from hyperscape.packets import Entity
from hyperscape.requests import Attack, Equip, SetStyle
from hyperscape.tiles import Tile
from hyperscape.view.quests import NOT_STARTED
from machines.estimates import gather_rate
from machines.goals import Bank, Collect, Defend, Fight, Quest, is_kill
from machines.offers import combat_offers
from machines.supplies import supply
from states.goal import Goal
from states.kit import better_weapon
from states.looting import loot
from states.mind import Destination, Mind
from states.odds import beatable_mobs, best_style, is_fit, mob_facts
from states.places import sighted
from states.prospects import IN_REACH
from states.talking import request
from states.task import LOCKED, GoalMachine, blame, goal_met
from states.walking import journey, stop

ARMING_PATIENCE = 5.5
SWING_PATIENCE = 6.0
BLOW_TIMEOUT = 20.0
DROP_DELAY = 0.7
REST = 30.0
MOB_BENCH = 60.0
SAFE_WORK = 5
"""Items to gather, while healing, before we look at our health again."""
_GEAR_NEWS = (EquipmentChanged, InventoryChanged)


def combat_machine() -> GoalMachine:
    combat = GoalMachine(
        "combat", Fight, Defend, offers=combat_offers, doc="Kills mobs, one at a time."
    )
    planning = combat.state("planning", enter=pick_mob)
    arming = combat.add(
        request("arming", send=equip, reply=_GEAR_NEWS, until=is_armed, patience=ARMING_PATIENCE)
    )
    resting = combat.state("resting")
    walking = combat.add(journey(to=the_mob))
    fighting = combat.state("fighting", exit=stop, tags={LOCKED})
    swinging = fighting.state("swinging", enter=attack)
    awaiting_drop = combat.state("awaiting_drop", enter=note_kill)
    looting = combat.add(loot(at=where_we_stand))
    done, failed = combat.done, combat.failed

    planning.always(when=goal_met, to=done)
    planning.always(unless=is_armed, to=arming)
    planning.always(when=no_mob, do=blame("no mob that can be beaten is in sight"), to=failed)
    combat.delegate(planning, weapon_elsewhere)
    combat.delegate(planning, recuperation)
    planning.always(unless=ready_to_fight, to=resting)
    planning.always(to=walking)
    arming.then(planning, otherwise=failed)
    resting.on(MobRespawned, to=planning)
    resting.after(REST, to=planning)
    walking.on_done(walking.done, to=fighting)
    walking.on_done(walking.failed, do=bench_mob, to=planning)
    swinging.after(SWING_PATIENCE, restart_on=(Struck, Stepped), to=swinging)
    fighting.on(XpGained, when=was_a_kill, to=awaiting_drop)
    fighting.on((MobDied, EntitiesChanged), when=mob_is_gone, to=awaiting_drop)
    fighting.after(BLOW_TIMEOUT, restart_on=Struck, do=bench_mob, to=planning)
    awaiting_drop.after(DROP_DELAY, to=looting)
    looting.on_done(to=combat.yielded)
    return combat


def is_armed(mind: Mind) -> bool:
    """No weapon in the bag is better than the one in hand."""
    return better_weapon(mind.world, mind.world.bag.counts) is None


def no_mob(mind: Mind) -> bool:
    """Not even a dead mob of the right kind is in sight."""
    return _mob(mind) is None


def ready_to_fight(mind: Mind) -> bool:
    """The mob is alive, and we have the health and food for it, or can get no more of either."""
    mob, world = _mob(mind), mind.world
    return bool(mob and mob.health) and (_is_fit(mind) or world.health == world.max_health)


def weapon_elsewhere(mind: Mind) -> Goal | None:
    """A better weapon lies in the bank, or comes with a quest that we have not begun."""
    world = mind.world
    if isinstance(mind.pursuit.goal, Defend):
        return None
    if better_weapon(world, world.owned()):
        return Bank()
    for quest in QUESTS.values():
        is_on_offer = world.quests.status(quest.id) == NOT_STARTED
        arms_us = is_on_offer and better_weapon(world, quest.grants)
        if arms_us and sighted(world, "npc", quest.giver):
            return Quest(quest.id, accept_only=True)
    return None


def recuperation(mind: Mind) -> Goal | None:
    """We are too weak for this fight: there is food to get, or safe work to do while healing."""
    if _is_fit(mind):
        return None
    if food := supply(mind):
        return food
    work = max(RESOURCES.values(), key=lambda resource: gather_rate(mind, resource))
    is_hurt = mind.world.health < mind.world.max_health
    return Collect(((work.item, SAFE_WORK),)) if is_hurt and gather_rate(mind, work) else None


def was_a_kill(mind: Mind, gain: XpGained) -> bool:
    """It is the XP that comes with a kill."""
    return is_kill(gain)


def mob_is_gone(mind: Mind) -> bool:
    """Our mob has died or vanished."""
    mob = _mob(mind)
    return mob is None or not mob.health


def pick_mob(mind: Mind) -> None:
    goal, world = mind.pursuit.goal, mind.world
    if isinstance(goal, Defend):
        mind.target = "" if mind.is_benched(goal.attacker) else goal.attacker
        return
    mobs = beatable_mobs(mind, mind.goal(Fight).mob)
    # Whichever is already fighting us comes first, and a dead one only if there is no other.
    mobs.sort(key=lambda mob: (not mob.health, mob.id != world.blow.attacker))
    mind.target = mobs[0].id if mobs else ""


def the_mob(mind: Mind) -> Destination | None:
    mob = _mob(mind)
    return Destination(mob.tile, reach=IN_REACH) if mob else None


def where_we_stand(mind: Mind) -> Tile:
    return mind.world.tile


def equip(mind: Mind) -> None:
    if weapon := better_weapon(mind.world, mind.world.bag.counts):
        mind.send(Equip(weapon.id, mind.world.bag.slot_of(weapon.id)))


def attack(mind: Mind) -> None:
    mob, world = _mob(mind), mind.world
    if mob and (facts := mob_facts(mob)) and (style := best_style(world, facts)) != world.style:
        mind.send(SetStyle(style))
    mind.send(Attack(mind.target))


def note_kill(mind: Mind) -> None:
    if mob := _mob(mind):
        mind.world.around.update(mob, mob.tile, health=0)  # the server may never say so
        mind.bench.pardon(mob.id)


def bench_mob(mind: Mind) -> None:
    mind.set_aside(mind.target, MOB_BENCH, "it could not be reached or hit")


def _is_fit(mind: Mind) -> bool:
    mob = _mob(mind)
    return isinstance(mind.pursuit.goal, Defend) or bool(mob and is_fit(mind.world, mob_facts(mob)))


def _mob(mind: Mind) -> Entity | None:
    return mind.world.around.get(mind.target)
