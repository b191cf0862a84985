"""Puts an ASGI app on a port, under trio."""

import logging
import socket

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from starlette.types import ASGIApp

from hyperbot.web.access import Address, WebError

_log = logging.getLogger(__name__)


def listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server((address.host, address.port), family=family)
    except (OSError, TypeError) as error:  # the latter for a name that IDNA cannot encode
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0].lower()
        raise WebError(f"the live view cannot listen on {address}: {cause}") from None


async def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serves until cancelled, and closes the listener.

    Hypercorn shields its writes from cancellation, so under its own `serve` a browser that has
    stopped reading would keep the process from ending. We accept the sockets, to close them.
    """
    config, context = Config.from_mapping(errorlog=_log), WorkerContext(max_requests=None)
    wrapped = ASGIWrapper(app)  # type: ignore[arg-type]

    async def converse(stream: trio.SocketStream) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_close_when_cancelled, stream)
                await TCPServer(wrapped, config, context, {}, stream)  # type: ignore[arg-type]
                nursery.cancel_scope.cancel()
        except Exception:  # one strange connection must not end the bots beside us
            _log.exception("a connection to the live view failed")

    listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(listener))]
    await trio.serve_listeners(converse, listeners)


async def _close_when_cancelled(stream: trio.SocketStream) -> None:
    async with stream:
        await trio.sleep_forever()
