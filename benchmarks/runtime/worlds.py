"""Simulated worlds on sockets, which send each bot's traffic to an idle twin as well.

`hyperbot serve` writes frame by frame, and could not keep up with a crowd twice over. This writes
all that is due to a socket at once, which also makes the twins' work as cheap as it can be.
"""

import math
import time
from collections import defaultdict
from functools import lru_cache
from urllib.parse import SplitResult, parse_qs, urlsplit

import trio
from wsproto import ConnectionType, WSConnection, events
from wsproto.frame_protocol import FrameProtocol

from hyperbot.driver import Clock
from hyperscape.codec import peek_id
from hyperscape.sim import SimServer
from hyperscape.sim.wire import TABLE

TWIN, ALONE = "twin", "alone"
"""Paths. A number is that world, and `ALONE` is the first world without a twin."""

_POLL = 0.05
_on_the_wire = lru_cache(maxsize=4096)(FrameProtocol(client=False, extensions=[]).send_data)


class _Socket:
    def __init__(self) -> None:
        self.protocol = WSConnection(ConnectionType.SERVER)
        self.outbox, self.unsent = trio.open_memory_channel[bytes](math.inf)
        self.seat: tuple[SimServer, int] | None = None
        self.twin: _Socket | None = None
        self.message = b""
        self.has_entered = False
        self.caught_up = trio.Event()

    def send(self, event: events.Event) -> None:
        self.outbox.send_nowait(self.protocol.send(event))


class Worlds:
    def __init__(self, count: int) -> None:
        self.frames = 0
        """Sent to bots that have a twin."""
        self.departures = 0
        """Of bots, which hang up and try again if the machine is too busy to let them in."""
        self.idle_twins: list[_Socket] = []
        self._clock = Clock()
        self._servers = [SimServer(seed=seed, epoch=time.time()) for seed in range(count)]
        self._bots: dict[tuple[SimServer, int], _Socket] = {}

    @property
    def entered(self) -> int:
        """How many bots are in a world."""
        return sum(bot.has_entered for bot in self._bots.values())

    async def play(self, seconds: float) -> None:
        with trio.move_on_after(seconds):
            while True:
                self._deliver()
                await trio.sleep(_POLL)

    async def catch_up(self) -> None:
        """Returns once every client has read all that was sent to it."""
        sockets = [each for bot in self._bots.values() for each in (bot, bot.twin) if each]
        for socket in sockets:
            socket.caught_up = trio.Event()
            socket.send(events.Ping())
        for socket in sockets:
            await socket.caught_up.wait()

    def _deliver(self) -> None:
        for server in self._servers:
            due: defaultdict[int, list[bytes]] = defaultdict(list)
            for link, frame in server.advance(self._clock.now()):
                if not isinstance(frame, bytes):
                    raise RuntimeError(f"the server hung up on a bot: {frame.reason}")
                due[link].append(_on_the_wire(frame))
            for link, frames in due.items():
                if bot := self._bots.get((server, link)):
                    bot.outbox.send_nowait(data := b"".join(frames))
                    if bot.twin:
                        bot.twin.outbox.send_nowait(data)
                        self.frames += len(frames)

    async def answer(self, stream: trio.SocketStream) -> None:
        socket = _Socket()

        async def write() -> None:
            async for data in socket.unsent:
                await stream.send_all(data)

        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(write)
                async for data in stream:
                    socket.protocol.receive_data(bytes(data))
                    for event in socket.protocol.events():
                        self._hear(socket, event)
                nursery.cancel_scope.cancel()
        except* trio.BrokenResourceError:
            pass
        self._unseat(socket)

    def _hear(self, socket: _Socket, event: events.Event) -> None:
        match event:
            case events.Request():
                socket.send(events.AcceptConnection())
                self._seat(socket, urlsplit(event.target))
            case events.CloseConnection():
                self._unseat(socket)
            case events.Pong():
                socket.caught_up.set()
            case events.BytesMessage() if socket.seat:
                socket.message += event.data
                if event.message_finished:
                    (server, link), frame, socket.message = socket.seat, socket.message, b""
                    socket.has_entered |= peek_id(frame) == TABLE.ids["clientReady"]
                    server.receive(link, frame, self._clock.now())

    def _seat(self, socket: _Socket, target: SplitResult) -> None:
        path = target.path.strip("/")
        if path == TWIN:
            self.idle_twins.append(socket)
            return
        server = self._servers[0 if path == ALONE else int(path)]
        token = parse_qs(target.query)["authToken"][0]
        socket.seat = server, server.connect(token, self._clock.now())
        socket.twin = None if path == ALONE else self.idle_twins.pop()
        self._bots[socket.seat] = socket

    def _unseat(self, socket: _Socket) -> None:
        socket.caught_up.set()
        if socket.seat:
            server, link = socket.seat
            server.disconnect(link, self._clock.now())
            del self._bots[socket.seat]
            self.idle_twins += [socket.twin] if socket.twin else []
            self.departures, socket.seat = self.departures + 1, None
