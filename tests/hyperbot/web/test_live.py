import asyncio
import json
import re
from functools import partial
from pathlib import Path

import hypercorn.asyncio
import pytest
import trio
import trio.testing
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette
from starlette.routing import Mount

from hyperbot import Bot
from hyperbot.config import ServerUrl
from hyperbot.fleet import SimulatedFleet
from hyperbot.serving import serve
from hyperbot.simulation import Simulation
from hyperbot.web import LiveView, chronicle, server
from hyperbot.web.access import Address
from hyperbot.web.stream import MOST_STREAMS, Stream
from hyperscape.packets import Meaning, Notice
from hyperscape.sim import SimServer
from states.messages import Disconnected, Trouble
from tests.hyperbot.web.hosting import PATIENCE, Client, Puppet


def test_a_row_says_how_a_bot_is_doing(loop, view, client):
    bot = Puppet(loop, view, goal="woodcutting")
    bot.play_until(lambda agent: agent.mind.world.bag.counts.get("logs"))
    view.note("Eleventh", "not started")
    rows, world = client.first_news(), bot.agent.mind.world
    expected = {
        "goal": "woodcutting",
        "state": bot.agent.state,
        "locked": bot.agent.locked,
        "health": [world.health, world.max_health],
        "bag": world.bag.used,
        "severity": 0,
    }
    assert rows["Hyperbot"].items() >= expected.items()
    assert rows["Hyperbot"]["rate"] > 0
    assert rows["Eleventh"] == {"severity": 3, "trouble": "not started"}


def test_a_stream_sends_only_what_has_changed(loop, view, client):
    bot = Puppet(loop, view, autonomy=False)
    bot.play(90)
    with client.stream("?bot=Hyperbot") as news:
        first = next(news)
        bot.play(10)
        second = next(news)
    assert "bag" in first and "bag" not in second
    assert first["marks"][-1][0] <= 90 < second["marks"][0][0]


def test_a_crashed_bot_is_shown_as_down_and_keeps_its_past(view, client):
    bot, simulation = Bot("Ada"), Simulation(SimServer())
    view.show(bot)
    with bot.opened(ServerUrl.parse("ws://simulator")):
        simulation.add(session := bot.new_session(epoch=simulation.server.epoch, now=0))
        with bot.hosted(partial(simulation.send, session)):
            simulation.run(30)
        session.report(Trouble("restarting in 2 s"))
        down = client.first_news("?bot=Ada")
        with bot.hosted(partial(bot.new_session(epoch=0, now=32).handle, now=32)):
            again = client.first_news("?bot=Ada")
    assert [down["row"][key] for key in ("online", "locked", "severity")] == [False, False, 3]
    assert down["row"]["trouble"] == "restarting in 2 s"
    assert again["row"]["severity"] < 3
    assert again["notes"] == down["notes"] != []


def test_orders_take_effect(loop, view, client):
    bot = Puppet(loop, view, autonomy=False)
    bot.play_until(lambda agent: agent.state == "standing_by")
    assert client.order(action="set", goal=" Exploration ").status == 204
    assert client.order(action="queue", goal="banking").status == 204
    assert str(bot.agent.goal.goal) == "exploration"
    assert client.first_news("?bot=Hyperbot")["agenda"]["next"] == ["banking"]
    client.order(action="pause")
    assert bot.agent.paused
    client.order(action="resume")
    assert not bot.agent.paused


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"action": "set", "goal": "minning"}', 400, "mining"),
        ('{"action": "set", "goal": 7}', 400, "an order is JSON"),
        ('{"action": "dance"}', 400, "an order is JSON"),
        ("[" * 4000, 400, "an order is JSON"),
        (b"\xff", 400, "an order is JSON"),
        (" " * 5000, 413, ""),
    ],
    ids=range(6),
)
def test_a_bad_order_is_named(loop, view, client, body, status, cause):
    Puppet(loop, view)
    response = client.ask("api/orders?bot=Hyperbot", body, content_type="application/json")
    assert response.status == status
    assert cause in response.text


def test_an_unknown_bot_or_state_is_not_found(loop, view, client):
    Puppet(loop, view)
    assert client.order("Nobody", action="pause").status == 404
    assert client.ask("api/chart?bot=Hyperbot&state=nowhere").status == 404


async def test_a_bot_is_followed_into_its_session_and_refuses_orders_once_stopped(nursery):
    bot = Bot("Ada")
    client = Client(await nursery.start(LiveView([bot]).serve, "0"))
    await SimulatedFleet([bot]).play(20)
    news = await trio.to_thread.run_sync(client.first_news, "?bot=Ada")
    assert news["marks"] and not news["row"]["online"]
    response = await trio.to_thread.run_sync(partial(client.order, "Ada", action="pause"))
    assert (response.status, response.text) == (409, "Ada has stopped")


