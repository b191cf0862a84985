"""How long a bot takes to answer a frame, as its server sees it.

One bot plays freely, without a model, over a socket to the simulator in another process. A sample
runs from the server's release of a frame to its receipt of the first request that the frame
caused, so it holds both trips through the socket. Time in the pacer is taken out, and reported.

A bot answers only a few frames a minute, so both ends run the game's clock fast. That multiplies
their load, and samples are in real time, so it can only count against us.
"""

import statistics
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Literal, NamedTuple

import trio
from trio.testing import MockClock

from benchmarks.runtime.processes import beside
from hyperbot import Bot, Settings, Watcher
from hyperbot.serving import serve
from hyperscape.codec import peek_id
from hyperscape.packets import Packet
from hyperscape.requests import Request
from hyperscape.sim import Hangup, SimServer
from hyperscape.sim.wire import TABLE
from states import Command
from states.messages import Connect

SPEED = 80
SECONDS, QUICK_SECONDS = 60, 6
PARTS = 3
"""The spread is that of the figure over this many parts of the run."""

_DASHBOARD = {TABLE.ids["syncGoal"], TABLE.ids["syncAgentThought"]}  # not the agent's requests


class Answer(NamedTuple):
    """Frames are named by their place on their link."""

    link: int
    cause: int
    request: int
    held: float  # in seconds of the game


def measure(quick: bool = False) -> dict[str, object]:
    watcher = _Answers()
    with beside(_serve) as (server, _):
        seconds = QUICK_SECONDS if quick else SECONDS
        trio.run(_play, server.recv(), watcher, seconds * SPEED, clock=MockClock(SPEED))
        server.send("stop")
        released, received = server.recv()
    answers = [each for each in watcher.answers if each.request < len(received[each.link])]
    samples = [
        1000 * (received[link][request] - released[link][cause] - held / SPEED)
        for link, cause, request, held in answers
    ]
    size = len(samples) // PARTS
    parts = [_p99(samples[part * size : (part + 1) * size]) for part in range(PARTS)]
    holds = [1000 * answer.held for answer in answers]
    return {
        "reaction_ms_p99": _p99(samples),
        "reaction_ms_p99_spread": [min(parts), max(parts)],
        "reaction_ms_median": round(statistics.median(samples), 2),
        "reaction_ms_worst": round(max(samples), 2),
        "reaction_samples": len(samples),
        "reaction_held_share": round(statistics.mean(hold > 0 for hold in holds), 3),
        "reaction_held_ms_p99": _p99(holds),
    }


def _p99(values: Sequence[float]) -> float:
    return round(statistics.quantiles(values, n=100, method="inclusive")[-1], 2)


async def _play(url: str, watcher: Watcher, seconds: float) -> None:
    with trio.move_on_after(seconds):
        await Bot("Quick", settings=Settings(patient=True), watchers=[watcher]).play(url)


class _Answers(Watcher):
    """Pairs each frame that made the agent ask for something with the frame that asked."""

    def __init__(self) -> None:
        self.answers: list[Answer] = []
        self._link = 0
        self._places = {"in": -1, "out": -1}
        self._unsent: deque[tuple[int | None, float]] = deque()  # the cause, and when

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        cause = self._places["in"] if isinstance(message, Packet) else None
        for command in commands:
            if isinstance(command, Connect):
                self._link, self._places = self._link + 1, {"in": -1, "out": -1}
                self._unsent.clear()
            elif isinstance(command, Request):
                self._unsent.append((cause, now))
                cause = None

    def on_frame(self, direction: Literal["in", "out"], frame: bytes | str, now: float) -> None:
        self._places[direction] += 1
        if direction == "out" and isinstance(frame, bytes) and peek_id(frame) not in _DASHBOARD:
            cause, asked = self._unsent.popleft()
            if cause is not None:
                self.answers.append(Answer(self._link, cause, self._places["out"], now - asked))


class _TimedServer(SimServer):
    def __init__(self) -> None:
        super().__init__(epoch=time.time())
        self.released: defaultdict[int, list[float]] = defaultdict(list)
        self.received: defaultdict[int, list[float]] = defaultdict(list)

    def advance(self, now: float) -> list[tuple[int, bytes | Hangup]]:
        deliveries = super().advance(now)
        for link, _ in deliveries:
            self.released[link].append(time.perf_counter())
        return deliveries

    def receive(self, link: int, frame: bytes, now: float) -> None:
        self.received[link].append(time.perf_counter())
        super().receive(link, frame, now)


def _serve(pipe: Connection) -> None:
    async def until_told() -> None:
        async with trio.open_nursery() as nursery:
            pipe.send(await nursery.start(serve, server))
            await trio.to_thread.run_sync(pipe.recv)
            nursery.cancel_scope.cancel()

    server = _TimedServer()
    trio.run(until_told, clock=MockClock(SPEED))
    pipe.send((server.released, server.received))
