"""The other engines."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.peers import install_python, installed

PYTHON_PEERS = ("python-statemachine==3.2.2", "sismic==1.7.0")
XSTATE = "xstate@5.33.5"


def install_python_peers() -> None:
    install_python(*PYTHON_PEERS)


@contextmanager
def xstate() -> Iterator[Callable[[str], Any] | None]:
    """A function that puts one line of JSON to `xstate.cjs`, or None without Node."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        yield None
        return
    folder = installed(XSTATE, [npm, "install", "--no-audit", "--no-fund", XSTATE, "--prefix"])
    with subprocess.Popen(
        [node, Path(__file__).with_name("xstate.cjs")],
        env={**os.environ, "NODE_PATH": str(folder / "node_modules"), "NODE_ENV": "production"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:

        def ask(line: str) -> Any:
            assert process.stdin and process.stdout
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask
