"""The goals that come with the bot. One without a `level` or a count has no end."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import get_args

from attrs import field, frozen
from attrs.validators import ge, in_, le, optional

from hyperscape.events import InventoryChanged, XpGained
from hyperscape.facts import (
    ITEMS,
    MAX_LEVEL,
    MOBS,
    QUESTS,
    RECIPES,
    RESOURCES,
    TOOLS,
    Activity,
    Resource,
    resources_for,
    sell_price,
    source_of,
    success_chance,
    xp_for_level,
)
from hyperscape.view import WorldView
from hyperscape.view.quests import COMPLETED, NOT_STARTED
from states.goal import Goal, Priority
from states.kit import capacity, heals
from states.odds import MOST_FOOD, fight_damage

FOOD = "shrimp"
GOODS = tuple(
    sorted(
        {r.item for r in RESOURCES.values() if sell_price(r.item)},
        key=lambda item: (-sell_price(item), item),
    )
)
"""All that the bot ever sells, dearest first: only things that it can gather again."""
OUT_OF_HARM = 10
"""Steps beyond which an attacker is let go."""

Progress = tuple[int, int | None]
_LEVEL = optional([ge(2), le(MAX_LEVEL)])


def _spec(*parts: object) -> str:
    return ":".join(str(part) for part in parts if part)


def _toward(world: WorldView, skill: str, level: int | None) -> Progress:
    return world.xp.get(skill, 0), None if level is None else xp_for_level(level)


@frozen
class Gather(Goal):
    """Train woodcutting, mining or fishing, on one `kind` (oak, tin) or on whatever pays best."""

    fills_bag = True
    skill: str
    kind: str | None = None
    level: int | None = field(default=None, validator=_LEVEL)

    def __attrs_post_init__(self) -> None:
        if not self.resources(Counter()):
            raise ValueError(f"there is no resource for {self.topic!r}")

    def __str__(self) -> str:
        return _spec(self.topic, self.level)

    @property
    def topic(self) -> str:
        return _spec(self.skill, self.kind)

    def resources(self, tally: Counter[str]) -> list[Resource]:
        return [r for r in resources_for(self.skill) if self.kind in (None, r.variety)]

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        return _toward(world, self.skill, self.level)


@frozen
class Collect(Goal):
    """Gather so many of each item, on top of any that are already held."""

    fills_bag = True
    items: tuple[tuple[str, int], ...]
    casual: bool = False
    """The counts are only limits: one visit will do, and other goods may fill a wait."""

    def __attrs_post_init__(self) -> None:
        if unknown := [item for item, _ in self.items if source_of(item) is None]:
            raise ValueError(f"no resource gives {min(unknown)!r}")

    def __str__(self) -> str:
        return "collect " + ", ".join(f"{count} {item}" for item, count in self.items)

    def resources(self, tally: Counter[str]) -> list[Resource]:
        short = {item for item, count in self.items if tally[item] < count}
        return [resource for resource in RESOURCES.values() if resource.item in short]

    def counts(self, event: object) -> Mapping[str, int]:
        return event.gained if isinstance(event, InventoryChanged) else {}

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        done = sum(min(count, tally[item]) for item, count in self.items)
        return done, sum(count for _, count in self.items)


@frozen
class Practise(Goal):
    """Train firemaking, cooking, smelting or smithing, batch after batch."""

    activity: Activity = field(validator=in_(get_args(Activity)))
    level: int | None = field(default=None, validator=_LEVEL)

    def __str__(self) -> str:
        return _spec(self.activity, self.level)

    @property
    def topic(self) -> str:
        return self.activity

    @property
    def skill(self) -> str:
        return "smithing" if self.activity == "smelting" else self.activity

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        return _toward(world, self.skill, self.level)


@frozen
class Make(Goal):
    """Make so many of a recipe's product. Spoiled ones do not count."""

    product: str = field(validator=in_(tuple(RECIPES)))
    count: int

    def __str__(self) -> str:
        return f"make {self.count} {self.product}"

    def counts(self, event: object) -> Mapping[str, int]:
        made = isinstance(event, XpGained) and event.skill == RECIPES[self.product].skill
        return {"made": 1} if made else {}

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        return tally["made"], self.count

    def inputs(self, world: WorldView, tally: Counter[str]) -> Mapping[str, int]:
        recipe = RECIPES[self.product]
        chance = success_chance(recipe, world.level(recipe.skill)) or 1.0
        tries = math.ceil((self.count - tally["made"]) / chance)
        sets = min(tries, capacity(world) // sum(recipe.inputs.values()))
        return {item: count * sets for item, count in recipe.inputs.items()}


@frozen
class Bank(Goal):
    """Leave everything at a bank but the kept items."""

    priority = Priority.HIGH

    def __str__(self) -> str:
        return "banking"


@frozen
class Purchase(Goal):
    """Buy a tool, selling goods for the coins if need be."""

    priority = Priority.HIGH
    item: str = field(validator=in_(tuple(TOOLS)))

    def __str__(self) -> str:
        return f"buy {self.item}"

    def shortfall(self, world: WorldView) -> int:
        return max(0, ITEMS[self.item].value - world.coins)

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        return int(world.carries(self.item)), 1

    def inputs(self, world: WorldView, tally: Counter[str]) -> Mapping[str, int]:
        owned, short, goods = world.owned(), self.shortfall(world), {}
        for item in GOODS:
            goods[item] = max(0, min(owned[item], math.ceil(short / sell_price(item))))
            short -= goods[item] * sell_price(item)
        return goods


@frozen
class Quest(Goal):
    """Do a quest and hand it in or, with `accept_only`, just collect what it grants."""

    priority = Priority.HIGHEST
    id: str = field(validator=in_(tuple(QUESTS)))
    accept_only: bool = False

    def __str__(self) -> str:
        return _spec("accept" if self.accept_only else "quest", self.id)

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        record = world.quests.get(self.id)
        if record is None or self.accept_only:
            return int(record is not None and record.status != NOT_STARTED), 1
        work = sum(stage.count for stage in record.stages)
        left = sum(map(record.remaining, record.stages))
        return (work + 1 if record.status == COMPLETED else work - left), work + 1

    def inputs(self, world: WorldView, tally: Counter[str]) -> Mapping[str, int]:
        record = world.quests.get(self.id)
        if record is None or self.accept_only:
            return {}
        jobs = (Make(s.target, record.remaining(s)) for s in record.pending if s.target in RECIPES)
        return next((job.inputs(world, Counter()) for job in jobs), {})


@frozen
class Fight(Goal):
    """Kill mobs of one kind or of any, up to a number of `kills` or a melee `level`."""

    mob: str | None = field(default=None, validator=optional(in_(tuple(MOBS))))
    level: int | None = field(default=None, validator=_LEVEL)
    kills: int | None = None

    def __str__(self) -> str:
        if self.kills:
            return f"kill {self.kills} {self.mob or 'mobs'}"
        return _spec(self.topic, self.level)

    @property
    def topic(self) -> str:
        return _spec("combat", self.mob)

    def counts(self, event: object) -> Mapping[str, int]:
        return {"kills": 1} if is_kill(event) else {}

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        if self.level:
            return max(_toward(world, skill, self.level) for skill in ("attack", "strength"))
        return tally["kills"], self.kills

    def inputs(self, world: WorldView, tally: Counter[str]) -> Mapping[str, int]:
        kills = self.kills - tally["kills"] if self.kills else MOST_FOOD
        damage = (kills + 1) * fight_damage(world, MOBS[self.mob or "goblin"])
        return {FOOD: min(MOST_FOOD, math.ceil(damage / heals(FOOD)))}


@frozen
class Defend(Goal):
    """Kill the mob that has set upon us."""

    attacker: str

    def __str__(self) -> str:
        return "self-defence"

    def is_over(self, world: WorldView) -> bool:
        mob = world.around.get(self.attacker)
        return mob is None or not mob.health or mob.tile.steps_to(world.tile) > OUT_OF_HARM

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        return int(self.is_over(world)), 1


@frozen
class Explore(Goal):
    """Visit so many places that we have not been to."""

    priority = Priority.LOW
    places: int = 12

    def __str__(self) -> str:
        return "exploration"

    def progress(self, world: WorldView, tally: Counter[str]) -> Progress:
        return tally["places"], self.places


def is_kill(event: object) -> bool:
    """There is no kill packet, but constitution XP comes with a kill and never before."""
    return isinstance(event, XpGained) and event.skill == "constitution"
