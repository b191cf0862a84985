"""The page on bots that are playing."""

from collections.abc import Callable, Iterable

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from hyperbot.bot import Bot
from hyperbot.errors import BotError
from hyperbot.orders import goals_in, orders_for
from hyperbot.records import to_json
from hyperbot.scorecard import Scorecard
from hyperbot.session import Session, Watcher
from hyperbot.web.chronicle import Chronicle
from hyperbot.web.panels import Data, Sender, Severity, Subject, past, present, row
from hyperbot.web.site import Site
from hyperbot.web.stream import Stream
from machines import GOAL_NAMES, GoalError
from states.messages import Pause, Resume

BOT_INTERVAL = 0.6
"""The game's own tick: nothing moves more often."""
ROWS_A_SECOND = 33
"""A larger fleet is refreshed less often, so that watching it costs no more."""
LONGEST_ORDER = 4096
_ORDER_FORMS = 'an order is JSON with an "action": pause, resume, or set or queue with a "goal"'


class LiveView(Site):
    """Shows bots and takes orders for them. With a `token`, every request must carry it."""

    def __init__(self, bots: Iterable[Bot] = (), *, token: str | None = None) -> None:
        self._subjects: dict[str, Subject] = {}
        self._notes: dict[str, str] = {}
        self._streams: set[Stream] = set()
        routes = (
            Route("/api/stream", self._stream),
            Route("/api/orders", self._order, methods=["POST"], max_body_size=LONGEST_ORDER),
        )
        super().__init__(routes, token)
        for bot in bots:
            self.show(bot)

    def show(self, bot: Bot) -> None:
        """Show a bot, now and through its restarts."""
        self._attach(bot.session, bot.scorecard, bot.send, bot)
        bot.watch(_Follower(lambda session: self._attach(session, bot.scorecard, bot.send, bot)))

    def add(self, session: Session, scorecard: Scorecard, send: Sender) -> None:
        """Show a session that you host yourself. `send` delivers an order to it."""
        self._attach(session, scorecard, send, None)

    def _attach(self, session: Session, card: Scorecard, send: Sender, bot: Bot | None) -> None:
        """It takes over the past of an earlier session of the same name."""
        former = self._subjects.get(session.name)
        chronicle = former.chronicle if former else Chronicle()
        if not former or former.session is not session:
            session.watch(chronicle)
        self._subjects[session.name] = Subject(session, card, chronicle, send, bot)
        self._notes.pop(session.name, None)

    def note(self, name: str, text: str) -> None:
        """Say why a bot is not running, until it is added again."""
        self._notes[name] = text

    def _describe(self) -> Data:
        return {"goals": GOAL_NAMES, "bots": [*self._subjects | self._notes]}

    def _all_subjects(self) -> list[Subject]:
        return [*self._subjects.values()]

    def _subject(self, request: Request) -> Subject:
        if subject := self._subjects.get(request.query_params.get("bot", "")):
            return subject
        raise HTTPException(404, "no bot of that name is running")

    def _noted(self, name: str) -> Data:
        text = self._notes.get(name)
        return {} if text is None else {"severity": Severity.STOPPED, "trouble": text}

    async def _stream(self, request: Request) -> Response:
        if "bot" in request.query_params:
            name = self._subject(request).session.name
            return Stream(self._bot_news(name), BOT_INTERVAL, self._streams)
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

    def _bot_news(self, name: str) -> Callable[[], str]:
        sent: Data = {}
        counts = (0, 0)

        def news() -> str:
            nonlocal counts
            subject = self._subjects[name]
            panels, chronicle = present(subject), subject.chronicle
            panels["row"] |= self._noted(name)
            changed: Data = {} if sent else {"afresh": True}
            changed |= _changes(panels, sent)
            if chronicle.step_count > counts[0]:
                changed |= past(chronicle, *counts)
            counts = chronicle.step_count, chronicle.note_count
            return to_json(changed, hiding=[subject.session.token])

        return news

    async def _order(self, request: Request) -> Response:
        send = self._subject(request).send
        assert send
        # A form on another site cannot send this type, even from a browser that omits Origin.
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            raise HTTPException(415, "an order is sent as application/json")
        try:
            messages = _messages(await request.json())
        except GoalError as error:
            raise HTTPException(400, str(error)) from None
        except ValueError, RecursionError, ClientDisconnect:
            raise HTTPException(400, _ORDER_FORMS) from None
        try:
            for message in messages:
                send(message)
        except BotError as error:
            raise HTTPException(409, str(error)) from None
        return Response(status_code=204)


class _Follower(Watcher):
    def __init__(self, tell: Callable[[Session], None]) -> None:
        self._tell = tell

    def on_attach(self, session: Session) -> None:
        self._tell(session)


def _messages(order: object) -> list[object]:
    match order:
        case {"action": "set" | "queue" as action, "goal": str(goal)}:
            return [*orders_for(goals_in([goal]), queue=action == "queue")]
        case {"action": "pause"}:
            return [Pause()]
        case {"action": "resume"}:
            return [Resume()]
    raise ValueError(order)


def _changes(current: Data, sent: Data) -> Data:
    """What the browser has yet to hear. `sent` is brought up to date."""
    changed = {key: value for key, value in current.items() if sent.get(key) != value}
    sent |= changed
    return changed
