"""The operator's word: goals, cancellations and the pause. It is heard online or not."""

from states.goal import Origin, Pursuit
from states.messages import Cancel, Order, Outcome
from states.mind import Mind
from states.task import end


def takes_over(mind: Mind, order: Order) -> bool:
    """The order replaces the current goal, or is queued and has no other order to wait for."""
    agenda = mind.agenda
    held = (*agenda.stack, *agenda.queue)
    return not (order.queue and (agenda.order or any(p.origin is Origin.ORDER for p in held)))


def accept_order(mind: Mind, order: Order) -> None:
    agenda, pursuit = mind.agenda, Pursuit(order.goal, Origin.ORDER, ticket=order.ticket)
    if not takes_over(mind, order):
        agenda.queue.append(pursuit)
        return
    replaced = [agenda.order] if agenda.order else []
    if not order.queue:
        replaced, agenda.shelf = replaced + agenda.shelf, []
    _drop(mind, replaced + agenda.drop_choices(), "an order replaced it")
    agenda.order = pursuit


def start_order(mind: Mind) -> None:
    agenda = mind.agenda
    assert agenda.order
    _drop(mind, agenda.stack[::-1], "an order replaced it")
    agenda.order.started = mind.now
    mind.bench.pardon(agenda.order.goal.topic)
    agenda.stack, agenda.order = [agenda.order], None


def cancel_order(mind: Mind, cancel: Cancel) -> None:
    agenda = mind.agenda
    doomed: list[Pursuit] = []
    for pursuits in (agenda.stack, agenda.queue, agenda.shelf):
        is_doomed = False
        for pursuit in list(pursuits):
            if pursuit.origin is not Origin.STEP:  # a sub-goal goes with its parent
                is_doomed = cancel.ticket in (None, pursuit.ticket)
            if is_doomed:
                pursuits.remove(pursuit)
                doomed.append(pursuit)
    if agenda.order and cancel.ticket in (None, agenda.order.ticket):
        doomed.append(agenda.order)
        agenda.order = None
    if cancel.ticket is None:
        agenda.plan.clear()
    _drop(mind, doomed[::-1], "the operator cancelled it")


def _drop(mind: Mind, pursuits: list[Pursuit], reason: str) -> None:
    for pursuit in pursuits:
        end(mind, pursuit, Outcome.CANCELLED, reason)
