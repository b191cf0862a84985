"""Hosts a baseline in a `Simulation`, on the same connection and world view as our bot."""

import math
from collections.abc import Callable, Generator, Sequence

from attrs import frozen

from benchmarks.agent.meter import Meter
from hyperbot.session import Effect
from hyperscape import requests
from hyperscape.connection import Connection
from hyperscape.packets import EntryApproved
from states.messages import Connect


@frozen
class Wait:
    """For so long, or only `until` this holds."""

    seconds: float
    until: Callable[[], object] | None = None


Script = Generator[Wait]


class Client:
    """Stands in for a `Session`. It logs in, and then runs `play`."""

    def __init__(self, *, epoch: float, meter: Meter) -> None:
        self.world = meter.world
        self.now = self.next_deadline = 0.0
        self.token = None
        self._meter = meter
        self._connection = Connection(token=None, epoch=epoch)
        self._entered = False
        self._effects: list[Effect] = [Connect()]
        self._script = self._log_in()
        self._wake_at = 0.0
        self._until: Callable[[], object] | None = None

    def play(self) -> Script:
        raise NotImplementedError

    def notice(self, event: object) -> None:
        raise NotImplementedError

    def send(self, request: requests.Request) -> None:
        self.world.note(request)
        self._connection.request(request, self.now)
        self._meter.on_input(None, self.now, (request,))

    def receive(self, frame: bytes | str, now: float) -> Sequence[Effect]:
        self.now = now
        packet = self._connection.receive(frame, now)
        if packet is None:
            return ()
        self._entered |= isinstance(packet, EntryApproved)
        for event in self.world.apply(packet, now):
            self._meter.on_event(event, now)
            self.notice(event)
        return self.advance(now)

    def advance(self, now: float) -> Sequence[Effect]:
        self.now = now
        while now >= self._wake_at or (self._until and self._until()):
            wait = next(self._script)
            self._wake_at, self._until = now + wait.seconds, wait.until
        effects, self._effects = [*self._effects, *self._connection.due(now)], []
        self.next_deadline = min(self._wake_at, self._connection.next_deadline)
        return effects

    def closed(self, reason: str, now: float, code: int | None = None) -> Sequence[Effect]:
        raise ConnectionError(f"the simulator hung up on a baseline: {reason}")

    def _log_in(self) -> Script:
        world = self.world
        yield Wait(math.inf, lambda: world.version)
        self.send(requests.CreateCharacter("Baseline"))
        yield Wait(math.inf, lambda: world.characters)
        self.send(requests.EnterWorld(world.characters[0].id))
        yield Wait(math.inf, lambda: self._entered)
        self.send(requests.ReportReady())
        self.send(requests.SetRetaliation(enabled=False))
        self.send(requests.ListQuests())
        yield from self.play()
