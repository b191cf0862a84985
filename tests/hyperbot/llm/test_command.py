"""`hyperbot sim --llm`, as a user runs it."""

import json
import logging
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from hyperbot.cli import app
from tests.hyperbot.llm.providers import HTML, KEY, OpenAI, Reply, plan


def sim(*options):
    arguments = ["sim", "--duration", "2m", *map(str, options)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def model(api, server):
    """A new name each time, as a process keeps one breaker for a model and a port can recur."""
    return "--llm", f"{api.name}/{uuid4()}", "--llm-url", server.url


def test_the_model_reads_the_directive_and_its_choice_is_played_and_counted(api, server):
    server.replies = [api.says(plan("fishing"))]
    result = sim(*model(api, server), "--directive", "become a master fisher", "--json")
    summary = json.loads(result.stdout)
    assert "Directive: become a master fisher" in str(server.received[0].body)
    assert summary["goal"].startswith("fishing")
    assert summary["decisions"]["model"] == summary["model_calls"] == len(server.received) == 1
    assert summary["model_tokens"] == 430


def test_a_call_costs_the_character_the_time_that_it_really_took(server):
    server.replies = [Reply(OpenAI().says(plan("fishing")).body, delay=0.3)]
    summary = json.loads(sim(*model(OpenAI(), server), "--json").stdout)
    assert summary["model_latency_seconds"] >= 0.3
    assert summary["state_seconds"]["deciding"] >= 0.3


def test_a_fleet_shares_one_breaker_and_plays_on(server):
    server.replies = [Reply(HTML, 502)]
    result = sim("--bots", 3, *model(OpenAI(), server), "--json")
    summary = json.loads(result.stdout)
    assert summary["decisions"]["rules"] == 3
    assert summary["model_calls"] == len(server.received) < 3
    assert all(bot["xp_total"] for bot in summary["bots"])
    assert result.stderr.count("warning:") == 1


def test_a_directive_needs_a_model():
    result = sim("--directive", "fish")
    assert result.exit_code == 1
    assert "a directive needs a model" in result.stderr


def test_a_key_in_the_environment_turns_no_model_on(api, server, monkeypatch):
    monkeypatch.setenv(f"{api.name.upper()}_BASE_URL", server.url)
    monkeypatch.setenv(f"{api.name.upper()}_API_KEY", KEY)
    assert json.loads(sim("--json").stdout)["decisions"]["rules"]
    assert not server.received


@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_key_that_the_server_echoes_is_shown_and_stored_nowhere(
    api, server, monkeypatch, caplog, tmp_path, status
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("HYPERBOT_LLM_API_KEY", KEY)
    words = f"You sent {KEY}."
    server.replies = [
        api.says(plan("fishing", reason=words)) if status == 200 else api.fails(status, words)
    ]
    result = sim(
        *model(api, server),
        *(
            "--state-dir",
            tmp_path,
            "--journal",
            tmp_path / "journal",
            "--record",
            tmp_path / "trace",
        ),
    )
    assert api.key_header in server.received[0].headers.items()
    assert status == 401 or "You sent ***." in (tmp_path / "journal").read_text()
    stored = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert KEY not in "".join((result.stdout, result.stderr, caplog.text, *stored))
