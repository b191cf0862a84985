import gzip
import io
import logging
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import trio
import typer

from hyperbot import Answer, Settings
from hyperbot.cli import app, main
from hyperbot.llm import DEADLINE
from hyperscape.traces import read_trace


def test_sim_tells_its_progress_and_sums_up(cli, tmp_path):
    result = cli("sim", "--goal", "woodcutting", "--duration", "5m")
    assert (result.exit_code, result.stderr) == (0, "")
    for words in (
        "tool missing",
        "woodcutting level 2",
        "back to woodcutting",
        "An hour",
        "by guard",
    ):
        assert words in result.stdout
    assert "\x1b" not in result.stdout
    assert not list(tmp_path.iterdir())


def test_goals_are_told_in_their_order_when_one_ends_and_the_next_begins_at_once(cli):
    told = cli("sim", "--goal", "firemaking:3", "--goal", "mining:2", "--duration", "3m").stdout
    ending = told.partition("firemaking level 3\n")[2].splitlines()
    assert [line[9:] for line in ending[:2]] == ["firemaking:3 is done", "mining:2 (goal queued)"]


def test_woodcutting_gets_its_tools_banks_and_never_stalls(cli):
    summary = cli("sim", "--goal", "woodcutting", "--duration", "2h", "--json").json
    tools = {"tinderbox", "small_fishing_net", "hammer", "hatchet", "pickaxe"}
    carried = [*summary["inventory"], *summary["equipment"].values()]
    assert {tool for tool in tools for item in carried if item.endswith(tool)} == tools
    assert len(summary["quests"]) >= 3
    assert summary["bank_trips"] >= 15
    assert summary["longest_without_progress_seconds"] < 60
    assert (summary["violations"], summary["refusals"]) == ({}, 0)


def test_the_summary_adds_up_and_a_seed_repeats_it(cli):
    def summary(seed):
        return cli("sim", "--duration", "10m", "--faults", "--json", "--seed", seed).json | {
            "wall_seconds": 0
        }

    first = summary(1)
    assert first == summary(1)
    assert first["xp"] != summary(2)["xp"]
    assert sum(first["state_seconds"].values()) == pytest.approx(600, abs=1)
    assert first["xp_per_hour"] == 6 * sum(first["xp"].values()) > 0
    assert first["decisions"]["guard"] == sum(first["guards"].values())
    assert 0 < first["seconds_to_all_tools"] < 120


def test_bots_share_a_world_and_spread_over_its_trees(cli):
    summary = cli("sim", "--bots", 6, "--goal", "woodcutting", "--duration", "2m", "--json").json
    assert summary["xp_total"] == sum(bot["xp_total"] for bot in summary["bots"])
    assert all(bot["xp"]["woodcutting"] for bot in summary["bots"])
    assert len({tuple(bot["tile"]) for bot in summary["bots"]}) >= 3
    assert summary["violations"] == {}


def test_sim_carries_on_from_a_state_dir(cli, tmp_path):
    arguments = "sim", "--goal", "woodcutting", "--state-dir", tmp_path, "--json", "--duration"
    first, second = cli(*arguments, "5m").json, cli(*arguments, "8s").json
    assert (second["levels"], second["bank"]) == (first["levels"], first["bank"])
    assert first["bank"]["logs"]


def test_speed_paces_the_simulator_and_changes_nothing_else(cli, hosted):
    times = []

    async def clock():
        while True:
            times.append(trio.current_time())
            await trio.sleep(1)

    fast = cli("sim", "--duration", "60s", "--json").json
    hosted.beside = clock
    paced = cli("sim", "--duration", "60s", "--json", "--speed", 4).json
    assert times[-1] == pytest.approx(15, abs=1)
    assert paced["bots"] == fast["bots"]


def test_a_model_call_costs_its_time_and_its_words_stay_text(cli, hosted, monkeypatch):
    async def slow(question):
        logging.getLogger("hyperbot.llm").warning("the key is wrong")
        await trio.sleep(7)
        return Answer((question.offers[0].id,), "\x1b[2J[bold]\nsure", tokens=50)

    monkeypatch.setattr("hyperbot.cli.launch._chooser", lambda *_: slow)
    arguments = "sim", "--duration", "1m", "--llm", "any/model", "--json"
    result = cli(*arguments)
    assert (result.json["model_latency_seconds"], result.json["model_tokens"]) == (7, 50)
    assert r"\x1b[2J[bold]\nsure" in result.stderr
    assert "warning: the key is wrong" in result.stderr
    assert cli(*arguments, "--calls-per-hour", 0).json["model_calls"] == 0
    hurried = cli(*arguments, "--llm-deadline", "1s")
    assert hurried.json["decisions"]["model"] == 0
    assert "for want of an answer" in hurried.stderr


def test_without_autonomy_it_picks_no_goal(cli):
    result = cli("sim", "--duration", "3m", "--json", EMBEDDED_AGENT_AUTONOMY_ENABLED="false")
    assert (result.json["decisions"]["rules"], result.json["goal"]) == (0, None)


