"""Opens a WebSocket to a server.

trio-websocket's own `open_websocket_url` will not do. It logs the URL, which holds the token. It
sits out its whole timeout after a failed TLS handshake or a hang-up. And it does not close a
socket that the server closed first.
"""

import os
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache
from socket import gaierror
from urllib.parse import SplitResult, urlsplit

import trio
from trio_websocket import ConnectionRejected, WebSocketConnection, wrap_client_stream

from hyperscape.codec import MAX_FRAME_BYTES

CONNECT_LIMIT = 15.0
GOODBYE_LIMIT = 0.1
SOCKET_OPTIONS = {"max_message_size": MAX_FRAME_BYTES, "receive_buffer_size": 16 * 1024}


@asynccontextmanager
async def open_socket(address: str) -> AsyncIterator[WebSocketConnection]:
    """Put whatever it raises into words with `explain`."""
    url, deadline = urlsplit(address), trio.current_time() + CONNECT_LIMIT
    with trio.fail_at(deadline):
        stream = await _open_stream(url)
    try:
        async with trio.open_nursery() as nursery:
            with trio.fail_at(deadline):
                socket = await _shake_hands(nursery, stream, url)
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


async def _shake_hands(
    nursery: trio.Nursery,
    stream: trio.SocketStream | trio.SSLStream[trio.SocketStream],
    url: SplitResult,
) -> WebSocketConnection:
    readers, resource = _Readers(nursery), f"{url.path}?{url.query}"
    with readers.waiting:
        return await wrap_client_stream(readers, stream, url.netloc, resource, **SOCKET_OPTIONS)  # type: ignore[arg-type]
    raise EOFError


class _Readers:
    """Stands in for a nursery, to learn what the library keeps quiet: that its reader has ended."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self.waiting = trio.CancelScope()
        self._nursery = nursery

    def start_soon(self, read: Callable[[], Awaitable[None]]) -> None:
        async def read_to_the_end() -> None:
            await read()
            self.waiting.cancel()

        self._nursery.start_soon(read_to_the_end)


@cache
def _tls() -> ssl.SSLContext:
    """It verifies certificates and host names. Loading the roots is slow, so bots share it."""
    return ssl.create_default_context()
