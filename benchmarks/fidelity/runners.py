"""Plays scripts at the same time, on the simulator or over real sockets."""

import time
from collections.abc import Callable, Sequence
from math import inf

import trio
from trio_websocket import connect_websocket_url

from benchmarks.fidelity.probe import Heard, Probe, Script
from hyperscape.sim import Hangup, SimServer

Role = Callable[[Probe], Script]
_GUEST = "guest"
_STAGGER = 8  # finding a path blocks a real server for up to a second, so a crowd must trickle in
_PATIENCE = 60


class Actor:
    """Steps a script as its packets arrive and its waits run out."""

    def __init__(self, role: Role, epoch: float) -> None:
        self.probe = Probe(epoch)
        self._script = role(self.probe)
        self._resume(None)

    @property
    def finished(self) -> bool:
        return self.deadline == inf

    def step(self, now: float, frame: bytes | None) -> list[bytes]:
        self.probe.now = now
        heard = self.probe.hear(frame) if frame else None
        if heard and self._until and self._until(heard):
            self._resume(heard)
        elif now >= self.deadline:
            self._resume(None)
        outgoing, self.probe.outgoing = self.probe.outgoing, []
        return outgoing

    def _resume(self, heard: Heard | None) -> None:
        try:
            seconds, self._until = self._script.send(heard)
        except StopIteration:
            seconds, self._until = inf, None
        self.deadline = self.probe.now + seconds


def simulate(roles: Sequence[Role], server: SimServer) -> list[Probe]:
    actors = {server.connect(_GUEST, 0): Actor(role, server.epoch) for role in roles}
    while (wake := min(actor.deadline for actor in actors.values())) < inf:
        now = min(wake, server.next_deadline)
        for link, frame in (*server.advance(now), *((link, None) for link in actors)):
            if isinstance(frame, Hangup):
                raise ConnectionError(frame.reason)
            for request in actors[link].step(now, frame):
                server.receive(link, request, now)
    return [actor.probe for actor in actors.values()]


def play(roles: Sequence[Role], url: str) -> list[Probe]:
    """Each role makes a new guest account and character on the server."""
    probes: list[Probe] = []

    async def act(role: Role) -> None:
        actor = Actor(role, time.time())
        probes.append(actor.probe)
        address = f"{url}{'&' if '?' in url else '?'}authToken={_GUEST}"
        async with trio.open_nursery() as nursery:
            with trio.fail_after(_PATIENCE):
                socket = await connect_websocket_url(nursery, address)
            last_heard = time.time()
            while not actor.finished:
                frame = None
                with trio.move_on_after(max(0, actor.deadline - actor.probe.now)):
                    frame = await socket.get_message()
                    last_heard = time.time()
                if time.time() - last_heard > _PATIENCE:
                    raise trio.TooSlowError
                now = time.time() - actor.probe.epoch
                for request in actor.step(now, frame if isinstance(frame, bytes) else None):
                    await socket.send_message(request)
            with trio.move_on_after(1):  # a busy server may never finish the closing handshake
                await socket.aclose()
            nursery.cancel_scope.cancel()

    async def act_together() -> None:
        async with trio.open_nursery() as nursery:
            for role in roles:
                nursery.start_soon(act, role)
                await trio.sleep(_STAGGER)

    trio.run(act_together)
    return probes
