"""Each test breaks the agent in one place, and the kit must catch that under the right id."""

import math
from collections import Counter
from functools import partial

import attrs
import pytest
from hypothesis import settings

import hsm
from hyperbot.testing import AgentTrial, BreachError, Scenario, Start, check_agent, sweep
from hyperbot.testing.invariants import PROMISES
from hyperscape import pacing
from hyperscape.packets import MoveEnded
from hyperscape.view import WorldView
from hyperscape.view.motion import Motion
from machines import Bank, Collect, Explore, Make, activity, agent, agent_chart, banking, choosing
from states import LOCKED, Settings, deciding, pace, walking
from states.messages import Order, Tick

FAULTS = []


def at_random(goal, **start):
    """The narrower the search, the sooner it ends."""
    return partial(
        check_agent, goals=[goal], start=Start(**start), settings=settings(max_examples=300)
    )


def by_sweep(*script, **start):
    """For a fault that needs one upset in one state, which chance can take seconds to find."""
    return lambda chart: sweep([Scenario(Start(**start), script)], partial(AgentTrial, chart=chart))


MODEL, OBEDIENT = Settings(has_chooser=True), Settings(autonomy=False)
WALKING = at_random(Explore())
BANKING = at_random(Bank(), bag={"logs": 21})
CHOPPING = at_random(Collect((("logs", 50),)), bag={"logs": 17})
ERRAND_UPSET = by_sweep(Order(Bank()), settings=OBEDIENT)
QUESTION_UPSET = by_sweep(settings=MODEL)
SHELVED_ORDER_FALLS_DUE = by_sweep(
    Order(Make("iron_bar", 1)), Order(Explore(), queue=True), settings=OBEDIENT
)


def breaks(promise, search):
    def register(plant):
        FAULTS.append(pytest.param(promise, plant, search, id=f"{promise}-{plant.__name__}"))
        return plant

    return register


@breaks("L1", ERRAND_UPSET)
def leaving_a_walk_does_not_cancel_it(patch):
    patch(walking, "cancel_unfinished_walk", lambda mind: None)


@breaks("L1", WALKING)
def the_lock_is_a_flag_that_follows_the_feet(patch):
    patch(agent.Agent, "locked", agent.Agent.moving)


@breaks("L2", at_random(Bank(), settings=MODEL))
def the_model_is_asked_in_a_locking_state(patch):
    patch(deciding, "CONSULTS_MODEL", LOCKED)


@breaks("L3", ERRAND_UPSET)
def a_silent_bank_is_asked_for_ever(patch):
    patch(banking, "SESSION_LIMIT", math.inf)


@breaks("L3", BANKING)
def the_open_bank_has_no_deadline(patch):
    def without_deadlines():
        machine = banking.banking_machine()
        session = next(state for state in machine.children if state.name == "session")
        for state in session.subtree():
            state.transitions = tuple(t for t in state.transitions if t.trigger not in state.timers)
            state.timers = ()
        return machine

    patch(agent, "BUILT_IN", (without_deadlines,))


@breaks("L4", ERRAND_UPSET)
def an_earlier_move_ends_this_one(patch):
    advance = Motion.advance
    patch(Motion, "advance", lambda self, step: advance(self, attrs.evolve(step, sequence=99)))


@breaks("L4", ERRAND_UPSET)
def a_strangers_move_ends_ours(patch):
    apply = WorldView.apply

    def apply_as_ours(self, packet, now):
        is_end = isinstance(packet, MoveEnded)
        return apply(self, attrs.evolve(packet, id=self.me) if is_end else packet, now)

    patch(WorldView, "apply", apply_as_ours)


@breaks("T1", WALKING)
def a_trigger_gives_two_fast_ticks(patch):
    patch(pace, "FAST_TICKS", 2)


@breaks("T1", WALKING)
def a_trigger_gives_four_fast_ticks(patch):
    patch(pace, "FAST_TICKS", 4)


@breaks("T2", WALKING)
def a_trigger_restarts_the_tick_timer(patch):
    quicken = pace.quicken

    def quicken_from_now(mind):
        mind.pace.next_tick = math.inf
        quicken(mind)

    patch(pace, "quicken", quicken_from_now)


@breaks("T2", WALKING)
def a_second_timer_ticks(patch):
    def two_timers():
        region = pace.pace_region()
        region.after(10, raises=Tick())
        return region

    patch(agent, "pace_region", two_timers)


@breaks("T3", SHELVED_ORDER_FALLS_DUE)
def ticks_start_errands_under_the_lock(patch):
    patch(activity, "tagged", lambda tag: hsm.tagged("no such tag"))


@breaks("D1", QUESTION_UPSET)
def the_model_is_asked_without_waiting_for_a_tick(patch):
    patch(choosing, "may_decide", lambda mind: mind.settings.has_chooser and mind.questions < 9)


@breaks("D1", at_random(Bank(), settings=MODEL, tools={}))
def the_model_is_asked_although_a_tool_is_missing(patch):
    patch(choosing, "tool_missing", lambda mind: False)


@breaks("D1", QUESTION_UPSET)
def a_question_stays_in_flight(patch):
    patch(deciding, "withdraw_question", lambda mind: None)


@breaks("D2", QUESTION_UPSET)
def a_late_answer_counts(patch):
    patch(deciding, "answers_question", lambda mind, answered: True)


@breaks("D2", QUESTION_UPSET)
def only_a_plans_first_step_is_checked(patch):
    def begins_with_an_offer(mind, answered):
        return any((offer.id,) == answered.answer.plan[:1] for offer in mind.offers)

    patch(deciding, "was_offered", begins_with_an_offer)


@breaks("B1", CHOPPING)
def banking_waits_for_slot_26(patch):
    patch(choosing, "NEARLY_FULL", 26)


@breaks("B1", BANKING)
def banking_keeps_everything(patch):
    patch(banking, "kept_items", lambda mind: mind.world.owned())


@breaks("B2", BANKING)
def the_bank_is_not_closed(patch):
    patch(banking, "close_bank", lambda mind: None)


@breaks("B2", BANKING)
def the_tools_stay_in_the_bank(patch):
    patch(banking, "kept_item_is_banked", lambda mind: False)


@breaks("B3", CHOPPING)
def banking_replaces_the_goal(patch):
    go_banking = choosing.go_banking

    def forget_and_go(mind):
        mind.agenda.stack.clear()
        go_banking(mind)

    patch(choosing, "go_banking", forget_and_go)


@breaks("B3", CHOPPING)
def banking_wipes_the_progress(patch):
    go_banking = choosing.go_banking

    def wipe_and_go(mind):
        for pursuit in mind.agenda.stack:
            pursuit.tally = Counter()
        go_banking(mind)

    patch(choosing, "go_banking", wipe_and_go)


@breaks("P1", BANKING)
def the_pacer_lets_requests_go_early(patch):
    patch(pacing, "MARGIN", -0.05)


@breaks("P2", ERRAND_UPSET)
def a_pause_interrupts_nothing(patch):
    patch(activity, "Pause", type("NeverSent", (), {}))


@pytest.mark.parametrize(("promise", "plant", "search"), FAULTS)
def test_the_kit_catches(promise, plant, search, monkeypatch):
    plant(monkeypatch.setattr)
    faulty = agent_chart.__wrapped__()  # built afresh, and kept out of the cache
    with pytest.raises(BreachError) as caught:
        search(faulty)
    assert caught.value.breach.id == promise


def test_every_promise_has_a_planted_fault():
    assert {fault.values[0] for fault in FAULTS} == {promise.id for promise in PROMISES}
