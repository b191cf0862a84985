"""`--web`, on each command that has it."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from hyperbot.cli import app
from hyperbot.serving import serve
from hyperbot.web import server
from hyperscape.sim import SimServer
from tests.hyperbot.web.hosting import Client


@pytest.fixture
def visit(monkeypatch):
    """Runs a command until `browse(client)` has returned, and then interrupts it."""
    listen, visits = server.listen, []

    def visit(browse, *arguments):
        def browse_and_stop(url):
            try:
                browse(Client(url))
                return url
            finally:
                os.kill(os.getpid(), signal.SIGINT)

        def listen_and_browse(address):
            listener = listen(address)
            url = "http://{}:{}/".format(*listener.getsockname())
            visits.append(threads.submit(browse_and_stop, url))
            return listener

        monkeypatch.setattr(server, "listen", listen_and_browse)
        with ThreadPoolExecutor() as threads:
            result = CliRunner().invoke(app, [*map(str, arguments), "--web", "0"])
        assert result.exit_code == 0, result.output
        assert f"live view: {visits[0].result()}" in result.output

    return visit


def wait_for(client, bot, **wanted):
    with client.stream(f"?bot={bot}") as news:
        assert any(each.get("row", {}).items() >= wanted.items() for each in news)


def test_sim(visit):
    visit(lambda client: wait_for(client, "Hyperbot", online=True), "sim", "--speed", 20)


def test_play(visit, loop, tmp_path):
    def browse(client):
        client.order("Ada", action="pause")
        wait_for(client, "Ada", online=True, paused=True)

    visit(browse, "play", loop.start(serve, SimServer()), "--name", "Ada", "--state-dir", tmp_path)


def test_run_starts_a_waiting_bot_when_it_is_resumed(visit, loop, tmp_path, monkeypatch):
    def browse(client):
        rows = client.first_news()
        assert "AUTO_START_AGENTS_MAX" in rows["Ada2"]["trouble"]
        assert not rows["Ada1"]["online"]
        client.order("Ada1", action="resume")
        wait_for(client, "Ada1", online=True)

    monkeypatch.setenv("AUTO_START_AGENTS", "false")
    monkeypatch.setenv("AUTO_START_AGENTS_MAX", "1")
    url, roster = loop.start(serve, SimServer()), tmp_path / "roster.toml"
    roster.write_text(f'[[bot]]\nname = "Ada"\nurl = "{url}"\ncount = 2\n')
    visit(browse, "run", roster, "--state-dir", tmp_path)


def test_replay(visit, journal):
    def browse(client):
        assert client.json("api/steps/0")["name"] == "Hyperbot"

    visit(browse, "replay", journal)


@pytest.mark.parametrize("command", ["sim", "replay"])
def test_without_the_extra_it_says_how_to_install_it(command, journal, monkeypatch):
    monkeypatch.setitem(sys.modules, "hypercorn", None)
    monkeypatch.delitem(sys.modules, "hyperbot.web")
    arguments = [str(journal)] if command == "replay" else ["--duration", "1s"]
    result = CliRunner().invoke(app, [command, *arguments, "--web", "0"])
    assert result.exit_code == 1
    assert "pip install '.[web]'" in result.stderr


def test_the_web_stack_is_imported_only_when_asked_for():
    command = [sys.executable, "-Ximporttime", "-m", "hyperbot", "sim", "--duration", "1s"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "trio" in imported
    assert not {"hypercorn", "prometheus_client", "pygraphviz", "starlette"} & {*imported}
