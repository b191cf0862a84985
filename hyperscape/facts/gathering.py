"""Trees, rocks and fishing spots, as the February server runs them."""

from collections.abc import Mapping

from attrs import frozen

from hyperscape.facts.items import Tool, ToolKind


@frozen
class Resource:
    id: str
    name: str
    skill: str
    tool: ToolKind
    level: int
    item: str
    xp: float
    """As listed. The server rounds each award down."""
    respawn_ticks: int
    depletion: float = 0.0
    """The chance that one success uses it up. 0 for a tree with a `lifetime_ticks`."""
    lifetime_ticks: int = 0
    """How long a timed tree stands cutting, counted from its first log."""

    @property
    def variety(self) -> str:
        """The word that sets it apart within its skill: oak, tin, net."""
        return self.id.rpartition("_")[2]


def _tree(kind: str, level: int, xp: float, respawn: int, lifetime: int = 0) -> Resource:
    plain = kind == "normal"
    name, item = ("Tree", "logs") if plain else (f"{kind.title()} Tree", f"{kind}_logs")
    depletion = 0.0 if lifetime else 1 / 8
    return Resource(
        f"tree_{kind}",
        name,
        "woodcutting",
        "hatchet",
        level,
        item,
        xp,
        respawn,
        depletion,
        lifetime,
    )


def _rock(kind: str, level: int, item: str, xp: float) -> Resource:
    # Only trees keep their own tuning on this server, so every rock waits as a plain tree does.
    name = f"{kind.title()} Rock"
    return Resource(f"ore_{kind}", name, "mining", "pickaxe", level, item, xp, 80, depletion=1.0)


RESOURCES: Mapping[str, Resource] = {
    resource.id: resource
    for resource in (
        _tree("normal", 1, 25, respawn=80),
        _tree("oak", 15, 37.5, respawn=14, lifetime=45),
        _tree("willow", 30, 67.5, respawn=14, lifetime=50),
        _tree("teak", 35, 85, respawn=16, lifetime=50),
        _tree("maple", 45, 100, respawn=58, lifetime=100),
        _tree("mahogany", 50, 125, respawn=16),
        _tree("yew", 60, 175, respawn=100, lifetime=190),
        _tree("magic", 75, 250, respawn=200, lifetime=390),
        _rock("copper", 1, "copper_ore", 17.5),
        _rock("tin", 1, "tin_ore", 17.5),
        _rock("essence", 1, "rune_essence", 5),
        _rock("iron", 15, "iron_ore", 35),
        _rock("gold", 40, "gold_ore", 65),
        _rock("coal", 50, "coal", 50),
        _rock("mithril", 65, "mithril_ore", 80),
        _rock("adamant", 80, "adamantite_ore", 95),
        _rock("runite", 90, "runite_ore", 125),
        Resource("fishing_spot_net", "Net Fishing Spot", "fishing", "net", 1, "raw_shrimp", 10, 0),
    )
}

GATHERING_SKILLS = ("woodcutting", "mining", "fishing")
_BY_YIELD = {resource.item: resource for resource in RESOURCES.values()}

ANCHOVY_XP = 40
_ANCHOVY_LEVEL = 15

# Odds out of 256 at levels 1 and 99, for each tier of hatchet.
_HATCHET_ODDS = {
    "tree_normal": ((64, 200), (96, 256), (142, 256), (160, 256), (192, 256), (224, 256)),
    "tree_oak": ((32, 100), (48, 130), (64, 160), (80, 190), (96, 220), (112, 245)),
    "tree_willow": ((24, 80), (36, 100), (48, 120), (60, 150), (72, 180), (84, 210)),
}
_OTHER_ODDS = (48, 180)


def resources_for(skill: str) -> list[Resource]:
    return [resource for resource in RESOURCES.values() if resource.skill == skill]


def source_of(item: str) -> Resource | None:
    return _BY_YIELD.get(item)


def _chance(low: int, high: int, level: int) -> float:
    return min(1.0, (1 + int((low * (99 - level) + high * (level - 1)) / 98 + 0.5)) / 256)


def gather_chance(resource: Resource, level: int, tool: Tool) -> float:
    """The chance of one roll. The server fixes it when the gathering starts."""
    by_tier = _HATCHET_ODDS.get(resource.id)
    return _chance(*(by_tier[tool.tier] if by_tier else _OTHER_ODDS), level)


def roll_ticks(resource: Resource, tool: Tool) -> int:
    """Ticks between rolls. The first comes one tick after the start."""
    return {"woodcutting": 4, "fishing": 5, "mining": 8 - tool.tier}[resource.skill]


def anchovy_share(level: int) -> float:
    """The share of a net's catches that are `raw_anchovies` instead of shrimp."""
    return _chance(40, 127, level) if level >= _ANCHOVY_LEVEL else 0.0
