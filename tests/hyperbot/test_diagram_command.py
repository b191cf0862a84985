import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hsm.diagram import Diagram, outline
from hyperbot.diagrams import views
from machines import agent_chart
from tests.hyperbot.user_project import DOOR, inside, run


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    with inside(tmp_path, monkeypatch) as write:
        yield write


def git(*arguments):
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    return subprocess.check_output(["git", *author, *arguments], text=True)


@pytest.fixture
def committed():
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "Add a door")


def error_of(*arguments):
    result = run("diagram", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()
    return message


def test_the_overview_folds_the_goals_and_shows_the_guards_in_order():
    text = run("diagram").stdout
    assert "banking …<br>«locked within»" in text
    assert "deciding …<br>«model within»" in text
    assert text.index("[tool_missing] →") < text.index("[bag_nearly_full] →")
    assert "depositing" not in text


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        ("Banking", "session «locked»"),
        ("deciding", "asking<br>«model»"),
        ("fleeing", "MovementComplete"),
        ("machines.banking:banking_machine", "depositing"),
        ("machines:agent_chart", "banking …"),
        ("door:chart", "after 5 s"),
        ("door:door", "after 5 s"),
    ],
)
def test_a_machine_is_ours_by_name_or_anyones_by_module(machine, words):
    assert words in run("diagram", machine).stdout


def test_every_guard_in_the_agents_diagrams_has_a_meaning():
    chart = agent_chart()
    diagrams = [Diagram(view.state, **view.options) for view in views(chart).values()]
    drawn = [t for t in chart.transitions if any(d.is_labelled(t) for d in diagrams)]
    assert [c.guard.name for t in drawn for c in t.conditions if not c.guard.doc] == []
    assert len(drawn) > 100


@pytest.mark.parametrize(
    ("notation", "file", "start"),
    [
        ("mermaid", "door.mmd", "stateDiagram-v2\n"),
        ("DOT", "door.gv", "digraph "),
        ("svg", "door.SVG", "<svg "),
        ("markdown", "door.md", "## door\n\n```mermaid\n"),
    ],
)
def test_the_format_is_named_or_follows_from_the_file(notation, file, start):
    printed = run("diagram", "door:chart", "--format", notation).stdout
    assert printed.startswith(start)
    assert run("diagram", "door:chart", "-o", file).stdout == ""
    assert Path(file).read_text(encoding="utf-8") == printed


def test_what_a_module_prints_stays_out_of_the_diagram(write):
    write('print("hello")')
    assert run("diagram", "door:chart").stdout.startswith("stateDiagram")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bankng"], "no machine is called 'bankng'"),
        (["door:chart", "-o", "door.png"], "cannot write .png"),
        (["door:chart", "-o", "nowhere/door.dot"], "No such file or directory"),
        (["banking", "--check"], "take no other argument"),
        (["--check", "--update"], "take no other argument"),
        (["door:chart", "--diff", "HEAD"], "needs a Git repository"),
    ],
)
def test_bad_input_is_one_line_of_error(arguments, cause):
    assert cause in error_of(*arguments)
    assert list(Path().iterdir()) == [Path("door.py")]


def test_svg_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert "pip install '.[svg]'" in error_of("door:chart", "--format", "svg")


def test_check_fails_until_update_and_again_once_a_file_is_stale():
    readme, picture = Path("diagrams/README.md"), Path("diagrams/overview.svg")
    assert str(readme) in error_of("--check")
    assert run("diagram", "--update").exit_code == 0
    headings = re.findall(r"^## (.*)", readme.read_text(encoding="utf-8"), re.MULTILINE)
    goals = {"questing", "banking", "skilling", "combat", "exploration"}
    assert goals | {"overview", "deciding", "pace", "connection"} <= set(headings)

    for path in (readme, picture):  # as Git may check them out on Windows
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run("diagram", "--check").exit_code == 0

    readme.write_bytes(readme.read_bytes().replace(b"tool_missing", b"tool_lost"))
    picture.write_bytes(picture.read_bytes().replace(b"from DOT ", b"from DOT 0"))
    assert f"{readme}, {picture}" in error_of("--check")
    assert run("diagram", "--update").stdout.count("Wrote") == 2


def test_update_spares_a_file_that_it_did_not_write():
    (mine := Path("diagrams/README.md")).parent.mkdir()
    mine.write_text("My own notes.")
    assert "was not generated" in error_of("--update")
    assert mine.read_text() == "My own notes."


def test_a_diff_lists_and_marks_the_changes_and_leaves_the_repository_alone(write, committed):
    write('ajar.on(Push, to=door.state("wide"))', source=DOOR.replace("after(5", "after(9"))
    result = run("diagram", "door:chart", "--diff", "HEAD")
    listed, drawn = result.stdout.split("## door")
    assert listed.splitlines()[1:4] == [
        "+ added state wide",
        "! changed transition ajar: after 9 s -> shut (cause: after 5 s => after 9 s)",
        "+ added transition ajar: Push -> wide",
    ]
    assert f"#{ord('+')}; wide" in drawn
    assert git("status", "--porcelain") == " M door.py\n"


def test_a_diff_in_another_format_has_its_list_beside_it(committed):
    result = run("diagram", "door:chart", "--diff", "HEAD", "--format", "dot")
    assert result.stdout.startswith("digraph")
    assert result.stderr == "No state or transition has changed.\n"


def test_a_revision_must_exist_and_hold_the_chart(committed):
    assert "no revision '--all'" in error_of("door:chart", "--diff=--all")
    Path("door.py").rename("gate.py")
    assert "at HEAD: cannot load gate:chart" in error_of("gate:chart", "--diff", "HEAD")
    del sys.modules["gate"]


def test_a_diff_of_the_agent_draws_only_the_machines_that_changed(monkeypatch):
    earlier = outline(agent_chart())
    [session] = [path for path in earlier["states"] if path.endswith(".banking.session")]
    earlier["states"][session]["tags"] = []
    monkeypatch.setattr("hyperbot.chart_review.outline_at", lambda revision, reference: earlier)
    text = run("diagram", "--diff", "HEAD").stdout
    assert f"! changed state {session} (tags: none => locked)" in text
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == ["overview", "banking"]
    assert "No state or transition" in run("diagram", "combat", "--diff", "HEAD").stdout
