"""A character in the world: what it is doing, and the packets that tell it about itself."""

from collections.abc import Callable
from functools import cache
from math import inf

from attrs import define, field

from hyperscape.facts import BAG_SIZE, SKILLS, UNARMED, WEAPONS, Fighter, level_for_xp
from hyperscape.sim.accounts import Character, Stack, item_facts
from hyperscape.sim.agenda import Script, Task
from hyperscape.sim.entities import Entity, Mob, Node
from hyperscape.sim.terrain import Tile
from hyperscape.sim.wire import BLANK, HEIGHT, packet, stencil, vector
from hyperscape.sim.world import World

SLOTS = (
    *("weapon", "shield", "helmet", "body", "legs", "boots"),
    *("gloves", "cape", "amulet", "ring", "arrows"),
)
COMBAT_LAPSE = 17
_FAIR_REACH = 3.0

_SKILLS = {skill: {"level": BLANK, "xp": BLANK} for skill in SKILLS}
_SKILLS_UPDATED = stencil("skillsUpdated", playerId=BLANK, skills=_SKILLS)
_MESSAGE = stencil("systemMessage", message=BLANK, type=BLANK)
_STATE = stencil(
    "playerState",
    **dict.fromkeys(("id", "playerId", "name", "level", "combatLevel"), BLANK),
    health={"current": BLANK, "max": BLANK},
    alive=BLANK,
    position=vector((BLANK, HEIGHT, BLANK)),
    skills=_SKILLS,
    stamina=100,
    maxStamina=100,
    coins=0,
    combatStyle="attack",
)


@cache
def _inventory(stacks: int) -> Callable[..., bytes]:
    item = dict.fromkeys(("id", "name", "type", "stackable", "weight"), BLANK)
    items = [{"slot": BLANK, "itemId": BLANK, "quantity": BLANK, "item": item}] * stacks
    return stencil("inventoryUpdated", playerId=BLANK, items=items, coins=BLANK, maxSlots=BAG_SIZE)


