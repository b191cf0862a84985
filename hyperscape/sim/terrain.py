"""Which tiles can be walked, and the paths that the real server finds over them.

The server searches breadth first, trying neighbours in a fixed order. Of all shortest paths it
therefore finds the one whose directions come first in that order. On open ground this is "straight,
then diagonal", and obstacles only remove paths, so when that line is clear no search is needed.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

Tile = tuple[int, int]
Path = tuple[Tile, ...]

DIRECTIONS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
MAX_EXPANSIONS = 2000
_ALWAYS_FOUND = 21  # a square of this radius holds fewer tiles than the search may expand
_SEARCH_RADIUS = 128
_MAX_STEPS = 200
_LARGEST_PEN = 25
_ROW = 1 << 15  # a search packs each tile into one integer, which hashes faster


def distance(a: Tile, b: Tile) -> int:
    """Steps on open ground."""
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]))


def beside(a: Tile, b: Tile) -> bool:
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1


def sides(tile: Tile) -> list[Tile]:
    return [(tile[0] + dx, tile[1] + dz) for dx, dz in DIRECTIONS[:4]]


def ring(centre: Tile, radius: int) -> Iterator[Tile]:
    """The edge of a square, in the order in which the server scans it."""
    for dx in range(-radius, radius + 1):
        for dz in range(-radius, radius + 1) if abs(dx) == radius else (-radius, radius):
            yield centre[0] + dx, centre[1] + dz


def sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _pack(tile: Tile) -> int:
    return tile[0] * _ROW + tile[1] + _ROW // 2


def _unpack(key: int) -> Tile:
    return key // _ROW, key % _ROW - _ROW // 2


def _open_ground_moves(start: Tile, goal: Tile) -> list[int]:
    dx, dz = goal[0] - start[0], goal[1] - start[1]
    if not dx and not dz:
        return []
    straight = (sign(dx), 0) if abs(dx) > abs(dz) else (0, sign(dz))
    diagonal = DIRECTIONS.index((sign(dx), sign(dz)))
    longer, shorter = max(abs(dx), abs(dz)), min(abs(dx), abs(dz))
    return [DIRECTIONS.index(straight)] * (longer - shorter) + [diagonal] * shorter


class Terrain:
    def __init__(self, blocked: frozenset[Tile]) -> None:
        self.blocked = blocked
        self._cached_search = lru_cache(maxsize=2048)(self.search)
        # Only tiles next to an obstacle have fewer than eight ways out.
        self._exits = {
            _pack(tile): tuple(
                dx * _ROW + dz for dx, dz in DIRECTIONS if self.can_step(tile, dx, dz)
            )
            for tile in {near for obstacle in blocked for near in ring(obstacle, 1)}
        }

    def can_step(self, tile: Tile, dx: int, dz: int) -> bool:
        x, z = tile
        if (x + dx, z + dz) in self.blocked:
            return False
        return not (dx and dz and ((x + dx, z) in self.blocked or (x, z + dz) in self.blocked))

    def path_to(self, start: Tile, goal: Tile) -> Path:
        """Cut short, about 22 tiles out, when the search gives up. It omits the start."""
        free = (t for r in range(6) for t in ring(goal, r) if t not in self.blocked)
        end = next(free, None)
        if end is None:
            return ()
        near = distance(start, end) <= _ALWAYS_FOUND
        line = self._clear_line(start, [end]) if near else None
        return self._cached_search(start, (end,), MAX_EXPANSIONS) if line is None else line

    def path_beside(self, start: Tile, target: Tile) -> Path:
        """To an orthogonal neighbour of the target. This search is never given up."""
        goals = tuple(side for side in sides(target) if side not in self.blocked)
        if not goals:
            return ()
        near = distance(start, target) < _SEARCH_RADIUS
        line = self._clear_line(start, goals) if near else None
        if line is not None:
            return line
        return self._cached_search(start, self._outside_pen(start, goals) or goals, None)

    def _outside_pen(self, start: Tile, goals: tuple[Tile, ...]) -> tuple[Tile, ...]:
        """Where a search for penned goals would end, after flooding the whole map in vain."""
        pen = list(goals)
        for tile in pen:
            pen += (side for side in sides(tile) if side not in self.blocked and side not in pen)
            if tile == start or len(pen) > _LARGEST_PEN:
                return ()
        around = {near for tile in pen for radius in (1, 2) for near in ring(tile, radius)}
        gaps = {
            (x, z): min(abs(x - goal[0]) + abs(z - goal[1]) for goal in goals)
            for x, z in sorted(around.difference(pen) - self.blocked)
        }
        return tuple(tile for tile, gap in gaps.items() if gap == min(gaps.values()))

    def nearest_free(self, tile: Tile) -> Tile | None:
        for radius in range(11):
            if free := [t for t in ring(tile, radius) if t not in self.blocked]:
                return min(free, key=lambda t: (t[0] - tile[0]) ** 2 + (t[1] - tile[1]) ** 2)
        return None

    def _clear_line(self, tile: Tile, goals: Sequence[Tile]) -> Path | None:
        path = []
        for move in min((_open_ground_moves(tile, g) for g in goals), key=lambda m: (len(m), m)):
            dx, dz = DIRECTIONS[move]
            if not self.can_step(tile, dx, dz):
                return None
            tile = tile[0] + dx, tile[1] + dz
            path.append(tile)
        return tuple(path)

    def search(self, start: Tile, goals: tuple[Tile, ...], max_expansions: int | None) -> Path:
        """The way to the first goal found, or else to the tile seen that is nearest to one."""
        origin, targets = _pack(start), set(map(_pack, goals))
        everywhere = tuple(dx * _ROW + dz for dx, dz in DIRECTIONS)
        exits = self._exits.get
        parents, queue = {origin: origin}, [origin]
        if max_expansions is None:
            parents |= dict.fromkeys(map(_pack, ring(start, _SEARCH_RADIUS + 1)), origin)
        for expansions, key in enumerate(queue):
            if expansions == max_expansions:
                break
            if key in targets:
                return _trace(key, origin, parents)
            for step in exits(key, everywhere):
                if key + step not in parents:
                    parents[key + step] = key
                    queue.append(key + step)
        gaps = (
            [abs(key // _ROW - row) + abs(key % _ROW - column) for key in queue]
            for row, column in (divmod(target, _ROW) for target in targets)
        )
        _, nearest = min((min(each), each.index(min(each))) for each in gaps)
        return _trace(queue[nearest], origin, parents)


def _trace(key: int, origin: int, parents: dict[int, int]) -> Path:
    path = []
    while key != origin:
        path.append(_unpack(key))
        key = parents[key]
    return tuple(reversed(path))[:_MAX_STEPS]
