"""What passes between the agent and its host, apart from the game's packets and requests."""

from enum import StrEnum

from attrs import frozen

from states.goal import Goal, Offer

# From the host


@frozen
class Disconnected:
    """The socket closed, or could not be opened."""

    reason: str
    code: int | None = None


@frozen
class Order:
    """Replaces the current goal, or with `queue` follows the other orders."""

    goal: Goal
    queue: bool = False
    ticket: int = 0
    """Any number; it comes back in `GoalEnded`."""


@frozen
class Cancel:
    """Drop the order with this ticket, or with None every goal."""

    ticket: int | None = None


@frozen
class Pause:
    pass


@frozen
class Resume:
    pass


class Trigger:
    """An event that makes the next three ticks fast."""

    __slots__ = ()


@frozen
class Hurry(Trigger):
    """Asks for fast ticks."""


@frozen
class Answer:
    """A chooser's reply: ids of offers, in order. With none, `reason` says what went wrong."""

    plan: tuple[str, ...]
    reason: str = ""
    tokens: int = 0
    calls: int = 1
    """Model calls that it took: 0 if the chooser did not even try."""


@frozen
class Answered:
    question: int
    answer: Answer


# Raised inside the chart


@frozen
class Tick:
    pass


@frozen
class Arrived(Trigger):
    pass


@frozen
class GoalChanged(Trigger):
    pass


@frozen
class TargetDepleted(Trigger):
    pass


# To the host


@frozen
class Connect:
    pass


@frozen
class Disconnect:
    pass


@frozen
class Question:
    """Everything that a chooser is told. None of it is text that a player wrote."""

    id: int
    offers: tuple[Offer, ...]
    situation: str
    directive: str = ""
    time: float = 0.0
    """When it was asked, on the bot's clock. The bots of a fleet share one."""


@frozen
class Ask:
    question: Question


@frozen
class CancelAsk:
    question: int


class Report:
    """News for people. A host may ignore it."""

    __slots__ = ()


class Decider(StrEnum):
    GUARD = "guard"
    MODEL = "model"
    RULES = "rules"


@frozen
class Decided(Report):
    by: Decider
    choice: str
    reason: str
    """The guard's name, the model's words, or why the rules answered."""
    calls: int = 0
    tokens: int = 0
    latency: float = 0.0
    question: int | None = None


class Outcome(StrEnum):
    DONE = "done"
    FAILED = "failed"
    SHELVED = "shelved"  # a failed order, which will be tried again
    CANCELLED = "cancelled"


@frozen
class GoalEnded(Report):
    goal: Goal
    outcome: Outcome
    reason: str = ""
    ticket: int = 0


@frozen
class Trouble(Report):
    """Something went wrong, and the agent is dealing with it."""

    text: str


@frozen
class GaveUp(Report):
    """The server will not have us, and retrying would not help."""

    reason: str
