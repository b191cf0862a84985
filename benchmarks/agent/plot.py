"""Draws the figures that `python -m benchmarks agent --json` prints, read from standard input."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from benchmarks.agent import AGENTS
from benchmarks.agent.meter import SAMPLE_SECONDS
from benchmarks.agent.runs import HOUR

COLOURS = dict(zip(AGENTS, ("#0969da", "#bf8700", "#cf222e", "#6e7781", "#8250df"), strict=True))


def draw(figures: Mapping[str, Any], path: Path) -> None:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    xp, tokens = figure.subplots(1, 2, width_ratios=(3, 2))
    for agent, colour in COLOURS.items():
        samples = figures[f"{agent}_xp_over_time"]
        hours = [n * SAMPLE_SECONDS / HOUR for n in range(len(samples))]
        xp.plot(hours, [sample / 1000 for sample in samples], label=agent, color=colour)
        bar = tokens.barh(agent, figures[f"{agent}_tokens_per_hour"], color=colour)
        tokens.bar_label(bar, fmt="{:,.0f}", padding=3)
    xp.set(title="XP in free play", xlabel="hours", ylabel="thousands")
    xp.legend(frameon=False)
    tokens.set(title="Tokens an hour", xscale="log")
    tokens.margins(x=0.25)
    tokens.invert_yaxis()
    for axes in (xp, tokens):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    draw(json.load(sys.stdin), Path(sys.argv[1]))
