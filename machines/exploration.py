"""Exploration: visit the unseen points of a grid around the bank, and remember what is there."""

from collections.abc import Iterator

from hyperscape.facts import RUN_SPEED
from hyperscape.tiles import Tile
from machines.goals import Explore
from states.goal import Offer
from states.mind import Destination, Mind
from states.places import bank_tiles
from states.task import GoalMachine, goal_met
from states.walking import journey

SPACING = 40
RADIUS = 5
"""In points of the grid."""
FEWEST_OFFERED = 60
"""Fewer places would be seen so soon that they are not worth a decision."""
AGILITY_XP_PER_TILE = 0.5


def exploration_machine() -> GoalMachine:
    exploration = GoalMachine("exploration", Explore, offers=offers, doc="Visits unseen places.")
    planning = exploration.state("planning")
    walking = exploration.add(journey(to=unseen_place))

    planning.always(when=goal_met, to=exploration.done)
    planning.always(when=all_seen, to=exploration.done)
    planning.always(to=walking)
    # A place that cannot be reached has been seen from as near as it ever will be.
    walking.on_done(do=survey, to=exploration.yielded)
    return exploration


def all_seen(mind: Mind) -> bool:
    """We have been to every point of the grid."""
    return not _unseen(mind)


def unseen_place(mind: Mind) -> Destination:
    home, here = _home(mind), mind.world.tile
    place = min(_unseen(mind), key=lambda tile: here.metres_to(tile) + home.metres_to(tile) / 2)
    return Destination(place, reach=SPACING // 4)


def survey(mind: Mind) -> None:
    if place := mind.trip.destination:
        mind.visited.add(place.tile)
    mind.pursuit.tally["places"] += 1
    mind.world.around.remember()


def offers(mind: Mind) -> Iterator[Offer]:
    if (places := len(_unseen(mind))) >= FEWEST_OFFERED:
        tiles = places * SPACING
        yield Offer(
            "exploration",
            (Explore(places),),
            f"visit {places} places",
            minutes=tiles / RUN_SPEED / 60,
            xp=round(tiles * AGILITY_XP_PER_TILE),
            unlocks="new resources",
            risk="wild mobs",
        )


def _home(mind: Mind) -> Tile:
    here = mind.world.tile
    return min(bank_tiles(mind.world), key=here.steps_to, default=Tile(0, 0))


def _unseen(mind: Mind) -> list[Tile]:
    column, row = (round(axis / SPACING) for axis in _home(mind))
    span = range(-RADIUS, RADIUS + 1)
    grid = (Tile((column + dx) * SPACING, (row + dz) * SPACING) for dx in span for dz in span)
    return [tile for tile in grid if tile not in mind.visited]
