"""How a command ends when it cannot do what was asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

lazy from hsm.text import printable  # the engine is too slow to import for `--help`


def fail(message: object) -> NoReturn:
    """One short line on standard error, and exit status 1."""
    typer.echo(f"error: {printable(str(message))}", err=True)
    raise typer.Exit(1)


@contextmanager
def failing_on(*errors: type[Exception]) -> Iterator[None]:
    """These errors are the user's to fix, so they get a line in place of a traceback."""
    try:
        yield
    except* errors as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
    else:
        return
    if isinstance(error, OSError) and error.filename:
        fail(f"{error.filename}: {error.strerror}")
    fail(error)
