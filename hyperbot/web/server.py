"""Puts an ASGI app on a port, under trio."""

import logging
import socket

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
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
    """Serves until cancelled, and closes the listener."""
    config = Config()
    config.errorlog, config.graceful_timeout = _log, 0
    with listener:
        while True:
            config.bind = [f"fd://{listener.dup().detach()}"]
            try:
                await serve(app, config, mode="asgi")  # type: ignore[arg-type]
            except Exception:  # one strange connection must not end the bots beside us
                _log.exception("the live view failed, and starts again")
                await trio.sleep(1)
