import math
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import pytest
import transitions

from hsm import Chart, Done, LoopError, Machine, Parallel, State, active, tagged
from tests.hsm.random_charts import A, B, Raised, SubA, logs


def add(parent, name, kind="state", **options):
    return getattr(parent, kind)(name, enter=logs(f"+{name}"), exit=logs(f"-{name}"), **options)


def start(root, **options):
    machine = Machine(Chart(root), [], **options)
    machine.context.clear()
    return machine


def fails(log):
    raise ZeroDivisionError


@pytest.fixture
def root():
    return State("root")


def test_a_step_exits_inside_out_then_acts_then_enters_outside_in(root):
    left, right = add(root, "left"), add(root, "right", "parallel")
    add(left, "inner").on(A, do=(logs("one"), logs("two")), to=right)
    add(add(right, "x"), "x1")
    add(right, "y")
    machine = start(root)
    machine.send(A())
    assert machine.context == ["-inner", "-left", "one", "two", "+right", "+x", "+x1", "+y"]


@pytest.mark.parametrize(
    ("internal", "log"), [(True, ["-a", "+b"]), (False, ["-a", "-top", "+top", "+b"])]
)
def test_only_an_internal_transition_stays_in_its_source(root, internal, log):
    top = add(root, "top")
    add(top, "a")
    top.on(A, to=add(top, "b"), internal=internal)
    machine = start(root)
    machine.send(A())
    assert machine.context == log


def test_callbacks_get_the_event_if_they_ask_and_subclasses_match(root):
    root.on(A, when=lambda log, event: isinstance(event, SubA), do=lambda log, e: log.append(e))
    machine, event = start(root), SubA()
    for each in (A(), event, B()):
        machine.send(each)
    assert machine.context == [event]


def test_guards_are_asked_in_order_once_each_and_no_further_than_needed(root):
    def guard(name, answer):
        return lambda log: log.append(name) or answer

    no = guard("no", False)
    root.on(A, when=(guard("yes", True), no, guard("skipped", True)))
    root.on(A, unless=no, do=logs("taken"))
    root.on(A, when=guard("too late", True))
    machine = start(root)
    machine.send(A())  # plans
    machine.send(A())  # looks up
    assert machine.context == ["yes", "no", "taken"] * 2


def test_eventless_transitions_come_before_raised_events_and_those_before_sent_ones(root):
    a, b, c = root.state("a"), root.state("b"), root.state("c")
    a.on(A, do=lambda log: machine.send(B()), raises=Raised(), to=b)
    b.always(do=logs("eventless"), to=c)
    root.on(B, do=logs("sent"))
    root.on(Raised, do=logs("raised"))
    machine = start(root)
    machine.send(A())
    assert machine.context == ["eventless", "raised", "sent"]


def test_even_an_unhandled_event_has_eventless_guards_asked_again(root):
    waiting, ready = root.state("waiting"), root.state("ready")
    waiting.always(when=lambda log: bool(log), to=ready)
    machine = start(root)
    machine.send(A())
    machine.context.append("changed from outside")
    machine.send(A())
    assert ready in machine


def test_a_named_tuple_is_one_raised_event(root):
    point = namedtuple("Point", "x y")
    root.on(A, raises=point(1, 2))
    root.on(point, do=lambda log, event: log.append(event.y))
    machine = start(root)
    machine.send(A())
    assert machine.context == [2]


def test_configuration_guards_see_other_regions():
    root = Parallel("root")
    door = root.state("door")
    shut, wide = door.state("shut"), door.state("wide", tags={"draughty"})
    shut.on(A, to=wide)
    root.on(B, when=(active(wide), tagged("draughty")), do=logs("cold"))
    machine = start(root)
    for event in (B(), A(), B()):
        machine.send(event)
    assert machine.context == ["cold"]
    assert machine.has_tag("draughty")


def test_a_parallel_state_is_done_when_its_last_region_is(root):
    both, after = root.parallel("both"), root.state("after")
    for event in (A, B):
        region = both.state(event.__name__)
        region.state("working").on(event, to=region.final("end"))
    both.on_done(to=after)
    events = []
    machine = start(root, observer=lambda step, event: events.append(event))
    machine.send(A())
    assert both in machine
    machine.send(B())
    assert after in machine
    assert events[-1] == Done(both)


