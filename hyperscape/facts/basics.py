"""Time, space and experience."""

from bisect import bisect_right
from itertools import accumulate

TICK = 0.6
"""Seconds between two steps of the server, when it keeps up."""

WALK_TILES_PER_TICK = 2
RUN_TILES_PER_TICK = 4
RUN_SPEED = RUN_TILES_PER_TICK / TICK
"""Tiles a second. A diagonal step counts as one."""

BAG_SIZE = 28
INTERACTION_RANGE = 2.0
"""Metres on each axis, between world positions, within which a bank or a store works."""
PICKUP_RANGE = 2.5
FISHING_RANGE = 4.0
REGENERATION_TICKS = 100
"""Ticks for one point of health, out of combat."""
EAT_TICKS = 3

SKILLS = (
    *("attack", "strength", "defense", "constitution", "ranged", "magic", "prayer"),
    *("woodcutting", "mining", "fishing", "firemaking", "cooking", "smithing"),
    *("agility", "crafting", "fletching", "runecrafting"),
)
MAX_LEVEL = 99

# The server rounds every step down, so its table runs a little below RuneScape's.
_THRESHOLDS = tuple(
    accumulate((int(n + 300 * 2 ** (n / 7)) // 4 for n in range(1, MAX_LEVEL)), initial=0)
)


def xp_for_level(level: int) -> int:
    """The experience at which a level, from 1 to 99, begins."""
    if not 1 <= level <= MAX_LEVEL:
        raise ValueError(f"a level is between 1 and {MAX_LEVEL}, not {level}")
    return _THRESHOLDS[level - 1]


def level_for_xp(xp: float) -> int:
    return bisect_right(_THRESHOLDS, xp, lo=1)
