import pytest

from benchmarks.fidelity.probe import Probe
from benchmarks.fidelity.steps import move
from hyperscape.sim import CENTRAL_HAVEN, Hangup, SimServer

QUIET = CENTRAL_HAVEN.without("goblin")


class Town:
    """A server, its clients and their common clock."""

    def __init__(self, **options):
        self.server = SimServer(**{"layout": QUIET} | options)
        self.now = 0.0
        self.clients = {}

    def run(self, seconds, until=lambda: False):
        end = self.now + seconds
        while self.now < end and not until():
            self.now = min(end, self.server.next_deadline)
            for link, frame in self.server.advance(self.now):
                client = self.clients[link]
                client.now = self.now
                if isinstance(frame, Hangup):
                    client.hangup = frame
                else:
                    client.hear(frame)

    def connect(self, token="guest"):
        client = Client(self, self.server.connect(token, self.now))
        self.clients[client.link] = client
        self.run(0.1)
        return client

    def join(self, name="Ann", **scene):
        character = self.server.character(name)
        for key, value in scene.items():
            setattr(character, key, value)
        client = self.connect()
        client.character = character
        client.do("characterCreate", name=name)
        client.do("enterWorld", characterId=client.id)
        client.do("clientReady")
        return client

    def rejoin(self, old):
        client = self.connect(old.last("snapshot")["authToken"])
        client.id = old.id
        client.do("enterWorld", characterId=old.id)
        return client


class Client(Probe):
    def __init__(self, town, link):
        super().__init__(town.server.epoch)
        self.town, self.link, self.hangup = town, link, None

    def do(self, name, seconds=0.1, /, **fields):
        """Sends a request, and gives the names of the packets about us that follow in time."""
        start = len(self.own)
        self.send(name, **fields)
        self.town.server.receive(self.link, self.outgoing.pop(), self.town.now)
        self.town.run(seconds)
        return [heard.name for heard in self.own[start:]]

    def go(self, tile, seconds=8):
        return self.do("moveRequest", seconds, **move(tile))

    def all(self, name):
        return [heard.data for heard in self.heard if heard.name == name]

    def last(self, name):
        return self.all(name)[-1]

    def told(self, text):
        """The times of the messages and toasts with this text."""
        return [heard.time for heard in self.own if heard.says(text)]

    def await_text(self, text, seconds=600):
        self.town.run(seconds, until=lambda: self.told(text))
        return self.told(text)[0]


@pytest.fixture
def new_town():
    return Town


@pytest.fixture
def town():
    return Town()
