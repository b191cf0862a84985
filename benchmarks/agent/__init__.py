"""Our bot beside Hyperscape's own agent, on the same simulated world.

Each agent plays a new character on each seed, once freely and once held to woodcutting. A figure
is the median over the seeds, and its spread is their range. A ratio is taken seed by seed, against
the baseline whose median is best for that figure. `baselines` says how those play.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from operator import attrgetter, truediv

from benchmarks.agent.baselines import ABLATIONS, BASELINES, FEATURES
from benchmarks.agent.runs import HOUR, OURS, Result, Trial, play

SEEDS = range(1000, 1020)
"""Kept for publishing. Tune the bot on seeds below 100, as a quick run does."""
QUICK_SEEDS = range(2)
SECONDS = 4 * HOUR
ABLATION_SHARE = 4
"""One seed in so many also plays the ablations."""
PROCESSES = 2
AGENTS = (OURS, *BASELINES)

# What Hyperscape's documents claim, beside the names of our figures for the same.
CLAIMED = {
    "ticker_calls_per_minute": 6,
    "documented_calls_per_minute": 2,
    "ticker_decision_seconds": 10,
    "documented_decision_seconds": 3,
    "lock_calls_saved_alone": 0.7,
    "short_circuits_calls_saved_alone": 0.4,
}
_OWN_FIGURES = (
    *("calls_per_hour", "tokens_per_hour", "xp_per_hour", "idle_share", "decision_seconds"),
    *("longest_idle_seconds", "deaths"),
)

Results = Mapping[str, Sequence[Result]]
"""By agent, in the order of the seeds."""


class Figures(dict[str, object]):
    def report(self, name: str, values: Iterable[float]) -> None:
        ordered = sorted(values)
        self[name] = round(statistics.median(ordered), 3)
        self[f"{name}_spread"] = [round(ordered[0], 3), round(ordered[-1], 3)]


def measure(quick: bool = False) -> dict[str, object]:
    from benchmarks.runtime import reaction

    return compare(QUICK_SEEDS if quick else SEEDS, SECONDS) | reaction.measure(quick)


def compare(seeds: Sequence[int], seconds: float) -> dict[str, object]:
    """Every figure that virtual time can give."""
    trials = [Trial(agent, seed, seconds) for agent in AGENTS for seed in seeds]
    # Under an order, the two planners are the same agent.
    held_agents = [agent for agent in AGENTS if agent != "planner"]
    trials += [Trial(a, seed, seconds, woodcutting=True) for a in held_agents for seed in seeds]
    trials += [Trial(a, seed, seconds) for a in ABLATIONS for seed in seeds[::ABLATION_SHARE]]
    free: defaultdict[str, list[Result]] = defaultdict(list)
    held: defaultdict[str, list[Result]] = defaultdict(list)
    with ProcessPoolExecutor(PROCESSES) as pool:
        for trial, result in zip(trials, pool.map(play, trials), strict=True):
            (held if trial.woodcutting else free)[trial.agent].append(result)
    held["planner"] = held["xp_planner"]

    figures = Figures(seeds=len(seeds), first_seed=seeds[0], hours=seconds / HOUR)
    figures.report("llm_calls_per_hour", _column(free[OURS], "calls_per_hour"))
    _against_best(figures, "token_saving", free, "tokens_per_hour", less_is_better=True)
    _against_best(figures, "idle_saving", free, "idle_share", less_is_better=True)
    _against_best(figures, "xp_ratio", free, "xp_per_hour", less_is_better=False)
    _against_best(figures, "xp_ratio_woodcutting", held, "xp_per_hour", less_is_better=False)
    figures.report("woodcutting_of_limit", _column(held[OURS], "of_limit"))
    for agent in AGENTS:
        _own_figures(figures, agent, free[agent], held[agent])
    for feature in FEATURES:
        _contribution(figures, feature, free)
    figures["claimed"] = CLAIMED
    return figures


def _column(results: Sequence[Result], field: str) -> list[float]:
    return list(map(attrgetter(field), results))


def _against_best(
    figures: Figures, name: str, results: Results, field: str, *, less_is_better: bool
) -> None:
    ours = _column(results[OURS], field)
    theirs = {baseline: _column(results[baseline], field) for baseline in BASELINES}
    best = (min if less_is_better else max)(theirs, key=lambda b: statistics.median(theirs[b]))
    pair = (theirs[best], ours) if less_is_better else (ours, theirs[best])
    figures.report(name, map(truediv, *pair, strict=True))
    figures[f"{name}_against"] = best


def _own_figures(
    figures: Figures, agent: str, free: Sequence[Result], held: Sequence[Result]
) -> None:
    for field in _OWN_FIGURES:
        figures.report(f"{agent}_{field}", _column(free, field))
    figures.report(f"{agent}_calls_per_minute", (run.calls_per_hour / 60 for run in free))
    for field in ("xp_per_hour", "idle_share", "of_limit"):
        figures.report(f"{agent}_woodcutting_{field}", _column(held, field))
    samples = zip(*(run.xp_over_time for run in free), strict=True)
    figures[f"{agent}_xp_over_time"] = [round(statistics.median(sample)) for sample in samples]


def _contribution(figures: Figures, feature: str, free: Results) -> None:
    """The share that a feature saves `alone`, added to the ticker, and `last`, after the others."""
    for way, without, with_it in (
        ("alone", free["ticker"][::ABLATION_SHARE], free[f"only_{feature}"]),
        ("last", free[f"without_{feature}"], free["documented"][::ABLATION_SHARE]),
    ):
        for what, field in (("calls", "calls_per_hour"), ("latency", "decision_seconds")):
            shares = map(truediv, _column(with_it, field), _column(without, field), strict=True)
            figures.report(f"{feature}_{what}_saved_{way}", (1 - share for share in shares))
