"""The one gathering machine: trees, rocks and fishing spots differ only in the game's facts."""

import math
from collections.abc import Callable, Collection

from hyperscape.events import (
    EntitiesChanged,
    GatherRolled,
    GatherStarted,
    Refused,
    ResourceDepleted,
    ResourceMoved,
    ResourceRespawned,
    Stepped,
)
from hyperscape.facts import TICK, Resource, roll_ticks
from hyperscape.packets import Meaning
from hyperscape.requests import Harvest
from states.kit import carried_tool
from states.messages import TargetDepleted
from states.mind import Destination, Mind, Prospect
from states.prospects import IN_REACH, NEARBY, appraise, best_prospect, can_gather
from states.task import LOCKED, Task
from states.walking import journey, stop

GATHER_TIMEOUT = 20.0
START_PATIENCE = 4.0
TARGET_BENCH = 45.0
WORTH_MOVING = 1.15
"""Another resource must pay this many times as much as the one that we have chosen."""

Resources = Callable[[Mind], Collection[Resource]]


def gather(
    name: str = "gathering", *, wanted: Resources, stopgaps: Resources = lambda mind: ()
) -> Task:
    """Work one resource until it is used up. `stopgaps` are only worked during a wait."""

    def pick_resource(mind: Mind) -> None:
        resources = wanted(mind)
        mind.prospect = best_prospect(mind, resources, stopgaps(mind))
        if mind.prospect is None:
            mind.problem = why_not(mind, resources)

    def better_one_is_back(mind: Mind, respawned: ResourceRespawned) -> bool:
        """It pays more than the resource that we are working, even with the walk."""
        return any(p.entity == respawned.id for p in _better_prospects(mind, wanted(mind)))

    def better_one_appeared(mind: Mind) -> bool:
        """There is far to go yet, and we now know of a resource that pays more."""
        is_far = mind.world.tile.metres_to(_prospect(mind).tile) > NEARBY
        return is_far and any(not p.wait for p in _better_prospects(mind, wanted(mind)))

    gathering = Task(name)
    picking = gathering.state("picking", enter=pick_resource)
    travelling = gathering.add(journey("travelling", to=the_resource))
    waiting = gathering.state("waiting")
    working = gathering.state("working", exit=stop, tags={LOCKED})
    approaching = working.state("approaching", enter=harvest)
    rolling = working.state("rolling", enter=trust_target)

    picking.always(when=nothing_to_gather, to=gathering.failed)
    picking.always(when=too_far, to=travelling)
    picking.always(when=only_on_the_map, do=bench_target, to=picking)
    picking.always(when=depleted, to=waiting)
    picking.always(to=working)
    travelling.on(EntitiesChanged, when=better_one_appeared, to=picking)
    travelling.on_done(travelling.done, to=picking)
    travelling.on_done(travelling.failed, do=bench_target, to=picking)
    waiting.on(ResourceRespawned, to=picking)
    waiting.after(respawn_time, to=picking)
    approaching.on((GatherStarted, GatherRolled), to=rolling)
    approaching.after(START_PATIENCE, restart_on=Stepped, to=approaching)
    rolling.after(roll_overdue, restart_on=GatherRolled, to=approaching)
    working.on(ResourceDepleted, when=is_target, raises=TargetDepleted(), to=gathering.done)
    working.on(ResourceMoved, when=is_target, to=picking)
    working.on(ResourceRespawned, when=better_one_is_back, to=picking)
    working.on(Refused, when=cannot_go_on, do=note_refusal, to=gathering.failed)
    working.after(GATHER_TIMEOUT, restart_on=(GatherRolled, Stepped), do=bench_target, to=picking)
    return gathering


def nothing_to_gather(mind: Mind) -> bool:
    """No resource that would serve is known, or we lack the level or the tool for it."""
    return mind.prospect is None


def too_far(mind: Mind) -> bool:
    """The server's approach would be cut short, or there is a respawn to walk up to."""
    destination = the_resource(mind)
    return mind.world.tile.steps_to(destination.tile) > destination.reach


def only_on_the_map(mind: Mind) -> bool:
    """We have come to a known place, and the resource is not there."""
    return _prospect(mind).entity is None


def depleted(mind: Mind) -> bool:
    """The best choice is to wait for this one's respawn."""
    return _prospect(mind).wait > 0


def is_target(mind: Mind, event: ResourceDepleted | ResourceMoved) -> bool:
    """It is the resource that we are working."""
    return event.id == _prospect(mind).entity


def cannot_go_on(mind: Mind, refusal: Refused) -> bool:
    """The bag is full, or a level or a tool is lacking."""
    return refusal.meaning in (Meaning.BAG_FULL, Meaning.UNQUALIFIED)


def the_resource(mind: Mind) -> Destination:
    prospect = _prospect(mind)
    return Destination(prospect.tile, reach=2 if prospect.wait else IN_REACH)


def respawn_time(mind: Mind) -> float:
    return max(TICK, _prospect(mind).wait)


def roll_overdue(mind: Mind) -> float:
    """News that we stopped can be lost. Asking again is harmless if we did not."""
    resource = _prospect(mind).resource
    tool = carried_tool(mind.world, resource.tool)
    return 2 * TICK * roll_ticks(resource, tool) + 1 if tool else START_PATIENCE


def harvest(mind: Mind) -> None:
    mind.send(Harvest(str(_prospect(mind))))


def trust_target(mind: Mind) -> None:
    mind.bench.pardon(str(_prospect(mind)))


def bench_target(mind: Mind) -> None:
    mind.set_aside(str(_prospect(mind)), TARGET_BENCH, "it could not be reached or gave nothing")


def note_refusal(mind: Mind, refusal: Refused) -> None:
    mind.problem = f"the server refused: {refusal.meaning}"


def why_not(mind: Mind, resources: Collection[Resource]) -> str:
    easiest = min(resources, key=lambda resource: resource.level)
    if can_gather(mind.world, easiest):
        return f"no {easiest.name.lower()} can be found or reached"
    if carried_tool(mind.world, easiest.tool):
        return f"it needs {easiest.skill} level {easiest.level}"
    return f"there is no {easiest.tool} to do it with"


def _better_prospects(mind: Mind, wanted: Collection[Resource]) -> list[Prospect]:
    target, prospects = _prospect(mind), appraise(mind, wanted)
    if target.resource not in wanted:
        return prospects
    rate = next((p.xp_per_second for p in prospects if str(p) == str(target)), math.inf)
    return [p for p in prospects if p.xp_per_second > WORTH_MOVING * rate]


def _prospect(mind: Mind) -> Prospect:
    assert mind.prospect
    return mind.prospect
