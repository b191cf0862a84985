"""The journal: every input of the agent, with the commands that it gave, as JSON lines.

A header starts each run, and is followed by one line for each input:

    {"journal":"hyperbot","version":1,"t":0.0,"settings":{...}}
    {"t":12.6,"in":["MoveEnded",{...}],"out":[["Harvest",{"resource":"tree_7"}]]}

A line without "in" is the time alone, which fired a timer.
"""

import json
import logging
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

import attrs
from cattrs import BaseValidationError, transform_error
from filelock import FileLock, Timeout

from hsm import Chart
from hyperbot.records import converter, to_json
from hyperbot.session import Session, Watcher
from hyperscape import packets
from machines import goal_types
from states import Command, Mind, Settings, messages

VERSION = 1
LONGEST_LINE = 16 << 20
"""In bytes. The longest real line, the world's entities at login, is under 1 MB."""

_OPENING = b'{"journal":"hyperbot"'
_log = logging.getLogger(__name__)


class JournalError(ValueError):
    """The file cannot be used as a journal."""


@attrs.frozen
class Start:
    """A run begins, with a new agent."""

    time: float
    settings: Settings


@attrs.frozen
class Entry:
    time: float
    message: object | None
    commands: list[Any]
    """As `Notation.commands` gives them, so that one which no longer exists can still be shown."""


@attrs.frozen
class Cut:
    """The run was stopped in the middle of this line."""


@attrs.frozen
class Position:
    """A place in a journal: the lines and the bytes that come before it."""

    line: int = 0
    offset: int = 0


class Notation:
    """Writes the inputs and commands of one chart as JSON data, and reads the inputs back."""

    def __init__(self, chart: Chart[Mind]) -> None:
        self._records = converter(goal_types(chart))
        triggers = (kind for transition in chart.transitions for kind in transition.stimuli)
        kinds = (*triggers, *vars(messages).values(), *vars(packets).values())
        self._inputs = {k.__name__: k for k in kinds if isinstance(k, type) and attrs.has(k)}

    def header(self, settings: Settings, now: float) -> dict[str, Any]:
        fields = self._records.unstructure(settings)
        return {"journal": "hyperbot", "version": VERSION, "t": now, "settings": fields}

    def tagged(self, value: object) -> list[Any]:
        return [type(value).__name__, self._records.unstructure(value)]

    def commands(self, commands: Sequence[Command]) -> Any:
        """The commands as they would be read back from a journal."""
        return json.loads(to_json([*map(self.tagged, commands)])) if commands else []

    def read(self, data: dict[str, Any]) -> Start | Entry:
        time = float(data["t"])
        if not math.isfinite(time):
            raise ValueError("its time is not a number")
        if "journal" in data:
            return Start(time, self._records.structure(data["settings"], Settings))
        commands = [[name, fields] for name, fields in data.get("out", ())]
        if "in" not in data:
            return Entry(time, None, commands)
        name, fields = data["in"]
        if name not in self._inputs:
            raise ValueError(f"this bot knows no input called {name!r:.60}")
        return Entry(time, self._records.structure(fields, self._inputs[name]), commands)


