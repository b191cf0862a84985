"""The short-circuit guards: whatever is obvious is done without asking the model."""

from collections.abc import Callable, Iterable

from machines.goals import Bank, Collect, Defend, Gather, Make
from machines.survival import grave_waits, has_grave
from machines.tools import tool_errand
from states.deciding import take_offer
from states.goal import Offer, Origin, Pursuit
from states.kit import NEARLY_FULL
from states.messages import Decided, Decider, Trouble
from states.mind import LastAction, Mind
from states.odds import under_attack
from states.task import Action, Guard, push

DEEPEST_RETRY = 4
"""A shelved order waits while the stack is this deep, so that the stack stays small."""


def new_order(mind: Mind) -> bool:
    """An order has come that has yet to replace the current goal."""
    return mind.agenda.order is not None


def tool_missing(mind: Mind) -> bool:
    """A tool is missing, and the bank, a quest or a store can supply it now."""
    is_occupied = mind.agenda.on_errand or _is_at(mind, Bank) or has_grave(mind)
    return not is_occupied and tool_errand(mind) is not None


def bag_nearly_full(mind: Mind) -> bool:
    """25 slots are in use, out of combat, and banking has not just failed."""
    if mind.world.bag.used < NEARLY_FULL or _is_at(mind, Bank, Make, Defend):
        return False
    return not (under_attack(mind) or grave_waits(mind) or mind.is_benched(Bank().topic))


def shelved_order_due(mind: Mind) -> bool:
    """An order that failed has served its time on the shelf."""
    agenda = mind.agenda
    has_room = len(agenda.stack) < DEEPEST_RETRY and not agenda.on_errand
    return has_room and _due(mind) is not None


def goal_unfinished(mind: Mind) -> bool:
    """A goal waits on the stack: one that was interrupted or just ordered, or a sub-goal."""
    return mind.agenda.current is not None and not resource_repeats(mind)


def resource_repeats(mind: Mind) -> bool:
    """The last action used up a resource, and the goal wants more."""
    return _is_at(mind, Gather, Collect) and mind.last_action == LastAction("gathering", "success")


def goal_queued(mind: Mind) -> bool:
    """Another goal is waiting its turn."""
    return bool(mind.agenda.queue)


def plan_goes_on(mind: Mind) -> bool:
    """The chooser's plan has another step."""
    return bool(mind.agenda.plan)


def may_decide(mind: Mind) -> bool:
    """Autonomy is on, and nothing has been decided since the last tick."""
    return mind.settings.autonomy and mind.decided_at_tick < mind.pace.ticks


def errand_due(mind: Mind) -> bool:
    """One of the guards that outrank the current goal would fire."""
    return tool_missing(mind) or bag_nearly_full(mind) or shelved_order_due(mind)


def fetch_tool(mind: Mind) -> None:
    if errand := tool_errand(mind):
        push(mind, errand, Origin.ERRAND)


def go_banking(mind: Mind) -> None:
    push(mind, Bank(), Origin.ERRAND)


def retry_order(mind: Mind) -> None:
    if pursuit := _due(mind):
        mind.agenda.shelf.remove(pursuit)
        mind.agenda.stack.append(pursuit)


def start_queued_goal(mind: Mind) -> None:
    pursuit = mind.agenda.queue.popleft()
    pursuit.started = mind.now
    mind.agenda.stack.append(pursuit)


def plan_follower(offers: Callable[[Mind], Iterable[Offer]]) -> Action:
    def queue_next_step(mind: Mind) -> None:
        step = mind.agenda.plan.popleft()
        if offer := next((offer for offer in offers(mind) if offer.id == step), None):
            take_offer(mind, offer)
        else:
            mind.agenda.plan.clear()
            mind.send(Trouble(f"the plan is dropped: {step} is no longer possible"))

    return queue_next_step


def credit(guard: Guard, choice: str | None = None) -> Action:
    """An action that puts a decision down to a guard. The choice is by default the new goal."""

    def record_decision(mind: Mind) -> None:
        mind.send(Decided(Decider.GUARD, choice or str(mind.pursuit.goal), guard.__name__))

    return record_decision


def _due(mind: Mind) -> Pursuit | None:
    return next((p for p in mind.agenda.shelf if not mind.is_benched(p.goal.topic)), None)


def _is_at(mind: Mind, *goals: type) -> bool:
    current = mind.agenda.current
    return current is not None and isinstance(current.goal, goals)
