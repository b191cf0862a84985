"""A user's folder, in which to run the commands that load a chart by its module's name."""

import sys
from contextlib import contextmanager

from typer.testing import CliRunner

from hyperbot.cli import app

DOOR = """\
from hsm import Chart, State
class Push: ...
class Pull: ...
door = State("door")
shut = door.state("shut")
ajar = door.state("ajar")
shut.on(Push, to=ajar)
ajar.after(5, to=shut)
"""


def run(*arguments):
    sys.modules.pop("door", None)
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@contextmanager
def inside(folder, monkeypatch):
    """Gives a function that writes door.py, with some more lines."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # it is rewritten within a second

    def write(*lines, source=DOOR):
        (folder / "door.py").write_text(source + "\n".join([*lines, "chart = Chart(door)\n"]))

    write()
    yield write
    sys.modules.pop("door", None)
