"""The one processing machine: firemaking, cooking, smelting and smithing."""

from collections.abc import Callable

from hyperscape.events import InventoryChanged, MovementComplete
from hyperscape.facts import Recipe
from hyperscape.requests import Cook, LightFire, Smelt, Smith
from hyperscape.view import WorldView
from states.mind import Batch, Destination, Mind
from states.places import nearest, sighted
from states.task import LOCKED, Task, blame
from states.tries import count_try, reset_tries, tries_left
from states.walking import journey, stop

ITEM_PATIENCE = 8.0
SETTLING = 1.3
"""XP and quest counters trail the last item, and after a fire the server steps us aside."""


def process(name: str = "processing", *, job: Callable[[Mind], tuple[Recipe, int]]) -> Task:
    """Make one batch from the bag. `job` names the recipe and the most that is wanted."""

    def size_batch(mind: Mind) -> None:
        recipe, wanted = job(mind)
        sets = sets_in_bag(mind.world, recipe)
        # A fire takes a request each, and cooking goes through all that there is.
        size = {"firemaking": 1, "cooking": sets}.get(recipe.activity, wanted)
        mind.batch = Batch(recipe, spare=max(0, sets - size))

    processing = Task(name, enter=(size_batch, reset_tries(name)))
    preparing = processing.state("preparing")
    walking = processing.add(journey(to=the_station))
    making = processing.state(
        "making", enter=(count_try(name), make), exit=break_off, tags={LOCKED}
    )
    settling = processing.state("settling", tags={LOCKED})

    preparing.always(when=needs_a_station, to=walking)
    preparing.always(to=making)
    walking.then(making, otherwise=processing.failed)
    making.on(InventoryChanged, when=batch_is_over, to=settling)
    making.after(ITEM_PATIENCE, restart_on=InventoryChanged, when=tries_left(name), to=making)
    making.after(
        ITEM_PATIENCE,
        restart_on=InventoryChanged,
        do=blame("nothing was made"),
        to=processing.failed,
    )
    settling.on(MovementComplete, to=processing.done)
    settling.after(SETTLING, to=processing.done)
    return processing


def sets_in_bag(world: WorldView, recipe: Recipe) -> int:
    return recipe.sets_in(world.bag.counts)


def needs_a_station(mind: Mind) -> bool:
    """The recipe is worked at a range, a furnace or an anvil."""
    return _batch(mind).recipe.station is not None


def batch_is_over(mind: Mind) -> bool:
    """The batch has used up its inputs."""
    return _left(mind) <= 0


def the_station(mind: Mind) -> Destination | None:
    return nearest(mind, _batch(mind).recipe.station or "")


def make(mind: Mind) -> None:
    recipe, bag = _batch(mind).recipe, mind.world.bag
    if batch_is_over(mind):
        return  # the server would not check, and would make the first item from nothing
    if recipe.activity == "firemaking":
        (logs,) = recipe.inputs
        if "tinderbox" in bag:
            mind.send(LightFire(logs, bag.slot_of(logs), bag.slot_of("tinderbox")))
    elif stations := sighted(mind.world, recipe.station or ""):
        station = stations[0]
        if recipe.activity == "cooking":
            mind.send(Cook(station.id, station.tile))
        else:
            work = Smelt if recipe.activity == "smelting" else Smith
            mind.send(work(recipe.product, station.id, _left(mind)))


def break_off(mind: Mind) -> None:
    if not batch_is_over(mind):
        stop(mind)


def _left(mind: Mind) -> int:
    batch = _batch(mind)
    return sets_in_bag(mind.world, batch.recipe) - batch.spare


def _batch(mind: Mind) -> Batch:
    assert mind.batch
    return mind.batch
