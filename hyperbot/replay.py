"""Runs a journal through the machines again, with no server and no model."""

import json
import math
import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import Factory, define, frozen

from hsm import Chart
from hsm.text import printable
from hyperbot.journal import Cut, Entry, JournalError, Notation, Position, Start, read_journal
from hyperbot.session import Session, Watcher
from hyperbot.text import timestamp
from machines import agent_chart
from states import Command, Mind

MOST_TICKS_MISSED = 100_000
"""A line that comes this many ticks after a timer was due has a wrong time."""
_SHOWN = 120
_ABSENT = sentinel("_ABSENT")


@frozen
class Difference:
    """The first input to which today's machines answer otherwise than the journal says."""

    line: int
    time: float
    message: object | None
    state: str
    recorded: list[Any]
    replayed: list[Any]
    error: Exception | None = None

    def __str__(self) -> str:
        cause = "a timer" if self.message is None else f"{self.message!r:.200}"
        pairs = zip(self.recorded, self.replayed, strict=False)
        fields = (
            f"  field:    {mismatch}"
            for (name, recorded), (other, replayed) in pairs
            if name == other
            for mismatch in _mismatches(name, recorded, replayed)
        )
        lines = (
            f"The replay differs at {timestamp(self.time)}, line {self.line} of the journal.",
            f"  state:    {self.state}",
            f"  input:    {cause}",
            f"  recorded: {_spell(self.recorded)}",
            f"  replayed: {_raised(self.error) if self.error else _spell(self.replayed)}",
            *islice(fields, 5),
        )
        return "\n".join(map(printable, lines))


@define
class Progress:
    """How far a replay has come."""

    position: Position | None = None
    time: float = 0.0
    """Seconds since the journal began. A later run starts at the next whole second."""
    origin: float = 0.0
    """What the clock of the present run read at the journal's time 0."""
    runs: int = 0
    inputs: int = 0
    commands: int = 0
    cuts: list[int] = Factory(list)
    """The lines at which a run was cut off."""
    difference: Difference | None = None


class Replay(Watcher):
    """Iterate over it: it gives the time of each input or new run, and takes that when resumed.

    It stops at the first `progress.difference`, and raises JournalError at a damaged line.
    `watchers` is called at the start of each run.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        chart: Chart[Mind] | None = None,
        watchers: Callable[[], Iterable[Watcher]] = tuple,
    ) -> None:
        self.path, self.chart = Path(path), chart or agent_chart()
        self.progress = Progress()
        self.session: Session | None = None
        self._watchers, self.notation = watchers, Notation(self.chart)
        self._commands: Sequence[Command] = ()

    def __iter__(self) -> Iterator[float]:
        progress = self.progress
        if progress.difference:
            return
        for position, record in read_journal(self.path, self.notation, progress.position):
            match record:
                case Cut():
                    progress.cuts.append(position.line)
                case Start():
                    if self.session:
                        begins = math.floor(progress.time) + 1.0
                        yield begins
                        progress.time = begins
                    self._start(record)
                case Entry():
                    session = self._session_for(record, position.line)
                    yield record.time - progress.origin
                    self._take(session, record, position.line)
            progress.position = position
            if progress.difference:
                return

    def run(self) -> Progress:
        """Replay all that is left."""
        for _ in self:
            pass
        return self.progress

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        self._commands = commands

    def _start(self, start: Start) -> None:
        self.progress.runs += 1
        self.progress.origin = start.time - self.progress.time
        watchers = (self, *self._watchers())
        self.session = Session(
            start.settings, epoch=0.0, chart=self.chart, watchers=watchers, now=start.time
        )

    def _session_for(self, entry: Entry, line: int) -> Session:
        if self.session is None:
            raise JournalError(f"{self.path}, line {line}: no header comes before it")
        settings = self.session.agent.mind.settings
        late = entry.time - self.session.agent.next_deadline
        if late > MOST_TICKS_MISSED * min(settings.tick, settings.fast_tick):
            raise JournalError(f"{self.path}, line {line}: its time leaps {late:.3g} s ahead")
        return self.session

    def _take(self, session: Session, entry: Entry, line: int) -> None:
        progress, state, failure = self.progress, session.agent.state, None
        progress.time = max(progress.time, entry.time - progress.origin)
        try:
            session.handle(entry.message, entry.time)
        except Exception as error:  # a change to the code may break anything
            failure = error
        replayed = [] if failure else self.notation.commands(self._commands)
        progress.inputs += 1
        progress.commands += len(replayed)
        if failure or replayed != entry.commands:
            progress.difference = Difference(
                line, progress.time, entry.message, state, entry.commands, replayed, failure
            )


def verdict(progress: Progress) -> str:
    """How a replay ended, in a few lines."""
    cuts = [
        f"The journal is cut off at line {line}, and replays up to it." for line in progress.cuts
    ]
    runs = f" in {progress.runs} runs" if progress.runs > 1 else ""
    same = (
        f"The commands are the same: {progress.commands} commands from {progress.inputs} inputs, "
        f"over {timestamp(progress.time)}{runs}."
    )
    return "\n".join((*cuts, str(progress.difference or same)))


def _raised(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"raised {error!r:.200} in {place.name}, {place.filename}:{place.lineno}"


def _spell(commands: list[Any]) -> str:
    spelt = (f"{name} {_brief(fields)}" for name, fields in commands)
    return ", ".join(spelt) or "no command"


def _brief(value: object) -> str:
    text = "nothing" if value is _ABSENT else json.dumps(value)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def _mismatches(where: str, recorded: object, replayed: object) -> Iterator[str]:
    """The fields that differ, which in a long command are hard to find by eye."""
    if isinstance(recorded, list) and isinstance(replayed, list):
        recorded, replayed = dict(enumerate(recorded)), dict(enumerate(replayed))
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        for key in recorded | replayed:
            pair = recorded.get(key, _ABSENT), replayed.get(key, _ABSENT)
            yield from _mismatches(f"{where}.{key}", *pair)
    elif recorded != replayed:
        yield f"{where} was {_brief(recorded)}, and is {_brief(replayed)}"
