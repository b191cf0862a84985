"""Server-sent events with no queue: the next is made only when the browser has taken the last."""

from collections.abc import Callable

import anyio
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

MOST_STREAMS = 64


class Stream(Response):
    """Sends `news()` every `interval` seconds. `places` bounds how many are open at once."""

    def __init__(self, news: Callable[[], str], interval: float, places: set[Stream]) -> None:
        self._news, self._interval, self._places = news, interval, places

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self._places) >= MOST_STREAMS:
            await Response(f"{MOST_STREAMS} pages are open already.", 503)(scope, receive, send)
            return
        self._places.add(self)
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._speak, send)
                while (await receive())["type"] != "http.disconnect":
                    pass
                tasks.cancel_scope.cancel()
        finally:
            self._places.remove(self)

    async def _speak(self, send: Send) -> None:
        headers = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        while True:
            if (news := self._news()) != "{}":
                body = f"data: {news}\n\n".encode()
                await send({"type": "http.response.body", "body": body, "more_body": True})
            await anyio.sleep(self._interval)
