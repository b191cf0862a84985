"""Where things stand. The default is Central Haven, as seen on the February server."""

from collections.abc import Iterable, Iterator
from math import dist
from random import Random

from attrs import evolve, field, frozen

from hyperscape.facts import MOBS, RESOURCES
from hyperscape.sim.faults import Faults
from hyperscape.sim.terrain import Tile, distance, ring

SPAWN: Tile = (0, 0)

STATIONS = {
    "bank": "Bank Chest",
    "furnace": "Furnace",
    "anvil": "Anvil",
    "range": "Cooking Range",
    "altar": "Altar",
}
# By `npcId`: the name, the type and the services.
NPCS = {
    "bank_clerk": ("Bank Clerk", "bank", ("bank",)),
    "shopkeeper": ("Shopkeeper", "general_store", ("shop",)),
    "captain_rowan": ("Captain Rowan", "quest_giver", ("quest",)),
    "forester_wilma": ("Forester Wilma", "quest_giver", ("quest",)),
    "fisherman_pete": ("Fisherman Pete", "quest_giver", ("shop", "quest")),
    "torvin": ("Torvin", "quest_giver", ("shop", "quest")),
    "tanner": ("Ellis", "tanner", ()),
    "wizard_zamorin": ("Zamorin", "magic_store", ("shop", "quest")),
    "bowyer": ("Lowe", "range_store", ("shop", "quest")),
    "armorer": ("Horvik", "armor_store", ("shop",)),
    "crafting_supplier": ("Dommik", "crafting_store", ("shop", "quest")),
}
_KINDS = frozenset((*RESOURCES, *MOBS, *STATIONS, *NPCS))
_WIDE = {"range": ((-1, 0),), "furnace": ((-1, 0), (0, -1), (-1, -1))}
_SPOTS = tuple(f"fishing_spot_{way}" for way in ("net", "bait", "fly", "cage", "harpoon"))


def _known(kind: str) -> str:
    if kind not in _KINDS and kind not in _SPOTS:
        raise ValueError(f"{kind!r} is not a kind of resource, mob, station or NPC")
    return kind


@frozen
class Site:
    kind: str = field(converter=_known)
    """A key of `RESOURCES` or `MOBS`, a station's type or an NPC's id."""
    tile: Tile
    hostile: bool = False
    """Whether a mob attacks on sight."""
    mapped: bool = True
    """Whether the world map lists it. It leaves out trees that grew by themselves."""

    def footprint(self) -> list[Tile]:
        if self.kind in MOBS or self.kind in NPCS:
            return []
        x, z = self.tile
        return [(x + dx, z + dz) for dx, dz in ((0, 0), *_WIDE.get(self.kind, ()))]


@frozen(kw_only=True)
class Layout:
    sites: tuple[Site, ...] = ()
    walls: frozenset[Tile] = frozenset()
    lake: Tile | None = None
    """The centre of a round lake, 41 tiles across."""
    spots: tuple[str, ...] = ()
    """The kinds of fishing spot that roam its shore."""

    def adding(self, kind: str, *tiles: Tile, hostile: bool = False) -> Layout:
        """With one more of this kind on each tile. A fishing spot put here never moves."""
        return evolve(self, sites=(*self.sites, *(Site(kind, t, hostile) for t in tiles)))

    def without(self, *kinds: str) -> Layout:
        gone = set(map(_known, kinds))
        return evolve(
            self,
            sites=tuple(site for site in self.sites if site.kind not in gone),
            spots=tuple(spot for spot in self.spots if spot not in gone),
        )

    def walling(self, tiles: Iterable[Tile]) -> Layout:
        return evolve(self, walls=self.walls.union(tiles))

    def enclosing(self, tile: Tile) -> Layout:
        """With a closed wall two tiles around this one."""
        return self.walling(ring(tile, 2))

    def water(self) -> list[Tile]:
        if self.lake is None:
            return []
        square = (tile for radius in range(21) for tile in ring(self.lake, radius))
        return [tile for tile in square if dist(tile, self.lake) < 20.8]

    def blocked(self) -> frozenset[Tile]:
        return self.walls.union(self.water(), *(site.footprint() for site in self.sites))


