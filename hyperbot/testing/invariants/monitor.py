"""Shows every promise what an agent does, and collects the breaches."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from hsm import Step
from hyperbot.session import Session, Watcher
from hyperbot.testing.invariants import banking, conduct, decisions, lock, ticks
from hyperbot.testing.invariants.promise import Moment, Promise
from machines import Agent
from states import LOCKED, Command, Mind

PROMISES: tuple[type[Promise], ...] = (
    lock.LockCoversWalks,
    lock.NoCallUnderLock,
    lock.LockIsReleased,
    lock.OnlyOurMoveCompletes,
    ticks.TicksKeepTime,
    ticks.OneTickTimer,
    ticks.LockedTicksAreIdle,
    decisions.ModelIsLastResort,
    decisions.OnlyOffersAreTaken,
    banking.FullBagGoesToBank,
    banking.BankIsLeftInOrder,
    banking.InterruptedGoalResumes,
    conduct.RateLimitsHold,
    conduct.PauseHolds,
)
KEPT_OF_EACH = 20

_Hooks = list[tuple[str, Callable[..., str | None]]]


class Breach(NamedTuple):
    id: str
    time: float
    message: str

    def __str__(self) -> str:
        return f"{self.id} broke at {self.time:.3f} s: {self.message}"


class Monitor(Watcher):
    """Give one to each session as a watcher. It never raises: read `breaches`."""

    def __init__(self, promises: Iterable[type[Promise]] = PROMISES) -> None:
        self.breaches: list[Breach] = []
        """The first 20 of each promise."""
        self.counts: Counter[str] = Counter()
        """How many there were of each promise in all."""
        self._promises = tuple(promises)
        self._seen: Sequence[Command] = ()
        self._before_input: Sequence[Command] | None = None

    def on_attach(self, session: Session) -> None:
        self._session = session
        self.follow(session.agent)

    def follow(self, agent: Agent) -> None:
        """For an agent without a session, whose host then calls the `on_` methods itself."""
        promises = [promise(agent) for promise in self._promises]

        def hooks(name: str) -> _Hooks:
            idle = getattr(Promise, name)
            return [
                (p.id, getattr(p, name)) for p in promises if getattr(type(p), name) is not idle
            ]

        self._mind, self._locked = agent.mind, agent.locked
        self._on_event, self._on_step = hooks("on_event"), hooks("on_step")
        self._on_traffic, self._at_rest = hooks("on_traffic"), hooks("at_rest")
        self._on_departure = hooks("on_departure")

    def on_event(self, event: object, now: float) -> None:
        if self._before_input is None:
            self._before_input = self._seen
        self._ask(self._on_event, now, event)

    def on_step(self, step: Step[Mind], event: object, now: float) -> None:
        outbox = tuple(self._mind.outbox)
        moment = Moment(step, event, _without(outbox, self._seen), self._locked)
        self._seen, self._locked = outbox, LOCKED in step.tags
        self._ask(self._on_step, now, moment)

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        # Timers that were due fire before the input is looked at, so their commands precede it.
        replies = () if self._before_input is None else _without(commands, self._before_input)
        self._seen, self._before_input = (), None
        for item in (*_without(commands, replies), message, *replies):
            if item is not None:
                self._ask(self._on_traffic, now, item)
        self._ask(self._at_rest, now)

    def on_frame(self, direction: Literal["in", "out"], frame: bytes | str, now: float) -> None:
        if direction == "out" and isinstance(frame, bytes):
            table = self._session.connection.table
            assert table  # nothing is sent before the version is known
            self.on_departure(conduct.request_in(frame, table), now)

    def on_departure(self, kind: type, now: float) -> None:
        """A request of this class has left the pacer."""
        self._ask(self._on_departure, now, kind, now)

    def _ask(self, hooks: _Hooks, now: float, *facts: object) -> None:
        for promise, hook in hooks:
            if wrong := hook(*facts):
                self.counts[promise] += 1
                if self.counts[promise] <= KEPT_OF_EACH:
                    self.breaches.append(Breach(promise, now, wrong))


def _without(commands: Sequence[Command], others: Sequence[Command]) -> Sequence[Command]:
    """By identity, since one step can send what an earlier one sent too."""
    return [c for c in commands if all(c is not other for other in others)] if others else commands
