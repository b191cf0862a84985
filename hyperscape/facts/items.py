"""The items of the early game, and which of them are tools and weapons."""

from collections.abc import Iterator, Mapping
from typing import Literal

from attrs import frozen

ToolKind = Literal["hatchet", "pickaxe", "tinderbox", "net", "hammer"]

TIERS = ("bronze", "iron", "steel", "mithril", "adamant", "rune")
LAMP = "xp_lamp_100"
LAMP_XP = 100


@frozen
class Item:
    id: str
    name: str
    type: str
    value: int
    weight: float
    stackable: bool = False
    heals: int = 0
    slot: str | None = None
    """Where it is worn, if it can be."""


@frozen
class Tool:
    id: str
    kind: ToolKind
    tier: int = 0
    """An index into `TIERS`: higher is better."""
    level: int = 1
    """Needed in the skill that it serves."""


@frozen
class Weapon:
    id: str
    attack_bonus: int
    """As listed. The February server never applies it: see `damage_per_swing`."""
    strength_bonus: int
    speed: int
    """Ticks between swings."""
    level: int
    """The attack level needed to wield it."""
    styles: tuple[str, ...]


_TOOL_LEVELS = (1, 1, 6, 21, 31, 41)
_WIELD_LEVELS = (1, 1, 5, 20, 30, 40)
_PLAIN_STYLES = ("accurate", "aggressive", "defensive")

# By shape: speed, weight, and for each tier the attack bonus, strength bonus and value.
# fmt: off
_METALWORK = {
    "hatchet": (5, 1.0, (4, 6, 9, 13, 17, 22), (3, 5, 8, 12, 16, 21),
                (50, 100, 300, 800, 2000, 8000)),
    "pickaxe": (5, 2.0, (4, 6, 9, 13, 17, 22), (2, 4, 6, 9, 12, 15),
                (50, 100, 400, 1000, 3200, 12800)),
    "dagger": (4, 0.45, (4, 5, 8, 11, 15, 25), (3, 4, 7, 10, 14, 24),
               (10, 35, 125, 325, 800, 8000)),
    "shortsword": (4, 2.0, (4, 8, 12, 25, 29, 38), (3, 7, 10, 22, 28, 39),
                   (100, 200, 500, 2000, 4000, 12000)),
    "scimitar": (4, 1.8, (7, 10, 15, 21, 29, 45), (6, 9, 14, 20, 28, 44),
                 (32, 64, 400, 1040, 2560, 25600)),
    "longsword": (5, 1.8, (5, 8, 14, 20, 29, 47), (7, 10, 16, 22, 31, 49),
                  (40, 84, 500, 1300, 3200, 32000)),
    "2h_sword": (7, 3.6, (9, 13, 21, 30, 43, 69), (10, 14, 22, 31, 44, 70),
                 (80, 280, 1000, 2600, 6400, 64000)),
}

# By type and weight: each item's value.
_GOODS = {
    ("resource", 0.5): {
        "logs": 5, "oak_logs": 15, "willow_logs": 15, "teak_logs": 20, "maple_logs": 25,
        "mahogany_logs": 40, "yew_logs": 50, "magic_logs": 150, "bones": 1,
    },
    ("resource", 2.0): {
        "copper_ore": 5, "tin_ore": 5, "iron_ore": 17, "coal": 45, "mithril_ore": 162,
        "adamantite_ore": 400, "runite_ore": 2400, "cowhide": 2, "gold_ore": 0,
    },
    ("resource", 1.8): {"bronze_bar": 12, "iron_bar": 56},
    ("resource", 0.2): {"raw_shrimp": 5, "raw_anchovies": 10},
    ("resource", 0.01): {"uncut_sapphire": 125, "uncut_emerald": 250},
    ("junk", 0.2): {"burnt_shrimp": 0, "burnt_anchovies": 0},
    ("tool", 0.5): {"tinderbox": 10, "small_fishing_net": 5},
    ("tool", 1.0): {"hammer": 13},
}

# Slot, value and weight. Armour is only worth selling: it does nothing against mobs.
_ARMOUR = {
    "bronze_full_helm": ("helmet", 44, 2.2), "iron_full_helm": ("helmet", 154, 2.2),
    "bronze_platelegs": ("legs", 80, 8.16), "bronze_kiteshield": ("shield", 68, 3.62),
    "leather_boots": ("boots", 10, 0.5), "leather_gloves": ("gloves", 6, 0.5),
    "cape": ("cape", 30, 0.4), "gold_ring": ("ring", 500, 0.01),
}
# fmt: on


def _titled(item: str) -> str:
    return item.replace("_", " ").title()


def _items() -> Iterator[Item]:
    for (type_, weight), values in _GOODS.items():
        for item, value in values.items():
            yield Item(item, _titled(item), type_, value, weight)
    for item, (slot, value, weight) in _ARMOUR.items():
        yield Item(item, _titled(item), "armor", value, weight, slot=slot)
    for shape, (_, weight, _, _, prices) in _METALWORK.items():
        type_ = "tool" if shape in ("hatchet", "pickaxe") else "weapon"
        for tier, value in zip(TIERS, prices, strict=True):
            item = f"{tier}_{shape}"
            yield Item(item, _titled(item), type_, value, weight, slot="weapon")
    yield Item("shrimp", "Shrimp", "consumable", 10, 0.2, heals=3)
    yield Item("anchovies", "Anchovies", "consumable", 15, 0.2, heals=1)
    yield Item("rune_essence", "Rune essence", "resource", 4, 0)
    yield Item("ashes", "Ashes", "misc", 1, 0.1, stackable=True)
    yield Item("coins", "Coins", "currency", 1, 0, stackable=True)
    yield Item(LAMP, "XP Lamp (100)", "consumable", 0, 0.5)


def _tools() -> Iterator[Tool]:
    for tier, (metal, level) in enumerate(zip(TIERS, _TOOL_LEVELS, strict=True)):
        yield Tool(f"{metal}_hatchet", "hatchet", tier, level)
        yield Tool(f"{metal}_pickaxe", "pickaxe", tier, level)
    yield Tool("tinderbox", "tinderbox")
    yield Tool("small_fishing_net", "net")
    yield Tool("hammer", "hammer")


def _weapons() -> Iterator[Weapon]:
    for shape, (speed, _, attacks, strengths, _) in _METALWORK.items():
        is_sword = shape not in ("hatchet", "pickaxe", "dagger")
        styles = (*_PLAIN_STYLES, "controlled") if is_sword else _PLAIN_STYLES
        for metal, attack, strength, level in zip(
            TIERS, attacks, strengths, _WIELD_LEVELS, strict=True
        ):
            yield Weapon(f"{metal}_{shape}", attack, strength, speed, level, styles)


ITEMS: Mapping[str, Item] = {item.id: item for item in _items()}
"""Not every item of the game: treat one that is missing as unstackable and worthless."""
TOOLS: Mapping[str, Tool] = {tool.id: tool for tool in _tools()}
WEAPONS: Mapping[str, Weapon] = {weapon.id: weapon for weapon in _weapons()}
"""Melee weapons, hatchets and pickaxes among them."""
UNARMED = Weapon("unarmed", 0, 0, speed=4, level=1, styles=_PLAIN_STYLES)
