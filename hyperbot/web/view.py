"""The two kinds of page: on bots that are playing, and on a journal."""

import os
from collections.abc import Callable

import cattrs
from attrs import frozen
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hsm import Chart
from hyperbot.errors import BotError
from hyperbot.journal import JournalError, to_json
from hyperbot.orders import goals_in, orders_for
from hyperbot.scorecard import Scorecard
from hyperbot.session import Session
from hyperbot.web.chronicle import Chronicle
from hyperbot.web.metrics import Figures
from hyperbot.web.panels import Data, Severity, Subject, past, present, row
from hyperbot.web.playback import Playback
from hyperbot.web.site import Site, json_response
from hyperbot.web.stream import Stream
from machines import GOAL_NAMES, GoalError
from states import Mind
from states.messages import Pause, Resume

BOT_INTERVAL = 0.5
ROWS_A_SECOND = 50
"""A larger fleet is refreshed less often, so that watching it costs no more."""
LONGEST_ORDER = 4096


@frozen
class _Wish:
    action: str
    goal: str = ""
    queue: bool = False


class LiveView(Site):
    """Shows bots and takes orders for them. With a `token`, every request must carry it."""

    def __init__(self, *, token: str | None = None) -> None:
        self._subjects: dict[str, Subject] = {}
        self._notes: dict[str, str] = {}
        self._streams: set[Stream] = set()
        routes = (
            Route("/api/stream", self._stream),
            Route("/api/orders", self._order, methods=["POST"], max_body_size=LONGEST_ORDER),
            Route("/metrics", self._metrics),
        )
        super().__init__(routes, token)

    def add(self, session: Session, scorecard: Scorecard, send: Callable[[object], object]) -> None:
        """Show a bot, in place of any of the same name. `send` delivers an order to it."""
        former = self._subjects.get(session.name)
        if former and former.session is session:
            chronicle = former.chronicle
        else:
            session.watch(chronicle := Chronicle())
            if former:
                chronicle.reactions = former.chronicle.reactions
        self._subjects[session.name] = Subject(session, scorecard, chronicle, send)
        self._notes.pop(session.name, None)

    def note(self, name: str, text: str) -> None:
        """Say why a bot is not running, until it is added again."""
        self._notes[name] = text

    def _describe(self) -> Data:
        return {"goals": GOAL_NAMES, "bots": [*self._subjects | self._notes]}

    def _chart_of(self, request: Request) -> Chart[Mind]:
        return self._subject(request).session.agent.machine.chart

    def _subject(self, request: Request) -> Subject:
        if subject := self._subjects.get(request.query_params.get("bot", "")):
            return subject
        raise HTTPException(404, "no bot of that name is running")

    def _noted(self, name: str) -> Data:
        text = self._notes.get(name)
        return {} if text is None else {"severity": Severity.STOPPED, "trouble": text}

    async def _stream(self, request: Request) -> Response:
        if "bot" in request.query_params:
            return Stream(self._bot_news(self._subject(request)), BOT_INTERVAL, self._streams)
        interval = max(1.0, len(self._subjects) / ROWS_A_SECOND)
        return Stream(self._fleet_news(), interval, self._streams)

    def _fleet_news(self) -> Callable[[], str]:
        sent: Data = {}

        def news() -> str:
            rows = {name: row(subject) for name, subject in self._subjects.items()}
            rows |= {name: rows.get(name, {}) | self._noted(name) for name in self._notes}
            changed = _changes(rows, sent)
            troubled = (self._subjects.get(name) for name in changed if changed[name]["trouble"])
            return to_json(changed, hiding=(bot.session.token for bot in troubled if bot))

        return news

    def _bot_news(self, first: Subject) -> Callable[[], str]:
        name, sent = first.session.name, Data()
        shown: Chronicle | None = None
        counts = (0, 0)

        def news() -> str:
            nonlocal shown, counts
            subject = self._subjects[name]
            panels, chronicle = present(subject), subject.chronicle
            panels["row"] |= self._noted(name)
            changed = _changes(panels, sent)
            if chronicle is not shown:
                changed |= past(chronicle) | {"afresh": True}
            elif chronicle.step_count > counts[0]:
                changed |= past(chronicle, *counts)
            shown, counts = chronicle, (chronicle.step_count, chronicle.note_count)
            return to_json(changed, hiding=[subject.session.token])

        return news

    async def _order(self, request: Request) -> Response:
        send = self._subject(request).send
        assert send
        # A form on another site cannot send this type, even from a browser that omits Origin.
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            raise HTTPException(415, "an order is sent as application/json")
        try:
            messages = _messages(cattrs.structure(await request.json(), _Wish))
        except GoalError as error:
            raise HTTPException(400, str(error)) from None
        except (ValueError, RecursionError, cattrs.BaseValidationError):
            raise HTTPException(400, 'an order has an "action": goal, pause or resume') from None
        try:
            for message in messages:
                send(message)
        except BotError as error:
            raise HTTPException(409, str(error)) from None
        return Response(status_code=204)

    async def _metrics(self, request: Request) -> Response:
        text = generate_latest(Figures(self._subjects.values()))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _messages(wish: _Wish) -> list[object]:
    match wish.action:
        case "goal":
            return [*orders_for(goals_in([wish.goal]), queue=wish.queue)]
        case "pause":
            return [Pause()]
        case "resume":
            return [Resume()]
    raise ValueError(wish.action)


def _changes(current: Data, sent: Data) -> Data:
    """What the browser has yet to hear. `sent` is brought up to date."""
    changed = {key: value for key, value in current.items() if sent.get(key) != value}
    sent |= changed
    return changed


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

    def _chart_of(self, request: Request) -> Chart[Mind]:
        return self._playback.chart

    async def _step(self, request: Request) -> Response:
        if (step := request.path_params["step"]) >= len(self._playback):
            raise HTTPException(404, "the journal has no such step")
        try:
            return json_response(self._playback.frame(step))
        except JournalError as error:  # the file has changed since
            raise HTTPException(409, str(error)) from None
