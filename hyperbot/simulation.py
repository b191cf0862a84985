"""Hosts sessions on the simulated server, in virtual time."""

import heapq
import math
from collections.abc import Callable, Iterable
from itertools import count

from hyperbot.session import Effect, Session
from hyperscape.sim import Hangup, SimServer
from states.messages import Answer, Answered, Ask, Connect, Disconnect, Question

Oracle = Callable[[Session, Question], tuple[Answer, float]]
"""Answers a question, and says how many seconds that took."""


class Simulation:
    """Without an `oracle`, `run` stops at each question; reply with `answer` and run on."""

    def __init__(self, server: SimServer, *, oracle: Oracle | None = None) -> None:
        self.server = server
        self.oracle = oracle
        self.now = 0.0
        self.questions: list[tuple[Session, Question]] = []
        self._sessions: dict[int, Session] = {}
        self._links: dict[Session, int] = {}
        self._alarms: dict[Session, float] = {}
        self._agenda: list[tuple[float, int, Session, object | None]] = []
        self._order = count()

    def add(self, session: Session) -> None:
        """It connects at the time that it was created with."""
        self._alarms[session] = math.inf
        self._set_alarm(session)

    def remove(self, session: Session) -> None:
        self._hang_up(session)
        self._alarms.pop(session, None)

    def send(self, session: Session, message: object) -> None:
        """Give an order now."""
        self._carry_out(session, session.handle(message, self.now))

    def answer(self, session: Session, question: Question, answer: Answer, seconds: float) -> None:
        entry = (self.now + seconds, next(self._order), session, Answered(question.id, answer))
        heapq.heappush(self._agenda, entry)

    def run(self, until: float) -> None:
        server, agenda, sessions = self.server, self._agenda, self._sessions
        while not self.questions:
            now = min(server.next_deadline, agenda[0][0] if agenda else math.inf)
            if now > until:
                server.advance(until)
                self.now = until
                return
            self.now = now = max(now, self.now)
            for link, delivery in server.advance(now):
                if (session := sessions.get(link)) is None:
                    continue
                if isinstance(delivery, Hangup):
                    del sessions[link], self._links[session]
                    effects = session.closed(delivery.reason, now, delivery.code)
                else:
                    effects = session.receive(delivery, now)
                if effects or session.next_deadline < self._alarms[session]:
                    self._carry_out(session, effects)
            while agenda and agenda[0][0] <= now:
                self._wake(*heapq.heappop(agenda))

    def _wake(self, due: float, _: int, session: Session, message: object | None) -> None:
        if message is not None and session in self._alarms:
            self.send(session, message)
        elif self._alarms.get(session) == due:  # else an earlier alarm has replaced this one
            self._alarms[session] = math.inf
            is_due = session.next_deadline <= self.now
            self._carry_out(session, session.advance(self.now) if is_due else ())

    def _carry_out(self, session: Session, effects: Iterable[Effect]) -> None:
        for effect in effects:
            match effect:
                case bytes() if session in self._links:
                    self.server.receive(self._links[session], effect, self.now)
                case Connect():
                    link = self.server.connect(session.token or "guest", self.now)
                    self._sessions[link], self._links[session] = session, link
                case Disconnect():
                    self._hang_up(session)
                case Ask(question) if self.oracle:
                    self.answer(session, question, *self.oracle(session, question))
                case Ask(question):
                    self.questions.append((session, question))
        self._set_alarm(session)

    def _hang_up(self, session: Session) -> None:
        if (link := self._links.pop(session, None)) is not None:
            del self._sessions[link]
            self.server.disconnect(link, self.now)

    def _set_alarm(self, session: Session) -> None:
        if session.next_deadline < self._alarms[session]:
            self._alarms[session] = session.next_deadline
            heapq.heappush(self._agenda, (session.next_deadline, next(self._order), session, None))
