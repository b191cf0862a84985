import contextlib

import pytest
from hypothesis import given

from hsm import Chart, LoopError, Machine, Parallel, State, active, tagged
from hsm.check import Analysis, check, has_deadline, never_entered_while
from hsm.coverage import Coverage
from tests.hsm.random_charts import A, B, Raised, SubA, charts, inputs
from tests.hsm.samples import vending


def ready(context): ...


def willing(context): ...


def act(context): ...


def found(root, rule, *rules):
    return [finding for finding in check(Chart(root), rules) if finding.rule == rule]


def three(**options):
    root = State("root")
    return root, root.state("a"), root.state("b", **options), root.state("c")


def test_a_sound_chart_has_no_findings():
    assert check(vending(), [has_deadline("busy"), has_deadline("loud")]) == []


def test_a_finding_has_its_line_and_the_shortest_path():
    root, a, b, c = three()
    trap = root.state("trap")
    a.on(A, to=b)
    b.on(A, to=c)
    shortcut, last = a.on(B, to=c), c.on(A, to=trap)
    [finding] = check(Chart(root))
    assert finding.path == (shortcut, last)
    assert str(finding).splitlines() == [
        f"{trap.declared}: dead end: 'trap' is never left",
        "  1. a: B -> c",
        "  2. c: A -> trap",
    ]


def test_only_the_outermost_unreachable_state_is_reported():
    root, a, b, c = three()
    b.state("inner").on(A, to=c)
    a.on(A, to=c)
    assert [finding.location for finding in found(root, "unreachable")] == [b.declared]


def test_a_shallow_history_can_reach_a_default_that_nothing_else_does():
    root, a, b, _ = three()
    b.state("first")
    inner = b.state("inner")
    _default, other = inner.state("default"), inner.state("other")
    a.on(A, to=other)
    a.on(B, to=b.history("h"))
    b.on(A, to=a)
    assert [finding.message for finding in found(root, "unreachable")] == ["'c' is never entered"]


def test_a_final_state_is_a_dead_end_only_if_nothing_follows_from_it():
    root, a, b, c = three()
    working, good, bad = b.state("working"), b.final("good"), b.final("bad")
    a.on(A, to=b)
    working.on(A, to=good)
    working.on(B, to=bad)
    b.on_done(good, to=c)
    c.on(A, to=root.final("end"))
    assert [finding.location for finding in found(root, "dead end")] == [bad.declared]


NEVER = {
    "shadowed": lambda a, b: (a.on(A, to=b), a.on(SubA, when=ready, to=b)),
    "implied": lambda a, b: (a.on(A, when=ready), a.on(A, when=(willing, ready))),
    "exhausted": lambda a, b: (a.on(A, when=ready), a.on(A, unless=ready), a.on(A)),
    "by children": lambda a, b: (a.state("inner").on(A), a.on(A)),
    "contradictory": lambda a, b: (a.on(A, when=ready, unless=ready),),
    "never together": lambda a, b: (a.on(B, to=b), a.on(A, when=active(b))),
    "always together": lambda a, b: (a.on(A, unless=active(a)),),
    "transient": lambda a, b: (a.always(to=b), a.on(A, to=b)),
    "too late": lambda a, b: (a.after(1, to=b), a.after(2, to=b)),
    "never done": lambda a, b: (a.state("inner"), a.final("end"), a.on_done(to=b)),
}


@pytest.mark.parametrize("case", NEVER)
def test_a_transition_that_can_never_fire_is_found(case):
    root, a, b, _ = three()
    *_, dead = NEVER[case](a, b)
    [finding] = found(root, "never fires")
    assert finding.message.startswith(f"{dead}: ")


LOOPS = {
    "no guard": lambda a, b: (a.always(do=act, to=b), b.always(to=a)),
    "no guard, by done": lambda a, b: (a.final("end"), a.on_done(to=a)),
    "no guard, by raising": lambda a, b: a.on(Raised, raises=Raised()),
    "no action": lambda a, b: (a.always(when=ready, to=b), b.always(when=willing, to=a)),
    "no action, targetless": lambda a, b: a.always(when=ready),
    "no action, from above": lambda a, b: a.parent.always(when=ready, to=b),
}
NO_LOOPS = {
    "an action": lambda a, b: (a.always(when=ready, do=act, to=b), b.always(to=a)),
    "opposites": lambda a, b: (a.always(when=ready, to=b), b.always(unless=ready, to=a)),
    "else": lambda a, b: (
        a.always(when=ready, to=b),
        b.always(when=ready, to=a.parent.state("out")),
        b.always(to=a),
    ),
    "own target": lambda a, b: a.parent.always(when=ready, unless=active(b), to=b, internal=True),
}


