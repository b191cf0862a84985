"""Looking at a character from outside the game, and setting the scene for a test."""

from collections import Counter
from collections.abc import Callable, Mapping

from hyperscape.facts import BAG_SIZE, QUESTS, SKILLS
from hyperscape.sim.accounts import Character, Progress, QuestStatus
from hyperscape.sim.lobby import Link
from hyperscape.sim.player import Player
from hyperscape.sim.quests import status
from hyperscape.sim.terrain import Tile
from hyperscape.sim.wire import packet


class Puppet:
    """Mappings are read-only copies: assign a whole one. A connected client is told at once."""

    __slots__ = ("_character", "_find_link", "_find_player")

    def __init__(
        self,
        character: Character,
        find_player: Callable[[], Player | None],
        find_link: Callable[[], Link | None],
    ) -> None:
        self._character = character
        self._find_player = find_player
        self._find_link = find_link

    def _report(self, *reports: Callable[[Player], None]) -> None:
        if player := self._find_player():
            for report in reports:
                report(player)

    @property
    def id(self) -> str:
        return self._character.id

    @property
    def link(self) -> int | None:
        link = self._find_link()
        return link.id if link else None

    @property
    def goal(self) -> Mapping[str, object] | None:
        """The payload of the last `syncGoal` on the present connection."""
        link = self._find_link()
        return link.goal if link else None

    @property
    def thoughts(self) -> tuple[object, ...]:
        """The last 50 on the present connection, oldest first."""
        link = self._find_link()
        return tuple(link.thoughts) if link else ()

    @property
    def tile(self) -> Tile:
        return self._character.tile

    @tile.setter
    def tile(self, tile: Tile) -> None:
        self._character.tile = tile
        self._report(_teleport)

    @property
    def health(self) -> int:
        return self._character.health

    @health.setter
    def health(self, health: int) -> None:
        if health < 1:
            raise ValueError("health must be 1 or more: `SimServer.kill` kills")
        self._character.health = health
        self._report(Player.send_vitals)

    @property
    def coins(self) -> int:
        return self._character.coins

    @coins.setter
    def coins(self, coins: int) -> None:
        self._character.coins = coins
        self._report(Player.send_coins, Player.send_bag)

    @property
    def bag(self) -> Mapping[str, int]:
        held: Counter[str] = Counter()
        for stack in self._character.slots.values():
            held[stack.item] += stack.quantity
        return frozendict(held)

    @bag.setter
    def bag(self, items: Mapping[str, int]) -> None:
        packed = Character("", "")
        for item, quantity in items.items():
            if not packed.fits(item, quantity):
                raise ValueError(f"{quantity} {item} would overfill the {BAG_SIZE} slots")
            packed.add(item, quantity)
        self._character.slots = packed.slots
        self._report(Player.send_bag)

    @property
    def equipment(self) -> Mapping[str, str]:
        """Item ids by slot."""
        return frozendict(self._character.equipment)

    @equipment.setter
    def equipment(self, items: Mapping[str, str]) -> None:
        self._character.equipment = dict(items)
        self._report(Player.show_equipment)

    @property
    def bank(self) -> Mapping[str, int]:
        return frozendict(self._character.bank)

    @bank.setter
    def bank(self, items: Mapping[str, int]) -> None:
        self._character.bank = dict(items)

    @property
    def xp(self) -> Mapping[str, int]:
        """Assigning changes only the skills named."""
        return frozendict(self._character.xp)

    @xp.setter
    def xp(self, xp: Mapping[str, int]) -> None:
        if unknown := set(xp).difference(SKILLS):
            raise ValueError(f"no such skill: {', '.join(sorted(unknown))}")
        self._character.xp.update(xp)
        self._report(Player.send_skills)

    @property
    def quests(self) -> Mapping[str, QuestStatus]:
        """Assigning changes only the quests named, and grants nothing."""
        return frozendict({quest: status(self._character, quest) for quest in QUESTS})

    @quests.setter
    def quests(self, statuses: Mapping[str, QuestStatus]) -> None:
        for quest, state in statuses.items():
            stages = QUESTS[quest].stages
            if state == "not_started":
                self._character.quests.pop(quest, None)
            elif state == "in_progress":
                self._character.quests[quest] = Progress()
            else:
                counts = {"kills" if s.type == "kill" else s.target: s.count for s in stages}
                self._character.quests[quest] = Progress(state, len(stages) - 1, counts)


def _teleport(player: Player) -> None:
    player.stop("walking")
    player.place(player.character.tile)
    player.world.wire.to_all(packet("playerTeleport", playerId=player.id, position=player.position))
    player.show_changes(p=player.position, v=(0, 0, 0), e="idle")
