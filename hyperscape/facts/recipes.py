"""Firemaking, cooking, smelting and smithing."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

from hyperscape.facts.basics import TICK
from hyperscape.facts.items import ToolKind

Activity = Literal["firemaking", "cooking", "smelting", "smithing"]

FIRE_SECONDS = 120.0


@frozen
class Recipe:
    product: str
    """An item, or for firemaking `fire` (plain logs, as quests name it), `oak_fire` and so on."""
    skill: str
    activity: Activity
    station: str | None
    """The entity type to stand at. Cooking also works on a fire."""
    inputs: Mapping[str, int] = field(hash=False)
    tool: ToolKind | None
    level: int
    xp: float
    seconds: float
    chance: float = 1.0
    """Of success, at the recipe's own level."""
    mastery: int | None = None
    """The level from which it never fails, if skill helps."""
    spoiled: str | None = None
    """What a failure leaves."""

    def sets_in(self, stock: Mapping[str, int]) -> int:
        """How many tries these items are enough for."""
        return min(stock.get(item, 0) // count for item, count in self.inputs.items())


def _fire(wood: str, level: int, xp: float) -> Recipe:
    prefix = f"{wood}_" if wood else ""
    logs = {f"{prefix}logs": 1}
    return Recipe(
        f"{prefix}fire", "firemaking", "firemaking", None, logs, "tinderbox", level, xp, 3
    )


def _dish(fish: str) -> Recipe:
    raw, burnt = {f"raw_{fish}": 1}, f"burnt_{fish}"
    return Recipe(fish, "cooking", "cooking", "range", raw, None, 1, 30, 2, 0.5, 34, burnt)


def _bar(bar: str, ores: dict[str, int], level: int, xp: float, chance: float) -> Recipe:
    return Recipe(bar, "smithing", "smelting", "furnace", ores, None, level, xp, 4 * TICK, chance)


def _bronze(shape: str, bars: int) -> Recipe:
    item, inputs = f"bronze_{shape}", {"bronze_bar": bars}
    return Recipe(item, "smithing", "smithing", "anvil", inputs, "hammer", 1, 12.5 * bars, 4 * TICK)


RECIPES: Mapping[str, Recipe] = {
    recipe.product: recipe
    for recipe in (
        _fire("", 1, 40),
        _fire("oak", 15, 60),
        _fire("willow", 30, 90),
        _fire("teak", 35, 105),
        _fire("maple", 45, 135),
        _fire("mahogany", 50, 157.5),
        _fire("yew", 60, 202.5),
        _fire("magic", 75, 303.8),
        _dish("shrimp"),
        _dish("anchovies"),
        _bar("bronze_bar", {"copper_ore": 1, "tin_ore": 1}, 1, 6.2, chance=1.0),
        _bar("iron_bar", {"iron_ore": 1}, 15, 12.5, chance=0.5),
        _bronze("dagger", bars=1),
        _bronze("shortsword", bars=1),
        _bronze("hatchet", bars=1),
        _bronze("pickaxe", bars=2),
    )
}


def success_chance(recipe: Recipe, level: int) -> float:
    if level < recipe.level:
        return 0.0
    if recipe.mastery is None:
        return recipe.chance
    to_learn = max(0, recipe.mastery - level) / (recipe.mastery - recipe.level)
    return 1 - (1 - recipe.chance) * to_learn
