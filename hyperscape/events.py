"""What happens to one character. The world view derives these from packets."""

from attrs import field, frozen

from hyperscape.packets import Meaning
from hyperscape.tiles import Tile


@frozen
class Evicted:
    """The server removed our character but left the socket open."""


# Movement


@frozen
class MovementStarted:
    destination: Tile


@frozen
class Stepped:
    pass


@frozen
class MovementComplete:
    """Our current path has ended, which is not always where it was meant to."""

    tile: Tile


@frozen
class Located:
    """The server said where we stand."""


# The character


@frozen
class InventoryChanged:
    gained: dict[str, int] = field(factory=dict)
    lost: dict[str, int] = field(factory=dict)


@frozen
class EquipmentChanged:
    pass


@frozen
class XpGained:
    skill: str
    amount: int


@frozen
class Refused:
    meaning: Meaning
    text: str


# Resources and other entities


@frozen
class GatherStarted:
    pass


@frozen
class GatherRolled:
    hit: bool


@frozen
class ResourceDepleted:
    id: str


@frozen
class ResourceRespawned:
    id: str


@frozen
class ResourceMoved:
    id: str


@frozen
class EntitiesChanged:
    """Something appeared or vanished."""


# Interfaces


@frozen
class BankUpdated:
    pass


@frozen
class StoreOpened:
    pass


@frozen
class ShutOut:
    """The server closed the bank or store that we had open."""

    reason: str


@frozen
class QuestsUpdated:
    pass


@frozen
class QuestRead:
    """A quest's stages and counters have just been restated in full."""

    quest: str


# Combat


@frozen
class HealthChanged:
    pass


@frozen
class Struck:
    """A swing of ours, hit or miss."""


@frozen
class Attacked:
    """A swing at us, hit or miss."""


@frozen
class MobDied:
    id: str


@frozen
class MobRespawned:
    id: str


@frozen
class Died:
    pass


@frozen
class Respawned:
    pass


def is_progress(event: object) -> bool:
    """A step of our own, a gather roll, a blow of ours, or XP. Waiting and resting are not."""
    return isinstance(event, (Stepped, GatherRolled, Struck, XpGained))
