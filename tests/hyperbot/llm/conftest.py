import os

import pytest

from hyperbot.llm import model_chooser
from tests.hyperbot.llm.providers import APIS, KEY, Server


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for name in list(os.environ):
        is_proxy = name.upper().endswith("_PROXY")
        if is_proxy or name.startswith(("OPENAI_", "ANTHROPIC_", "OPENROUTER_", "HYPERBOT_LLM_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture(params=APIS, ids=lambda api: api.name)
def api(request):
    return request.param


@pytest.fixture
def choose(api, server, monkeypatch):
    """A chooser for which the local server is the provider's own."""
    monkeypatch.setenv(f"{api.name.upper()}_BASE_URL", server.url)
    monkeypatch.setenv(f"{api.name.upper()}_API_KEY", KEY)
    return model_chooser(f"{api.name}/small")
