"""Picking things up from the ground."""

from collections.abc import Callable

from hyperscape.events import EntitiesChanged, InventoryChanged
from hyperscape.facts import LAMP, TOOLS, sell_price
from hyperscape.packets import Entity
from hyperscape.requests import PickUp
from hyperscape.tiles import Tile
from states.mind import Destination, Mind
from states.places import sighted
from states.task import LOCKED, Task
from states.walking import journey

SCATTER = 3
"""Steps from the spot within which a drop lands."""
PICKUP_PATIENCE = 2.5
PICKUP_BENCH = 6.0
"""The server ignores a second try at the same item for five seconds."""
PICKUP_TRIES = 2


def loot(name: str = "looting", *, at: Callable[[Mind], Tile]) -> Task:
    """Pick up whatever is worth having around a spot. It cannot fail: the rest is left lying."""

    def spot_item(mind: Mind) -> None:
        items = (i for i in sighted(mind.world, "item") if i.tile.steps_to(at(mind)) <= SCATTER)
        mind.target = next((item.id for item in items if _is_wanted(mind, item)), "")

    looting = Task(name, fold=True)
    spotting = looting.state("spotting", enter=spot_item)
    walking = looting.add(journey(to=the_item))
    taking = looting.state("taking", enter=pick_up, tags={LOCKED})

    spotting.always(when=item_is_gone, to=looting.done)
    spotting.always(to=walking)
    walking.on_done(walking.done, to=taking)
    walking.on_done(walking.failed, do=leave_item, to=spotting)
    taking.on(InventoryChanged, do=forget_item, to=spotting)
    taking.on(EntitiesChanged, when=item_is_gone, to=spotting)
    taking.after(PICKUP_PATIENCE, do=leave_item, to=spotting)
    return looting


def item_is_gone(mind: Mind) -> bool:
    """Nothing that we want is lying there."""
    return mind.world.around.get(mind.target) is None


def the_item(mind: Mind) -> Destination | None:
    item = mind.world.around.get(mind.target)
    return Destination(item.tile) if item else None


def pick_up(mind: Mind) -> None:
    mind.send(PickUp(mind.target))


def forget_item(mind: Mind) -> None:
    mind.world.around.remove(mind.target)  # the news that it is gone can be lost


def leave_item(mind: Mind) -> None:
    mind.bench.add(mind.target, mind.now, PICKUP_BENCH, "it could not be picked up")


def _is_wanted(mind: Mind, item: Entity) -> bool:
    if mind.is_benched(item.id) or mind.bench.strikes(item.id) >= PICKUP_TRIES:
        return False
    is_valuable = item.kind in TOOLS or item.kind == LAMP or sell_price(item.kind) > 0
    return item.kind == "coins" or (is_valuable and mind.world.bag.free > 0)
