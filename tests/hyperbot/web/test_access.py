import socket
from urllib.parse import urlsplit

import pytest

from hyperbot.web import LiveView, WebError, server
from hyperbot.web.access import Address
from tests.hyperbot.web.hosting import Puppet

TOKEN = "a-token-of-enough-letters"
PATHS = ("", "static/main.js", "api/about", "api/stream", "api/chart", "metrics")


def test_a_bare_port_is_on_loopback(client):
    assert urlsplit(client.url).hostname == "127.0.0.1"
    assert client.ask().status == 200


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "127.0.0.1:80", "[::1]:9"])
def test_this_machines_names_are_admitted(client, host):
    assert client.ask(host=host).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "elsewhere.example"},
        {"host": "localhost.elsewhere.example"},
        {"host": "127.0.0.1.elsewhere.example:80"},
        {"host": "elsewhere.example", "origin": "http://elsewhere.example"},
        {"origin": "http://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_give_orders(loop, view, client, headers):
    bot = Puppet(loop, view)
    assert {client.ask(path, **headers).status for path in PATHS} == {403}
    assert client.order(action="pause", headers=headers).status == 403
    assert not bot.agent.paused


def test_an_order_that_a_plain_form_could_send_is_refused(loop, view, client):
    bot = Puppet(loop, view)
    assert client.order(action="pause", headers={"content_type": "text/plain"}).status == 415
    assert not bot.agent.paused


def test_the_page_runs_only_its_own_scripts_and_cannot_be_framed(client):
    policy = client.ask().getheader("content-security-policy")
    assert "script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy


def test_only_the_pages_own_files_are_served(client):
    assert client.ask("static/..%2Fsite.py").status == client.ask("static/..").status == 404


async def test_mounted_without_a_token_it_refuses_other_machines(view):
    scope = {"type": "http", "headers": [(b"host", b"localhost")], "client": ("192.0.2.1", 1)}
    sent = []

    async def send(message):
        sent.append(message)

    await view.app(scope, None, send)
    assert sent[0]["status"] == 403


@pytest.fixture
def kept_on_loopback(monkeypatch):
    """The view takes its address to be a public one, and the socket still is not."""
    listen = server.listen
    monkeypatch.setattr(server, "listen", lambda _: listen(Address("127.0.0.1", 0)))


@pytest.mark.usefixtures("kept_on_loopback")
def test_any_other_address_gets_a_token(loop, view):
    client = loop.serve(view, "0.0.0.0:0")
    assert {client.ask(path).status for path in PATHS} == {401}
    assert client.order(action="pause").status == client.ask("?token=wrong").status == 401
    welcome = client.ask(f"?{urlsplit(client.url).query}")
    assert (welcome.status, welcome.getheader("location")) == (303, "./")
    assert "HttpOnly" in welcome.getheader("set-cookie")
    cookie = welcome.getheader("set-cookie").partition(";")[0]
    assert client.ask(cookie=cookie, host="bots.example").status == 200
    assert client.ask(cookie=cookie, origin="http://elsewhere.example").status == 403


@pytest.mark.usefixtures("kept_on_loopback")
def test_a_token_from_the_environment_is_not_printed(loop, view, monkeypatch):
    monkeypatch.setenv("HYPERBOT_WEB_TOKEN", TOKEN)
    client = loop.serve(view, "0.0.0.0:0")
    assert TOKEN not in client.url
    assert client.ask("metrics", authorization=f"Bearer {TOKEN}").status == 200
    assert client.ask("metrics", authorization=f"Bearer {TOKEN}é").status == 401


def test_a_weak_token_is_refused():
    with pytest.raises(WebError, match="at least 16 characters"):
        LiveView(token="secret")


@pytest.mark.parametrize(
    ("text", "meant"),
    [(" 8080 ", "127.0.0.1:8080"), ("LocalHost:1", "localhost:1"), ("[::1]:1", "[::1]:1")],
)
def test_an_address_is_a_port_with_or_without_a_host(text, meant):
    assert str(Address.parse(text)) == meant


@pytest.mark.parametrize("text", ["", "web", "65536", "-1", ":80", "http://localhost:80"])
def test_anything_else_is_named(text):
    with pytest.raises(WebError, match="takes PORT or HOST:PORT"):
        Address.parse(text)


async def test_a_port_in_use_is_named(view):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(WebError, match="in use"):
        await view.serve(str(taken.getsockname()[1]))
