import pytest

from hyperbot.web import LiveView
from tests.hyperbot.journals import record
from tests.hyperbot.web.hosting import Loop


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.delenv("HYPERBOT_WEB_TOKEN", raising=False)
    monkeypatch.setattr("hyperbot.web.live.BOT_INTERVAL", 0.1)


@pytest.fixture
def loop():
    with Loop() as loop:
        yield loop


@pytest.fixture
def view():
    return LiveView()


@pytest.fixture
def client(loop, view):
    return loop.serve(view)


@pytest.fixture(scope="session")
def journal(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "bot.jsonl"
    record(path, 90)
    return path
