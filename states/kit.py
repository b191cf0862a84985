"""The tools, weapon and food that a character should carry."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from hyperscape.facts import ITEMS, LAMP, TOOLS, UNARMED, WEAPONS, Tool, ToolKind, Weapon
from hyperscape.view import WorldView
from states.mind import Mind

NEARLY_FULL = 25
"""The slot whose filling sends a gatherer to the bank."""
ROOM_TO_GATHER = 4
EVERYDAY_FOOD = 5
MOST_LAMPS = 4
TOOL_KINDS: tuple[ToolKind, ...] = get_args(ToolKind)

_SKILL_OF = {"hatchet": "woodcutting", "pickaxe": "mining"}
_BEST_FIRST = {
    kind: sorted((tool for tool in TOOLS.values() if tool.kind == kind), key=lambda t: -t.tier)
    for kind in TOOL_KINDS
}


def can_use(world: WorldView, tool: Tool) -> bool:
    return tool.level <= world.level(_SKILL_OF.get(tool.kind, ""))


def best_tool(world: WorldView, kind: ToolKind, among: Iterable[str]) -> Tool | None:
    items = set(among)
    for tool in _BEST_FIRST[kind]:
        if tool.id in items and can_use(world, tool):
            return tool
    return None


def carried_tool(world: WorldView, kind: ToolKind) -> Tool | None:
    return best_tool(world, kind, (*world.bag.counts, *world.worn.values()))


def wielded(world: WorldView) -> Weapon:
    return WEAPONS.get(world.worn.get("weapon", ""), UNARMED)


def better_weapon(world: WorldView, among: Iterable[str]) -> Weapon | None:
    """The best of these, if it beats the one in hand. One that we do not know stays in hand."""
    if world.worn.get("weapon", "") not in (*WEAPONS, ""):
        return None
    weapons = (WEAPONS[item] for item in sorted(among) if item in WEAPONS and item not in TOOLS)
    usable = (weapon for weapon in weapons if weapon.level <= world.level("attack"))
    best = max((wielded(world), *usable), key=lambda w: (w.strength_bonus + 64) / w.speed)
    return None if best == wielded(world) else best


def heals(item: str) -> int:
    return ITEMS[item].heals if item in ITEMS else 0


def best_food(among: Iterable[str]) -> str | None:
    return max((item for item in among if heals(item)), key=heals, default=None)


def essentials(world: WorldView) -> Counter[str]:
    """The best usable tool of each kind, the weapon and any lamps, apart from what is worn."""
    owned, worn = world.owned(), world.worn.values()
    tools = (best_tool(world, kind, (*worn, *owned)) for kind in TOOL_KINDS)
    best = [*tools, better_weapon(world, owned)]
    gear = Counter(item.id for item in best if item and item.id not in worn)
    return gear + Counter({LAMP: min(owned[LAMP], MOST_LAMPS)})


def everyday_food(world: WorldView) -> Counter[str]:
    owned = world.owned()
    food = best_food(owned)
    return Counter({food: min(EVERYDAY_FOOD, owned[food])} if food else {})


def capacity(world: WorldView) -> int:
    """The slots that a goal can fill without setting off a trip to the bank."""
    return NEARLY_FULL - 1 - essentials(world).total() - everyday_food(world).total()


def kept_items(mind: Mind) -> Counter[str]:
    """What the bag should hold after banking.

    It depends on what is owned, not on where that is, so it stays the same throughout a visit.
    """
    world, stack = mind.world, mind.agenda.stack
    owned, kept = world.owned(), essentials(world)
    gathering = any(pursuit.goal.fills_bag for pursuit in stack[-2:])
    slots = NEARLY_FULL - 1 - (ROOM_TO_GATHER if gathering else 0)
    wishes = [pursuit.goal.inputs(world, pursuit.tally) for pursuit in reversed(stack)]
    for wish in (*wishes, everyday_food(world)):
        for item, count in wish.items():
            short = min(count, owned[item]) - kept[item]
            kept[item] += max(0, min(short, slots - kept.total()))
    return +kept
