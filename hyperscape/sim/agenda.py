"""Runs scripts in virtual time. A script is a generator that yields how long to sleep."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf

Script = Iterator[float]

# The order of work within one tick.
INPUT, STEPS, ARRIVALS, COMBAT, MOBS, RESOURCES, UPKEEP = range(7)


class Task:
    __slots__ = ("live", "script")

    def __init__(self, script: Script) -> None:
        self.script = script
        self.live = True


class Agenda:
    """Time is in any unit: a world has one agenda in seconds and one in ticks."""

    def __init__(self, now: float = 0) -> None:
        self.now = now
        self.stalled_until = now
        self._phase = inf
        self._queue: list[tuple[float, int, int, Task]] = []
        self._order = count()

    @property
    def next_due(self) -> float:
        return max(self._queue[0][0], self.stalled_until) if self._queue else inf

    def start(self, script: Script, phase: int = INPUT, *, at: float | None = None) -> Task:
        """Without `at`, it starts in this tick if its phase is still to come, else in the next."""
        if at is None:
            at = self.now if phase > self._phase else self.now + 1
        task = Task(script)
        heappush(self._queue, (at, phase, next(self._order), task))
        return task

    def later(self, delay: float, action: Callable[[], object], phase: int = INPUT) -> Task:
        return self.start(once(action), phase, at=self.now + delay)

    def clear(self) -> None:
        self._queue.clear()

    def run_until(self, limit: float) -> None:
        """A sleep counts from when the script was due, so work that a stall delayed bunches up."""
        queue = self._queue
        while queue and queue[0][0] <= limit and self.stalled_until <= limit:
            due, phase, _, task = heappop(queue)
            if not task.live:
                continue
            self.now = due if due > self.stalled_until else self.stalled_until
            self._phase = phase
            sleep = next(task.script, None)
            if sleep is None:
                task.live = False
            else:
                heappush(queue, (due + sleep, phase, next(self._order), task))
        self._phase = inf
        self.now = max(self.now, limit)


def once(action: Callable[[], object]) -> Script:
    action()
    yield from ()
