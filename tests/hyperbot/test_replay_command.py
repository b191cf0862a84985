import re

import pytest
import typer
from typer.testing import CliRunner

from hyperbot.cli.replay import replay
from machines import agent_chart
from tests.hyperbot.journals import Rest, record, resting_machine

app = typer.Typer()
app.command()(replay)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "bot.jsonl"
    record(path, 200)
    return path


def test_it_prints_states_and_decisions_and_confirms_the_commands(journal):
    result = run(journal)
    assert result.exit_code == 0
    assert re.search(
        r"^0:00:\d\d\.\d{3}  decision  .*, by guard: tool_missing$", result.stdout, re.M
    )
    assert re.search(r"  state     questing\S+ \[locked\]  <- ", result.stdout)
    assert result.stdout.splitlines()[-1].startswith("The commands are the same")


def test_the_models_words_cannot_steer_the_terminal(tmp_path):
    record(tmp_path / "j", 900)
    assert (
        r"by model: it pays <b>well</b>\x1b[31m (420 tokens, 1.5 s)" in run(tmp_path / "j").stdout
    )


def test_it_shows_the_first_step_that_differs(journal, tmp_path):
    text = journal.read_text()
    (tmp_path / "j").write_text(text.replace('["Walk"', '["Fly"'))
    line = text[: text.index('["Walk"')].count("\n") + 1
    result = run(tmp_path / "j")
    assert result.exit_code == 1
    assert re.search(
        rf"differs at .*, line {line} .*recorded:.*Fly.*replayed:.*Walk", result.stdout, re.S
    )


def test_it_names_the_field_that_differs(journal, tmp_path):
    text = journal.read_text().replace('"enabled":false', '"enabled":true')
    (tmp_path / "j").write_text(text)
    assert "SetRetaliation.enabled was true, and is false" in run(tmp_path / "j").stdout


def test_a_cut_off_journal_replays_up_to_the_cut(journal, tmp_path):
    (tmp_path / "j").write_bytes(journal.read_bytes()[:-5])
    result = run(tmp_path / "j")
    assert result.exit_code == 0
    assert "cut off at line" in result.stdout


def test_why_takes_a_time_of_the_timeline_and_gives_each_guards_answer(journal):
    time = re.search(r"^(\S+)  decision .*tool_missing", run(journal).stdout, re.M)[1]
    said = run(journal, "--why", time).stdout
    assert "active: orders.running" in said
    assert re.search(r"no +in_danger.*yes +tool_missing.*taken choosing -> starting", said, re.S)


def test_why_puts_a_guard_as_the_diagram_does_so_that_no_always_blocks(tmp_path):
    record(tmp_path / "j", 90, goal="combat:goblin")
    time = re.search(r"^(\S+)  state +combat\.", run(tmp_path / "j").stdout, re.M)[1]
    said = run(tmp_path / "j", "--why", time).stdout
    assert re.search(r"no +not is_armed +Not: ", said)


@pytest.mark.parametrize("time", ["90", "90s", "1.5M", "1:30", "0:01:30.000", "1m 30s"])
def test_a_time_may_be_typed_in_several_ways(journal, time):
    assert run(journal, "--why", time).stdout.startswith("At 0:01:30.000\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--why", "soon"), "not 'soon'"),
        (("--machine", "nowhere:nothing"), "No module named"),
        (("--machine", "tests.hyperbot.journals:stray_chart"), "is not a goal machine"),
    ],
)
def test_a_bad_option_is_named(journal, options, cause):
    result = run(journal, *options)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_a_goal_machine_of_ones_own_is_named_on_the_command_line(tmp_path):
    record(tmp_path / "j", 20, chart=agent_chart(resting_machine), goal=Rest())
    assert run(tmp_path / "j").exit_code == 1
    result = run(tmp_path / "j", "--machine", "tests.hyperbot.journals:resting_machine")
    assert result.exit_code == 0
    assert "resting.napping" in result.stdout
