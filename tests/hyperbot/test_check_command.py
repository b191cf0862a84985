import pytest

from tests.hyperbot.user_project import inside, run


@pytest.fixture
def write(tmp_path, monkeypatch):
    with inside(tmp_path, monkeypatch) as write:
        yield write


def test_the_agent_has_no_findings():
    result = run("check")
    assert result.exit_code == 0, result.stdout
    assert result.stdout.startswith("No findings in ")


def test_a_sound_chart_passes(write):
    result = run("check", "door:chart")
    assert (result.exit_code, result.stdout) == (0, "No findings in 3 states and 2 transitions.\n")


TO_X = ["  1. shut: Push -> ajar", "  2. ajar: Pull -> x"]
FAULTS = {
    "unreachable": ('door.state("x")', []),
    "dead end": ('ajar.on(Pull, to=door.state("x"))', TO_X),
    "never fires": ("ajar.after(9, to=shut)", TO_X[:1]),
    "eventless loop": (
        'x = door.state("x"); ajar.on(Pull, to=x); x.always(to=x); door.on(Pull, to=shut)',
        [*TO_X, "  3. x: always -> x"],
    ),
    "no deadline": (
        'x = door.state("x", tags={"locked"}); ajar.on(Pull, to=x); x.on(Push, to=shut)',
        TO_X,
    ),
    "forbidden entry": (
        'x = door.state("x", tags={"locked", "model"}); ajar.on(Pull, to=x); x.after(1, to=shut)',
        TO_X,
    ),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_each_fault_is_reported_with_its_line_and_path(write, rule):
    line, path = FAULTS[rule]
    write(line)
    result = run("check", "door:chart")
    finding, *steps, total = result.stdout.splitlines()
    assert finding.startswith(f"door.py:9: {rule}: ")
    assert (steps, result.exit_code) == (path, 1)
    assert total.startswith("1 finding in ")


def test_a_goal_is_checked_in_its_place_in_the_agent(write):
    write(
        "from states.task import GoalMachine, LOCKED",
        'goal = GoalMachine("waiting", Push)',
        'goal.state("for_ever", tags={LOCKED}).on(Push, to=goal.done)',
    )
    result = run("check", "door:goal")
    assert "door.py:11: no deadline: 'connection.online.activity.busy.waiting." in result.stdout


@pytest.mark.parametrize(
    ("reference", "line", "cause"),
    [
        ("door", "", "is not MODULE:CHART"),
        ("door.py:chart", "", "name the module, not its file: door:chart"),
        ("window:chart", "", "No module named 'window'"),
        ("door:cart", "", "no attribute 'cart'"),
        ("door:Push", "", "gives Push, not a Chart"),
        ("door:chart", "x = (", "SyntaxError"),
        ("door:chart", "raise SystemExit(0)", "SystemExit: 0 (door.py:9)"),
        ("door:chart", 'door.state("shut")', "door.py:9: state 'shut': a sibling has the same"),
    ],
)
def test_a_chart_that_cannot_be_had_is_one_line_of_error(write, reference, line, cause):
    write(line)
    result = run("check", reference)
    assert (result.exit_code, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()
    assert cause in message
