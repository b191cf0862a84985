"""What a character can ask of the server. A request is never success: watch for its effect."""

from attrs import frozen

from hyperscape.tiles import Tile


class Request:
    __slots__ = ()


# Logging in


@frozen
class CreateCharacter(Request):
    name: str


@frozen
class EnterWorld(Request):
    character: str


@frozen
class ReportReady(Request):
    pass


# Moving and working


@frozen
class Walk(Request):
    """Always at a run, which costs nothing."""

    to: Tile


@frozen
class Stop(Request):
    """Ends a walk or a gather. The answer says where the character stands."""


@frozen
class Harvest(Request):
    """The server walks the character to the resource, and it gathers until something stops it."""

    resource: str


@frozen
class LightFire(Request):
    logs: str
    logs_slot: int
    tinderbox_slot: int


@frozen
class Cook(Request):
    """Cooks all the raw food in the bag."""

    source: str
    tile: Tile


@frozen
class Smelt(Request):
    bar: str
    furnace: str
    quantity: int


@frozen
class Smith(Request):
    product: str
    anvil: str
    quantity: int


# Items


@frozen
class PickUp(Request):
    entity: str


@frozen
class Equip(Request):
    item: str
    slot: int


@frozen
class Eat(Request):
    item: str
    slot: int


@frozen
class RubLamp(Request):
    item: str
    slot: int
    skill: str
    xp: int


# Banks and stores


@frozen
class OpenBank(Request):
    bank: str


@frozen
class DepositAll(Request):
    pass


@frozen
class Withdraw(Request):
    item: str
    quantity: int


@frozen
class CloseBank(Request):
    pass


@frozen
class OpenStore(Request):
    store: str
    keeper: str
    keeper_entity: str


@frozen
class Buy(Request):
    store: str
    item: str
    quantity: int


@frozen
class Sell(Request):
    store: str
    item: str
    quantity: int


@frozen
class CloseStore(Request):
    store: str


# Quests


@frozen
class ListQuests(Request):
    pass


@frozen
class DetailQuest(Request):
    quest: str


@frozen
class AcceptQuest(Request):
    quest: str


@frozen
class CompleteQuest(Request):
    quest: str


# Combat and death


@frozen
class Attack(Request):
    mob: str


@frozen
class SetStyle(Request):
    style: str


@frozen
class SetRetaliation(Request):
    enabled: bool


@frozen
class Respawn(Request):
    pass


@frozen
class LootGravestone(Request):
    gravestone: str
    owner: str


# The dashboard


@frozen
class GoalCard:
    """A goal as the dashboard shows it. Choosing one there sends its `id` back."""

    id: str
    type: str
    description: str
    priority: int
    reason: str = ""
    progress: int = 0
    target: int = 1
    ordered: bool = False
    started: float = 0.0  # on the bot's clock


@frozen
class ShowGoal(Request):
    character: str
    goal: GoalCard | None
    available: tuple[GoalCard, ...] = ()


@frozen
class ShowThought(Request):
    character: str
    text: str
