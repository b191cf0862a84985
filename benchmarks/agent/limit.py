"""The most woodcutting XP that the rules let a character expect.

At each moment it has the level and the hatchet that the bot had, and cuts whichever tree on the
map pays best. That tree never falls. All 28 slots take logs, and the bank costs nothing but the
run there and back in a straight line. Shopping for a hatchet takes no time at all.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from hyperscape.facts import (
    BAG_SIZE,
    INTERACTION_RANGE,
    RESOURCES,
    RUN_TILES_PER_TICK,
    TICK,
    Tool,
    gather_chance,
    roll_ticks,
)
from hyperscape.sim import Layout, Site
from hyperscape.sim.terrain import distance

_BANKS = ("bank", "bank_clerk")


def woodcutting_limit(
    history: Sequence[tuple[float, int, Tool | None]], seconds: float, layout: Layout
) -> float:
    """`history` gives the time, the level and the hatchet at each change."""
    return sum(
        (end - start) * best_rate(level, hatchet, layout)
        for (start, level, hatchet), (end, _, _) in pairwise([*history, (seconds, 0, None)])
        if hatchet
    )


def best_rate(level: int, hatchet: Tool, layout: Layout) -> float:
    """XP a second."""
    banks = [site.tile for site in layout.sites if site.kind in _BANKS]

    def rate(site: Site) -> float:
        tree = RESOURCES[site.kind]
        if tree.skill != "woodcutting" or tree.level > level:
            return 0.0
        steps = min(distance(site.tile, bank) for bank in banks) - 1 - INTERACTION_RANGE
        trip = 2 * math.ceil(max(0, steps) / RUN_TILES_PER_TICK)
        between_rolls = roll_ticks(tree, hatchet)
        rolls = BAG_SIZE / gather_chance(tree, level, hatchet)
        ticks = trip + 1 + (rolls - 1) * between_rolls  # the first roll takes one tick
        return BAG_SIZE * math.floor(tree.xp) / (ticks * TICK)

    return max(rate(site) for site in layout.sites if site.kind in RESOURCES)
