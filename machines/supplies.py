"""The sub-goal that gets items into the bag: from the bank if it has them, else by work."""

import math
from collections import Counter
from collections.abc import Mapping

from hyperscape.facts import source_of
from machines.estimates import from_scratch
from machines.goals import Bank, Collect, Make
from states.goal import Goal
from states.kit import NEARLY_FULL, kept_items
from states.mind import Mind


def supply(mind: Mind) -> Goal | None:
    """The next step toward the goal's inputs. None if they are in hand, or not to be had."""
    pursuit, bag = mind.pursuit, mind.world.bag
    missing = Counter(pursuit.goal.inputs(mind.world, pursuit.tally)) - bag.counts
    if not missing:
        return None
    return Bank() if bank_would_help(mind, missing) else produce(mind, missing)


def bank_would_help(mind: Mind, missing: Mapping[str, int]) -> bool:
    """It may hold some of these, or take what is in their way. Never true right after a visit."""
    kept, bag = kept_items(mind), mind.world.bag
    is_cramped = bag.used + sum(missing.values()) >= NEARLY_FULL and bool(bag.counts - kept)
    return mind.world.bank is None or is_cramped or any(kept[i] > bag[i] for i in missing)


def produce(mind: Mind, items: Mapping[str, int]) -> Goal | None:
    if any(from_scratch(mind, item)[0] == math.inf for item in items):
        return None
    raw = tuple((item, count) for item, count in items.items() if source_of(item))
    return Collect(raw) if raw else Make(*next(iter(items.items())))
