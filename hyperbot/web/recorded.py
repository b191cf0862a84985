"""The page on a journal."""

import os

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hsm import Chart
from hyperbot.journal import JournalError
from hyperbot.web.panels import Data, Subject
from hyperbot.web.playback import Playback
from hyperbot.web.site import Site, json_response
from states import Mind


class ReplayView(Site):
    """Shows a journal, which it first replays once. Raises JournalError."""

    def __init__(
        self,
        journal: str | os.PathLike[str],
        *,
        chart: Chart[Mind] | None = None,
        token: str | None = None,
    ) -> None:
        self._playback = Playback(journal, chart)
        self.progress = self._playback.progress
        super().__init__([Route("/api/steps/{step:int}", self._step)], token)

    def _describe(self) -> Data:
        return {"replay": self._playback.about()}

    def _subject(self, request: Request) -> Subject:
        return self._playback.subject()

    def _all_subjects(self) -> list[Subject]:
        return [self._playback.subject()]

    async def _step(self, request: Request) -> Response:
        if (step := request.path_params["step"]) >= len(self._playback):
            raise HTTPException(404, "the journal has no such step")
        try:
            return json_response(self._playback.frame(step))
        except JournalError as error:  # the file has changed since
            raise HTTPException(409, str(error)) from None
