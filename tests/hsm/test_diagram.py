import json
import re
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

from hsm import Chart, State
from hsm.diagram import Diagram, Style, diff, guard_table, outline, to_dot, to_mermaid, to_svg
from tests.hsm.random_charts import A, B, charts
from tests.hsm.samples import Knock, paid, sold_out, vending

CHART = vending()
SERVING = CHART.find("sales.open.serving")


def texts(svg):
    """The words under each id of an SVG."""
    groups = ElementTree.fromstring(svg).findall(".//{*}g[@id]")
    return {g.get("id"): [t.text for t in g.findall("{*}text")] for g in groups}


def decoded(mermaid):
    return re.sub(r"#(\d+);", lambda found: chr(int(found[1])), mermaid).replace("<br>", " ")


@pytest.mark.parametrize(
    "words",
    [
        "1. Select [sold_out]",
        "2. Select [paid]",
        "after 30 s since Coin",
        "2. after 2 s [else]",
        "Cancel [not tagged(busy)]",
        "enter / charge, raise Sold",
        "Coin / credit",
        "«busy»",
        "resume (H)",
    ],
)
def test_every_notation_shows_what_a_reviewer_needs(words):
    assert words in decoded(to_mermaid(CHART, fold=False))
    assert any(words in lines for lines in texts(to_svg(CHART, fold=False)).values())


def test_a_folded_state_is_one_box_unless_it_is_the_one_drawn():
    assert "spinning" not in to_dot(CHART)
    assert "spinning" in to_dot(SERVING)
    assert "paying" not in to_dot(CHART, fold=[CHART.find("sales.open")])
    assert "busy within" in to_dot(CHART, fold=[CHART.find("sales")])


def test_arrows_that_leave_a_sub_state_end_in_stubs():
    diagram = Diagram(SERVING)
    assert [stub.title for stub in diagram.stubs] == ["idle", "closed"]
    assert diagram.id_of(CHART.find("alarm")) is None


def test_ids_lead_to_what_shows_an_element_and_outlast_other_changes():
    diagram, drawn = Diagram(CHART), texts(to_svg(CHART))
    paying, spinning = CHART.find("sales.open.paying"), SERVING.children[0]
    assert drawn[diagram.id_of(paying)][0] == "paying"
    assert drawn[diagram.id_of(paying.transitions[2])] == ["2. Select [paid]"]
    assert diagram.id_of(paying.transitions[0]) == diagram.id_of(paying)
    assert (
        diagram.id_of(spinning) == diagram.id_of(spinning.transitions[0]) == diagram.id_of(SERVING)
    )
    assert drawn.keys() <= texts(to_svg(vending(lambda root: root.state("extra")))).keys() | {
        key for key in drawn if key.startswith("edge")
    }


@settings(max_examples=15)
@given(charts())
def test_any_chart_is_drawn_whole(chart):
    diagram, drawn = Diagram(chart), texts(to_svg(chart))
    assert {diagram.id_of(each) for each in (*chart.states, *chart.transitions)} <= drawn.keys()


@settings(max_examples=30)
@given(charts())
def test_mermaid_declares_each_box_once_and_loses_no_words(chart):
    text = to_mermaid(chart)
    declared = re.findall(r'" as (\w+)', text)
    assert len(declared) == len(set(declared))
    assert {end for ends in re.findall(r"(\w+) --> (\w+)", text) for end in ends} <= set(declared)
    labels = (label for arrow in Diagram(chart).arrows for label in arrow.labels)
    assert all(line in decoded(text) for label in labels for line in label.lines)


def arrows(subject, **options):
    return {(a.source.heading, a.target.heading) for a in Diagram(subject, **options).arrows}


@pytest.mark.parametrize(("size", "way_back"), [(3, "0"), (8, "back to 0")])
def test_a_long_way_back_stops_at_a_stub_once_there_is_much_to_cross(size, way_back):
    root = State("root")
    ring = [root.state(str(number)) for number in range(size)]
    for state, following in zip(ring, ring[1:] + ring[:1], strict=True):
        state.on(A, to=following)
    assert (ring[-1].name, way_back) in arrows(root)


def test_a_stub_is_told_apart_from_a_state_of_the_same_name():
    root = State("root")
    inner = root.state("inner")
    inner.state("working").on(A, to=inner.final("failed"))
    inner.on_done(to=root.final("failed"))
    assert arrows(inner) == {("working", "failed"), ("inner", "root.failed")}
    assert " : finished" in to_mermaid(inner)


def test_an_inlined_state_keeps_its_frame_if_that_says_anything():
    root = State("root")
    group, out = root.state("group"), root.state("out")
    group.state("a").on(A, to=out)
    assert arrows(root, inline=[group]) == {("group.a", "out")}
    group.on(B, to=out)
    assert arrows(root, inline=[group]) == {("a", "out"), ("group", "out")}


