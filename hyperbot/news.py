"""How a bot's owner hears from it: feeds to iterate over, and tickets to await."""

import logging
import time
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any, Self
from weakref import WeakKeyDictionary

import trio
from attrs import frozen

from hsm import Step
from hsm.text import printable
from hyperbot.errors import BotStopped
from hyperbot.session import Session, Watcher
from machines import short_path
from states import Goal, Mind
from states.messages import GoalEnded, Outcome, Report

_log = logging.getLogger("hyperbot")


@frozen
class StateChange:
    """The bot went from one activity to another, such as `banking.session.depositing`."""

    time: float
    source: str
    target: str
    event: object
    """What caused it: None for a guard that waited for no event."""


class Feed[T]:
    """An async iterator that ends when the bot stops. A slow reader loses the oldest items."""

    def __init__(self, size: int) -> None:
        self.dropped = 0
        self._items: deque[T] = deque(maxlen=size)
        self._readers = trio.lowlevel.ParkingLot()
        self._closed = False

    def put(self, item: T) -> None:
        self.dropped += len(self._items) == self._items.maxlen
        self._items.append(item)
        self._readers.unpark_all()

    def close(self) -> None:
        self._closed = True
        self._readers.unpark_all()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        await trio.lowlevel.checkpoint()
        while not self._items:
            if self._closed:
                raise StopAsyncIteration
            await self._readers.park()
        return self._items.popleft()


class Ticket:
    """An order that was given. It stands for several goals if its name does, as `quests` does."""

    def __init__(self, number: int, goals: tuple[Goal, ...]) -> None:
        self.number = number
        self.goals = goals
        self._left = len(goals)
        self._ending: GoalEnded | None = None
        self._settled = trio.Event()

    async def outcome(self) -> GoalEnded:
        """The end of the last goal, or of the first that was shelved or cancelled.

        A shelved order stays with the bot, which will try it again. Raises `BotStopped`.
        """
        await self._settled.wait()
        if self._ending is None:
            raise BotStopped(f"the bot stopped before {self.goals[-self._left]} had ended")
        return self._ending

    def _hear(self, ending: GoalEnded) -> None:
        self._left -= 1
        if ending.outcome is not Outcome.DONE or not self._left:
            self._ending = ending
            self._settled.set()


class News(Watcher):
    """Passes what a session does on to feeds, tickets and the log."""

    def __init__(self) -> None:
        self.on_ready: Callable[[], object] | None = None
        """Called once, when the bot is in the world and knows its character."""
        self._feeds: WeakKeyDictionary[Feed[Any], type] = WeakKeyDictionary()
        self._tickets: dict[int, Ticket] = {}
        self._numbers = count(time.time_ns() // 1000)  # stored goals hold an earlier run's
        self._closed = False
        self._name = self._state = ""

    def feed[T](self, kind: type[T], size: int) -> Feed[T]:
        """It is held weakly: a feed that nobody can read any more costs nothing."""
        feed = Feed[T](size)
        self._feeds[feed] = kind
        if self._closed:
            feed.close()
        return feed

    def ticket(self, goals: tuple[Goal, ...]) -> Ticket:
        ticket = Ticket(next(self._numbers), goals)
        self._tickets[ticket.number] = ticket
        return ticket

    def close(self) -> None:
        self._closed = True
        for feed in self._feeds:
            feed.close()
        while self._tickets:
            self._tickets.popitem()[1]._settled.set()

    def on_attach(self, session: Session) -> None:
        self._name, self._state = session.name, session.agent.state

    def on_step(self, step: Step[Mind], event: object, now: float) -> None:
        source, self._state = self._state, short_path(step.leaves[-1])
        if source == self._state:
            return
        if self._feeds:
            self._publish(StateChange(now, source, self._state, event))
        if self.on_ready and not self._state.startswith(("offline", "arriving")):
            ready, self.on_ready = self.on_ready, None
            ready()

    def on_report(self, report: Report, now: float) -> None:
        if _log.isEnabledFor(logging.INFO):
            _log.info("%s: %s", self._name, printable(str(report)))
        self._publish(report)
        if isinstance(report, GoalEnded) and (ticket := self._tickets.get(report.ticket)):
            ticket._hear(report)
            if ticket._settled.is_set():
                del self._tickets[report.ticket]

    def _publish(self, item: object) -> None:
        for feed, kind in self._feeds.items():
            if isinstance(item, kind):
                feed.put(item)
