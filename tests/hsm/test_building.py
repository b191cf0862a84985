import functools
import inspect
import subprocess
import sys

import pytest

import hsm
from hsm import Chart, ChartError, Machine, State, active
from tests.hsm.random_charts import A


async def waits(context): ...


def nest(state, depth):
    return functools.reduce(lambda parent, _: parent.state("deeper"), range(depth), state)


MISTAKES = {
    "same name": lambda root, a, b: root.state("a"),
    "not in this chart": lambda root, a, b: a.on(A, to=State("stray")),
    "is not in this chart": lambda root, a, b: a.on(A, when=active(State("stray"))),
    "must be a state": lambda root, a, b: a.on(A, to="b"),
    "not in parallel regions": lambda root, a, b: a.on(A, to=(a, b)),
    "event class is needed": lambda root, a, b: a.on(A(), to=b),
    "needs an event class": lambda root, a, b: a.on((), to=b),
    "takes an instance": lambda root, a, b: a.on(A, raises=A),
    "not a list": lambda root, a, b: a.on(A, raises=[A()]),
    r"must take \(context\)$": lambda root, a, b: a.always(when=lambda context, event: True),
    r"or \(context, event\)": lambda root, a, b: a.on(A, do=lambda: None),
    "not a function": lambda root, a, b: a.on(A, when=True),
    "is async": lambda root, a, b: a.on(A, do=waits),
    "0 seconds or more": lambda root, a, b: a.after(-1, to=b),
    "needs a final child": lambda root, a, b: a.on_done(to=b),
    "not one of its final children": lambda root, a, b: a.on_done(b, to=b),
    "no transitions": lambda root, a, b: a.final("end").on(A, to=b),
    "inside a region": lambda root, a, b: a.parallel("both").final("end"),
    "takes no initial": lambda root, a, b: (p := a.parallel("both")).initial(p.state("x")),
    "cannot start in 'b'": lambda root, a, b: a.state("inner").initial(b),
    "no children to remember": lambda root, a, b: a.history("h"),
    "never active": lambda root, a, b: a.always(when=active(root.history("h"))),
    "already has its place": lambda root, a, b: a.add(root),
    "nest at most": lambda root, a, b: nest(a, 70),
}


@pytest.mark.parametrize("problem", MISTAKES)
def test_a_malformed_chart_names_the_state_and_the_line(problem):
    root, mistake = State("root"), MISTAKES[problem]
    with pytest.raises(ChartError, match=problem) as caught:
        mistake(root, root.state("a"), root.state("b"))
        Chart(root)
    line = (nest if "nest" in problem else mistake).__code__.co_firstlineno + ("nest" in problem)
    assert str(caught.value).startswith(f"{__file__}:{line}: state 'a")


def test_building_freezes_the_states():
    root = State("root")
    Chart(root)
    for change in (lambda: root.state("late"), lambda: root.on(A), lambda: root.initial()):
        with pytest.raises(ChartError, match="can no longer change"):
            change()


def test_a_subclass_is_declared_where_it_is_used_and_its_children_where_they_are_made():
    class Pair(State[None]):
        def __init__(self, name):
            super().__init__(name)
            self.first = self.state("first")

    here = inspect.currentframe().f_lineno
    pair = State[None]("root").add(Pair("pair"))
    lines = [state.declared.line for state in (pair.parent, pair, pair.first)]
    assert lines == [here + 1, here + 1, here - 2]


def test_any_text_is_a_name_and_paths_stay_distinct():
    root = State("root")
    states = [root.state("a").state("b"), root.state("a.b"), root.state("to_é \\")]
    chart = Chart(root)
    assert [chart.find(state.path) for state in states] == states
    assert Machine(chart, None).leaves == (chart.find("a.b"),) == (states[0],)
    with pytest.raises(KeyError, match=r"did you mean 'a\.b'"):
        chart.find("a.bb")


def test_callbacks_are_named_and_explained_by_their_own_attributes():
    class Above:
        __hash__ = None

        def __init__(self, limit):
            self.__name__, self.__doc__ = f"above_{limit}", "High enough.\n\nDetails."

        def __call__(self, context):
            return True

    def below(limit, context):
        """Low enough."""
        return True

    root = State("root")
    transition = root.on(A, when=(Above(3), functools.partial(below, 9)), do=list.clear)
    described = [(c.guard.name, c.guard.doc) for c in transition.conditions]
    assert described == [("above_3", "High enough."), ("below", "Low enough.")]
    (machine := Machine(Chart(root), [1])).send(A())
    assert machine.context == []


def test_the_public_surface_is_what_it_says():
    exported = {n for n, v in vars(hsm).items() if n[0] != "_" and not inspect.ismodule(v)}
    assert exported == set(hsm.__all__)


def test_building_and_drawing_import_no_heavy_library():
    program = (
        "import sys, hsm, hsm.check, hsm.coverage, hsm.diagram;"
        "hsm.diagram.to_dot(hsm.Chart(hsm.State('root')));"
        "print({'transitions', 'hypothesis', 'pygraphviz'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
