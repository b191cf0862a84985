import pytest

from hyperbot.llm import ModelError, model_chooser
from hyperbot.llm.endpoint import OWN_KEY, find_endpoint
from tests.hyperbot.llm.providers import KEY, plan, question

PROVIDER_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENROUTER_API_KEY")


@pytest.mark.parametrize(
    ("spec", "url", "variable"),
    [
        ("openai/m", None, "OPENAI_API_KEY"),
        (" Anthropic/m ", None, "ANTHROPIC_API_KEY"),
        ("openrouter/maker/m", None, "OPENROUTER_API_KEY"),
        ("openai/maker/m", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ("openai/m", "https://API.openai.com:443/v1", "OPENAI_API_KEY"),
        ("openai/m", "http://api.openai.com/v1", OWN_KEY),
        ("openai/m", "https://api.openai.com.example/v1", OWN_KEY),
        ("ollama/m", None, OWN_KEY),
    ],
)
def test_the_server_decides_which_key_is_used(monkeypatch, spec, url, variable):
    for name in (*PROVIDER_KEYS, OWN_KEY):
        monkeypatch.setenv(name, f"secret-{name}\r\n")
    endpoint = find_endpoint(spec, url)
    assert endpoint.key == f"secret-{variable}"
    assert endpoint.model == spec.strip().partition("/")[2]
    assert "secret" not in repr(endpoint)


@pytest.mark.parametrize("own_key", ["", KEY])
async def test_another_server_gets_nothing_meant_for_a_provider(api, server, monkeypatch, own_key):
    for name in (*PROVIDER_KEYS, "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv(f"{api.name.upper()}_CUSTOM_HEADERS", "Authorization: secret\nX-Key: secret")
    monkeypatch.setenv(OWN_KEY, own_key)
    server.replies = [api.says(plan("fishing"))]
    assert (await model_chooser(f"{api.name}/small", url=server.url)(question())).plan
    [request] = server.received
    assert "secret" not in str(request)
    assert request.headers.get(api.key_header[0]) == (api.key_header[1] if own_key else None)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "whole"])
def test_a_url_may_be_a_host_a_base_or_the_whole_route(api, path):
    url = "http://127.0.0.1:9" + (api.path if path == "whole" else path)
    base = "http://127.0.0.1:9" + ("/v1" if api.name == "openai" else "")
    assert find_endpoint(f"{api.name}/m", url).url == base


@pytest.mark.parametrize(
    ("spec", "url", "words"),
    [
        ("gpt-5", None, "PROVIDER/MODEL"),
        ("openai/", None, "PROVIDER/MODEL"),
        ("acme/m", None, "one of openai, anthropic"),
        ("openai/m", None, "set OPENAI_API_KEY"),
        ("openai/m", "https://openrouter.ai/api/v1", "set OPENROUTER_API_KEY"),
        ("anthropic/m", None, "ANTHROPIC_API_KEY holds a space"),
        ("openai/m", "", "must look like"),
        ("openai/m", "localhost:8080", "must look like"),
        ("openai/m", "ws://localhost:8080", "must look like"),
        ("openai/m", "http://localhost:port", "must look like"),
        ("openai/m", "http://999.1.1.1", "cannot be used"),
        ("openai/m", "http://me:secret@localhost", "no password"),
        ("openai/m", "http://localhost/v1?key=secret", "no password or query"),
    ],
)
def test_a_bad_name_url_or_key_is_one_clear_error(monkeypatch, spec, url, words):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret\u2026")
    with pytest.raises(ModelError, match=words) as raised:
        model_chooser(spec, url=url)
    assert "secret" not in str(raised.value)
