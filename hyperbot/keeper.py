"""Keeps a bot's token and memory on disk, so that it carries on after any kind of stop."""

import logging
import time
from collections.abc import Sequence
from functools import cache

from attrs import evolve, frozen
from cattrs import Converter

from hsm import Chart
from hyperbot.errors import StateError
from hyperbot.records import converter
from hyperbot.session import Session, Watcher
from hyperbot.storage import Folder, slug
from machines import Agent, Memory, goal_types
from states import Command, Goal, Mind, Origin
from states.messages import Cancel, Order, Pause, Resume

SAVE_INTERVAL = 1.0
"""In seconds of the wall clock."""
_CREDENTIALS = "credentials.json"
_ORDERS = frozenset({Order, Cancel, Pause, Resume})

_log = logging.getLogger(__name__)


@cache
def _converter(chart: Chart[Mind]) -> Converter:
    """It compiles code for each class, so a fleet shares one."""
    return converter(goal_types(chart))


@frozen
class Saved:
    memory: Memory = Memory()  # noqa: RUF009 (frozen)
    given: tuple[Goal, ...] = ()
    """The goals that the bot was last started with."""

    def started_with(self, goals: tuple[Goal, ...]) -> tuple[Saved, tuple[Goal, ...]]:
        """What to remember and what to order. The same goals resume; others replace them."""
        memory = self.memory
        held = (*memory.stack, memory.order, *memory.queue, *memory.shelf)
        unfinished = any(goal and goal.origin is Origin.ORDER for goal in held)
        if not goals or (goals == self.given and unfinished):
            return self, ()
        paused = memory.paused and goals == self.given
        fresh = evolve(memory, stack=(), order=None, queue=(), shelf=(), plan=(), paused=paused)
        return Saved(fresh, goals), goals


class Keeper(Watcher):
    """As a watcher it saves by itself. Otherwise call `save`."""

    def __init__(
        self,
        folder: Folder,
        chart: Chart[Mind],
        *,
        is_guest: bool,
        character: str | None,
    ) -> None:
        self.folder = folder
        self._is_guest = is_guest
        self._records = _converter(chart)
        # One name may play a guest today and an account's character tomorrow: two banks.
        account = "" if is_guest else "-account"
        chosen = f"-{slug(character)}" if character else ""
        self._file = f"memory{account}{chosen}.json"
        self._token: str | None = None
        self.given: tuple[Goal, ...] = ()
        self._signature: object = None
        self._next_look = 0.0
        self._is_failing = False

    def forget(self) -> None:
        self.folder.archive(_CREDENTIALS, self._file)

    def load(self) -> tuple[str | None, Saved]:
        """The guest's token, and what the bot knew."""
        if self._is_guest:
            self._token = self.folder.read(_CREDENTIALS, _token_in)
        saved = self.folder.read(self._file, lambda data: self._records.structure(data, Saved))
        return self._token, saved or Saved()

    def save(self, session: Session, *, only_changes: bool = False) -> None:
        """A full disk is no reason to stop playing, so a failure is logged and tried again."""
        self._next_look = time.monotonic() + SAVE_INTERVAL
        signature = _signature(session.agent)
        try:
            if self._is_guest and session.token and session.token != self._token:
                self.folder.write(_CREDENTIALS, {"token": session.token}, durably=True)
                self._token = session.token
            if not only_changes or signature != self._signature:
                saved = Saved(session.agent.memory(), self.given)
                self.folder.write(self._file, self._records.unstructure(saved))
                self._signature = signature
        except StateError as error:
            if not self._is_failing:
                _log.warning("%s cannot save its state: %s", session.name, error)
            self._is_failing = True
        else:
            self._is_failing = False

    def on_attach(self, session: Session) -> None:
        self._session = session
        self.save(session)

    def on_token(self) -> None:
        self.save(self._session, only_changes=True)

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        if type(message) in _ORDERS or time.monotonic() >= self._next_look:
            self.save(self._session, only_changes=True)


def _token_in(data: object) -> str:
    match data:
        case {"token": str(token)} if token and token.isascii():
            return token
    raise ValueError("it holds no token")


def _signature(agent: Agent) -> object:
    """It changes when the memory is worth saving again, and costs a hundredth as much to take."""
    mind, agenda = agent.mind, agent.mind.agenda
    goals = [
        [(pursuit.goal, pursuit.tally.total()) for pursuit in pursuits if pursuit]
        for pursuits in (agenda.stack, [agenda.order], agenda.queue, agenda.shelf)
    ]
    bank = mind.world.bank and dict(mind.world.bank)
    return goals, len(agenda.plan), agent.paused, bank, len(mind.visited), mind.logins