async def test_the_example_in_the_docs_runs(nursery):
    page = Path(__file__).parents[3] / "docs" / "live-view.md"
    printed, heard = trio.open_memory_channel(1)
    names = {"print": printed.send_nowait}
    exec(re.search(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)[1], names)
    nursery.start_soon(names["main"], await nursery.start(serve, SimServer()), "0")
    client = Client(await heard.receive())
    assert "Ada" in await trio.to_thread.run_sync(client.first_news)


def test_the_token_reaches_no_page_even_when_the_server_quotes_it(loop, view, client):
    bot = Puppet(loop, view)
    bot.play(10)
    token = bot.session.token
    bot.send(Notice(Meaning.ERROR, f"bad token {token}"))
    bot.send(Disconnected(f"bad token {token}"))
    pages = [json.dumps(client.first_news(query)) for query in ("", "?bot=Hyperbot")]
    assert all("bad token ***" in page for page in pages)
    assert token not in "".join([*pages, client.ask("metrics").text, client.ask("api/about").text])


def test_metrics_agree_with_the_scorecard(loop, view, client):
    bot = Puppet(loop, view, name='a"\\b')
    bot.play(150)
    bot.send(Disconnected("gone"))
    bot.play(90)
    families = text_string_to_metric_families(client.ask("metrics").text)
    samples = [sample for family in families for sample in family.samples]

    def total(name, **labels):
        found = [s for s in samples if s.name == f"hyperbot_{name}"]
        assert found
        return sum(s.value for s in found if s.labels.items() >= labels.items())

    card = bot.scorecard
    assert total("state_seconds_total") == pytest.approx(bot.session.now)
    assert total("decisions_total", source="model") == card.decisions["model"] > 0
    assert total("model_tokens_total", bot='a"\\b') == card.tokens > 0
    assert total("xp_total", skill="woodcutting") == card.xp["woodcutting"] > 0
    assert (total("reconnects_total"), total("stalls_total"), total("online")) == (1, 0, 1)
    assert total("reaction_seconds_count") > 0 < total("reaction_seconds_sum")


def test_it_can_be_mounted_under_a_path_on_asyncio(loop, view):
    Puppet(loop, view).play(15)
    listener = server.listen(Address("127.0.0.1", 0))
    client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}/bots/")
    config = hypercorn.Config.from_mapping(bind=f"fd://{listener.detach()}", errorlog=None)

    def browse():
        assert 'src="static/main.js"' in client.ask().text
        assert client.first_news()["Hyperbot"]["online"]
        assert client.json("api/chart?bot=Hyperbot&state=orders")["svg"].startswith("<svg")
        assert client.ask(host="elsewhere.example").status == 403

    async def main():
        browsing = asyncio.create_task(asyncio.to_thread(browse))
        app = Starlette(routes=[Mount("/bots", view.app)])
        until_done = partial(asyncio.wait, [browsing], timeout=PATIENCE)
        await hypercorn.asyncio.serve(app, config, shutdown_trigger=until_done)
        await browsing

    asyncio.run(main())


async def test_a_stalled_browser_gets_no_queue_and_cannot_keep_us_from_stopping():
    made, places, listener = [], set(), server.listen(Address("127.0.0.1", 0))
    too_much_for_a_socket = "x" * 20_000_000
    app = Stream(lambda: made.append(1) or too_much_for_a_socket, 0, places)
    async with await trio.open_tcp_stream(*listener.getsockname()) as browser:
        await browser.send_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.run, app, listener)
            while not made:
                await trio.testing.wait_all_tasks_blocked()
            await trio.testing.wait_all_tasks_blocked(0.1)
            nursery.cancel_scope.cancel()
    assert (made, places) == ([1], set())


def test_only_so_many_streams_are_open_at_once(view, client):
    view._streams.update(range(MOST_STREAMS))
    assert client.ask("api/stream").status == 503


def test_a_bots_past_is_bounded(loop, view, client, monkeypatch):
    monkeypatch.setattr(chronicle, "KEPT_STEPS", 20)
    monkeypatch.setattr(chronicle, "KEPT_NOTES", 3)
    Puppet(loop, view).play(120)
    news = client.first_news("?bot=Hyperbot")
    assert 0 < len(news["marks"]) <= 20
    assert len(news["notes"]) == 3
