"""Finds the chart that `module:name` refers to, in the work tree or at a Git revision.

This file is also the script that reads an old revision, so it imports nothing from `hyperbot`.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import traceback
from contextlib import redirect_stdout
from functools import reduce
from pathlib import Path
from typing import Any

from hsm import Chart, State
from hsm.diagram import Outline, outline
lazy from machines.agent import BUILT_IN, agent_chart  # an old revision's reader may not need these
lazy from states.task import GoalMachine

AGENT = "machines:agent_chart"


class SourceError(Exception):
    """A chart cannot be had. The message says why, in one line."""


def load(reference: str) -> tuple[Chart[Any], State[Any]]:
    """The whole chart, and the state referred to. A loose goal machine is nested in the agent."""
    module, _, name = reference.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
        raise SourceError(f"{reference!r} is not MODULE:CHART, such as my_bot.goals:chart")
    if module.endswith(".py") and Path(module).is_file():
        raise SourceError(f"name the module, not its file: {module.removesuffix('.py')}:{name}")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        with redirect_stdout(sys.stderr):  # what the user's code prints is no part of a diagram
            named: object = reduce(getattr, name.split("."), importlib.import_module(module))
            found = named() if callable(named) else named
        if isinstance(found, Chart):
            return found, found.root
        if isinstance(found, State):
            return _chart_around(found, builder=named)
    except (Exception, SystemExit) as error:  # the user's code can raise anything
        raise SourceError(f"cannot load {reference}: {_describe(error)}") from error
    raise SourceError(f"{reference} gives {type(found).__name__}, not a Chart or a State")


def outline_at(revision: str, reference: str) -> Outline:
    """The chart's outline as it was at a revision of the current folder's repository.

    The revision's code runs in a process of its own, from a temporary copy.
    """
    top = Path(_git("--diff needs a Git repository", "rev-parse", "--show-toplevel")).resolve()
    commit = _git(
        f"Git knows no revision {revision!r}",
        *("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        tree, answer, index = (Path(scratch, n).resolve() for n in ("tree", "answer", "index"))
        tree.mkdir()
        # With an index of its own, Git touches neither the user's index nor the work tree.
        for step in (("read-tree", commit), ("checkout-index", "--all", f"--prefix={tree}/")):
            _git(f"cannot read {revision}", "-C", str(top), *step, GIT_INDEX_FILE=str(index))

        def as_it_was(folder: str) -> str:
            now = Path(folder).resolve()
            then = tree / now.relative_to(top) if now.is_relative_to(top) else now
            return str(then if then.is_dir() else now)

        reader = subprocess.run(
            [sys.executable, "-P", "-B", __file__, reference, tree, answer],
            cwd=as_it_was("."),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(as_it_was, [".", *sys.path]))},
            capture_output=True,
            text=True,
            errors="replace",
        )
        if not answer.exists():
            cause = reader.stderr.strip().rpartition("\n")[2].replace(f"{tree}{os.sep}", "")
            raise SourceError(f"at {revision}: {cause or 'the chart could not be read'}")
        earlier: Outline = json.loads(answer.read_bytes())
        return earlier


def _chart_around(state: State[Any], builder: object) -> tuple[Chart[Any], State[Any]]:
    *_, root = state.lineage()
    if not isinstance(root, GoalMachine) or root.document_order >= 0:
        return Chart(root), state
    if builder in BUILT_IN:
        chart = agent_chart()
        return chart, next(each for each in chart.states if each.name == state.name)
    return agent_chart(lambda: root), state


def _describe(error: BaseException) -> str:
    """The error, and the innermost line of the user's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename != __file__ and Path.cwd() in Path(f.filename).parents]
    where = f" ({os.path.relpath(own[-1].filename)}:{own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{where}"


def _git(problem: str, *arguments: str, **environment: str) -> str:
    try:
        git = subprocess.run(["git", *arguments], capture_output=True, env=os.environ | environment)
    except FileNotFoundError:
        raise SourceError("--diff needs Git, which is not installed") from None
    if git.returncode:
        said = os.fsdecode(git.stderr).strip().partition("\n")[0]
        raise SourceError(f"{problem} ({said})" if said else problem)
    return os.fsdecode(git.stdout).rstrip("\r\n")


def _write_outline(reference: str, tree: str, answer: str) -> None:
    try:
        chart, _ = load(reference)
    except SourceError as error:
        sys.exit(" ".join(str(error).split()))
    # What the revision lacks may be found installed, and would then seem not to have changed.
    module = reference.partition(":")[0]
    if not Path(sys.modules[module].__file__ or "").is_relative_to(tree):
        sys.exit(f"the repository has no module {module}")
    Path(answer).write_text(json.dumps(outline(chart)))


if __name__ == "__main__":
    _write_outline(*sys.argv[1:])