def test_inspect_and_replay_read_what_a_run_wrote(cli, tmp_path):
    trace, journal = tmp_path / "run.jsonl.gz", tmp_path / "run.journal"
    files = "--record", trace, "--journal", journal
    played = cli("sim", "--goal", "woodcutting", "--duration", "90s", "--json", *files).json
    seen = cli("inspect", trace, "--json").json
    assert (seen["version"], seen["inventory"]) == ("60a03f49", played["inventory"])
    assert (seen["tile"], seen["xp"]["woodcutting"]) == (
        played["tile"],
        played["xp"]["woodcutting"],
    )
    assert "bronze_hatchet 1" in cli("inspect", trace).stdout
    assert cli("replay", journal).exit_code == 0
    assert "`hyperbot replay` reads" in cli("inspect", journal).stderr


@pytest.mark.parametrize("version", ["60a03f49", "39580d73"])
def test_the_items_of_a_real_servers_bag_are_recognised(cli, shared, version):
    seen = cli("inspect", shared / "traces" / version / "chop.jsonl.gz", "--json").json
    assert (seen["version"], seen["inventory"]["bronze_hatchet"]) == (version, 1)
    assert seen["xp"]["woodcutting"] >= 25 * seen["inventory"]["logs"] > 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sim --goal woodcuting", "did you mean 'woodcutting'"),
        ("sim --duration soon", "bad duration"),
        ("sim --directive win", "needs a model"),
        ("sim --llm nonsense", "PROVIDER/MODEL"),
        ("sim --calls-per-hour many", "bad budget"),
        ("sim --bots 0", "--bots"),
        ("sim --speed nan", "--speed"),
        ("sim --name=", "name"),
        ("sim --record TMP/no/such", "No such file"),
        ("sim --journal TMP/no/such", "No such file"),
        ("sim --record TMP/both --journal TMP/./both", "a file of their own"),
        ("diagram banking -o TMP/no/such.md", "such.md: No such file"),
        ("sim --state-dir TMP/file", "Not a directory"),
        ("AGENT_TICK_INTERVAL_MS=0 sim", "AGENT_TICK_INTERVAL_MS"),
        ("AGENT_FAST_TICK_INTERVAL_MS=20000 sim", "must not exceed"),
        ("EMBEDDED_AGENT_AUTONOMY_ENABLED=maybe sim", "true or false"),
        ("play http://127.0.0.1:PORT", "ws:// or wss://"),
        ("play ws://127.0.0.1:PORT/ws", "connection refused"),
        ("play ws://127.0.0.1:PORT/ws --packets TMP/file", "packets.ts"),
        ("HYPERSCAPE_AUTH_TOKEN=x play ws://127.0.0.1:PORT/ws --new-guest", "new guest"),
        ("HYPERSCAPE_AUTH_TOKEN=“x” play ws://127.0.0.1:PORT/ws", "stray character"),
        ("run TMP/none.toml", "No such file"),
        ("inspect TMP/file", "line 1: it is not JSON"),
        ("serve --port PORT", "cannot listen"),
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, closed_port, command, cause):
    (tmp_path / "file").write_text("words")
    words = command.replace("TMP", str(tmp_path)).replace("PORT", str(closed_port)).split()
    environment = dict([words.pop(0).split("=")]) if "=" in words[0] else {}
    result = cli(*words, **environment)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


def test_the_version_is_the_changelogs_latest(cli):
    changelog = (Path(__file__).parents[3] / "CHANGELOG.md").read_text(encoding="utf-8")
    latest = re.search(r"^## (\d\S+)", changelog, re.MULTILINE)[1]
    assert cli("--version").stdout == f"hyperbot {latest}\n"


def test_a_false_start_leaves_an_earlier_recording_alone(cli, tmp_path, closed_port):
    (trace := tmp_path / "trace").write_text("precious")
    assert cli("play", f"ws://127.0.0.1:{closed_port}/ws", "--record", trace).exit_code == 1
    assert trace.read_text() == "precious"


