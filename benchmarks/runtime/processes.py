"""The other end of a measurement, in a process of its own."""

import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection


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
