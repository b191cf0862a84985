"""Getting a tool that is missing, and knowing when a better one is worth its price."""

from hyperscape.facts import (
    ITEMS,
    MOBS,
    QUESTS,
    RESOURCES,
    STORES,
    TOOLS,
    Resource,
    Store,
    Tool,
    ToolKind,
    resources_for,
    sell_price,
)
from hyperscape.view import WorldView
from hyperscape.view.quests import NOT_STARTED
from machines.estimates import gather_rate, gather_seconds
from machines.goals import GOODS, Bank, Purchase, Quest
from states.goal import Goal
from states.kit import TOOL_KINDS, best_tool, can_use, carried_tool
from states.mind import Mind
from states.odds import is_beatable
from states.places import bank_tiles, known_tiles, sighted

PATIENCE_WITH_A_SOURCE = 3
"""Failures after which the next source is tried, rather than waiting for this one."""
WORTHWHILE_GAIN = 1.12
"""A new tool must bring this many times the XP of the one that we hold."""


def tool_errand(mind: Mind) -> Goal | None:
    """The errand for a missing tool that can be run now: the bank, then a quest, then a store."""
    world = mind.world
    missing = [kind for kind in TOOL_KINDS if carried_tool(world, kind) is None]
    # The server insists on the best tool in the bag, even if it is beyond our level.
    blocked = any(item in TOOLS and not can_use(world, TOOLS[item]) for item in world.bag.counts)
    if not missing and not blocked:
        return None
    quests = _quests_granting(world, missing)
    granted = {TOOLS[i].kind for q in quests for i in QUESTS[q.id].grants if i in TOOLS}
    banked = any(best_tool(world, kind, world.bank or ()) for kind in missing)
    may_be_banked = not world.bank_checked and not granted.issuperset(missing)
    errands: list[Goal] = [*quests, *_purchases(mind, missing)]
    if (blocked or banked or may_be_banked) and bank_tiles(world):
        errands.insert(0, Bank())
    for errand in errands:
        if not mind.is_benched(errand.topic):
            return errand
        if mind.bench.strikes(errand.topic) < PATIENCE_WITH_A_SOURCE:
            break
    return None


def upgrade(mind: Mind, skill: str, *, earning_seconds: float = 0.0) -> Purchase | None:
    """A better tool that our coins and goods pay for, with so much more gathering at most."""
    world = mind.world
    resources = resources_for(skill)
    held = carried_tool(world, resources[0].tool)
    if held is None:
        return None
    better = (t for t in TOOLS.values() if t.kind == held.kind and t.tier > held.tier)
    if not (on_sale := [tool for tool in better if _is_on_sale(world, tool)]):
        return None
    budget = wealth(world) + (earning_seconds * best_earner(mind)[1] if earning_seconds else 0)
    for tool in reversed(on_sale):
        if ITEMS[tool.id].value > budget:
            continue
        if _pays(mind, resources, held, tool) and not mind.is_benched(Purchase(tool.id).topic):
            return Purchase(tool.id)
    return None


def wealth(world: WorldView) -> int:
    owned = world.owned()
    return world.coins + sum(owned[item] * sell_price(item) for item in GOODS)


def best_earner(mind: Mind) -> tuple[str, float]:
    """The item whose gathering brings most coins, and how many a second."""
    rates = ((r.item, sell_price(r.item) / gather_seconds(mind, r)) for r in RESOURCES.values())
    return max(rates, key=lambda rate: rate[1])


def paying_mob(world: WorldView) -> str | None:
    kinds = (mob.kind for mob in sighted(world, "mob") if mob.kind in MOBS)
    return next((k for k in kinds if MOBS[k].coins and is_beatable(world, MOBS[k])), None)


def store_selling(item: str) -> Store:
    return next(store for store in STORES.values() if item in store.prices)


def _pays(mind: Mind, resources: list[Resource], held: Tool, tool: Tool) -> bool:
    """Judged on the hardest resource that we can work, where the coming levels will be spent."""
    hardest_first = sorted(resources, key=lambda resource: -resource.level)
    rates = ((gather_rate(mind, r, held), gather_rate(mind, r, tool)) for r in hardest_first)
    return next((then > now * WORTHWHILE_GAIN for now, then in rates if now), False)


def _is_on_sale(world: WorldView, tool: Tool) -> bool:
    return can_use(world, tool) and bool(sighted(world, "npc", store_selling(tool.id).keeper))


def _quests_granting(world: WorldView, kinds: list[ToolKind]) -> list[Quest]:
    """Nearest giver first."""
    steps = {
        quest.id: min(map(world.tile.steps_to, givers))
        for quest in QUESTS.values()
        if world.quests.status(quest.id) == NOT_STARTED
        and any(item in TOOLS and TOOLS[item].kind in kinds for item in quest.grants)
        and (givers := known_tiles(world, "npc", quest.giver))
    }
    return [Quest(quest, accept_only=True) for quest in sorted(steps, key=steps.__getitem__)]


def _purchases(mind: Mind, kinds: list[ToolKind]) -> list[Purchase]:
    """Cheapest first, since each tool helps to earn the next."""
    world = mind.world
    tools = [t for t in TOOLS.values() if t.kind in kinds and not t.tier and _is_on_sale(world, t)]
    can_earn = tools and (best_earner(mind)[1] or paying_mob(world))
    prices = sorted((ITEMS[tool.id].value, tool.id) for tool in tools)
    return [Purchase(item) for price, item in prices if can_earn or price <= wealth(world)]
