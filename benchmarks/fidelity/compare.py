"""Reduces what the probes saw to things that can be set side by side."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import sqrt
from statistics import fmean, median
from typing import Any

from benchmarks.fidelity.probe import Heard, Probe

# Values that the same script must reproduce exactly.
_EXACT = {
    "tileMovementStart": ("running", "emote"),
    "tileMovementEnd": ("emote",),
    "xpDrop": ("skill", "xpGained"),
    "questDetail": ("status", "currentStage"),
    "bankClose": ("reason",),
    "storeClose": ("reason",),
}
_FIXED_ROUTES = ("walk", "run", "move to a tree's tile", "move that is cut short")
_TIME_TOLERANCE = 0.1
_STANDARD_ERRORS = 3


def signature(heard: Heard, *, with_route: bool) -> str:
    """The packet's name and fields, its words, and whatever else is not left to chance."""
    name, data = heard.name, heard.data
    if name == "entityModified":
        changes = data.get("changes")
        if changes and "type" in changes:
            return "entityModified (whole state)"
        fields = {key: value for key, value in (changes or data).items() if key != "id"}
        shown = (f"e={value}" if key == "e" else key for key, value in fields.items())
        return f"entityModified {'changes' if changes else 'flat'} {' '.join(shown)}"
    if name in ("systemMessage", "showToast"):
        first_sentence = re.sub(r"for \d damage", "for N damage", data["message"]).split(". T")[0]
        return f"{name} {data['type']}: {first_sentence.removesuffix('.')}"
    exact = [f"{key}={data.get(key)}" for key in _EXACT.get(name, ())]
    if with_route and name == "tileMovementStart":
        exact += (f"{tile['x']},{tile['z']}" for tile in data["path"])
    return " ".join((name, f"({' '.join(sorted(data))})", *exact))


def _without_agility(packets: Sequence[Heard]) -> list[Heard]:
    """Travel gives experience at moments that depend on every earlier detour."""
    kept: list[Heard] = []
    for heard in packets:
        kept.append(heard)
        if heard.name == "xpDrop" and heard.data["skill"] == "agility":
            del kept[-5:]
    return kept


def _outline(label: str, packets: Sequence[Heard]) -> list[str]:
    fixed = label in _FIXED_ROUTES
    lines = [signature(heard, with_route=fixed) for heard in _without_agility(packets)]
    if fixed:
        return lines
    # Elsewhere the number of steps depends on where a walk began.
    runs = groupby(lines)
    return [n for line, run in runs for n in ([line] if "entityTileUpdate" in line else run)]


def outlines(probes: Iterable[Probe]) -> dict[str, list[list[str]]]:
    """For each exchange, the different forms that it took."""
    found: defaultdict[str, list[list[str]]] = defaultdict(list)
    for probe in probes:
        for label, packets in probe.exchanges.items():
            if (outline := _outline(label, packets)) not in found[label]:
                found[label].append(outline)
    return dict(found)


def samples(probes: Iterable[Probe]) -> dict[str, list[float]]:
    pooled: defaultdict[str, list[float]] = defaultdict(list)
    for probe in probes:
        for label, values in probe.samples.items():
            pooled[label] += values
    return {label: values for label, values in sorted(pooled.items()) if values}


def figure(label: str, values: Sequence[float]) -> float:
    """Times are medians, since a real server's ticks run late now and then."""
    return round(fmean(values) if "chance" in label else median(values), 3)


def compare_rate(label: str, real: Sequence[float], simulated: Sequence[float]) -> dict[str, Any]:
    ours, theirs = figure(label, simulated), figure(label, real)
    if "chance" in label:
        margin = _STANDARD_ERRORS * sqrt(ours * (1 - ours) * (1 / len(real) + 1 / len(simulated)))
    else:
        margin = _TIME_TOLERANCE * ours
    agrees = abs(ours - theirs) <= margin
    return {"real": theirs, "samples": len(real), "simulated": ours, "agrees": agrees}
