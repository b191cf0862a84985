"""The things in the world other than players, and how each looks on the wire."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import define, field

from hyperscape import facts
from hyperscape.sim.accounts import Stack, item_facts
from hyperscape.sim.agenda import Task
from hyperscape.sim.terrain import Tile
from hyperscape.sim.wire import BLANK, FACING, HEIGHT, centre, packet, stencil, vector

if TYPE_CHECKING:
    from hyperscape.sim.player import Player


@define(eq=False, kw_only=True)
class Entity:
    id: str
    name: str
    type: str
    tile: Tile
    version: int = 0

    @property
    def position(self) -> tuple[float, float, float]:
        return centre(self.tile)

    def details(self) -> dict[str, object]:
        return {"health": 1, "maxHealth": 1}

    def added(self) -> bytes:
        placing = {"position": self.position, "quaternion": FACING, "scale": (1, 1, 1)}
        fields = {"id": self.id, "name": self.name, "type": self.type, **placing, **self.details()}
        return packet("entityAdded", **fields)

    def refreshed(self) -> bytes:
        """The whole state again, which the server sends at the end of a tick that changed it."""
        self.version += 1
        changes = self._state(self.position, self.version, {}) | self.details()
        return packet("entityModified", id=self.id, changes=changes)

    def _state(
        self, position: tuple[object, ...], version: object, properties: object
    ) -> dict[str, object]:
        return {
            "p": position,
            "q": FACING,
            "id": self.id,
            "type": self.type,
            "name": self.name,
            "position": vector(position),
            "rotation": FACING,
            "scale": vector((1, 1, 1)),
            "visible": True,
            "networkVersion": version,
            "properties": properties,
        }


@define(eq=False, kw_only=True)
class Fixture(Entity):
    """An NPC or a station. These stand on the corner of their tile."""

    kind: str
    extra: dict[str, object] = field(factory=dict)

    @property
    def position(self) -> tuple[float, float, float]:
        return self.tile[0], HEIGHT, self.tile[1]

    def details(self) -> dict[str, object]:
        return super().details() | self.extra


@define(eq=False, kw_only=True)
class Node(Entity):
    """A tree, a rock or a fishing spot."""

    kind: facts.Resource
    available: bool = True
    looks_depleted: bool = False
    wear: int | None = None
    """Ticks of cutting that a timed tree has stood, once it has given a log."""
    workers: dict[Player, None] = field(factory=dict)

    @property
    def resource_type(self) -> str:
        return {"woodcutting": "tree", "mining": "mining_rock"}.get(self.kind.skill, "fishing_spot")

    def details(self) -> dict[str, object]:
        return {
            "health": 100,
            "maxHealth": 100,
            "resourceType": self.resource_type,
            "resourceId": self.kind.id,
            "depleted": self.looks_depleted,
            "harvestSkill": self.kind.skill,
            "requiredLevel": self.kind.level,
            "harvestTime": 3000,
            "harvestYield": [{"itemId": self.kind.item, "quantity": 1, "chance": 1}],
            "respawnTime": self.listed_respawn_ticks * 600,
        }

    @property
    def listed_respawn_ticks(self) -> int:
        """What a rock claims, and when it looks whole again, though it cannot be mined yet."""
        listed = {"ore_essence": 2, "ore_copper": 4, "ore_tin": 4, "ore_iron": 9, "ore_gold": 30}
        return listed.get(self.kind.id, self.kind.respawn_ticks)


@define(eq=False, kw_only=True)
class Mob(Entity):
    kind: facts.Mob
    health: int
    den: Tile
    """The centre of the places where it may spawn."""
    home: Tile
    """Where it last spawned."""
    hostile: bool
    state: str = "idle"
    target: Player | None = None
    move_seq: int = 0
    next_swing: float = 0
    life: Task | None = None

    def details(self) -> dict[str, object]:
        return self._vitals(self.health, self.state, self.target and self.target.id)

    def refreshed(self) -> bytes:
        self.version += 1
        x, z = self.tile[0] + 0.5, self.tile[1] + 0.5
        health, target = self.health, self.target and self.target.id
        return self._refresh(
            x, z, x, z, self.version, health, health, self.state, target, bool(target)
        )

    @cached_property
    def _refresh(self) -> Callable[..., bytes]:
        components = (f"{part}Component" for part in ("movement", "combat", "health", "visual"))
        properties = dict.fromkeys(components) | {
            "health": {"current": BLANK, "max": self.kind.health},
            "level": self.kind.level,
            "mobType": self.kind.id,
        }
        state = self._state((BLANK, HEIGHT, BLANK), BLANK, properties)
        changes = state | self._vitals(BLANK, BLANK, BLANK) | {"c": BLANK}
        return stencil("entityModified", id=self.id, changes=changes)

    def _vitals(self, health: object, state: object, target: object) -> dict[str, object]:
        return {
            "health": self.kind.health,  # the server never updates this one
            "maxHealth": self.kind.health,
            "model": f"asset://models/mobs/{self.kind.id}/{self.kind.id}.vrm",
            "mobType": self.kind.id,
            "level": self.kind.level,
            "currentHealth": health,
            "aiState": state,
            "targetPlayerId": target,
        }


@define(eq=False, kw_only=True)
class GroundItem(Entity):
    stack: Stack
    owner: str | None = None
    reserved_until: float = 0

    def details(self) -> dict[str, object]:
        item = item_facts(self.stack.item)
        return super().details() | {
            "itemId": item.id,
            "itemType": item.type,
            "quantity": self.stack.quantity,
            "value": item.value,
            "rarity": "common",
            "stackable": item.stackable,
        }


@define(eq=False, kw_only=True)
class Gravestone(Entity):
    owner: str
    stacks: list[Stack]
    despawn_time: float
    """In milliseconds of the wall clock."""

    def details(self) -> dict[str, object]:
        items = [
            {"id": f"{self.id}_{slot}", "itemId": s.item, "quantity": s.quantity, "slot": slot}
            for slot, s in enumerate(self.stacks)
        ]
        data = {
            "playerId": self.owner,
            "position": vector(self.position),
            "items": items,
            "itemCount": len(items),
            "despawnTime": self.despawn_time,
            "protectedFor": self.owner,
        }
        return super().details() | {"headstoneData": data, "lootItemCount": len(items)}

    def refreshed(self) -> bytes:
        """Unlike its first appearance, this does not say what is left."""
        self.version += 1
        changes = self._state(self.position, self.version, {}) | super().details()
        changes |= {"lootItemCount": len(self.stacks), "despawnTime": self.despawn_time}
        return packet("entityModified", id=self.id, changes=changes | {"playerId": self.owner})
