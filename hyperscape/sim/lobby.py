"""Signing in, entering the world and leaving it."""

import re
from collections import deque
from collections.abc import Callable

from attrs import define, field

from hyperscape.sim import combat, death
from hyperscape.sim.accounts import Account, Character, Registry
from hyperscape.sim.agenda import Task
from hyperscape.sim.player import Player
from hyperscape.sim.population import WorldMap
from hyperscape.sim.requests import Limiter, Request
from hyperscape.sim.wire import FACING, Hangup, packet
from hyperscape.sim.world import World

_AUTH_SECONDS = 30.0
_GRACE_SECONDS = 30.0
_COMBAT_LOGOUT_SECONDS = 10.0
_LOADING_SECONDS = 30.0


@define(eq=False)
class Link:
    id: int
    last_arrival: float = 0
    account: Account | None = None
    selected: str | None = None
    player: Player | None = None
    # A stall can bunch well-spaced requests. They are refused, but that is not the client's fault.
    as_sent: Limiter = field(factory=Limiter)
    as_handled: Limiter = field(factory=Limiter)
    goal: dict[str, object] | None = None
    thoughts: deque[object] = field(factory=lambda: deque(maxlen=50))


class Lobby:
    def __init__(self, world: World, registry: Registry, atlas: WorldMap) -> None:
        self.links: dict[int, Link] = {}
        self._world = world
        self._registry = registry
        self._atlas = atlas
        self._lingering: dict[str, tuple[Player, Task]] = {}  # by account
        self._held: set[Player] = set()  # by a link that the server thinks is alive
        self.handlers: dict[str, Callable[[Link, Account, Request], None]] = {
            "characterListRequest": self._list,
            "characterCreate": self._create,
            "characterSelected": self._select,
            "enterWorld": self._enter,
        }

    def greet(self, link: Link, token: str | None) -> None:
        def time_out() -> None:
            if link.account is None:
                self._refuse(link, "Authentication timeout")

        if token:
            self._sign_in(link, token)
        else:
            self._world.clock.later(_AUTH_SECONDS, time_out)

    def authenticate(self, link: Link, request: Request) -> None:
        if token := request.optional("authToken", str):
            self._send(link, "authResult", success=True)
            self._sign_in(link, token)
        else:
            self._refuse(link, "Missing authentication token")

    def hang_up(self, link: Link, hangup: Hangup, *, unnoticed_for: float = 0) -> None:
        if link.id in self.links:
            self._world.wire.outbox.append((link.id, hangup))
            self.lose(link, unnoticed_for=unnoticed_for)

    def lose(self, link: Link, *, unnoticed_for: float = 0) -> None:
        if self.links.pop(link.id, None) is None:
            return
        self._world.wire.forget(link.id)
        if player := link.player:
            player.link = None
            if unnoticed_for:
                self._world.clock.later(unnoticed_for, lambda: self._abandon(player))
            else:
                self._abandon(player)

    def _abandon(self, player: Player) -> None:
        self._held.discard(player)
        if not player.present:
            return
        clock, fighting = self._world.clock, player.in_combat
        death.respawn(player)
        player.stop_everything()
        if fighting:
            # Nothing cancels this, so it also removes a character that has logged in again.
            clock.later(_COMBAT_LOGOUT_SECONDS, lambda: self._remove(player.id))
        else:
            timer = clock.later(_GRACE_SECONDS, lambda: self._remove(player.id))
            self._lingering[player.account] = player, timer

    def _remove(self, character_id: str) -> None:
        if player := self._world.players.get(character_id):
            death.respawn(player)
            player.stop_everything()
            self._held.discard(player)
            if player.account in self._lingering and self._lingering[player.account][0] is player:
                self._lingering.pop(player.account)[1].live = False
            del self._world.players[character_id]
            self._world.remove(player)

    def _send(self, link: Link, name: str, /, **fields: object) -> None:
        if link.id in self.links:
            self._world.wire.to(link.id, packet(name, **fields))

    def _refuse(self, link: Link, error: str) -> None:
        self._send(link, "authResult", success=False, error=error)
        self.hang_up(link, Hangup(4001, error))

    def _sign_in(self, link: Link, token: str) -> None:
        world = self._world
        account = link.account = self._registry.sign_in(token)
        uptime = world.clock.now - world.started
        self._send(
            link,
            "snapshot",
            id=f"socket{link.id}",
            serverTime=uptime * 1000,
            worldTime=uptime,
            settings={},
            chat=[],
            entities=[],
            authToken=account.token,
            account={"accountId": account.id, "name": "Anonymous"},
            characters=_roster(account),
            worldMap=self._atlas,
        )
        world.wire.listen(link.id)

    def _list(self, link: Link, account: Account, _: Request) -> None:
        self._send(link, "characterList", characters=_roster(account))

    def _create(self, link: Link, account: Account, request: Request) -> None:
        name = re.sub(r"[^a-zA-Z0-9 ]", "", (request.optional("name", str) or "")[:50]).strip()
        character = self._registry.create(account, name if len(name) >= 3 else "Adventurer")
        self._send(link, "characterCreated", id=character.id, name=character.name)

    def _select(self, link: Link, _: Account, request: Request) -> None:
        link.selected = request.text("characterId")
        self._send(link, "characterSelected", characterId=link.selected)

    def _enter(self, link: Link, account: Account, request: Request) -> None:
        if link.player:
            return
        if account.id in self._lingering:
            self._reattach(link, *self._lingering.pop(account.id))  # whichever was asked for
            return
        characters = {character.id: character for character in account.characters}
        wanted = (
            request.optional("characterId", str) or link.selected or next(iter(characters), None)
        )
        if wanted is None:
            self._reject(link, "character_required", "Please create a character first.")
        elif wanted not in characters:
            advice = "Please select a valid character or create a new one."
            self._send(link, "showToast", message=f"Character not found. {advice}", type="error")
            self.hang_up(link, Hangup(4004, "Character not found"))
        elif self._world.players.get(wanted) in self._held:
            advice = "Please close the other session first."
            self._reject(
                link, "already_logged_in", f"Your character is already logged in. {advice}"
            )
        else:
            self._remove(wanted)
            self._log_in(link, account, characters[wanted])

    def _reject(self, link: Link, reason: str, message: str) -> None:
        self._send(link, "enterWorldRejected", reason=reason, message=message)

    def _seat(self, link: Link, player: Player) -> None:
        link.player, player.link, player.move_seq = player, link.id, 0
        self._held.add(player)
        player.place(player.tile)

    def _show_world(self, player: Player, *, but: Player | None = None) -> None:
        world = self._world
        for entity in world.entities.values():
            if entity is not but:
                world.wire.to(player.link, entity.added())
        for other in world.players.values():
            if other is not player and other.character.equipment:
                player.send("equipmentUpdated", playerId=other.id, equipment=other.worn())

    def _log_in(self, link: Link, account: Account, character: Character) -> None:
        world = self._world
        player = world.players[character.id] = Player.of(character, world, account.id, link.id)
        self._seat(link, player)
        combat.send_style(player, "attackStyleChanged", canChange=True)
        player.send("autoRetaliateChanged", enabled=character.retaliates)
        player.send_coins()
        player.send("prayerStateSync", playerId=player.id, points=1, maxPoints=1, active=[])
        world.entities[player.id] = player
        world.wire.to(link.id, player.added())
        world.wire.to_all(player.added(), but=link.id)
        self._show_world(player, but=player)
        changes = {"p": player.position, "q": FACING, "v": (0, 0, 0), "e": "idle"}
        player.send("entityModified", id=player.id, changes=changes)
        player.send_skills()
        player.send_skills()
        if character.slots:
            player.send_bag()
        player.show(combatLevel=player.combat_level)
        player.send_vitals()
        player.send_vitals()
        player.show(combatLevel=player.combat_level)
        player.send_bag(weigh=False)
        player.send("equipmentUpdated", playerId=player.id, equipment=player.worn())
        player.send("enterWorldApproved", characterId=player.id)
        player.send("friendsListSync", friends=[], requests=[], ignoreList=[])
        world.clock.later(_LOADING_SECONDS, lambda: finish_loading(player))

    def _reattach(self, link: Link, player: Player, removal: Task) -> None:
        removal.live = False
        self._seat(link, player)
        self._show_world(player)
        player.send("reconnected", characterId=player.id)
        player.send("enterWorldApproved", characterId=player.id)
        player.send_vitals()
        player.show(combatLevel=player.combat_level)
        player.show_equipment()
        player.send_bag()


def finish_loading(player: Player) -> None:
    if player.loading and player.present:
        player.loading = False
        player.show_changes(isLoading=False)


def _roster(account: Account) -> list[dict[str, object]]:
    plain = {"avatar": None, "wallet": None, "isAgent": False}
    return [{"id": c.id, "name": c.name, **plain} for c in account.characters]
