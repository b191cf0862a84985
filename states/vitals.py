"""Eating when hurt, whatever else is going on."""

from hsm import State
from hyperscape.events import HealthChanged, InventoryChanged
from hyperscape.requests import Eat
from states.kit import best_food
from states.mind import Mind

BITE_SECONDS = 2.4
"""The server wants three ticks between bites."""


def vitals_region() -> State[Mind]:
    vitals = State[Mind]("vitals")
    checking = vitals.state("checking")
    watching = vitals.state("watching")
    eating = vitals.state("eating", enter=eat)

    checking.always(when=needs_food, to=eating)
    checking.always(to=watching)
    watching.on((HealthChanged, InventoryChanged), when=needs_food, to=eating)
    eating.after(BITE_SECONDS, to=checking)
    return vitals


def needs_food(mind: Mind) -> bool:
    """Half our health is gone, and there is food in the bag."""
    world = mind.world
    return 0 < 2 * world.health <= world.max_health and best_food(world.bag.counts) is not None


def eat(mind: Mind) -> None:
    if food := best_food(mind.world.bag.counts):
        mind.send(Eat(food, mind.world.bag.slot_of(food)))
