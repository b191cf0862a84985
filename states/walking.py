"""The one walking machine. The server cuts paths short, so a journey is a series of legs."""

from collections.abc import Callable

from hyperscape.events import Evicted, Located, MovementComplete, MovementStarted, Stepped
from hyperscape.requests import Stop, Walk
from hyperscape.tiles import Tile
from states.messages import Arrived
from states.mind import Destination, Mind, Trip
from states.task import LOCKED, Task, blame, named
from states.tries import count_try, reset_tries

LEG_LIMIT = 15.0
SILENCE = 3.0
"""Longer than a stretched tick. After it we ask where we stand."""
FARTHEST_REQUEST = 150
"""The server counts a request beyond 200 tiles as cheating."""
DETOUR = 18
"""Steps to one side."""
MOST_UNANSWERED = 15
_UNANSWERED = "unanswered stops"

# The way to head after each leg that brought us no nearer: 0 is straight, 1 and -1 are sideways.
_HEADINGS = (0, 0, 0, 1, 0, -1, -1, 0, 1, 1, 1, 0)


def journey(name: str = "walking", *, to: Callable[[Mind], Destination | None]) -> Task:
    """Run to a destination, under the lock. It is looked up once, on entry."""

    def set_out(mind: Mind) -> None:
        mind.trip = Trip(to(mind))

    walking = Task(name, enter=named(set_out, to.__name__), tags={LOCKED}, fold=True)
    checking = walking.state("checking", enter=measure_progress)
    leg = walking.state("leg", exit=cancel_unfinished_walk)
    requested = leg.state("requested", enter=request_leg)
    moving = leg.state("moving")
    locating = walking.state("locating", enter=(count_try(_UNANSWERED), stop))

    checking.always(when=has_arrived, raises=Arrived(), to=walking.done)
    checking.always(when=is_stuck, do=blame("found no way there"), to=walking.failed)
    checking.always(to=leg)
    requested.on(MovementStarted, when=is_our_leg, do=reset_tries(_UNANSWERED), to=moving)
    requested.after(SILENCE, restart_on=Stepped, to=locating)
    moving.on(MovementComplete, to=checking)
    moving.after(SILENCE, restart_on=Stepped, to=locating)
    leg.after(LEG_LIMIT, to=locating)
    locating.on(Located, do=reset_tries(_UNANSWERED), to=checking)
    locating.after(
        SILENCE, when=server_is_deaf, do=reset_tries(_UNANSWERED), raises=Evicted(), to=checking
    )
    locating.after(SILENCE, to=checking)
    return walking


def has_arrived(mind: Mind) -> bool:
    """We stand within reach of the destination."""
    destination = mind.trip.destination
    return bool(destination and mind.world.tile.steps_to(destination.tile) <= destination.reach)


def is_stuck(mind: Mind) -> bool:
    """There is nowhere to go, or neither retries nor detours have brought us nearer."""
    return mind.trip.destination is None or mind.trip.setbacks >= len(_HEADINGS)


def server_is_deaf(mind: Mind) -> bool:
    """Nothing has been answered for longer than a whole journey's retries: connect again."""
    return mind.tries[_UNANSWERED] >= MOST_UNANSWERED


def is_our_leg(mind: Mind, started: MovementStarted) -> bool:
    """The path answers this request, not an earlier one."""
    return started.destination == mind.trip.waypoint


def measure_progress(mind: Mind) -> None:
    trip = mind.trip
    if trip.destination:
        distance = mind.world.tile.metres_to(trip.destination.tile)
        trip.setbacks = 0 if distance < trip.closest else trip.setbacks + 1
        trip.closest = min(trip.closest, distance)


def request_leg(mind: Mind) -> None:
    trip, here = mind.trip, mind.world.tile
    assert trip.destination
    there = trip.destination.tile
    if side := _HEADINGS[trip.setbacks]:
        across = Tile(here.x - (there.z - here.z), here.z + (there.x - here.x))
        trip.waypoint = here.toward(across, side * DETOUR)
    elif trip.destination.reach and not trip.setbacks and here.steps_to(there) < FARTHEST_REQUEST:
        # Asked for a blocked tile, the server picks a neighbour, often the farthest.
        trip.waypoint = there.toward(here, 1)
    else:
        trip.waypoint = here.toward(there, min(here.steps_to(there), FARTHEST_REQUEST))
    mind.send(Walk(trip.waypoint))


def cancel_unfinished_walk(mind: Mind) -> None:
    if mind.world.motion.moving:
        stop(mind)


def stop(mind: Mind) -> None:
    mind.send(Stop())
