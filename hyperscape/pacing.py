"""Keeps requests under the server's rate limits, which it mostly enforces in silence."""

import math
from collections import deque

from attrs import Factory, frozen

from hyperscape import requests as r

MARGIN = 0.05  # seconds added to each limit, since the network can bunch frames together
MAX_WAITING = 256

_Kinds = tuple[type[r.Request], ...]


@frozen(eq=False)
class Limit:
    """A request in `holds` must not leave while `count` of `counts` left in the last `seconds`."""

    name: str
    count: int
    seconds: float
    counts: _Kinds
    holds: _Kinds = Factory(lambda limit: limit.counts, takes_self=True)


LIMITS = (
    Limit("packets", 100, 1.0, (r.Request,)),
    Limit("moves", 15, 1.0, (r.Walk, r.Stop)),
    Limit("path searches", 5, 1.0, (r.Walk,)),
    Limit("gathering", 1, 0.6, (r.Harvest,)),
    Limit("processing", 1, 0.5, (r.LightFire, r.Smelt, r.Smith)),
    Limit("bank operations", 1, 0.05, (r.DepositAll, r.Withdraw)),
    Limit("store trades", 1, 0.05, (r.Buy, r.Sell)),
    Limit("pickups", 5, 1.0, (r.PickUp,)),
    Limit("equipping", 5, 1.0, (r.Equip,)),
    Limit("using items", 3, 1.0, (r.Eat, r.RubLamp)),
    Limit("attacks in a tick", 3, 0.6, (r.Attack,)),
    Limit("attacks in two ticks", 5, 1.2, (r.Attack,)),
    Limit("retaliation", 1, 0.5, (r.SetRetaliation,)),
    Limit("quest lists", 5, 1.0, (r.ListQuests,)),
    Limit("quest details", 10, 1.0, (r.DetailQuest,)),
    Limit("accepting quests", 3, 1.0, (r.AcceptQuest,)),
    Limit("completing quests", 2, 1.0, (r.CompleteQuest,)),
    Limit("looting", 1, 0.1, (r.LootGravestone,)),
    # February's server runs a stop on its next tick, where it would end work requested meanwhile.
    Limit(
        "work after a stop",
        1,
        0.6,
        (r.Stop,),
        holds=(r.Harvest, r.Attack, r.Cook, r.LightFire, r.Smelt),
    ),
)


class Pacer:
    """A queue whose requests leave in order, each as soon as every limit allows."""

    def __init__(self) -> None:
        self.next_deadline = math.inf
        self.held_seconds = 0.0  # in all, from each request's arrival until its limits let it go
        self._waiting: deque[tuple[float, r.Request]] = deque()
        self._sent: dict[Limit, list[float]] = {limit: [] for limit in LIMITS}  # the last `count`
        self._released = -math.inf

    def add(self, request: r.Request, now: float) -> bool:
        """False if the queue is full, and the request was dropped."""
        if len(self._waiting) >= MAX_WAITING:
            return False
        self._waiting.append((now, request))
        if len(self._waiting) == 1:
            self._schedule()
        return True

    def due(self, now: float) -> list[r.Request]:
        leaving = []
        while self._waiting and self.next_deadline <= now:
            arrived, request = self._waiting.popleft()
            self._released = max(self._released, self.next_deadline)
            self.held_seconds += self._released - arrived
            leaving.append(request)
            for limit, times in self._sent.items():
                if isinstance(request, limit.counts):
                    times.append(now)
                    del times[: -limit.count]
            self._schedule()
        return leaving

    def _schedule(self) -> None:
        if not self._waiting:
            self.next_deadline = math.inf
            return
        self.next_deadline, request = self._waiting[0]
        for limit, times in self._sent.items():
            if len(times) == limit.count and isinstance(request, limit.holds):
                self.next_deadline = max(self.next_deadline, times[0] + limit.seconds + MARGIN)
