"""Installs the other engines into the user's cache, apart from the project's own packages."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

PYTHON_PEERS = ("python-statemachine==3.2.2", "sismic==1.6.14")
XSTATE = "xstate@5.33.5"


def install_python_peers() -> None:
    uv = os.environ.get("UV") or shutil.which("uv")
    pip = [uv, "pip", "install", "--python", sys.executable] if uv else []
    command = [*(pip or [sys.executable, "-m", "pip", "install"]), *PYTHON_PEERS, "--target"]
    name = "+".join([sys.implementation.cache_tag, *PYTHON_PEERS])
    sys.path.append(str(_installed(name, command)))


@contextmanager
def xstate() -> Iterator[Callable[[str], Any] | None]:
    """A function that puts one line of JSON to `xstate.cjs`, or None without Node."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        yield None
        return
    folder = _installed(XSTATE, [npm, "install", "--no-audit", "--no-fund", XSTATE, "--prefix"])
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


def _installed(name: str, command: list[str]) -> Path:
    folder = user_cache_path("hyperscape-hsm") / "benchmark-peers" / name
    if not (complete := folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([*command, folder], check=True, stdout=sys.stderr)
        complete.touch()
    return folder