def test_a_reader_that_leaves_early_gets_no_traceback():
    command = [sys.executable, "-m", "hyperbot", "sim"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_a_name_that_the_terminal_cannot_show_is_escaped(monkeypatch):
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "ascii"))
    monkeypatch.setattr(sys, "argv", ["hyperbot", "sim", "--name", "Zoë", "--duration", "9s"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert rb"Zo\xeb played" in output.buffer.getvalue()


@pytest.mark.parametrize("command", ["sim", "run", "inspect"])
def test_a_url_given_to_the_wrong_command_is_quoted_without_its_token(monkeypatch, capsys, command):
    monkeypatch.setattr(sys, "argv", ["hyperbot", command, "ws://host/ws?authToken=planted"])
    with pytest.raises(SystemExit):
        main()
    assert "authToken=***" in capsys.readouterr().err


def test_the_manual_has_every_command_and_option_and_the_help_the_real_defaults(cli):
    manual = (Path(__file__).parents[3] / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        options = [word for option in command.params for word in option.opts if word[:2] == "--"]
        assert [word for word in (f"hyperbot {name}", *options) if word not in manual] == []
    summary = cli("sim", "--duration", "1s", "--json").json
    assert [key for key in summary if f"`{key}`" not in manual] == []
    defaults = re.findall(
        r"(?:answer|budget).*?\[default:\s+(\d+)", cli("sim", "--help").stdout, re.DOTALL
    )
    assert list(map(int, defaults)) == [
        DEADLINE,
        Settings().calls_per_hour,
        Settings().tokens_per_hour,
    ]


def test_a_stale_guest_is_told_the_way_out(cli, hosted):
    arguments = "play", hosted.url, "--duration", "10s"
    assert cli(*arguments).exit_code == 0
    hosted.accounts = None
    result = cli(*arguments)
    assert result.exit_code == 1
    assert "--new-guest" in result.stderr
    assert cli(*arguments, "--new-guest").exit_code == 0


def test_an_unknown_character_is_refused(cli, hosted):
    result = cli("play", hosted.url, HYPERSCAPE_CHARACTER_ID="nobody")
    assert (result.exit_code, result.stderr) == (1, "error: the account has no such character\n")


@pytest.mark.parametrize("is_valid", [True, False])
@pytest.mark.parametrize("in_url", [True, False])
def test_a_planted_token_is_found_nowhere(cli, hosted, tmp_path, caplog, in_url, is_valid):
    token = "planted.secret.0123456789"
    if is_valid:
        hosted.accounts = {"version": 1, "accounts": [{"id": "owner", "token": token}]}
    caplog.set_level(logging.DEBUG)
    trace = tmp_path / "trace.gz"
    result = cli(
        *("play", f"{hosted.url}?authToken={token}" if in_url else hosted.url, "--json"),
        *("--duration", "12s", "--record", trace, "--journal", tmp_path / "journal"),
        HYPERSCAPE_AUTH_TOKEN=None if in_url else token,
    )
    assert result.exit_code == (0 if is_valid else 1)
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    written += [gzip.decompress(trace.read_bytes()), *(f.content for f in read_trace(trace))]
    assert "secret" not in f"{result.output} {caplog.text} {written} {list(tmp_path.rglob('*'))}"
    assert not list(tmp_path.rglob("credentials.json"))


@pytest.fixture
def roster(hosted, tmp_path):
    path = tmp_path / "roster.toml"
    path.write_text(f'url = "{hosted.url}"\n[[bot]]\nname = "Bot"\ncount = 3\ngoals = ["banking"]')
    return path


def test_run_says_which_bots_the_cap_left_out(cli, roster):
    result = cli("run", roster, "--duration", "35s", "--json", AUTO_START_AGENTS_MAX="2")
    assert [bot["bank_trips"] for bot in result.json["bots"]] == [1, 1]
    assert result.json["not_started"] == {"Bot3": "AUTO_START_AGENTS_MAX is 2"}
    assert "AUTO_START_AGENTS_MAX is 2: Bot3" in result.stderr


def test_run_without_auto_start_connects_nobody(cli, roster, hosted):
    result = cli("run", roster, "--duration", "30s", AUTO_START_AGENTS="false")
    assert (result.exit_code, hosted.accounts["accounts"]) == (0, [])
    assert "AUTO_START_AGENTS is false" in result.stderr


def test_a_signal_resumes_the_bots_that_were_held(cli, roster, hosted):
    async def operator():
        await trio.sleep(5)
        signal.raise_signal(signal.SIGUSR1)

    hosted.beside = operator
    result = cli("run", roster, "--duration", "20s", "--json", AUTO_START_AGENTS="false")
    assert result.json["logins"] == 3


def test_each_bot_of_a_roster_has_its_own_account_goals_model_and_directive(
    cli, roster, hosted, monkeypatch
):
    asked = set()

    def chooser(spec, url, deadline):
        async def choose(question):
            asked.add((spec, question.directive))
            return Answer((question.offers[0].id,))

        return choose

    monkeypatch.setattr("hyperbot.cli.launch._chooser", chooser)
    hosted.accounts = {"version": 1, "accounts": [{"id": "owner", "token": "of.ada"}]}
    roster.write_text(
        f"""url = "{hosted.url}"
        llm = "shared/model"
        bot = [
            {{name = "Ada", token_env = "ADA", llm = "own/model", directive = "dig"}},
            {{name = "Ben", directive = "fish"}},
            {{name = "Cleo", goals = "exploration"}},
        ]"""
    )
    result = cli("run", roster, "--duration", "35s", "--json", ADA="of.ada")
    assert asked == {("own/model", "dig"), ("shared/model", "fish")}
    assert result.json["bots"][2]["goal"] == "exploration"
    assert [each["name"] for each in hosted.accounts["accounts"][0]["characters"]] == ["Ada"]


def test_a_missing_secret_stops_a_roster_before_any_bot_starts(cli, roster, hosted):
    roster.write_text(roster.read_text() + '\n[[bot]]\nname = "Ada"\ntoken_env = "NO_SUCH_TOKEN"')
    result = cli("run", roster)
    assert "roster.toml: Ada: the variable NO_SUCH_TOKEN is not set" in result.stderr
    assert (result.exit_code, hosted.accounts["accounts"]) == (1, [])
