"""What outlives a connection and a restart: accounts and their characters."""

import string
from random import Random
from typing import Any, Literal

import cattrs
from attrs import define, field

from hyperscape.facts import BAG_SIZE, ITEMS, SKILLS, Item, level_for_xp
from hyperscape.sim.layout import SPAWN
from hyperscape.sim.terrain import Tile

QuestStatus = Literal["not_started", "in_progress", "ready_to_complete", "completed"]

_FORMAT = 1
_converter = cattrs.Converter(unstruct_collection_overrides={tuple: list})


def random_id(dice: Random) -> str:
    return "".join(dice.choices(string.ascii_letters + string.digits, k=10))


def item_facts(item: str) -> Item:
    return ITEMS.get(item) or Item(item, item, "misc", 0, 0)


@define
class Stack:
    item: str
    quantity: int = 1


@define
class Progress:
    status: QuestStatus = "in_progress"
    stage: int = 0
    counts: dict[str, int] = field(factory=dict)


@define
class Character:
    id: str
    name: str
    tile: Tile = SPAWN
    health: int = 10
    coins: int = 0
    xp: dict[str, int] = field(factory=lambda: dict.fromkeys(SKILLS, 0) | {"constitution": 1154})
    slots: dict[int, Stack] = field(factory=dict)
    equipment: dict[str, str] = field(factory=dict)
    bank: dict[str, int] = field(factory=dict)
    quests: dict[str, Progress] = field(factory=dict)
    style: str = "accurate"
    retaliates: bool = True

    @property
    def free_slots(self) -> int:
        return BAG_SIZE - len(self.slots)

    def level(self, skill: str) -> int:
        return level_for_xp(self.xp[skill])

    def count(self, item: str) -> int:
        return sum(stack.quantity for stack in self.slots.values() if stack.item == item)

    def holds(self, item: str, slot: int) -> bool:
        return slot in self.slots and self.slots[slot].item == item

    def fits(self, item: str, quantity: int = 1) -> bool:
        if item_facts(item).stackable:
            return self.free_slots > 0 or self.count(item) > 0
        return quantity <= self.free_slots

    def add(self, item: str, quantity: int = 1) -> None:
        """Into the lowest free slots. It must fit."""
        free = (slot for slot in range(BAG_SIZE) if slot not in self.slots)
        if not item_facts(item).stackable:
            for _ in range(quantity):
                self.slots[next(free)] = Stack(item)
        elif stack := next((s for s in self.slots.values() if s.item == item), None):
            stack.quantity += quantity
        else:
            self.slots[next(free)] = Stack(item, quantity)

    def remove(self, item: str, quantity: int = 1, slot: int | None = None) -> None:
        """Up to this many, from the given slot or else from the lowest."""
        for at in sorted(self.slots) if slot is None else [slot]:
            if quantity and self.holds(item, at):
                taken = min(quantity, self.slots[at].quantity)
                quantity -= taken
                self.slots[at].quantity -= taken
                if not self.slots[at].quantity:
                    del self.slots[at]


@define
class Account:
    id: str
    token: str = field(repr=False)
    characters: list[Character] = field(factory=list)


class Registry:
    def __init__(self, saved: object, dice: Random) -> None:
        self._dice = dice
        self._by_token = {account.token: account for account in _load(saved)}
        self._characters = [c for account in self._by_token.values() for c in account.characters]
        self._ids = {owner.id for owner in self._by_token.values()}
        self._ids.update(character.id for character in self._characters)
        self._prepared: dict[str, Character] = {}

    def save(self) -> dict[str, Any]:
        accounts = _converter.unstructure(list(self._by_token.values()), list[Account])
        return {"version": _FORMAT, "accounts": accounts}

    def new_id(self) -> str:
        while (fresh := random_id(self._dice)) in self._ids:
            pass  # a restored server has used the same seed before
        self._ids.add(fresh)
        return fresh

    def sign_in(self, token: str) -> Account:
        """Any token that is not known, a stale one too, silently gets a new account."""
        if token not in self._by_token:
            owner = self.new_id()
            token = f"simulated.{owner}.{random_id(self._dice)}"
            self._by_token[token] = Account(owner, token)
        return self._by_token[token]

    def create(self, account: Account, name: str) -> Character:
        character = self._prepared.pop(name, None) or Character(self.new_id(), name)
        account.characters.append(character)
        self._characters.append(character)
        return character

    def find(self, name: str) -> Character | None:
        """The newest character of that name or id."""
        return next((c for c in reversed(self._characters) if name in (c.name, c.id)), None)

    def prepare(self, name: str) -> Character:
        """The character that the next request to create this name will get."""
        if name not in self._prepared:
            self._prepared[name] = Character(self.new_id(), name)
        return self._prepared[name]


def _load(saved: object) -> list[Account]:
    if saved is None:
        return []
    if not isinstance(saved, dict) or saved.get("version") != _FORMAT:
        raise ValueError(f"the simulator's saved accounts are not in format {_FORMAT}")
    try:
        return _converter.structure(saved["accounts"], list[Account])
    except cattrs.BaseValidationError, KeyError, TypeError:
        raise ValueError("the simulator's saved accounts are damaged") from None