def test_a_long_row_of_guards_is_listed_in_its_state():
    root = State("root")
    row, out = root.state("row"), root.state("out")
    for number in range(8):
        row.always(when=paid, to=row if number == 2 else out)
    diagram, drawn = Diagram(root), texts(to_svg(root))
    assert drawn[diagram.id_of(row)][2:4] == ["2. [paid] → out", "3. [paid] ↻"]
    assert drawn[diagram.id_of(row.transitions[0])] == ["1-2, 4-8"]


def test_a_tag_gets_the_callers_style_which_must_be_a_colour():
    styles = {"busy": Style(fill="#fde68a")}
    assert f"class {Diagram(CHART).id_of(SERVING)} look" in to_mermaid(CHART, styles=styles)
    assert to_svg(CHART, styles=styles).count('fill="#fde68a"') == 1
    with pytest.raises(ValueError, match="fill"):
        Style(fill='red" href="x')


@pytest.mark.parametrize(
    "name",
    [
        '"] } --> x; %% `code` *a* _b_',
        "<script>alert(1)</script> &amp; ]]>",
        "\\N \\G back\\",
        "direction LR",
        "日本語: #35; $$x$$ [[fork]] [a](b) |",
    ],
)
def test_names_stay_text(name):
    def guard(context): ...

    guard.__name__ = guard.__doc__ = name
    root = State("root")
    state = root.state(name, tags={name})
    arrow = state.on(A, when=guard, to=root.state("other"))
    diagram, drawn = Diagram(root), texts(to_svg(root))
    assert drawn[diagram.id_of(state)] == [name, f"«{name}»"]
    assert " ".join(drawn[diagram.id_of(arrow)]) == f"A [{name}]"
    [label] = re.findall(r'state "(.*)<br>«', to_mermaid(root))
    assert decoded(label) == name
    assert not re.search(r'["<>{}%`*$:;]|\[\[|\]\(|direction ', re.sub(r"#\d+;", "", label))
    assert not re.search(r"[<`*]", row := guard_table(root).splitlines()[2])
    assert row.count("|") == 3


def test_control_characters_are_spelt_out():
    assert ["a\\nb\\x00\\x1b"] in texts(to_svg(State("a\nb\0\x1b"))).values()


def test_the_guard_table_explains_the_guards_that_are_drawn():
    assert guard_table(CHART).splitlines()[2:] == [
        "| tagged(busy) | A state tagged busy is active. |",
        "| sold_out | Nothing is left to sell. |",
        "| paid | Enough has been put in. |",
    ]
    assert "may_retry" in guard_table(SERVING)
    assert guard_table(CHART.find("alarm")) == ""


def test_a_chart_draws_itself_in_a_notebook_with_or_without_graphviz(monkeypatch):
    assert CHART._repr_mimebundle_(include=None)["image/svg+xml"].startswith("<svg")
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert CHART._repr_mimebundle_()["text/markdown"].startswith("```mermaid\nstateDiagram")


def test_an_outline_is_plain_data_and_differs_in_nothing_from_itself():
    assert diff(json.loads(json.dumps(outline(CHART))), outline(vending())) == []
    with pytest.raises(ValueError, match="version 0"):
        diff(outline(CHART) | {"version": 0}, outline(CHART))


def two_versions():
    old = State("root")
    a, b, gone = old.state("a"), old.state("b"), old.state("gone")
    a.on(A, when=paid, to=b)
    a.on(A, when=sold_out, to=a)
    a.on(B, to=gone)
    b.after(5, to=a)
    gone.on(A, to=a)
    new = State("root")
    a, b, fresh = new.state("a"), new.state("b", tags={"locked"}), new.state("fresh")
    a.on(A, when=sold_out, to=a)
    a.on(A, when=paid, to=b)
    a.on(B, to=fresh)
    b.after(9, to=a)
    fresh.on(Knock, to=a)
    return outline(Chart(old)), Chart(new)


def test_a_diff_lists_what_was_added_removed_changed_and_reordered():
    old, new = two_versions()
    assert list(map(str, diff(old, outline(new)))) == [
        "changed state b (tags: none => locked)",
        "added state fresh",
        "removed state gone",
        "changed transition a: A [sold_out] -> a (order: 2 => 1)",
        "changed transition a: B -> fresh (targets: gone => fresh)",
        "changed transition b: after 9 s -> a (cause: after 5 s => after 9 s)",
        "added transition fresh: Knock -> a",
        "removed transition gone: A -> a",
    ]


def test_a_diff_is_marked_in_the_diagram():
    old, new = two_versions()
    shown = {line for lines in texts(to_svg(new, since=old)).values() for line in lines}
    assert {"a", "~ b", "+ fresh", "- gone", "+ Knock", "- A", "~ after 9 s"} <= shown
    assert "- gone" in decoded(to_mermaid(new, since=old))
