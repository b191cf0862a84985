import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperbot.journal import JournalError, JournalWriter
from hyperbot.replay import Replay, verdict
from hyperbot.serving import serve
from hyperscape.packets import Meaning, Notice
from hyperscape.sim import SimServer
from machines import agent_chart
from tests.hyperbot.journals import Rest, record, resting_machine, start


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("journal") / "sample.jsonl"
    record(path, 12)
    return path.read_bytes()


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("journal") / "scratch.jsonl"


def replayed(path, content):
    path.write_bytes(content)
    return Replay(path).run()


def test_an_hour_with_faults_replays_identically_in_another_process(tmp_path):
    session = record(tmp_path / "hour", 3600, faults=True)
    program = (
        "import sys; from hyperbot.replay import *; replay = Replay(sys.argv[1]);"
        "print(verdict(replay.run()), replay.session.agent.mind.world.xp)"
    )
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    output = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / "hour"],
        env=os.environ | {"PYTHONHASHSEED": seed},
        text=True,
    )
    assert output.startswith("The commands are the same")
    assert str(session.agent.mind.world.xp) in output
    assert b'"Answered"' in (tmp_path / "hour").read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["hour"]


def test_memory_and_goals_of_ones_own_are_replayed(tmp_path):
    chart = agent_chart(resting_machine)
    memory = record(tmp_path / "first", 30, goal="woodcutting").agent.memory()
    with JournalWriter(tmp_path / "second") as journal:
        simulation, session = start([journal], chart=chart)
        simulation.send(session, memory)
        simulation.run(20)
    record(tmp_path / "second", 20, chart=chart, goal=Rest(2))
    progress = Replay(tmp_path / "second", chart=chart).run()
    assert (progress.difference, progress.runs) == (None, 2)
    with pytest.raises(JournalError, match="no machine for goals of type 'Rest'"):
        Replay(tmp_path / "second").run()


def example_in_the_docs(language):
    page = Path(__file__).parents[2] / "docs" / "replay.md"
    return re.search(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)[1]


def test_the_journal_in_the_docs_replays(scratch):
    progress = replayed(scratch, example_in_the_docs("json").encode())
    assert (progress.difference, progress.inputs) == (None, 3)


async def test_the_code_in_the_docs_replays_a_bot_on_a_socket(autojump_clock, nursery, tmp_path):
    exec(example_in_the_docs("python"), names := {})
    with trio.move_on_after(20):
        await names["main"](await nursery.start(serve, SimServer()), tmp_path / "j")
    names["check"](tmp_path / "j")
    assert '"Walk"' in (tmp_path / "j").read_text()


def test_each_line_is_on_disk_before_the_next_input(tmp_path):
    with JournalWriter(tmp_path / "open") as journal:
        start([journal])[0].run(12)
        so_far = (tmp_path / "open").read_bytes()
    assert so_far == (tmp_path / "open").read_bytes() != b""


def test_the_input_that_crashed_a_bot_crashes_the_replay(tmp_path, monkeypatch):
    def stumble(*_):
        raise ZeroDivisionError

    monkeypatch.setattr("machines.Agent.advance", stumble)
    with pytest.raises(ZeroDivisionError):
        record(tmp_path / "j", 10)
    assert "raised ZeroDivisionError() in stumble, " in verdict(Replay(tmp_path / "j").run())


def test_the_token_is_left_out_even_when_the_server_quotes_it(tmp_path):
    with JournalWriter(tmp_path / "j") as journal:
        simulation, session = start([journal])
        simulation.run(10)
        simulation.send(session, Notice(Meaning.ERROR, f"bad token {session.token}"))
    text = (tmp_path / "j").read_text()
    assert "bad token ***" in text
    assert session.token not in text


