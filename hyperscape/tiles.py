"""The ground is a grid of one-metre tiles."""

import math
from typing import NamedTuple


class Tile(NamedTuple):
    x: int
    z: int

    def steps_to(self, other: Tile) -> int:
        """The length of a walk on open ground, where a diagonal costs one step."""
        return max(abs(self.x - other.x), abs(self.z - other.z))

    def metres_to(self, other: Tile) -> float:
        return math.hypot(self.x - other.x, self.z - other.z)

    def toward(self, other: Tile, steps: int) -> Tile:
        """The tile that many steps along the line to `other`; a negative count leads away."""
        share = steps / (self.steps_to(other) or 1)
        return Tile(
            self.x + round((other.x - self.x) * share), self.z + round((other.z - self.z) * share)
        )

    def __str__(self) -> str:
        return f"({self.x}, {self.z})"
