"""How a trial starts, and what a script can do besides sending packets, messages and waits."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from attrs import field, frozen, validators

from hyperscape.facts import TOOLS
from hyperscape.view.quests import COMPLETED, IN_PROGRESS, NOT_STARTED, READY
from states import Settings

QUEST_STATUSES = (NOT_STARTED, COMPLETED, IN_PROGRESS, READY)
STARTER_TOOLS = {tool.id: 1 for tool in TOOLS.values() if not tool.tier}


@frozen(kw_only=True)
class Start:
    """The character and the world that a trial begins with."""

    settings: Settings = field(factory=Settings)
    tools: Mapping[str, int] = STARTER_TOOLS
    bag: Mapping[str, int] = field(factory=dict)
    """What it carries besides its tools."""
    bank: Mapping[str, int] = field(factory=dict)
    coins: int = 0
    level: int = 1
    """In every skill."""
    health: int = 10
    quests: str = field(default=NOT_STARTED, validator=validators.in_(QUEST_STATUSES))
    """The status of every quest."""
    absent: tuple[str, ...] = field(default=(), validator=validators.instance_of(tuple))
    """Types or kinds of entity that are not there. The map still shows them."""
    is_new: bool = False
    """Whether the account has yet to make its character."""


class Scenario(NamedTuple):
    start: Start
    script: tuple[object, ...]


@frozen
class Serve:
    """The stand-in server cooperates for so many beats: a packet, or a wait if it has none."""

    beats: int = 1
    until: str | None = None
    """It stops sooner if the agent's state contains this text."""


@frozen
class ServeUntil:
    """It cooperates until the agent's state contains this text. It is an error if it never does."""

    state: str


@frozen
class Stall:
    """Nothing arrives until a deadline has moved the agent on."""


@frozen
class Lose:
    """It cooperates for so many beats, and nothing that it says arrives."""

    beats: int = 1


@frozen
class Repeat:
    """A packet arrives again: the last one, or one from further back."""

    back: int = 0


@frozen
class Give:
    """Items appear in the bag, or with a negative count vanish from it."""

    item: str
    count: int = 1


class Reply(Enum):
    """The model answers the latest question, whether or not that is still in flight."""

    OFFERED = auto()
    PLAN = auto()  # several offers
    LATE = auto()  # to the question before
    INVENTED = auto()
    HALF_INVENTED = auto()
    FAILED = auto()


class Mishap(Enum):
    """Something happens in the stand-in's world."""

    AMBUSH = auto()  # by a mob that can be beaten
    MAULING = auto()  # by one that cannot
    WOUND = auto()
    DEATH = auto()
    TELEPORT = auto()
    DEPLETION = auto()  # of the resource being worked
    RESPAWN = auto()  # of every resource and mob
    DRIFT = auto()  # of the resource being worked, to another tile
    REFUSAL = auto()  # to go on with the gathering, the bank or the store
    REMOVAL = auto()  # of whatever was last asked for
    EARLIER_MOVE_ENDS = auto()
    STRANGERS_MOVE_ENDS = auto()
    DAWDLE = auto()  # steps come, and lead nowhere
    WALL = auto()  # walks are ignored from now on, or no longer
