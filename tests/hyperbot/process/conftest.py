"""Bots play over real sockets, under a clock that skips the waiting."""

import json
import signal
import socket
import threading
from itertools import count
from types import SimpleNamespace

import pytest
import trio
import trio.testing
from typer.testing import CliRunner

from hyperbot.cli import app
from hyperbot.serving import serve
from hyperscape.sim import SimServer

VARIABLES = (
    "HYPERSCAPE_AUTH_TOKEN",
    "HYPERSCAPE_CHARACTER_ID",
    "AGENT_TICK_INTERVAL_MS",
    "AGENT_FAST_TICK_INTERVAL_MS",
    "EMBEDDED_AGENT_AUTONOMY_ENABLED",
    "AUTO_START_AGENTS",
    "AUTO_START_AGENTS_MAX",
)
GAME_LIMIT, WALL_LIMIT = 900, 180
"""Seconds after which a test that is still waiting has hung. Neither measures speed."""


async def watchdog():
    await trio.sleep(GAME_LIMIT)
    raise AssertionError(f"still waiting after {GAME_LIMIT} s of the game's time")


@pytest.fixture(autouse=True)
def _wall_limit():
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hangs"))
    signal.alarm(WALL_LIMIT)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for variable in VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("hyperbot.cli.launch.user_state_path", lambda _: tmp_path / "home")


@pytest.fixture
def clock(autojump_clock):
    """pytest-trio uses a clock only if the test itself takes it as an argument."""
    return autojump_clock


@pytest.fixture
async def world(nursery, clock):
    assert trio.lowlevel.current_clock() is clock, "the test must take `clock` too"
    server = SimServer(seed=1)
    nursery.start_soon(watchdog)
    return SimpleNamespace(server=server, url=await nursery.start(serve, server))


@pytest.fixture
def closed_port():
    """Ours, so that nothing else can be listening on it."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture
def cli():
    def invoke(*arguments, **environment):
        result = CliRunner().invoke(
            app, [*map(str, arguments)], env=environment, catch_exceptions=False
        )
        if "--json" in arguments and result.exit_code == 0:
            result.json = json.loads(result.stdout)
        return result

    return invoke


@pytest.fixture
def hosted(monkeypatch):
    """Puts a server beside each command that runs, on one port and with one set of accounts."""
    real_run, seeds = trio.run, count()
    host = SimpleNamespace(accounts=None, port=0, beside=None, new_server=SimServer)

    def run(function, *arguments):
        async def both():
            host.server = host.new_server(accounts=host.accounts, seed=next(seeds))
            async with trio.open_nursery() as nursery:
                host.url = await nursery.start(serve, host.server, host.port)
                host.port = int(host.url.split(":")[2].split("/")[0])
                nursery.start_soon(watchdog)
                if host.beside:
                    nursery.start_soon(host.beside)
                try:
                    await function(*arguments)
                finally:
                    host.accounts = host.server.accounts()
                nursery.cancel_scope.cancel()

        return real_run(both, clock=trio.testing.MockClock(autojump_threshold=0))

    run(trio.sleep, 0)
    monkeypatch.setattr(trio, "run", run)
    return host


@pytest.fixture
def served():
    """A server in a thread, at 30 times real time, for clients that keep real time."""
    ready, host = threading.Event(), SimpleNamespace(server=SimServer())

    async def main():
        async with trio.open_nursery() as nursery:
            host.url = await nursery.start(serve, host.server)
            host.stop, host.token = nursery.cancel_scope.cancel, trio.lowlevel.current_trio_token()
            ready.set()

    thread = threading.Thread(target=lambda: trio.run(main, clock=trio.testing.MockClock(rate=30)))
    thread.daemon = True
    thread.start()
    assert ready.wait(WALL_LIMIT)
    yield host
    host.token.run_sync_soon(host.stop)
    thread.join(WALL_LIMIT)
