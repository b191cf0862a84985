"""Opens a WebSocket to a server.

trio-websocket's own `open_websocket_url` will not do. It logs the URL, which holds the token. It
sits out its whole timeout after a failed TLS handshake or a hang-up. It does not close a socket
that the server closed first. And it switches tasks twice for every message, which costs a fleet
more than the bots themselves do. `Socket` reaches into the library for that, so it is pinned.
"""

import os
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache
from socket import gaierror
from urllib.parse import SplitResult, urlsplit

import trio
from trio_websocket import ConnectionClosed, ConnectionRejected, WebSocketConnection
from wsproto import ConnectionType, WSConnection

from hyperscape.codec import MAX_FRAME_BYTES

CONNECT_LIMIT = 15.0
GOODBYE_LIMIT = 0.1
SOCKET_OPTIONS = {"max_message_size": MAX_FRAME_BYTES, "receive_buffer_size": 16 * 1024}

Hear = Callable[[bytes | str], None]


class Socket(WebSocketConnection):
    """Its reader gives each message to `hear` at once, and queues none."""

    def __init__(self, stream: trio.abc.Stream, url: SplitResult, hear: Hear) -> None:
        protocol, path = WSConnection(ConnectionType.CLIENT), f"{url.path}?{url.query}"
        super().__init__(stream, protocol, host=url.netloc, path=path, **SOCKET_OPTIONS)  # type: ignore[arg-type]
        self._send_channel = _Bypass(hear, self._send_channel)  # type: ignore[assignment]

    async def shake_hands(self, nursery: trio.Nursery) -> None:
        async def read_to_the_end() -> None:
            await self._reader_task()
            waiting.cancel()

        with trio.CancelScope() as waiting:
            nursery.start_soon(read_to_the_end)
            await self._open_handshake.wait()
        if waiting.cancelled_caught:
            raise EOFError

    async def end(self) -> tuple[str, int]:
        """Waits until the connection has closed, and gives the reason and the code."""
        with suppress(ConnectionClosed):
            await self.get_message()
        code, words = (self.closed.code, self.closed.reason) if self.closed else (0, "")
        return words or f"the connection was closed (code {code})", code


class _Bypass(trio.abc.SendChannel[bytes | str]):
    def __init__(self, hear: Hear, queue: trio.abc.AsyncResource) -> None:
        self._hear, self._queue = hear, queue

    async def send(self, value: bytes | str) -> None:
        self._hear(value)  # other tasks get their turn at the socket's next read

    async def aclose(self) -> None:
        await self._queue.aclose()


@asynccontextmanager
async def open_socket(address: str, hear: Hear) -> AsyncIterator[Socket]:
    """Put whatever it raises into words with `explain`. `hear` must not raise."""
    url, deadline = urlsplit(address), trio.current_time() + CONNECT_LIMIT
    with trio.fail_at(deadline):
        stream = await _open_stream(url)
    try:
        async with trio.open_nursery() as nursery:
            socket = Socket(stream, url, hear)
            with trio.fail_at(deadline):
                await socket.shake_hands(nursery)
            try:
                yield socket
            finally:
                with trio.CancelScope(relative_deadline=GOODBYE_LIMIT, shield=True):
                    await socket.aclose()
            nursery.cancel_scope.cancel()
    finally:
        await trio.aclose_forcefully(stream)


def explain(error: BaseException) -> str:
    """In our own words, since a library's may quote the URL and with it the token."""
    match error:
        case BaseExceptionGroup():
            return explain(error.exceptions[0])
        case trio.TooSlowError():
            return "it did not answer"
        case EOFError():
            return "it does not speak WebSocket, or hung up"
        case ConnectionRejected(status_code=404):
            return "it answered HTTP 404: check the URL's path, which is usually /ws"
        case ConnectionRejected():
            return f"it answered HTTP {error.status_code}, not as a WebSocket"
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message})"
        case ssl.SSLError():
            return "it does not speak TLS, or hung up"
        case gaierror():
            return "its host name cannot be looked up"
        case BaseException(__cause__=BaseException() as cause):
            return explain(cause)
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
    return f"it does not speak WebSocket as it should ({type(error).__name__})"


async def _open_stream(url: SplitResult) -> trio.SocketStream | trio.SSLStream[trio.SocketStream]:
    host = url.hostname or ""
    if url.scheme == "ws":
        return await trio.open_tcp_stream(host, url.port or 80)
    stream = await trio.open_ssl_over_tcp_stream(
        host, url.port or 443, ssl_context=_tls(), https_compatible=True
    )
    try:
        await stream.do_handshake()
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return stream


@cache
def _tls() -> ssl.SSLContext:
    """It verifies certificates and host names. Loading the roots is slow, so bots share it."""
    return ssl.create_default_context()