def test_done_events_rise_through_nested_parallel_states_from_the_inside_out(root):
    outer = root.parallel("outer")
    inner = outer.parallel("inner")
    region = inner.state("region")
    region.state("working").on(A, to=region.final("end"))
    for state in (outer, inner, region):
        state.on_done(do=logs(state.name))
    machine = start(root)
    machine.send(A())
    assert machine.context == ["region", "inner", "outer"]


def test_a_finished_machine_runs_its_exit_actions_and_then_nothing(root):
    working, end = root.state("working"), add(root, "end", "final")
    working.on(A, to=end)
    root.on(B, to=working)
    root.after(5, to=working)
    machine = start(root)
    machine.send(A())
    machine.send(B())
    assert (machine.finished, machine.leaves, machine.next_deadline) == (True, (end,), math.inf)
    assert machine.context == ["+end", "-end"]


def test_the_observer_gets_shared_steps_with_the_guards_answers(root):
    a, b = root.state("a"), root.state("b", tags={"far"})
    refused = a.on(A, when=tagged("far"), to=a)
    taken = a.on(A, to=b)
    chart, seen = Chart(root), []
    for _ in range(2):
        Machine(chart, [], observer=lambda step, event: seen.append(step)).send(A())
    first, step = seen[:2]
    assert seen[2:] == [first, step]
    assert (first.entered, first.transitions) == ((root, a), ())
    assert (step.transitions, step.exited, step.entered) == ((taken,), (a,), (b,))
    assert (step.active, step.leaves, step.tags) == ((root, b), (b,), {"far"})
    assert [(x.transition, x.guard.name, x.answer) for x in step.answers] == [
        (refused, "tagged(far)", False)
    ]


def test_timers_fire_in_order_each_at_its_own_time(root):
    a, b = root.state("a"), root.state("b")
    a.after(2, to=b, do=lambda log: log.append(machine.now))
    b.after(lambda log: 3, to=a, do=lambda log: log.append(machine.now))
    machine = start(root, now=10)
    machine.advance(18)
    assert (machine.context, machine.now, machine.deadlines) == ([12, 15, 17], 18, ((b, 20),))


def test_an_event_restarts_a_timer_without_any_transition_and_even_after_it_fired(root):
    root.after(5, restart_on=A, do=logs("quiet"))
    machine = start(root)
    machine.advance(4)
    machine.send(SubA())
    assert machine.next_deadline == 9
    machine.advance(100)
    assert (machine.context, machine.next_deadline) == (["quiet"], math.inf)
    machine.send(A())
    assert machine.next_deadline == 105


def test_equal_delays_share_a_timer_and_are_tried_in_order(root):
    trying, given_up = add(root, "trying"), root.state("given up")
    trying.after(2, when=lambda log: len(log) < 4, to=trying)
    trying.after(2.0, to=given_up)
    machine = start(root)
    machine.advance(5)
    assert machine.deadlines == ((trying, 6),)
    machine.advance(6)
    assert given_up in machine


@pytest.mark.parametrize("time", [-1, math.nan, math.inf])
def test_time_only_moves_forward_and_stays_finite(root, time):
    with pytest.raises(ValueError, match="cannot advance"):
        start(root).advance(time)


def test_an_action_may_neither_advance_nor_save(root):
    root.on(A, do=lambda log: machine.advance(1))
    root.on(B, do=lambda log: machine.save())
    machine = start(root)
    for event in (A(), B()):
        with pytest.raises(RuntimeError, match="from an action"):
            machine.send(event)


def test_a_raising_action_is_reported_after_the_machine_has_run_to_completion(root):
    a, b, c = root.state("a"), add(root, "b"), root.state("c", enter=lambda log: log[99])
    a.on(A, do=(fails, logs("still runs")), to=b)
    b.always(to=c)
    c.after(5, to=a)
    machine = start(root)
    with pytest.raises(ZeroDivisionError) as caught:
        machine.send(A())
    assert "IndexError" in caught.value.__notes__[0]
    assert machine.context == ["still runs", "+b", "-b"]
    machine.advance(5)
    assert a in machine