# fmt: off
_PLACED: dict[str, tuple[Tile, ...]] = {
    "tree_normal": ((22, -10),), "tree_oak": ((28, -14),), "tree_willow": ((26, -20),),
    "tree_teak": ((34, -16),), "tree_maple": ((32, -24),), "tree_mahogany": ((40, -18),),
    "tree_yew": ((38, -28),), "tree_magic": ((45, -22),),
    "ore_copper": ((-18, 32),), "ore_tin": ((-14, 35),), "ore_iron": ((-10, 32),),
    "ore_gold": ((-6, 35),), "ore_coal": ((-2, 36),), "ore_mithril": ((2, 33),),
    "ore_adamant": ((6, 38),), "ore_runite": ((10, 35),),
    "ore_essence": ((32, -42), (35, -46), (38, -43)),
    "bank_clerk": ((5, -5), (8, 5)), "shopkeeper": ((-8, 5),), "captain_rowan": ((20, 14),),
    "forester_wilma": ((18, -8),), "fisherman_pete": ((-30, -8),), "torvin": ((-28, 24),),
    "tanner": ((-22, 22),), "wizard_zamorin": ((-14, -12),), "bowyer": ((-18, 10),),
    "armorer": ((-12, 10),), "crafting_supplier": ((-16, 18),),
    "goblin": ((8, 8), (-8, 8), (12, -5), (-12, -5), (15, 15)),
    "bank": ((0, 0), (135, 65)), "furnace": ((-24, 28),), "anvil": ((-21, 28),),
    "altar": ((0, -25),), "range": ((-26, -4),),
}
_GROWN: dict[str, tuple[Tile, ...]] = {
    "tree_normal": (
        (34, 11), (34, -29), (-57, 17), (-27, 63), (28, -65), (-41, -91), (-93, 36), (-92, -68),
        (-60, -104), (-12, 121), (47, 114), (-131, -13), (-133, -69), (-132, 58), (-132, 124),
        (-136, 95), (-147, 70), (-60, 143), (140, -57),
    ),
    "tree_oak": (
        (2, 32), (8, -65), (-66, -51), (-84, -21), (-99, -10), (-17, 99), (103, -12), (-47, 110),
        (-91, 98), (-100, -91), (112, -53), (-128, 77), (84, -135), (-88, 147),
    ),
    "tree_willow": (
        (59, -30), (94, -92), (67, -113), (-107, -109), (-116, 103), (-49, -123), (144, 19),
    ),
    "tree_maple": ((8, 4), (-18, -11), (-71, -71), (97, -46), (38, -140), (-139, 143)),
    "tree_yew": ((36, 51), (-4, 80)),
}
# fmt: on

CENTRAL_HAVEN = Layout(
    sites=tuple(
        Site(kind, tile, mapped=places is _PLACED)
        for places in (_PLACED, _GROWN)
        for kind, tiles in places.items()
        for tile in tiles
    ),
    lake=(-80, 59),
    spots=(_SPOTS * 2)[:8],
)


def spoiled(layout: Layout, faults: Faults, dice: Random) -> Layout:
    """The layout with those faults that are a matter of place."""
    if faults.varied_layout:
        layout = _shuffled(layout, dice)
    if faults.unreachable_targets:
        for kind in ("tree_normal", "ore_copper", "goblin"):
            tile = _clearing(layout, dice, 10, 30, room=5)
            layout = layout.adding(kind, tile).enclosing(tile)
    if faults.aggressive_mobs:
        for _ in range(2):
            layout = layout.adding("bandit", _clearing(layout, dice, 25, 45, room=12), hostile=True)
    return layout


def _around(centre: Tile, radius: int, dice: Random) -> Iterator[Tile]:
    """Random tiles, from a square that grows so that a crowded map still has room somewhere."""
    while True:
        for _ in range(50):
            yield (
                centre[0] + dice.randint(-radius, radius),
                centre[1] + dice.randint(-radius, radius),
            )
        radius += 1


def _has_room(layout: Layout, tile: Tile, room: int) -> bool:
    taken = (*(site.tile for site in layout.sites), *layout.walls)
    dry = layout.lake is None or dist(tile, layout.lake) > 22 + room
    return dry and all(distance(tile, other) >= room for other in taken)


def _clearing(layout: Layout, dice: Random, nearest: int, farthest: int, *, room: int) -> Tile:
    tiles = _around(SPAWN, farthest, dice)
    return next(t for t in tiles if distance(t, SPAWN) >= nearest and _has_room(layout, t, room))


def _shuffled(layout: Layout, dice: Random) -> Layout:
    flip_x, flip_z, swap = dice.choice((1, -1)), dice.choice((1, -1)), dice.random() < 0.5

    def turned(tile: Tile) -> Tile:
        x, z = tile[::-1] if swap else tile
        return x * flip_x, z * flip_z

    lake = layout.lake and next(_around(turned(layout.lake), 10, dice))
    result = evolve(layout, sites=(), walls=frozenset(map(turned, layout.walls)), lake=lake)
    for site in layout.sites:
        tile = next(t for t in _around(turned(site.tile), 7, dice) if _has_room(result, t, 4))
        result = evolve(result, sites=(*result.sites, evolve(site, tile=tile)))
    return result
