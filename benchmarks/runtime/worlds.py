"""Simulated worlds on sockets, which send each bot's traffic to an idle twin as well.

`hyperbot serve` writes frame by frame, and could not keep up with a crowd twice over. This writes
all that is due to a socket at once, which also makes the twins' work as cheap as it can be.
"""

import math
import time
from collections import defaultdict
from functools import lru_cache
from urllib.parse import urlsplit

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
    seat: tuple[SimServer, int]

    def __init__(self) -> None:
        self.protocol = WSConnection(ConnectionType.SERVER)
        self.outbox, self.unsent = trio.open_memory_channel[bytes](math.inf)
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
        self.idle_twins: list[_Socket] = []
        self._clock = Clock()
        self._servers = [SimServer(seed=seed, epoch=time.time()) for seed in range(count)]
        self._bots: dict[tuple[SimServer, int], _Socket] = {}

    @property
    def entered(self) -> int:
        """How many bots are in a world."""
        return sum(bot.has_entered for bot in self._bots.values())

    async def play(self, seconds: float) -> None:
        """Returns once every client has read all that was sent to it."""
        with trio.move_on_after(seconds):
            while True:
                self._deliver()
                await trio.sleep(_POLL)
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
                bot, data = self._bots[server, link], b"".join(frames)
                bot.outbox.send_nowait(data)
                if bot.twin:
                    bot.twin.outbox.send_nowait(data)
                    self.frames += len(frames)

    async def answer(self, stream: trio.SocketStream) -> None:
        socket = _Socket()

        async def write() -> None:
            async for data in socket.unsent:
                await stream.send_all(data)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(write)
            async for data in stream:
                socket.protocol.receive_data(bytes(data))
                for event in socket.protocol.events():
                    match event:
                        case events.Request():
                            socket.send(events.AcceptConnection())
                            self._seat(socket, urlsplit(event.target).path.strip("/"))
                        case events.BytesMessage():
                            self._hear(socket, event)
                        case events.Pong():
                            socket.caught_up.set()
            raise RuntimeError("a client left in the middle of the measurement")

    def _hear(self, socket: _Socket, part: events.BytesMessage) -> None:
        socket.message += part.data
        if part.message_finished:
            (server, link), frame, socket.message = socket.seat, socket.message, b""
            socket.has_entered |= peek_id(frame) == TABLE.ids["clientReady"]
            server.receive(link, frame, self._clock.now())

    def _seat(self, socket: _Socket, path: str) -> None:
        if path == TWIN:
            self.idle_twins.append(socket)
            return
        server = self._servers[0 if path == ALONE else int(path)]
        socket.seat = server, server.connect("guest", self._clock.now())
        socket.twin = None if path == ALONE else self.idle_twins.pop()
        self._bots[socket.seat] = socket