@pytest.mark.parametrize("planned", [False, True])
def test_a_raising_guard_cancels_its_microstep(root, planned):
    a, b = root.state("a"), root.state("b")
    a.on(A, unless=lambda log: log[0], to=b)
    machine = start(root)
    if planned:
        Machine(machine.chart, [True]).send(A())
    with pytest.raises(IndexError):
        machine.send(A())
    assert a in machine
    machine.context.append(False)
    machine.send(A())
    assert b in machine


def test_a_delay_in_the_past_is_due_now_and_one_that_is_no_number_is_an_error(root):
    a, b = root.state("a"), root.state("b")
    a.after(lambda log: -3, to=b)
    b.after(lambda log: math.nan, to=a)
    machine = start(root, now=7)
    with pytest.raises(ValueError, match="state 'b'"):
        machine.advance(7)


def test_an_endless_loop_is_named_without_the_way_into_it(root):
    idle, porch, ping, pong = map(root.state, ["idle", "porch", "ping", "pong"])
    idle.on(A, to=porch)
    porch.always(to=ping)
    ping.always(to=pong, raises=Raised())
    pong.on(Raised, to=ping)
    with pytest.raises(LoopError, match=r"ping: always -> pong .*test_machine.py:\d+") as caught:
        start(root).send(A())
    assert "pong: Raised -> ping" in str(caught.value)
    assert "porch" not in str(caught.value)


def test_a_chain_of_a_thousand_microsteps_is_no_loop(root):
    root.always(when=lambda log: 0 < len(log) < 1000, do=logs("again"))
    root.on(A, do=logs("first"))
    machine = start(root)
    machine.send(A())
    assert len(machine.context) == 1000


def test_timers_that_fire_for_ever_at_one_instant_are_a_loop(root):
    spinning = root.state("spinning")
    spinning.after(0, to=spinning)
    with pytest.raises(LoopError, match="spinning: after 0 s"):
        start(root).advance(1)


def switches(count, **options):
    root, events = Parallel("root"), [type(f"Flip{n}", (), {}) for n in range(count)]
    for event in events:
        region = root.state(event.__name__)
        off, on = region.state("off"), region.state("on")
        off.on(event, to=on)
        on.on(event, to=off)
    return Chart(root, **options), events


def visit_every_configuration(chart, events):
    machine, seen = Machine(chart, None), set()
    for count in range(1, 2 ** len(events)):
        machine.send(events[(count & -count).bit_length() - 1]())  # a Gray code
        seen.add(machine.leaves)
    return seen


def test_the_plan_table_stays_within_its_bound():
    chart, events = switches(9, max_plans=40)
    assert len(visit_every_configuration(chart, events)) == 2**9 - 1
    assert chart.planner.size <= 40
    assert len(chart.planner._configurations) <= 41


def test_restoring_alone_cannot_outgrow_the_bound():
    (chart, events), (small, _) = switches(6), switches(6, max_plans=5)
    for leaves in visit_every_configuration(chart, events):
        saved = Machine(chart, None).save() | {"leaves": [leaf.path for leaf in leaves]}
        Machine.restore(small, None, saved)
    assert len(small.planner._configurations) <= 6


def test_a_class_sent_in_place_of_an_event_is_refused_every_time(root):
    root.on(object, do=logs("heard"))
    machine = start(root)
    for _ in range(2):
        with pytest.raises(TypeError, match=r"write A\(\)"):
            machine.send(A)
    assert machine.context == []


def test_planning_adds_nothing_to_the_users_log_and_silences_no_one_else(caplog):
    caplog.set_level("INFO")
    visit_every_configuration(*switches(2))
    assert caplog.messages == []
    transitions.Machine(states=["a", "b"], initial="a").to_b()
    assert caplog.messages


def test_threads_can_share_a_chart():
    chart, events = switches(7, max_plans=20)
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(visit_every_configuration, chart, events) for _ in range(4)]
    assert [len(run.result()) for run in runs] == [2**7 - 1] * 4
