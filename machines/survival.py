"""Fleeing, dying, and getting our things back."""

from hyperscape.events import InventoryChanged, Located, Respawned
from hyperscape.packets import Entity
from hyperscape.requests import LootGravestone, Respawn
from hyperscape.tiles import Tile
from machines.goals import Defend, Fight
from states.goal import Origin
from states.kit import best_food
from states.looting import loot
from states.mind import Destination, Mind
from states.odds import flee_health, is_fit, mob_facts, under_attack
from states.places import sighted
from states.talking import PATIENCE, request
from states.task import Task, push
from states.walking import journey, stop

FLIGHT = 20
"""Steps. A mob gives up about 8 from where it spawned."""
DANGER_BENCH = 120.0
RESPAWN_PATIENCE = 8.0
GRAVE_BENCH = 20.0
GRAVE_TRIES = 4
GRAVE_SECONDS = 3600.0
"""A stone stands for 15 minutes; what it held then lies on the ground for longer."""
ITEMS_ARRIVING = 1.5


def fleeing_machine() -> Task:
    return journey("fleeing", to=away_from_attacker)


def dead_machine() -> Task:
    dead = Task("dead", fold=True)
    waiting = dead.state("waiting")
    locating = dead.state("locating", enter=stop)  # the packet that says where can be lost

    waiting.on(Respawned, to=locating)
    waiting.after(RESPAWN_PATIENCE, do=ask_to_respawn, to=waiting)
    locating.on(Located, to=dead.done)
    locating.after(PATIENCE, to=dead.done)
    return dead


def recovering_machine() -> Task:
    recovering = Task("recovering", fold=True)
    walking = recovering.add(journey(to=the_grave))
    looking = recovering.state("looking")
    emptying = recovering.add(request("emptying_stone", send=loot_stone, reply=InventoryChanged))
    counting = recovering.state("counting")
    gleaning = recovering.add(loot("gleaning", at=grave_tile))

    walking.then(looking, otherwise=recovering.failed)
    looking.always(when=stone_stands, to=emptying)
    looking.always(to=gleaning)
    emptying.then(counting, otherwise=recovering.failed)
    counting.after(ITEMS_ARRIVING, restart_on=InventoryChanged, to=gleaning)
    gleaning.on_done(do=forget_grave, to=recovering.done)
    return recovering


def is_dead(mind: Mind) -> bool:
    """The character has died and not yet respawned."""
    return not mind.world.alive


def in_danger(mind: Mind) -> bool:
    """We are under attack and too weak to go on, or set upon by a mob that we cannot beat."""
    world = mind.world
    limit = flee_health(world) - (1 if best_food(world.bag.counts) else 0)  # a bite may yet do
    return under_attack(mind) and (world.health <= limit or (ambushed(mind) and not _can_win(mind)))


def ambushed(mind: Mind) -> bool:
    """A mob has just swung at us while we stood at peaceful work. Walking, we run on."""
    current, world = mind.agenda.current, mind.world
    is_fighting = current is not None and isinstance(current.goal, Fight | Defend)
    is_standing = not world.motion.moving
    return world.blow.time == mind.now and is_standing and not is_fighting and under_attack(mind)


def grave_waits(mind: Mind) -> bool:
    """Our things lie where we died, and fetching them has not just failed."""
    return has_grave(mind) and not mind.is_benched(_grave_name(mind))


def has_grave(mind: Mind) -> bool:
    grave = mind.world.grave
    if grave is None or mind.now - grave.since >= GRAVE_SECONDS:
        return False
    return mind.bench.strikes(_grave_name(mind)) < GRAVE_TRIES


def stone_stands(mind: Mind) -> bool:
    """Our gravestone is here."""
    return _stone(mind) is not None


def away_from_attacker(mind: Mind) -> Destination:
    here, attacker = mind.world.tile, mind.world.around.get(mind.world.blow.attacker)
    threat = attacker.tile if attacker and attacker.tile != here else Tile(here.x + 1, here.z)
    return Destination(here.toward(threat, -FLIGHT), reach=FLIGHT // 3)


def the_grave(mind: Mind) -> Destination:
    return Destination(grave_tile(mind))


def grave_tile(mind: Mind) -> Tile:
    return mind.world.grave.tile if mind.world.grave else mind.world.tile


def shun_place(mind: Mind) -> None:
    prospect = mind.prospect
    if prospect and prospect.tile.steps_to(mind.world.tile) <= 2:
        mind.set_aside(str(prospect), DANGER_BENCH, "a mob attacked us there")


def stand_ground(mind: Mind) -> None:
    push(mind, Defend(mind.world.blow.attacker), Origin.ERRAND)


def ask_to_respawn(mind: Mind) -> None:
    mind.send(Respawn())


def loot_stone(mind: Mind) -> None:
    if stone := _stone(mind):
        mind.send(LootGravestone(stone.id, mind.world.me))


def forget_grave(mind: Mind) -> None:
    if stone := _stone(mind):
        mind.world.around.remove(stone.id)
    mind.bench.pardon(_grave_name(mind))
    mind.world.grave = None


def bench_grave(mind: Mind) -> None:
    mind.set_aside(_grave_name(mind), GRAVE_BENCH, mind.problem)


def _grave_name(mind: Mind) -> str:
    """With its place, so that failures at one are not held against the next."""
    return f"the gravestone at {grave_tile(mind)}"


def _stone(mind: Mind) -> Entity | None:
    stones = sighted(mind.world, "headstone", mind.world.me)
    return stones[0] if stones and stones[0].tile.steps_to(mind.world.tile) <= 2 else None


def _can_win(mind: Mind) -> bool:
    attacker = mind.world.around.get(mind.world.blow.attacker)
    if attacker is None or mind.is_benched(attacker.id):
        return False
    return not Defend(attacker.id).is_over(mind.world) and is_fit(mind.world, mob_facts(attacker))
