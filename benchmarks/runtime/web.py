"""`hyperbot sim` with its live view being watched, beside the same run without `--web`.

The two processes play the same seed in real time, at the same time. The fleet's page and one bot's
page are both open. In place of a browser, a client asks for what they ask for and reads it all.
What is paid once, for imports and for laying out the charts, is a figure of its own.
"""

import importlib
import subprocess
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import IncompleteRead
from itertools import pairwise
from typing import IO, Any
from urllib.request import ProxyHandler, build_opener

from benchmarks.peers import install_python
from benchmarks.runtime.figures import rounded
from benchmarks.runtime.fleet import PSUTIL
from benchmarks.runtime.processes import HYPERBOT
from hyperbot.fleet import STAGGER
from machines import agent_chart
from states import GoalMachine

WINDOWS = 5
_BOT = "bot=Hyperbot1"
_open = build_opener(ProxyHandler({})).open


def measure(quick: bool = False) -> dict[str, object]:
    bots, window_seconds = (20, 2) if quick else (100, 20)
    install_python(PSUTIL)
    process = importlib.import_module("psutil").Process
    with ThreadPoolExecutor() as readers, ExitStack() as stack:
        plain, watched = _sim(stack, bots), _sim(stack, bots, "--web", "0")
        assert watched.stderr
        url = next(line for line in watched.stderr if "live view: " in line).split()[-1]
        pages = [readers.submit(_read, _open(f"{url}api/stream?{query}")) for query in ("", _BOT)]
        for state in agent_chart().root.subtree():
            if state.parent is None or isinstance(state, GoalMachine):
                _read(_open(f"{url}api/chart?{_BOT}&state={state.path}"))
        time.sleep(bots * STAGGER)
        pair, readings = (process(plain.pid), process(watched.pid)), []
        for _ in range(WINDOWS + 1):
            time.sleep(window_seconds)
            readings.append([*map(_cpu, pair)])
        if any(page.done() for page in pages):
            raise RuntimeError("a page was closed in the middle of the measurement")
    ratios = [
        (after[1] - before[1]) / (after[0] - before[0]) for before, after in pairwise(readings)
    ]
    # The two are a second or so out of step and work in bursts, so the totals are the steadier.
    plain_cpu, watched_cpu = (end - start for start, *_, end in zip(*readings, strict=True))
    return {
        "web_cpu_over_plain": rounded(watched_cpu / plain_cpu),
        "web_cpu_over_plain_spread": [rounded(min(ratios)), rounded(max(ratios))],
        "web_bots": bots,
        "web_start_cpu_seconds": rounded(readings[0][1] - readings[0][0]),
        "plain_share_of_core": rounded(plain_cpu / (WINDOWS * window_seconds)),
    }


def _sim(stack: ExitStack, bots: int, *options: str) -> subprocess.Popen[str]:
    command = [*HYPERBOT, "sim", "--bots", str(bots), "--speed", "1", *options]
    sim = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    stack.enter_context(sim)
    stack.callback(sim.kill)
    return sim


def _read(response: IO[bytes]) -> None:
    with response, suppress(IncompleteRead):  # a stream has no end but the process's
        deque(response, maxlen=0)


def _cpu(process: Any) -> float:
    times = process.cpu_times()
    return float(times.user + times.system + times.children_user + times.children_system)
