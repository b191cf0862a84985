"""A view served on loopback by a thread, and a client for it."""

import json
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import trio

from hyperbot.scorecard import Scorecard
from tests.hyperbot.journals import start

PATIENCE = 120
"""Seconds after which a test that is still waiting has hung. It measures no speed."""


class Client:
    def __init__(self, url):
        self.url, self._parts = url, urlsplit(url)

    @contextmanager
    def open(self, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self._parts.port, timeout=PATIENCE)) as connection:
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("POST" if body else "GET", self._parts.path + path, body, headers)
            yield connection.getresponse()

    def ask(self, path="", body=None, **headers):
        with self.open(path, body, **headers) as response:
            response.text = response.read().decode()
            return response

    def json(self, path):
        return json.loads(self.ask(path).text)

    def order(self, bot="Hyperbot", *, headers=None, **order):
        headers = {"content_type": "application/json"} | (headers or {})
        return self.ask(f"api/orders?bot={bot}", json.dumps(order), **headers)

    @contextmanager
    def stream(self, query=""):
        with self.open(f"api/stream{query}") as response:
            yield (json.loads(line.removeprefix(b"data: ")) for line in response if line.strip())

    def first_news(self, query=""):
        with self.stream(query) as news:
            return next(news)


class Loop:
    """Trio in a thread. Bots are touched only through `call`, as they share it with the view."""

    def __enter__(self):
        ready = threading.Event()

        async def main():
            async with trio.open_nursery() as self._nursery:
                self._token = trio.lowlevel.current_trio_token()
                ready.set()
                await trio.sleep_forever()

        self._thread = threading.Thread(target=trio.run, args=[main], daemon=True)
        self._thread.start()
        assert ready.wait(PATIENCE)
        return self

    def __exit__(self, *_):
        self.call(self._nursery.cancel_scope.cancel)
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def call(self, function, *arguments):
        return trio.from_thread.run_sync(function, *arguments, trio_token=self._token)

    def start(self, task, *arguments):
        return trio.from_thread.run(self._nursery.start, task, *arguments, trio_token=self._token)

    def serve(self, view, address="0"):
        return Client(self.start(view.serve, address))


class Puppet:
    """A bot in a view. Its time passes only when a test says so."""

    def __init__(self, loop, view, **options):
        self._loop, self.scorecard = loop, Scorecard()
        self._simulation, self.session = start([self.scorecard], **options)
        self.agent = self.session.agent
        send = partial(self._simulation.send, self.session)
        loop.call(view.add, self.session, self.scorecard, send)
        self.send = partial(loop.call, send)

    def play(self, seconds):
        self._loop.call(self._simulation.run, self._simulation.now + seconds)

    def play_until(self, is_there, limit=3600):
        while not is_there(self.agent):
            assert self._simulation.now < limit, f"it is still in {self.agent.state}"
            self.play(0.5)
