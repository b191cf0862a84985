"""One bot without its sockets: frames and time go in, effects come out. Any loop can host it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from hsm import Chart, Step
from hyperscape.connection import Connection
from hyperscape.requests import Request
from hyperscape.versions import PacketTable
from machines import Agent
from states import Command, Mind, Settings
from states.messages import Ask, CancelAsk, Connect, Disconnect, Disconnected, Report

Effect = bytes | Connect | Disconnect | Ask | CancelAsk
"""A frame to send, a socket to open or close, a question to put to the chooser or withdraw."""

SILENCE_LIMIT = 40.0
"""The server speaks every 5 s. A socket that is silent this long is dead."""


class Watcher:
    """Subclass it to follow a session. Only the hooks that you override cost anything."""

    def on_attach(self, session: Session) -> None: ...

    def on_token(self) -> None:
        """The server has issued a guest's token, which is now the session's `token`."""

    def on_frame(self, direction: Literal["in", "out"], frame: bytes | str, now: float) -> None: ...

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        """The agent took a packet or a message, or with None the time alone, and gave these."""

    def on_crash(self, message: object | None, now: float) -> None:
        """The agent raised an error on this input, so `on_input` will not hear of it."""

    def on_event(self, event: object, now: float) -> None:
        """The chart is about to get an event."""

    def on_step(self, step: Step[Mind], event: object, now: float) -> None: ...

    def on_report(self, report: Report, now: float) -> None: ...


class Session:
    """Every method gives the effects to carry out, in order. Call `advance` first.

    Times are seconds on any steady clock; `epoch` is the wall clock at its 0. After `Disconnect`,
    report nothing more of that socket.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        epoch: float,
        token: str | None = None,
        table: PacketTable | None = None,
        chart: Chart[Mind] | None = None,
        watchers: Iterable[Watcher] = (),
        now: float = 0.0,
    ) -> None:
        self.skipped: Counter[str] = Counter()
        """Frames and requests that were passed over, by cause."""
        self._epoch, self._table = epoch, table
        self.connection = self._new_connection(token)
        self.next_deadline = self.now = now
        self._silent_at = math.inf  # finite while a socket is open
        self._posted: list[object] = []
        self._is_handling = False
        self._awaits_token = token is None
        self._watchers: list[Watcher] = []
        self._find_hooks()
        self.agent = Agent(settings, chart=chart, now=now)
        for watcher in watchers:
            self.watch(watcher)

    @property
    def name(self) -> str:
        return self.agent.mind.settings.name

    @property
    def token(self) -> str | None:
        """The token that the server gave or confirmed. Store it to come back as the same guest."""
        return self.connection.token

    def address(self, url: str) -> str:
        """Where to connect. It holds the token, so never log it."""
        return self.connection.address(url)

    def watch(self, watcher: Watcher) -> None:
        self._watchers.append(watcher)
        self._find_hooks()
        self.agent.listener = self._tell_event if self._on_event else None
        self.agent.machine.observer = self._tell_step if self._on_step else None
        watcher.on_attach(self)

    def receive(self, frame: bytes | str, now: float) -> Sequence[Effect]:
        self.now, self._silent_at = now, now + SILENCE_LIMIT
        packet = self.connection.receive(frame, now)
        for hook in self._on_frame:
            hook("in", frame, now)
        if self._awaits_token and self.token:
            self._awaits_token = False
            for watcher in self._watchers:
                watcher.on_token()
        return () if packet is None else self.handle(packet, now)

    def closed(self, reason: str, now: float, code: int | None = None) -> Sequence[Effect]:
        """The socket closed, or could not be opened."""
        self._silent_at = math.inf
        return self.handle(Disconnected(self.connection.without_token(reason), code), now)

    def advance(self, now: float) -> Sequence[Effect]:
        """Call it when `next_deadline` has come."""
        if now >= self._silent_at:
            return self.closed("the server went silent", now)
        return self.handle(None, now)

    def handle(self, message: object | None, now: float) -> Sequence[Effect]:
        """Give the agent an order, an answer or another of `states.messages`."""
        if self._is_handling:  # a watcher's call
            self.post(message)
            return ()
        self.now, self._is_handling = now, True
        effects: list[Effect] = []
        try:
            while True:
                if isinstance(message, Request):
                    self.connection.request(message, now)
                else:
                    self._tell_agent(message, now, effects)
                if not self._posted:
                    break
                message = self._posted.pop(0)
        finally:
            self._is_handling = False
        connection, sending = self.connection, math.inf
        if self._silent_at < math.inf:
            if connection.next_deadline <= now:
                effects += self._frames_due(now)
            sending = connection.next_deadline
        self.next_deadline = min(self.agent.machine.next_deadline, sending, self._silent_at)
        return effects

    def post(self, message: object) -> None:
        """For watchers: a message for the agent or a request for the server, to go next."""
        self._posted.append(message)

    def report(self, report: Report) -> None:
        """Tell the watchers."""
        for hook in self._on_report:
            hook(report, self.now)

    def _tell_agent(self, message: object | None, now: float, effects: list[Effect]) -> None:
        agent = self.agent
        try:
            commands = agent.advance(now) if message is None else agent.handle(message, now)
        except Exception:
            for watcher in self._watchers:
                watcher.on_crash(message, now)
            raise
        for hook in self._on_input:
            hook(message, now, commands)
        if commands:
            self._carry_out(commands, now, effects)

    def _carry_out(self, commands: Sequence[Command], now: float, effects: list[Effect]) -> None:
        for command in commands:
            match command:
                case Request():
                    self.connection.request(command, now)
                case Report():
                    self.report(command)
                case Connect():
                    self.connection = self._new_connection(self.token)
                    self._silent_at = now + SILENCE_LIMIT
                    effects.append(command)
                case Disconnect():
                    self._silent_at = math.inf
                    effects.append(command)
                case _:
                    effects.append(command)

    def _new_connection(self, token: str | None) -> Connection:
        return Connection(token=token, epoch=self._epoch, table=self._table, counts=self.skipped)

    def _frames_due(self, now: float) -> list[bytes]:
        frames = self.connection.due(now)
        for hook in self._on_frame:
            for frame in frames:
                hook("out", frame, now)
        return frames

    def _tell_event(self, event: object) -> None:
        for hook in self._on_event:
            hook(event, self.agent.mind.now)

    def _tell_step(self, step: Step[Mind], event: object) -> None:
        for hook in self._on_step:
            hook(step, event, self.agent.mind.now)

    def _find_hooks(self) -> None:
        def hooks(name: str) -> tuple[Callable[..., Any], ...]:
            idle = getattr(Watcher, name)
            return tuple(
                getattr(w, name) for w in self._watchers if getattr(type(w), name) is not idle
            )

        self._on_frame, self._on_input = hooks("on_frame"), hooks("on_input")
        self._on_event, self._on_step = hooks("on_event"), hooks("on_step")
        self._on_report = hooks("on_report")
