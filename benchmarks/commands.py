"""Each command and public call at its usual size and at ten times it, in a process of its own.

`growth` is the CPU time of the larger job over that of the usual one, start-up included, so
anything above 10 grows faster than the job.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.runtime.figures import rounded
from benchmarks.runtime.processes import Cost, run, run_hyperbot

Job = Callable[[int], Cost]
"""Is given 1 or 10."""

WORKLOADS = "benchmarks.runtime.workloads"
CHARTS = {1: "machines:agent_chart", 10: f"{WORKLOADS}:tenfold_chart"}
MINUTES, QUICK_MINUTES = 60, 2
EXAMPLES, QUICK_EXAMPLES = 100, 2
CROWDS, QUICK_CROWDS = (1, 10, 100, 1000), (1, 10)


def measure(quick: bool = False) -> dict[str, object]:
    run_hyperbot("sim", "--duration", "1s")  # the first start compiles the bytecode
    with TemporaryDirectory() as folder:
        jobs = {name: _compare(job) for name, job in _jobs(Path(folder), quick).items()}
    worst = max(jobs, key=lambda name: jobs[name]["growth"])

    from benchmarks.runtime import crowd, fleet  # not before: see `Cost.peak_mb`

    crowds = {str(bots): crowd.figures(bots) for bots in (QUICK_CROWDS if quick else CROWDS)}
    apart = fleet.figures(fleet.QUICK_CROWD if quick else fleet.SMALL_WORLDS)
    return {
        "worst_growth": jobs[worst]["growth"],
        "worst_growth_in": worst,
        "bots_per_core": apart["bots_per_core"],
        **jobs,
        "one_simulated_world": crowds,
        "run_in_small_worlds": apart,
    }


def _jobs(folder: Path, quick: bool) -> dict[str, Job]:
    """In order, since some read what others wrote."""
    minutes, examples = (QUICK_MINUTES, QUICK_EXAMPLES) if quick else (MINUTES, EXAMPLES)

    def sim(size: int, *options: object) -> Cost:
        return run_hyperbot("sim", "--duration", f"{size * minutes}m", *options)

    def call(function: str, size: int) -> Cost:
        code = f"from {WORKLOADS} import {function}; {function}({size * examples})"
        return run(sys.executable, "-c", code)

    trace, journal = f"{folder}/trace%d.jsonl", f"{folder}/journal%d.jsonl"
    return {
        "sim": sim,
        "sim_recording": lambda n: sim(n, "--record", trace % n, "--journal", journal % n),
        "sim_bots": lambda n: run_hyperbot(
            "sim", "--bots", 10 * n, "--duration", f"{2 * minutes}s"
        ),
        "inspect": lambda n: run_hyperbot("inspect", trace % n),
        "replay": lambda n: run_hyperbot("replay", journal % n),
        "replay_why": lambda n: run_hyperbot("replay", journal % n, "--why", f"{n * minutes - 1}m"),
        "check": lambda n: run_hyperbot("check", CHARTS[n]),
        "diagram": lambda n: run_hyperbot("diagram", CHARTS[n]),
        "diagram_svg": lambda n: run_hyperbot("diagram", CHARTS[n], "--format", "svg"),
        "check_goal": lambda n: call("check_goal", n),
        "check_agent": lambda n: call("check_agent", n),
    }


def _compare(job: Job) -> dict[str, float]:
    usual, tenfold = job(1), job(10)
    return {
        "seconds": rounded(usual.seconds),
        "tenfold_seconds": rounded(tenfold.seconds),
        "growth": rounded(tenfold.cpu_seconds / usual.cpu_seconds),
        "peak_mb": round(usual.peak_mb),
        "tenfold_peak_mb": round(tenfold.peak_mb),
    }
