"""The stores of Central Haven that sell something to a new character."""

from collections.abc import Mapping

from attrs import field, frozen

from hyperscape.facts.items import ITEMS, TOOLS, WEAPONS


@frozen
class Store:
    id: str
    name: str
    keeper: str
    """The `npcId` to stand beside."""
    prices: Mapping[str, int] = field(hash=False)
    """Stock never runs out."""


def _at_value(*items: str) -> dict[str, int]:
    return {item: ITEMS[item].value for item in items}


_GENERAL_GOODS = _at_value(
    *(tool.id for tool in TOOLS.values() if tool.kind != "net"),
    *(item for item in ITEMS if item.endswith(("logs", "_ore", "_bar")) and ITEMS[item].value),
    "coal",
)
_BLADES = _at_value(*(weapon for weapon in WEAPONS if weapon not in TOOLS))
_TACKLE = _at_value("small_fishing_net", "raw_shrimp", "raw_anchovies", "shrimp", "anchovies")

STORES: Mapping[str, Store] = {
    store.id: store
    for store in (
        Store("general_store", "General Store", "shopkeeper", _GENERAL_GOODS),
        Store("sword_store", "Torvin's Weaponry", "torvin", _BLADES),
        Store("fishing_store", "Pete's Fishing Supplies", "fisherman_pete", _TACKLE),
    )
}


def sell_price(item: str) -> int:
    """What a store pays for one. Every store buys anything of value, stocked or not."""
    return ITEMS[item].value // 2 if item in ITEMS else 0
