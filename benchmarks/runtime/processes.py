"""Processes to measure, or to be the other end of a measurement."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from tempfile import TemporaryFile
from typing import NamedTuple

from benchmarks.peers import CACHE

HYPERBOT = (sys.executable, "-m", "hyperbot")
MAXRSS_MB = (1 if sys.platform == "darwin" else 1024) / 1e6
# Python compiles each module once, as it does for users, even where that is turned off.
_ENVIRONMENT = os.environ | {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Linux counts what the parent held, too, so a parent that reports it imports little."""


def run_hyperbot(*arguments: object) -> Cost:
    return run(*HYPERBOT, *arguments)


def run(*command: object) -> Cost:
    """Runs a command to its end, which must be a success."""
    words, started = list(map(str, command)), time.perf_counter()
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(words, stdout=log, stderr=log, env=_ENVIRONMENT) as process,
    ):
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{' '.join(words)} failed:\n{log.read()[-2000:]}")
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * MAXRSS_MB)


@contextmanager
def beside(work: Callable[..., object], *arguments: object) -> Iterator[tuple[Connection, int]]:
    """Runs `work(pipe, *arguments)` in a new interpreter. Gives our end and the pid."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=work, args=(theirs, *arguments))
    process.start()
    theirs.close()
    try:
        assert process.pid
        yield ours, process.pid
    finally:
        process.kill()
        process.join()
