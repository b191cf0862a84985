"""Plays the same scripted actions on the simulator and on a real February server."""

import difflib
from collections.abc import Sequence
from typing import Any

from benchmarks.fidelity.compare import compare_rate, figure, outlines, samples
from benchmarks.fidelity.probe import Probe
from benchmarks.fidelity.roles import cast
from benchmarks.fidelity.runners import simulate
from hyperscape.sim import SimServer

SECONDS = 180.0


def rehearse(seconds: float, seeds: int) -> list[Probe]:
    return [p for seed in range(seeds) for p in simulate(cast(seconds), SimServer(seed=seed))]


def compare(real: Sequence[Probe], simulated: Sequence[Probe]) -> dict[str, Any]:
    """An exchange agrees if a real instance of it is, packet for packet, a simulated one."""
    ours, theirs = outlines(simulated), outlines(real)
    differing = {
        label: list(difflib.ndiff(ours.get(label, [[]])[0], forms[0]))
        for label, forms in theirs.items()
        if not any(form in ours.get(label, ()) for form in forms)
    }
    expected = samples(simulated)
    rates = {
        label: compare_rate(label, values, expected[label])
        for label, values in samples(real).items()
        if label in expected
    }
    return {
        "exchanges": len(theirs),
        "exchanges_agreeing": len(theirs) - len(differing),
        "rates": len(rates),
        "rates_agreeing": sum(rate["agrees"] for rate in rates.values()),
        "not_seen_on_the_real_server": sorted({*ours, *expected} - {*theirs, *rates}),
        "by_rate": rates,
        "differences": differing,
    }


def measure(quick: bool = False) -> dict[str, object]:
    """The simulator's side alone. `python -m benchmarks.fidelity URL` adds the real one."""
    probes = rehearse(SECONDS, seeds=1 if quick else 10)
    rates = {label: figure(label, values) for label, values in samples(probes).items()}
    return {"compared_with": None, "exchanges": len(outlines(probes)), **rates}
