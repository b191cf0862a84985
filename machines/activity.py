"""What the character does: `choosing` leads to a goal's machine, and interrupts lead back."""

from collections.abc import Sequence

from hsm import State, active, tagged
from hyperscape.events import (
    Attacked,
    Died,
    Evicted,
    HealthChanged,
    InventoryChanged,
    QuestsUpdated,
)
from hyperscape.requests import ListQuests, ReportReady, SetRetaliation
from machines import choosing as row
from machines import survival
from machines.orders import start_order, takes_over
from states.deciding import decide
from states.goal import Offer
from states.messages import Cancel, GoalChanged, Order, Pause, Resume, Tick
from states.mind import Mind
from states.odds import under_attack
from states.talking import PATIENCE
from states.task import LOCKED, Action, GoalMachine, Guard, named

LOADING_LIMIT = 30.0


def activity_region(goals: Sequence[GoalMachine], paused: State[Mind]) -> State[Mind]:
    def offers(mind: Mind) -> list[Offer]:
        possible = (offer for machine in goals for offer in machine.offers(mind))
        fresh = (o for o in possible if not any(mind.is_benched(g.topic) for g in o.goals))
        return sorted(fresh, key=lambda offer: -offer.priority)

    activity = State[Mind]("activity")
    arriving = activity.state("arriving")
    loading = arriving.state("loading", enter=introduce_ourselves)
    choosing = activity.state("choosing")
    busy = activity.state("busy", doc="Whatever a guard or the operator may interrupt.")
    standing_by = busy.state("standing_by")
    deciding = busy.add(decide(offers=offers))
    starting = busy.state("starting")
    recovering = busy.add(survival.recovering_machine())
    fleeing = activity.add(survival.fleeing_machine())
    dead = activity.add(survival.dead_machine())

    loading.on((QuestsUpdated, InventoryChanged, HealthChanged), when=world_is_loaded, to=choosing)
    loading.after(PATIENCE, to=loading)
    arriving.after(LOADING_LIMIT, raises=Evicted())

    def short_circuit(guard: Guard, *do: Action, changes_goal: bool = True) -> None:
        raises = GoalChanged() if changes_goal else None
        choosing.always(when=guard, do=(*do, row.credit(guard)), raises=raises, to=starting)

    flee = (survival.shun_place, row.credit(survival.in_danger, "fleeing"))
    choosing.always(when=survival.is_dead, to=dead)
    choosing.always(when=survival.in_danger, do=flee, to=fleeing)
    choosing.always(when=(active(paused), under_attack), to=fleeing)
    choosing.always(
        when=survival.grave_waits, do=row.credit(survival.grave_waits, "recovering"), to=recovering
    )
    choosing.always(when=active(paused), to=standing_by)
    short_circuit(survival.ambushed, survival.stand_ground)
    choosing.always(
        when=row.new_order,
        do=(start_order, row.credit(row.new_order)),
        raises=GoalChanged(),
        to=choosing,
    )
    short_circuit(row.tool_missing, row.fetch_tool)
    short_circuit(row.bag_nearly_full, row.go_banking)
    short_circuit(row.shelved_order_due, row.retry_order)
    short_circuit(row.goal_unfinished, changes_goal=False)
    short_circuit(row.resource_repeats, changes_goal=False)
    short_circuit(row.goal_queued, row.start_queued_goal)
    choosing.always(when=row.plan_goes_on, do=row.plan_follower(offers), to=choosing)
    choosing.always(when=row.may_decide, to=deciding)
    choosing.always(to=standing_by)

    for machine in goals:
        starting.always(when=_serves(machine), to=busy.add(machine))
        machine.on_done(to=choosing)
    deciding.on_done(to=choosing)
    standing_by.on((Tick, Resume), to=choosing)
    recovering.on_done(recovering.failed, do=survival.bench_grave, to=choosing)
    recovering.on_done(recovering.done, to=choosing)
    fleeing.on_done(to=choosing)
    dead.on_done(to=choosing)

    busy.on((Attacked, HealthChanged), when=survival.in_danger, to=choosing)
    busy.on(Attacked, when=survival.ambushed, to=choosing)
    busy.on(Order, when=takes_over, to=choosing)
    busy.on((Pause, Cancel), to=choosing)
    busy.on(InventoryChanged, when=row.tool_missing, to=choosing)
    busy.on(InventoryChanged, when=row.bag_nearly_full, to=choosing)
    busy.on(Tick, when=row.errand_due, unless=tagged(LOCKED), to=choosing)
    activity.on(Died, to=dead, internal=True)
    return activity


def world_is_loaded(mind: Mind) -> bool:
    """The bag, the health and the quests are known. Until then, empty would mean nothing."""
    world = mind.world
    return world.quests.loaded and world.bag_known and world.max_health > 0


def introduce_ourselves(mind: Mind) -> None:
    # Retaliation would pull us back into a fight that we flee.
    for request in (ReportReady(), SetRetaliation(enabled=False), ListQuests()):
        mind.send(request)


def _serves(machine: GoalMachine) -> Guard:
    def guard(mind: Mind) -> bool:
        return isinstance(mind.pursuit.goal, machine.goals)

    kinds = ", ".join(goal.__name__ for goal in machine.goals)
    return named(guard, f"is_{machine.name}", f"The current goal is one of: {kinds}.")
