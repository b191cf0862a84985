"""What one end sends cannot bring down the other."""

from random import Random

import pytest
import trio
from trio_websocket import open_websocket_url, serve_websocket

from hyperbot import Bot
from hyperbot.serving import serve
from hyperbot.sockets import open_socket
from hyperscape.codec import MAX_FRAME_BYTES, MAX_VALUES, peek_id
from hyperscape.inbox import MALFORMED
from hyperscape.sim import SimServer
from hyperscape.sim.wire import TABLE

MODIFIED = bytes([0x92, TABLE.ids["entityModified"]])


class Meddler(SimServer):
    """Sends `extra` to whoever is sent something next."""

    extra = ()

    def advance(self, now):
        deliveries = super().advance(now)
        if deliveries:
            deliveries += [(deliveries[0][0], frame) for frame in self.extra]
            self.extra = ()
        return deliveries


@pytest.mark.parametrize(
    ("frame", "logins", "malformed"),
    [
        (MODIFIED + b"\xc1", 1, 1),
        (MODIFIED + b"\x91" * 5000, 1, 1),
        (MODIFIED + b"\xdd" + MAX_VALUES.to_bytes(4) + b"\x80" * MAX_VALUES, 1, 1),
        (MODIFIED + bytes(MAX_FRAME_BYTES), 2, 0),
    ],
    ids=["rubbish", "too deep", "too many values", "too large"],
)
async def test_a_bot_plays_on_after_a_bad_frame(nursery, clock, frame, logins, malformed):
    server, bot = Meddler(), Bot()
    await nursery.start(bot.play, await nursery.start(serve, server))
    server.extra = [frame]
    await trio.sleep(30)
    card = bot.scorecard
    assert (card.logins, card.restarts, card.skipped[MALFORMED]) == (logins, 0, malformed)
    assert card.idle_for(bot.session.now) < 15
    assert bot.session.agent.online


async def test_a_burst_is_heard_whole_in_order_and_before_the_close(nursery):
    dice = Random(0)
    frames = [dice.randbytes(dice.choice([0, 5, 500, 40_000])) for _ in range(60)]

    async def burst(request):
        socket = await request.accept()
        for frame in frames:
            await socket.send_message(frame)
        await socket.aclose(4000, "that is all")

    server, heard = await nursery.start(serve_websocket, burst, "127.0.0.1", 0, None), []
    async with open_socket(f"ws://127.0.0.1:{server.port}/ws", heard.append) as socket:
        assert await socket.end() == ("that is all", 4000)
    assert heard == frames


@pytest.mark.parametrize(
    "words",
    [
        b"",
        b"SSH-2.0\r\n\r\n",
        b"GET //[ HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n",
    ],
    ids=["nothing", "not HTTP", "an odd path"],
)
async def test_the_server_outlasts_a_faulty_client(world, clock, words):
    port = int(world.url.removesuffix("/ws").rpartition(":")[2])
    async with await trio.open_tcp_stream("127.0.0.1", port) as stream:
        await stream.send_all(words)
        async for _ in stream:  # until the server hangs up
            pass
    async with open_websocket_url(f"{world.url}?authToken=guest") as socket:
        assert peek_id(await socket.get_message()) == TABLE.ids["snapshot"]
