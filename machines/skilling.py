"""Skilling: gather or process toward a level or a count."""

from hyperscape.events import InventoryChanged, XpGained
from hyperscape.facts import RECIPES, RESOURCES, Recipe, Resource
from machines.estimates import can_work
from machines.goals import Collect, Gather, Make, Practise
from machines.offers import skilling_offers
from machines.practice import next_step
from machines.supplies import supply
from machines.tools import upgrade
from states.gathering import gather
from states.goal import Goal
from states.mind import Mind
from states.processing import batch_is_over, process, sets_in_bag
from states.task import GoalMachine, goal_met


def skilling_machine() -> GoalMachine:
    goals = Gather, Collect, Practise, Make
    skilling = GoalMachine("skilling", *goals, offers=skilling_offers, doc="Gathers and processes.")
    planning = skilling.state("planning")
    gathering = skilling.add(gather(wanted=wanted_resources, stopgaps=stopgap_resources))
    processing = skilling.add(process(job=current_job))

    planning.always(when=goal_met, to=skilling.done)
    skilling.delegate(planning, groundwork)
    planning.always(when=is_gathering_goal, to=gathering)
    planning.always(when=has_inputs, to=processing)
    planning.always(do=explain_lack, to=skilling.failed)
    gathering.on((InventoryChanged, XpGained), when=goal_met, to=skilling.done)
    gathering.on_done(gathering.done, when=one_visit_will_do, to=skilling.done)
    gathering.then(skilling.yielded, otherwise=skilling.failed)
    processing.on(XpGained, when=(goal_met, batch_is_over), to=skilling.done)
    processing.then(planning, otherwise=skilling.failed)
    return skilling


def is_gathering_goal(mind: Mind) -> bool:
    """The goal is woodcutting, mining or fishing."""
    return isinstance(mind.pursuit.goal, Gather | Collect)


def one_visit_will_do(mind: Mind) -> bool:
    """What we have can be put to use while the resource grows back."""
    return isinstance(goal := mind.pursuit.goal, Collect) and goal.casual


def has_inputs(mind: Mind) -> bool:
    """The bag holds the makings of at least one item that we can make."""
    if not isinstance(goal := mind.pursuit.goal, Make):
        return False
    recipe = RECIPES[goal.product]
    return can_work(mind.world, recipe) and sets_in_bag(mind.world, recipe) > 0


def groundwork(mind: Mind) -> Goal | None:
    """Something comes first: a level, a better tool, materials, or the choice of a batch."""
    match goal := mind.pursuit.goal:
        case Gather():
            level = min(resource.level for resource in wanted_resources(mind))
            if mind.world.level(goal.skill) < level:
                return Gather(goal.skill, level=level)
            return None if mind.agenda.on_errand else upgrade(mind, goal.skill)
        case Practise():
            return next_step(mind, goal)
        case Make() if can_work(mind.world, RECIPES[goal.product]):
            return supply(mind)
    return None


def wanted_resources(mind: Mind) -> list[Resource]:
    goal = mind.pursuit.goal
    assert isinstance(goal, Gather | Collect)
    return goal.resources(mind.pursuit.tally)


def stopgap_resources(mind: Mind) -> list[Resource]:
    wanted = wanted_resources(mind) if one_visit_will_do(mind) else []
    return [r for r in RESOURCES.values() if any(r.skill == w.skill and r != w for w in wanted)]


def current_job(mind: Mind) -> tuple[Recipe, int]:
    goal = mind.goal(Make)
    return RECIPES[goal.product], goal.count - mind.pursuit.tally["made"]


def explain_lack(mind: Mind) -> None:
    goal = mind.pursuit.goal
    mind.problem = f"the materials, the tool or the station to {goal} are not to be had"