@pytest.mark.parametrize("case", LOOPS | NO_LOOPS)
def test_loops_are_told_from_their_lookalikes(case):
    root, a, b, _ = three()
    (LOOPS | NO_LOOPS)[case](a, b)
    reasons = [finding.message.split()[3:5] for finding in found(root, "eventless loop")]
    reasons = [" ".join(words).rstrip(":") for words in reasons]
    assert reasons == ([case.partition(",")[0]] if case in LOOPS else [])


DEADLINES = {
    "none": (False, lambda b, c: b.on(A, to=c)),
    "guarded": (False, lambda b, c: b.after(1, when=ready, to=c)),
    "targetless": (False, lambda b, c: b.after(1, do=act)),
    "used up": (False, lambda b, c: (b.after(1, when=ready), b.after(1, to=c))),
    "endless retry": (False, lambda b, c: b.after(1, to=b)),
    "retry, then give up": (True, lambda b, c: (b.after(1, when=ready, to=b), b.after(1, to=c))),
    "inherited": (True, lambda b, c: (b.state("inner"), b.after(1, to=c))),
    "transient": (True, lambda b, c: b.always(to=c)),
    "by a final": (True, lambda b, c: (b.state("x").after(1, to=b.final("y")), b.on_done(to=c))),
}


@pytest.mark.parametrize("case", DEADLINES)
def test_a_tagged_state_needs_a_deadline_that_leads_out(case):
    root, a, b, c = three(tags={"locked"})
    a.on(A, to=b)
    sound, declare = DEADLINES[case]
    declare(b, c)
    assert len(found(root, "no deadline", has_deadline("locked"))) == (0 if sound else 1)


ENTRIES = {
    "unguarded": (False, lambda idle, calls: idle.on(B, to=calls)),
    "guarded": (True, lambda idle, calls: idle.on(B, unless=tagged("locked"), to=calls)),
    "else": (True, lambda idle, calls: (idle.on(B, when=tagged("locked")), idle.on(B, to=calls))),
    "same step": (False, lambda idle, calls: idle.on(A, unless=tagged("locked"), to=calls)),
}


@pytest.mark.parametrize("case", ENTRIES)
def test_an_entry_under_another_regions_tag_is_found(case):
    root = Parallel("root")
    legs, head = root.state("legs"), root.state("head")
    legs.state("standing").on(A, to=legs.state("walking", tags={"locked"}))
    sound, declare = ENTRIES[case]
    declare(head.state("idle"), head.state("calling", tags={"llm"}))
    findings = found(root, "forbidden entry", never_entered_while("llm", "locked"))
    assert len(findings) == (0 if sound else 1)


def test_leaving_the_tag_on_the_way_in_is_allowed_and_staying_under_it_is_not():
    root, a, b, _ = three(tags={"locked"})
    a.on(A, to=b)
    inner = b.state("inner")
    inner.on(A, to=root.state("outside", tags={"llm"}))
    bad = inner.on(B, to=b.state("inside", tags={"llm"}))
    [finding] = found(root, "forbidden entry", never_entered_while("llm", "locked"))
    assert finding.path[-1] is bad


@given(charts(), inputs)
def test_nothing_that_a_machine_does_is_reported_as_impossible(chart, items):
    coverage = Coverage(chart)
    with contextlib.suppress(LoopError):
        machine = Machine(chart, [], observer=coverage)
        for item in items:
            machine.advance(machine.now + item) if isinstance(item, int) else machine.send(item)
    analysis = Analysis(chart)
    assert set(chart.states) - set(analysis.paths) <= set(coverage.missed_states)
    assert set(chart.transitions) - analysis.live <= set(coverage.missed_transitions)
