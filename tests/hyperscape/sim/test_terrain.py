import gzip
import json

from hypothesis import given
from hypothesis import strategies as st

from hyperscape.sim import CENTRAL_HAVEN
from hyperscape.sim.terrain import MAX_EXPANSIONS, Terrain, distance, ring, sides

tiles = st.tuples(st.integers(-9, 9), st.integers(-9, 9))


@given(tiles, tiles, st.frozensets(tiles, max_size=12))
def test_the_straight_line_is_what_the_search_would_find(start, goal, obstacles):
    terrain = Terrain(obstacles - {goal, start, *sides(goal)})
    assert terrain.path_to(start, goal) == terrain.search(start, (goal,), MAX_EXPANSIONS)
    assert terrain.path_beside(start, goal) == terrain.search(start, tuple(sides(goal)), None)


def test_a_walk_to_a_pen_ends_where_the_search_would():
    terrain = Terrain(frozenset({(9, 4), *ring((9, 4), 2)}))
    for start in ((0, 0), (20, 15)):
        path = terrain.path_beside(start, (9, 4))
        assert path == terrain.search(start, tuple(sides((9, 4))), None)
        assert distance(path[-1], (9, 4)) == 3


def test_a_long_path_is_cut_but_an_approach_is_not():
    terrain = Terrain(frozenset())
    assert len(terrain.path_to((0, 0), (60, 10))) in (22, 23)
    assert len(terrain.path_beside((0, 0), (60, 10))) == 59


def test_paths_are_tile_for_tile_those_recorded_in_town(shared):
    terrain, compared = Terrain(CENTRAL_HAVEN.blocked()), 0
    for trace in ("walk", "bank", "quest"):
        with gzip.open(shared / f"traces/60a03f49/{trace}.jsonl.gz") as lines:
            moves = [f["data"] for f in map(json.loads, lines) if f["name"] == "tileMovementStart"]
        for move in (move for move in moves if not move.get("isMob")):
            start, goal, *path = (
                (tile["x"], tile["z"])
                for tile in (move["startTile"], move["destinationTile"], *move["path"])
            )
            if distance(start, (0, 0)) <= 25:  # farther out lie slopes that the simulator lacks
                assert list(terrain.path_to(start, goal)) == path
                compared += 1
    assert compared >= 25
