"""State on disk. A file is private, replaced in one step, and left alone if it cannot be read."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cattrs import BaseValidationError, transform_error
from filelock import FileLock, Timeout

from hyperbot.errors import StateError

FORMAT = 1
MAX_FILE_BYTES = 64 * 1024 * 1024


def slug(text: str) -> str:
    """A file name that can be recognised, and that no other text has."""
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{re.sub('[^a-z0-9]+', '-', text.lower()).strip('-')[:40]}-{digest}".lstrip("-")


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StateError(f"{path}: {error.strerror}") from error


class Folder:
    """JSON files that one process at a time may use."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self, owner: str) -> Iterator[None]:
        """The system lets go of the lock when the process dies, however it dies."""
        lock = FileLock(self.path / "lock", timeout=0, mode=0o600, thread_local=False)
        with _reporting(self.path):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise StateError(f"{owner} is already running: {self.path} is in use") from None
        try:
            yield
        finally:
            lock.release()

    def read[T](self, name: str, structure: Callable[[Any], T]) -> T | None:
        path = self.path / name
        with _reporting(path):
            if not path.exists():
                return None
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
        try:
            if len(content) > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than {MAX_FILE_BYTES} bytes")
            match json.loads(content):
                case {"format": int(version), "data": data} if version == FORMAT:
                    return structure(data)
                case {"format": int(version)} if version > FORMAT:
                    raise StateError(f"{path} was written by a newer hyperbot: upgrade to read it")
            raise ValueError("it is not a file of hyperbot's")
        except BaseValidationError as error:
            cause = transform_error(error, format_exception=_describe)[0]
        except (ValueError, TypeError, RecursionError) as error:
            cause = _describe(error)
        raise StateError(f"{path} cannot be used, and is left as it is: {cause[:200]}")

    def write(self, name: str, data: object, *, durably: bool = False) -> None:
        """Any write survives the death of the process; a durable one, a power cut too."""
        path, draft = self.path / name, self.path / f"{name}.new"
        content = json.dumps({"format": FORMAT, "data": data}).encode()
        with _reporting(path):
            draft.unlink(missing_ok=True)
            with open(draft, "xb", opener=lambda to, flags: os.open(to, flags, 0o600)) as file:
                file.write(content)
                if durably:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)

    def archive(self, *names: str) -> None:
        """Move files into a new subfolder, whatever they hold."""
        with _reporting(self.path):
            if present := [name for name in names if (self.path / name).exists()]:
                number = len(list(self.path.glob("archive-*"))) + 1
                archive = self.path / f"archive-{time.strftime('%Y%m%d-%H%M%S')}-{number}"
                archive.mkdir(mode=0o700)
                for name in present:
                    (self.path / name).rename(archive / name)


def _describe(error: BaseException, _: object = None) -> str:
    if isinstance(error, json.JSONDecodeError | UnicodeError | RecursionError):
        return "it is not JSON"
    if isinstance(error, KeyError):
        return f"{error} is missing"
    return str(error.args[0] if error.args else error)  # attrs adds arguments that are not words
