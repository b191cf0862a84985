"""How repeated measurements become a figure."""

import statistics
from collections.abc import Sequence


def summary(name: str, values: Sequence[float]) -> dict[str, object]:
    """The median, with the range as its spread."""
    spread = [rounded(min(values)), rounded(max(values))]
    return {name: rounded(statistics.median(values)), f"{name}_spread": spread}


def rounded(value: float) -> float:
    return float(f"{value:.3g}")
