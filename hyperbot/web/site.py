"""What the live view and the replay share: the page's files, the diagrams, the gate, the port."""

import os
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable
from importlib.resources import files

import trio
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hyperbot.records import to_json
from hyperbot.web import server
from hyperbot.web.access import Address, Gate, check_token, is_loopback
from hyperbot.web.charts import Gallery
from hyperbot.web.metrics import Figures
from hyperbot.web.panels import Data, Subject

TOKEN_VARIABLE = "HYPERBOT_WEB_TOKEN"
_MEDIA = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class Site(ABC):
    def __init__(self, routes: Iterable[Route], token: str | None) -> None:
        self._files = {file.name: file for file in (files(__package__) / "static").iterdir()}
        self._gallery = Gallery()
        shared = (
            Route("/", self._file),
            Route("/static/{name}", self._file),
            Route("/api/about", self._about),
            Route("/api/chart", self._drawing),
            Route("/metrics", self._metrics),
        )
        app = Starlette(routes=[*shared, *routes])
        self.app = Gate(app, None if token is None else check_token(token))
        """The ASGI app. Run it on the bots' own event loop, under any path."""

    @abstractmethod
    def _describe(self) -> Data:
        """What the page needs to know before it starts."""

    @abstractmethod
    def _subject(self, request: Request) -> Subject:
        """The bot that a request is about."""

    @abstractmethod
    def _all_subjects(self) -> list[Subject]: ...

    async def serve(
        self, address: str, *, task_status: trio.TaskStatus[str] = trio.TASK_STATUS_IGNORED
    ) -> None:
        """Serves on PORT or HOST:PORT until cancelled. Once started, it gives the URL to open.

        Beyond loopback there is always a token. If it had to be made up, the URL holds it.
        """
        place, query = Address.parse(address), ""
        if self.app.token is None and (given := os.environ.get(TOKEN_VARIABLE, "").strip()):
            self.app.token = check_token(given)
        if self.app.token is None and not is_loopback(place.host):
            self.app.token = secrets.token_urlsafe(24)
            query = f"?token={self.app.token}"
        listener = server.listen(place)
        task_status.started(f"http://{Address(place.host, listener.getsockname()[1])}/{query}")
        await server.run(self.app, listener)

    async def _file(self, request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in self._files:
            raise HTTPException(404)
        return Response(self._files[name].read_bytes(), media_type=_MEDIA.get(name.split(".")[-1]))

    async def _about(self, request: Request) -> Response:
        return json_response(self._describe())

    async def _drawing(self, request: Request) -> Response:
        chart = self._subject(request).session.agent.machine.chart
        try:
            top = chart.find(request.query_params.get("state", "")[:1000] or chart.root.path)
        except KeyError:
            raise HTTPException(404, "the chart has no such state") from None
        return json_response(await self._gallery.drawing(chart, top))

    async def _metrics(self, request: Request) -> Response:
        text = generate_latest(Figures(self._all_subjects()))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def json_response(data: object) -> Response:
    return Response(to_json(data), media_type="application/json")
