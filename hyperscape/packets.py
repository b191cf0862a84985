"""What the server says, typed and cleaned of the differences between shapes and versions.

A packet depends on its frame alone, never on who received it, so bots may share one.
"""

from enum import StrEnum

from attrs import field, frozen

from hyperscape.tiles import Tile


class Packet:
    __slots__ = ()


@frozen
class Stack:
    item: str
    quantity: int
    slot: int = 0


@frozen
class Entity:
    """Anything that stands in the world."""

    id: str
    type: str  # player, resource, npc, mob, item, headstone, fire, bank, furnace, anvil, range
    tile: Tile
    kind: str = ""  # tree_oak, torvin, goblin; an item's id; a headstone's owner
    skill: str = ""  # the rest describe resources, apart from `health`
    level: int = 1
    yields: tuple[str, ...] = ()
    depleted: bool = False
    health: int = 1


@frozen
class Place:
    """Where the world map, or memory, says that something stands. It may not be there."""

    type: str  # as for an entity, or town
    kind: str
    tile: Tile


@frozen
class Character:
    id: str
    name: str


@frozen
class Stage:
    id: str
    type: str  # dialogue, gather, interact, kill
    target: str = ""
    count: int = 0


# Logging in


@frozen
class Welcome(Packet):
    """The snapshot, held back until the server's version is known. It carries no token."""

    version: str
    characters: tuple[Character, ...] = ()
    places: tuple[Place, ...] = ()


@frozen
class LoginRefused(Packet):
    """Trying again would not help: a stale token, a ban, a version that we cannot speak."""

    reason: str


@frozen
class CharacterCreated(Packet):
    character: Character


@frozen
class EntryApproved(Packet):
    character: str


@frozen
class EntryRejected(Packet):
    reason: str


# Entities


@frozen
class EntitiesAdded(Packet):
    """Also a fire that has caught."""

    entities: tuple[Entity, ...]


@frozen
class EntityModified(Packet):
    """A field is None when the packet does not mention it."""

    id: str
    tile: Tile | None = None
    health: int | None = None  # a mob's; 0 when it is dead


@frozen
class EntityRemoved(Packet):
    """Also a fire that has gone out."""

    id: str


@frozen
class ResourceChanged(Packet):
    id: str
    depleted: bool


@frozen
class SpotMoved(Packet):
    id: str
    tile: Tile


# Movement


@frozen
class MoveStarted(Packet):
    id: str
    sequence: int
    start: Tile
    end: Tile  # the path's last tile
    destination: Tile  # what was asked for
    continuation: bool = False


@frozen
class MoveStepped(Packet):
    id: str
    sequence: int
    tile: Tile


@frozen
class MoveEnded(Packet):
    id: str
    sequence: int
    tile: Tile


@frozen
class Teleported(Packet):
    """Also a respawn."""

    id: str
    tile: Tile


# The character


@frozen
class InventoryListed(Packet):
    stacks: tuple[Stack, ...]
    coins: int


@frozen
class CoinsCounted(Packet):
    coins: int


@frozen
class EquipmentListed(Packet):
    id: str
    worn: dict[str, str] = field(factory=dict)  # slot: item, without the empty slots


@frozen
class SkillsListed(Packet):
    """From `skillsUpdated` and `playerState`."""

    xp: dict[str, int]


@frozen
class XpDropped(Packet):
    skill: str
    gained: int
    total: int
    tile: Tile


@frozen
class HealthReported(Packet):
    health: int
    maximum: int
    alive: bool = True


@frozen
class StyleChanged(Packet):
    style: str


@frozen
class DamageDealt(Packet):
    attacker: str
    target: str
    damage: int


class Meaning(StrEnum):
    """What a message to this player says, as far as a bot cares."""

    GATHER_STARTED = "gather started"
    GATHER_MISSED = "gather missed"
    GATHER_HIT = "gather hit"
    DEPLETED = "depleted"
    OUT_OF_REACH = "out of reach"  # move closer; standing on it; not found; the spot has moved
    UNQUALIFIED = "unqualified"  # a level, a tool or materials are lacking
    BAG_FULL = "bag full"
    STRUCK = "struck"  # "You hit ...", which is never dropped
    WOUNDED = "wounded"  # "... hits you", likewise
    ERROR = "error"  # any other error


@frozen
class Notice(Packet):
    """A system message, or an error toast addressed to this player."""

    meaning: Meaning
    text: str


# Interfaces


@frozen
class BankListed(Packet):
    stacks: tuple[Stack, ...]


@frozen
class StoreListed(Packet):
    store: str
    prices: dict[str, int]  # of what is in stock


@frozen
class InterfaceClosed(Packet):
    interface: str  # bank, store
    reason: str


# Quests


@frozen
class QuestsListed(Packet):
    statuses: dict[str, str]


@frozen
class QuestDetailed(Packet):
    quest: str
    status: str
    stage: str
    progress: dict[str, int]
    stages: tuple[Stage, ...]


@frozen
class QuestStarted(Packet):
    quest: str


@frozen
class QuestProgressed(Packet):
    quest: str
    stage: str
    progress: dict[str, int]


@frozen
class QuestCompleted(Packet):
    quest: str


# The dashboard


@frozen
class DashboardOrder(Packet):
    action: str  # goal, stop, resume, unlock
    goal: str = ""
