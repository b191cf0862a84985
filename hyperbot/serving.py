"""The simulator on a real WebSocket, in real time."""

import logging
from contextlib import suppress
from urllib.parse import parse_qs

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream

from hyperbot.driver import Clock
from hyperbot.errors import ConfigError
from hyperbot.sockets import CONNECT_LIMIT, explain
from hyperscape.codec import MAX_FRAME_BYTES
from hyperscape.sim import Hangup, SimServer

HOST = "127.0.0.1"
MAX_UNSENT = 20_000
"""Frames. A client that falls this far behind is dropped."""
_BROKEN = 1006
_ROUNDING = 1e-6  # an alarm can ring this much early

_log = logging.getLogger(__name__)


async def serve(
    server: SimServer,
    port: int = 0,
    *,
    task_status: trio.TaskStatus[str] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Serve until cancelled. Once started, it gives its URL; port 0 takes any free one."""
    try:
        listeners = await trio.open_tcp_listeners(port, host=HOST)
    except OSError as error:
        raise ConfigError(f"cannot listen on port {port}: {error.strerror}") from None
    switchboard = _Switchboard(server)
    async with trio.open_nursery() as nursery:
        await nursery.start(trio.serve_listeners, switchboard.answer, listeners)
        task_status.started(f"ws://{HOST}:{listeners[0].socket.getsockname()[1]}/ws")
        await switchboard.keep_time()


class _Switchboard:
    def __init__(self, server: SimServer) -> None:
        self._server, self._clock = server, Clock()
        self._lines: dict[int, tuple[trio.MemorySendChannel[bytes | Hangup], trio.CancelScope]] = {}
        self._alarm = trio.CancelScope()

    async def keep_time(self) -> None:
        server = self._server
        while True:
            with trio.CancelScope() as self._alarm:
                self._set_alarm()
                await trio.sleep(0.1)  # its owner may change the server between alarms
            for link, delivery in server.advance(self._clock.now() + _ROUNDING):
                if link in self._lines:
                    outbox, conversation = self._lines[link]
                    try:
                        outbox.send_nowait(delivery)
                    except trio.WouldBlock:
                        conversation.cancel()

    async def answer(self, stream: trio.SocketStream) -> None:
        """The library's own server would let one client's fault end them all."""
        try:
            async with trio.open_nursery() as nursery:
                with trio.fail_after(CONNECT_LIMIT):
                    request = await wrap_server_stream(
                        nursery, stream, max_message_size=MAX_FRAME_BYTES
                    )
                path, _, query = request.path.partition("?")
                with suppress(ConnectionClosed):
                    if path == "/ws":
                        token = parse_qs(query).get("authToken", [None])[0]
                        await self._converse(await request.accept(), token)
                    else:
                        await request.reject(404)
                nursery.cancel_scope.cancel()
        except Exception as error:
            _log.warning("a client was dropped: %s", explain(error))

    async def _converse(self, socket: WebSocketConnection, token: str | None) -> None:
        link = self._server.connect(token, self._clock.now())
        outbox, unsent = trio.open_memory_channel[bytes | Hangup](MAX_UNSENT)
        try:
            async with trio.open_nursery() as halves:
                self._lines[link] = outbox, halves.cancel_scope
                halves.start_soon(_write, socket, unsent)
                with suppress(ConnectionClosed):
                    while True:
                        self._set_alarm()
                        if isinstance(frame := await socket.get_message(), bytes):
                            self._server.receive(link, frame, self._clock.now())
                halves.cancel_scope.cancel()
        finally:
            del self._lines[link]
            self._server.disconnect(link, self._clock.now())

    def _set_alarm(self) -> None:
        self._alarm.deadline = self._clock.origin + self._server.next_deadline


async def _write(
    socket: WebSocketConnection, unsent: trio.MemoryReceiveChannel[bytes | Hangup]
) -> None:
    with suppress(ConnectionClosed):
        while isinstance(delivery := await unsent.receive(), bytes):
            await socket.send_message(delivery)
        if delivery.code == _BROKEN:  # which no close frame may carry
            await trio.aclose_forcefully(socket)
        else:
            await socket.aclose(delivery.code, delivery.reason)