class JournalWriter(Watcher):
    """Appends one bot's runs to a file. Attach it to each session before the first input.

    Every line goes to the operating system at once, so killing the process loses none. If the
    disk fails, the bot plays on without a journal, and `close` raises JournalError.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._failure: OSError | None = None
        with _reporting("write", self.path), ExitStack() as resources:
            self._file = resources.enter_context(self.path.open("a+b"))
            if self.path.is_file():  # a device has no past to protect
                resources.enter_context(_locked(self.path))
                _check_appendable(self._file, self.path)
                if _ends_in_mid_line(self._file):
                    self._file.write(b"\n")
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with _reporting("write", self.path), self._resources:
            if self._failure:
                raise self._failure

    def on_attach(self, session: Session) -> None:
        self._session, self._notation = session, Notation(session.agent.machine.chart)
        self._deadline = session.agent.next_deadline
        self._write(self._notation.header(session.agent.mind.settings, session.now))

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        timer_fired, self._deadline = now >= self._deadline, self._session.agent.next_deadline
        if message is not None or timer_fired or commands:
            self._write_input(message, now, commands)

    def on_crash(self, message: object | None, now: float) -> None:
        self._write_input(message, now, ())

    def _write_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        line: dict[str, Any] = {"t": now}
        if message is not None:
            line["in"] = self._notation.tagged(message)
        if commands:
            line["out"] = [*map(self._notation.tagged, commands)]
        self._write(line)

    def _write(self, data: dict[str, Any]) -> None:
        if self._failure:
            return
        try:
            self._file.write(f"{to_json(data, hiding=[self._session.token])}\n".encode())
            self._file.flush()
        except OSError as error:
            self._failure = error
            _log.error("the journal %s ends here: %s", self.path, error.strerror)


def read_journal(
    path: Path, notation: Notation, after: Position | None = None
) -> Iterator[tuple[Position, Start | Entry | Cut]]:
    """Each line, with the position that follows it. The first is a Start, or a Cut."""
    with _reporting("read", path), path.open("rb") as file:
        if after:  # a pipe cannot seek, and need not
            file.seek(after.offset)
        cut: Position | None = None
        has_begun = after is not None
        for position, line in _lines(file, path, after or Position()):
            data = _parse(line)
            is_header = _check_header(line, data, path, required=not has_begun)
            if cut and not is_header:
                raise JournalError(f"{path}, line {cut.line}: it is damaged, and is not JSON")
            if cut:
                yield cut, Cut()
            cut = position if data is None else None
            if data is not None:
                has_begun = True
                yield position, _read(notation, data, f"{path}, line {position.line}")
        if cut:
            yield cut, Cut()
        elif not has_begun:
            raise JournalError(f"{path} is empty")


def _read(notation: Notation, data: dict[str, Any], where: str) -> Start | Entry:
    try:
        return notation.read(data)
    except BaseValidationError as error:
        cause = transform_error(error, format_exception=_cause)[0]
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        cause = _cause(error)
    raise JournalError(f"{where}: {cause:.200}")


def _cause(error: BaseException, _: type | None = None) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def _lines(file: BinaryIO, path: Path, after: Position) -> Iterator[tuple[Position, bytes]]:
    number, offset = after.line, after.offset
    while line := file.readline(LONGEST_LINE + 1):
        number, offset = number + 1, offset + len(line)
        if len(line) > LONGEST_LINE:
            raise JournalError(f"{path}, line {number}: it is over {LONGEST_LINE >> 20} MB long")
        if line := line.strip():
            yield Position(number, offset), line


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        data = json.loads(line)
    except ValueError, RecursionError:
        return None
    return data if isinstance(data, dict) else None


def _check_header(line: bytes, data: dict[str, Any] | None, path: Path, *, required: bool) -> bool:
    """Whether the line is a header, whole or cut off. Refuses one of another version."""
    is_whole = data is not None and "journal" in data and "version" in data
    is_header = is_whole or (data is None and _OPENING.startswith(line[: len(_OPENING)]))
    if data and is_whole and data["version"] != VERSION:
        raise JournalError(
            f"{path} is a journal of version {data['version']!r:.20}, and this hyperbot "
            f"knows version {VERSION}: use the hyperbot that wrote it"
        )
    if required and not is_header:
        raise JournalError(f"{path} is not a journal, such as --journal writes")
    return is_header


def _check_appendable(file: BinaryIO, path: Path) -> None:
    """Refuses a file that is not ours to add to."""
    file.seek(0)
    has_begun = False
    for _, line in _lines(file, path, Position()):
        if not has_begun or b'"journal"' in line:
            data = _parse(line)
            _check_header(line, data, path, required=not has_begun)
            has_begun = has_begun or data is not None


def _ends_in_mid_line(file: BinaryIO) -> bool:
    if not file.seek(0, os.SEEK_END):
        return False
    file.seek(-1, os.SEEK_END)
    return file.read() != b"\n"


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = FileLock(f"{path}.lock", thread_local=False)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        raise JournalError(f"another bot is writing the journal {path}") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses, and there the release removes it
                Path(lock.lock_file).unlink()


@contextmanager
def _reporting(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JournalError(f"cannot {verb} the journal {path}: {error.strerror or error}") from None
