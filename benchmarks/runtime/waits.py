"""`hyperbot --help` and `hyperbot sim`, from the start of the process to its end."""

from benchmarks.runtime.figures import summary
from benchmarks.runtime.processes import run_hyperbot

STARTS, QUICK_STARTS = 15, 3
SEEDS, QUICK_SEEDS = 5, 1
SIMULATED_SECONDS, QUICK_SIMULATED_SECONDS = 4 * 3600, 1800


def measure(quick: bool = False) -> dict[str, object]:
    run_hyperbot("sim", "--duration", "1s")  # the first start compiles the bytecode
    starts = [run_hyperbot("--help") for _ in range(QUICK_STARTS if quick else STARTS)]
    seconds = QUICK_SIMULATED_SECONDS if quick else SIMULATED_SECONDS
    plays = [
        run_hyperbot("sim", "--json", "--duration", f"{seconds}s", "--seed", seed)
        for seed in range(QUICK_SEEDS if quick else SEEDS)
    ]
    return {
        **summary("sim_speedup", [seconds / play.seconds for play in plays]),
        **summary("sim_speedup_over_cpu", [seconds / play.cpu_seconds for play in plays]),
        **summary("startup_seconds", [start.seconds for start in starts]),
        **summary("startup_cpu_seconds", [start.cpu_seconds for start in starts]),
    }
