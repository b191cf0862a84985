"""Hosts one session under trio. Only its socket and its model call get tasks."""

import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVarTuple

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection

from hyperbot.config import ServerUrl
from hyperbot.session import Effect, Session
from hyperbot.sockets import explain, open_socket
from states.messages import Answer, Answered, Ask, CancelAsk, Connect, Disconnect, Question

Chooser = Callable[[Question], Awaitable[Answer]]
Ts = TypeVarTuple("Ts")

MAX_UNSENT = 1024
"""Frames. A server that leaves this many unread is not listening."""

_log = logging.getLogger(__name__)


class Clock:
    """Trio's time, counted from now. `epoch` is the wall clock at its 0."""

    def __init__(self) -> None:
        self.origin, self.epoch = trio.current_time(), time.time()
        self._read = trio.lowlevel.current_clock().current_time

    def now(self) -> float:
        return self._read() - self.origin


class Driver:
    """Start `keep_time` in the nursery. An error in the session ends up in `crash`."""

    def __init__(
        self,
        session: Session,
        server: ServerUrl,
        clock: Clock,
        nursery: trio.Nursery,
        chooser: Chooser | None = None,
    ) -> None:
        self.crash: Exception | None = None
        self._session, self._server, self._clock = session, server, clock
        self._nursery, self._chooser = nursery, chooser
        self._alarm, self._alarm_at = trio.CancelScope(), -math.inf
        self._link = self._call = trio.CancelScope()
        self._outbox: trio.MemorySendChannel[bytes] | None = None

    def send(self, message: object) -> None:
        self._run(self._session.handle, message, self._now())

    async def keep_time(self, until: Callable[[], object]) -> None:
        """Fire the session's timers, until the condition holds. It is checked at each alarm."""
        session, clock = self._session, self._clock
        while not until():
            # The deadline only ever moves closer, so most frames leave trio's heap alone.
            self._alarm_at = session.next_deadline
            with trio.CancelScope(deadline=clock.origin + self._alarm_at) as self._alarm:
                await trio.sleep_forever()
            now = clock.now()
            if now < self._alarm_at < now + 1e-6:  # adding the origin rounded it down
                now = self._alarm_at
            if session.next_deadline <= now:
                self._run(session.advance, now)

    def wake(self) -> None:
        """Have `keep_time` check its condition."""
        self._alarm.cancel()

    def _now(self) -> float:
        """Never before the session's own time, which an alarm may have rounded up."""
        return max(self._clock.now(), self._session.now)

    def _run(self, step: Callable[[*Ts], Iterable[Effect]], *arguments: *Ts) -> None:
        try:
            effects = step(*arguments)
        except Exception as error:
            self._give_up(error)
        else:
            self._carry_out(effects)

    def _give_up(self, error: Exception) -> None:
        self.crash = self.crash or error
        self._hang_up()
        self._nursery.cancel_scope.cancel()

    def _carry_out(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            match effect:
                case bytes() if self._outbox:
                    try:
                        self._outbox.send_nowait(effect)
                    except trio.WouldBlock:
                        self._lose(self._link, "the server has stopped reading")
                case Connect():
                    self._hang_up()
                    self._link = trio.CancelScope()
                    self._outbox, unsent = trio.open_memory_channel[bytes](MAX_UNSENT)
                    self._nursery.start_soon(self._converse, self._link, unsent)
                case Disconnect():
                    self._hang_up()
                case Ask(question) if self._chooser:
                    self._call = trio.CancelScope()
                    self._nursery.start_soon(self._ask, self._call, self._chooser, question)
                case CancelAsk():
                    self._call.cancel()
        if self._session.next_deadline < self._alarm_at:
            self._alarm_at = self._session.next_deadline
            self._alarm.deadline = self._clock.origin + self._alarm_at

    def _hang_up(self) -> None:
        self._link.cancel()
        self._outbox = None

    def _lose(self, link: trio.CancelScope, reason: str, code: int | None = None) -> None:
        if not link.cancel_called:
            self._hang_up()
            self._run(self._session.closed, reason, self._now(), code)

    async def _converse(
        self, link: trio.CancelScope, unsent: trio.MemoryReceiveChannel[bytes]
    ) -> None:
        session, now, outbox = self._session, self._clock.now, self._outbox

        def hear(frame: bytes | str) -> None:
            if self._outbox is outbox:  # else we hung up while this frame was on its way
                try:
                    effects = session.receive(frame, now())
                    if effects or session.next_deadline < self._alarm_at:
                        self._carry_out(effects)
                except Exception as error:
                    self._give_up(error)

        with link:
            try:
                address = session.address(self._server.whole)
                async with open_socket(address, hear) as socket, trio.open_nursery() as halves:
                    halves.start_soon(_write, socket, unsent)
                    self._lose(link, *await socket.end())
            except Exception as error:
                self._lose(link, f"cannot reach {self._server}: {explain(error)}")

    async def _ask(self, call: trio.CancelScope, chooser: Chooser, question: Question) -> None:
        with call:
            self.send(Answered(question.id, await consult(chooser, question)))


async def consult(chooser: Chooser, question: Question) -> Answer:
    """The chooser's answer. If it has none, an empty one, which leaves the choice to the rules."""
    try:
        match await chooser(question):
            case Answer([*plan], str(reason), int(tokens), int(calls)):
                if all(isinstance(step, str) for step in plan):
                    return Answer(tuple(plan), reason, tokens, calls)
        raise TypeError("a chooser must return an Answer whose plan is a tuple of offers' ids")
    except Exception as error:
        _log.exception("the chooser failed, so the rules choose")
        return Answer((), f"the chooser raised {type(error).__name__}")


async def _write(socket: WebSocketConnection, unsent: trio.MemoryReceiveChannel[bytes]) -> None:
    try:
        while True:
            await socket.send_message(await unsent.receive())
    except ConnectionClosed:
        pass  # the reader hears of it too
