"""Installs what the benchmarks need into the user's cache, apart from the project's packages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("hyperscape-hsm") / "benchmark-peers"


def install_python(*requirements: str) -> None:
    """Makes the packages importable."""
    uv = os.environ.get("UV") or shutil.which("uv")
    pip = [uv, "pip", "install", "--python", sys.executable] if uv else []
    command = [*(pip or [sys.executable, "-m", "pip", "install"]), *requirements, "--target"]
    name = "+".join([sys.implementation.cache_tag, *requirements])
    sys.path.append(str(installed(name, command)))


def installed(name: str, command: list[str]) -> Path:
    """The folder that the command has filled, now or earlier. It is the command's last word."""
    folder = CACHE / name
    if not (complete := folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([*command, folder], check=True, stdout=sys.stderr)
        complete.touch()
    return folder
