"""How a trial starts, and what a script can do besides sending packets, messages and waits."""

from collections.abc import Mapping
from enum import Enum, auto

from attrs import field, fields, frozen

from hyperscape.facts import TOOLS
from states import Settings

STARTER_TOOLS = {tool.id: 1 for tool in TOOLS.values() if not tool.tier}


@frozen(kw_only=True, repr=False)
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
    quests: str = "not_started"
    """The status of every quest."""
    absent: tuple[str, ...] = ()
    """Types or kinds of entity that are not there. The map still shows them."""
    is_new: bool = False
    """Whether the account has yet to make its character."""

    def __repr__(self) -> str:
        values = ((f.name, getattr(self, f.name)) for f in fields(Start))
        unusual = (f"{name}={v!r}" for name, v in values if v != getattr(Start(), name))
        return f"Start({', '.join(unusual)})"


@frozen
class Serve:
    """The stand-in server cooperates for so many beats: a packet, or a wait if it has none."""

    beats: int = 1


@frozen
class ServeUntil:
    """It cooperates until the agent's state contains this text, for so many beats at most."""

    state: str
    beats: int = 400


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


class Named(Enum):
    def __repr__(self) -> str:
        return str(self)


class Reply(Named):
    """The model answers the latest question, whether or not that is still in flight."""

    OFFERED = auto()
    PLAN = auto()  # several offers
    LATE = auto()  # to the question before
    INVENTED = auto()
    HALF_INVENTED = auto()
    FAILED = auto()


class Mishap(Named):
    """Something happens in the stand-in's world."""

    AMBUSH = auto()  # by a mob that can be beaten
    MAULING = auto()  # by one that cannot
    WOUND = auto()
    DEATH = auto()
    TELEPORT = auto()
    DEPLETION = auto()  # of the resource being worked
    REMOVAL = auto()  # of whatever was last asked for
    EARLIER_MOVE_ENDS = auto()
    STRANGERS_MOVE_ENDS = auto()
    WALL = auto()  # walks are ignored from now on, or no longer