@settings(max_examples=max(25, settings().max_examples // 3))
@given(st.data())
def test_a_journal_cut_anywhere_replays_and_can_be_added_to(sample, scratch, data):
    kept = sample[: data.draw(st.integers(1, 30) | st.integers(1, len(sample)))]
    is_whole = kept.endswith(b"\n") or sample[len(kept) :].startswith(b"\n")
    before = replayed(scratch, kept)
    assert before.difference is None
    assert before.cuts == ([] if is_whole else [kept.count(b"\n") + 1])
    record(scratch, 0)
    after = Replay(scratch).run()
    assert scratch.read_bytes().startswith(kept)
    assert (after.difference, after.cuts, after.runs) == (None, before.cuts, before.runs + 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"shopping list", "not a journal"),
        (b'{\n  "pretty": "json"\n}\n', "not a journal"),
        (b'{"t":0,"dir":"in","name":"snapshot","hex":"00"}\n', "not a journal"),
        (b"\x1f\x8b\x08\x00\xff", "not a journal"),
        (b"[" * 100_000, "not a journal"),
        (b'{"journal":"hyperbot","version":2}\n', "version 2"),
        (b'SAMPLE{"journal":"hyperbot","version":2}\n', "version 2"),
    ],
    ids=range(7),
)
def test_a_foreign_or_newer_file_is_refused_and_untouched(sample, tmp_path, content, cause):
    path, content = tmp_path / "file", content.replace(b"SAMPLE", sample)
    with pytest.raises(JournalError, match=cause):
        replayed(path, content)
    with pytest.raises(JournalError, match=cause):
        JournalWriter(path)
    assert path.read_bytes() == content


def test_two_writers_cannot_share_a_file(tmp_path):
    with JournalWriter(tmp_path / "j"), pytest.raises(JournalError, match="another bot"):
        JournalWriter(tmp_path / "j")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_is_reported_and_does_not_stop_the_bot():
    journal = JournalWriter("/dev/full")
    simulation, session = start([journal])
    simulation.run(10)
    assert session.agent.online
    with pytest.raises(JournalError, match="No space left"):
        journal.close()


def test_line_ends_a_mark_and_blank_lines_change_nothing(sample, scratch):
    saved = b"\xef\xbb\xbf" + sample.replace(b"\n", b"\r\n\r\n")
    assert verdict(replayed(scratch, saved)) == verdict(replayed(scratch, sample))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"t":1', "line 3: it is damaged"),
        (b'{"t":NaN}', "line 3: its time is not a number"),
        (b'{"t":1e12}', "line 3: its time leaps"),
        (b'{"t":1,"in":["os.system",{}]}', "line 3: this bot knows no input called 'os.system'"),
        (b'{"t":1,"in":["EntityRemoved",{}]}', "line 3: 'id' is missing"),
        (b" " * (17 << 20), "line 3: it is over 16 MB"),
    ],
    ids=range(6),
)
def test_damage_is_named_with_its_line(sample, scratch, line, cause):
    lines = sample.split(b"\n")
    with pytest.raises(JournalError, match=cause):
        replayed(scratch, b"\n".join([*lines[:2], line, *lines[2:]]))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def check_it_gives_a_verdict_or_a_journal_error(path, content):
    try:
        said = verdict(replayed(path, content))
    except JournalError as error:
        assert str(path) in str(error)
    else:
        assert "The commands are the same" in said or "The replay differs" in said


@given(st.data())
def test_any_bytes_anywhere(sample, scratch, data):
    places = st.integers(0, len(sample))
    moved = st.tuples(places, places).map(lambda ends: sample[min(ends) : max(ends)])
    start, patch = data.draw(places), data.draw(st.binary(max_size=4) | moved)
    content = sample[:start] + patch + sample[start + data.draw(st.integers(0, 200)) :]
    check_it_gives_a_verdict_or_a_journal_error(scratch, content)


@given(st.data())
def test_any_value_anywhere(sample, scratch, data):
    lines = [json.loads(line) for line in sample.splitlines()]
    holder, key = lines, data.draw(st.integers(0, len(lines) - 1))
    while isinstance(holder[key], list | dict) and holder[key] and data.draw(st.integers(0, 4)):
        holder = holder[key]
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        key = data.draw(st.sampled_from(keys))
    holder[key] = data.draw(JSON)
    check_it_gives_a_verdict_or_a_journal_error(scratch, "\n".join(map(json.dumps, lines)).encode())
