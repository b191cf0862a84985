"""The 28 slots."""

from collections import Counter

from hyperscape.facts import BAG_SIZE
from hyperscape.packets import Stack


class Bag:
    """One listing of the inventory. `bag[item]` is how many it holds."""

    __slots__ = ("counts", "stacks")

    def __init__(self, stacks: tuple[Stack, ...] = ()) -> None:
        self.stacks = stacks
        self.counts = totals(stacks)

    def __getitem__(self, item: str) -> int:
        return self.counts[item]

    def __contains__(self, item: str) -> bool:
        return item in self.counts

    @property
    def used(self) -> int:
        return len(self.stacks)

    @property
    def free(self) -> int:
        return BAG_SIZE - self.used

    def slot_of(self, item: str) -> int:
        return min(stack.slot for stack in self.stacks if stack.item == item)


def totals(stacks: tuple[Stack, ...]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for stack in stacks:
        if stack.quantity > 0:  # a bank keeps empty stacks as placeholders
            counts[stack.item] += stack.quantity
    return counts