@define(eq=False, kw_only=True)
class Player(Entity):
    world: World
    character: Character
    account: str
    link: int | None
    max_health: int
    loading: bool = True
    emote: str = "idle"
    tasks: dict[str, Task] = field(factory=dict)
    move_seq: int = 0
    running: bool = False
    tiles_walked: int = 0
    strikes: float = 0
    struck_at: float = 0
    node: Node | None = None
    gather_started: float = -inf
    target: Mob | None = None
    engaged: bool = False
    """Whether blows have been exchanged with the target."""
    next_swing: float = 0
    fought_at: float = -inf
    ate_at: float = -inf
    remains: list[Stack] = field(factory=list)
    """What a dead player carried, until the gravestone appears."""
    session: tuple[str, str] | None = None
    """The open interface: its type and the entity that it is bound to."""

    @classmethod
    def of(cls, character: Character, world: World, account: str, link: int | None) -> Player:
        return cls(
            id=character.id,
            name=character.name,
            type="player",
            tile=character.tile,
            world=world,
            character=character,
            account=account,
            link=link,
            max_health=max(character.health, character.level("constitution")),
        )

    @property
    def alive(self) -> bool:
        return self.character.health > 0

    @property
    def present(self) -> bool:
        return self.world.players.get(self.id) is self

    @property
    def in_combat(self) -> bool:
        return self.world.ticks.now - self.fought_at < COMBAT_LAPSE

    @property
    def fighter(self) -> Fighter:
        me = self.character
        weapon = WEAPONS.get(me.equipment.get("weapon", ""), UNARMED)
        return Fighter(
            me.level("attack"), me.level("strength"), me.level("defense"), weapon, me.style
        )

    @property
    def combat_level(self) -> int:
        level = self.character.level
        base = (level("defense") + level("constitution") + level("prayer") // 2) / 4
        return int(base + 0.325 * (level("attack") + level("strength")))

    def details(self) -> dict[str, object]:
        return {
            "health": self.character.health,
            "maxHealth": self.max_health,
            "owner": f"socket{self.link}",
            "userId": self.account,
            "autoRetaliate": self.character.retaliates,
            "isLoading": self.loading,
            "combatLevel": self.combat_level,
            "tileMovementActive": self.is_doing("walking"),
            "e": self.emote,
            "c": self.engaged,
            "ct": self.target.id if self.target and self.engaged else None,
        }

    def place(self, tile: Tile) -> None:
        self.tile = self.character.tile = tile
        if self.link is not None:
            self.world.wire.locate(self.link, tile)

    def gap(self, entity: Entity) -> float:
        """Metres, on the axis where they are farther apart."""
        (x, _, z), (other_x, _, other_z) = self.position, entity.position
        return max(abs(x - other_x), abs(z - other_z))

    # Activities. A player does at most one of each name.

    def begin(self, activity: str, script: Script, phase: int, *, after: int | None = None) -> None:
        ticks = self.world.ticks
        at = None if after is None else ticks.now + after
        self.track(activity, ticks.start(script, phase, at=at))

    def track(self, activity: str, task: Task) -> None:
        self.stop(activity)
        self.tasks[activity] = task

    def is_doing(self, activity: str) -> bool:
        return activity in self.tasks and self.tasks[activity].live

    def stop(self, *activities: str) -> None:
        for activity in activities:
            if task := self.tasks.pop(activity, None):
                task.live = False

    def stop_gathering(self) -> None:
        if self.node:
            del self.node.workers[self]
            self.node = None
            self.stop("gathering")
            self.show_emote("idle")

    def stop_fighting(self) -> None:
        if self.engaged:
            self.show_emote("idle")
            self.show(c=False, ct=None)
        self.stop("fighting")
        self.target, self.engaged = None, False

    def stop_everything(self) -> None:
        self.stop_gathering()
        self.stop(*self.tasks)
        self.target, self.engaged, self.session = None, False, None

    # Conduct.

    def violate(self, kind: str, detail: str) -> None:
        if self.link is not None:
            self.world.violate(kind, self.name, detail)

    def expect_near(self, deed: str, *places: Entity) -> None:
        """The server checks no distance here, but a person would have walked."""
        if not any(self.gap(place) <= _FAIR_REACH for place in places):
            self.violate("unfair", f"{deed} from afar")

    # Packets.

    def send(self, name: str, /, **fields: object) -> None:
        self.world.wire.to(self.link, packet(name, **fields))

    def tell(self, message: str, type_: str = "info") -> None:
        if type_ == "error":
            self.violate("error", message)
        self.world.wire.to(self.link, _MESSAGE(message, type_))

    def toast(self, message: str, type_: str = "error") -> None:
        if type_ == "error":
            self.violate("error", message)
        self.send("showToast", message=message, type=type_)

    def show(self, **fields: object) -> None:
        """Tells everyone, in the flat form of `entityModified`."""
        self.world.wire.to_all(packet("entityModified", id=self.id, **fields))

    def show_changes(self, **changes: object) -> None:
        self.show(changes=changes)

    def show_emote(self, emote: str) -> None:
        self.emote = emote
        self.show(e=emote)
        self.world.touch(self)

    def send_bag(self, *, weigh: bool = True) -> None:
        values: list[object] = []
        weight = 0.0
        for slot, stack in self.character.slots.items():
            item = item_facts(stack.item)
            values += slot, item.id, stack.quantity
            values += item.id, item.name, item.type, item.stackable, item.weight
            weight += item.weight * stack.quantity
        frame = _inventory(len(self.character.slots))(self.id, *values, self.character.coins)
        self.world.wire.to(self.link, frame)
        if weigh:
            self.send("playerWeightUpdated", playerId=self.id, weight=weight)

    def send_coins(self) -> None:
        self.send("coinsUpdated", playerId=self.id, coins=self.character.coins)

    def send_skills(self) -> None:
        self.world.wire.to(self.link, _SKILLS_UPDATED(self.id, *self._skill_values()))

    def send_vitals(self) -> None:
        health, level, (x, _, z) = self.character.health, self.combat_level, self.position
        self.send("playerUpdated", health=health, maxHealth=self.max_health, alive=self.alive)
        who = self.id, self.id, self.name, level, level
        state = _STATE(*who, health, self.max_health, self.alive, x, z, *self._skill_values())
        self.world.wire.to(self.link, state)

    def _skill_values(self) -> list[int]:
        xp = self.character.xp
        return [value for skill in SKILLS for value in (level_for_xp(xp[skill]), xp[skill])]

    def worn(self) -> dict[str, dict[str, object]]:
        """Equipment as a login reports it, without the empty slots."""
        return {
            slot: {"itemId": item, "item": {"id": item, "name": item_facts(item).name}}
            for slot, item in self.character.equipment.items()
        }

    def show_equipment(self) -> None:
        empty = {"itemId": None, "item": None}
        slots = {
            slot: {"id": f"{self.id}_{slot}", "slot": slot} | self.worn().get(slot, empty)
            for slot in SLOTS
        }
        weapon = self.fighter.weapon
        totals = {"attack": weapon.attack_bonus, "strength": weapon.strength_bonus}
        equipment = {"playerId": self.id, **slots, "totalStats": totals}
        self.world.wire.to_all(packet("equipmentUpdated", playerId=self.id, equipment=equipment))

    # Gains and losses, with the packets that report them.

    def give(self, item: str, quantity: int = 1) -> bool:
        """What does not fit is lost without a word."""
        if item == "coins":
            self.character.coins += quantity
            self.send_coins()
        elif self.character.fits(item, quantity):
            self.character.add(item, quantity)
        else:
            self.violate("item_lost", item)
            return False
        self.send_bag()
        return True

    def take(self, item: str, quantity: int = 1, slot: int | None = None) -> None:
        self.character.remove(item, quantity, slot)
        self.send_bag()

    def heal(self, points: int) -> None:
        self.character.health = min(self.max_health, self.character.health + points)
        self.send_vitals()

    def gain_xp(self, skill: str, amount: float) -> None:
        self.character.xp[skill] += int(amount)
        self.show(combatLevel=self.combat_level)
        self.send_vitals()
        self.send_skills()
        self.send(
            "xpDrop",
            skill=skill,
            xpGained=int(amount),
            newXp=self.character.xp[skill],
            newLevel=self.character.level(skill),
            position=vector(self.position),
        )
