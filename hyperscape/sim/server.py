"""The simulated server, as its users see it."""

from itertools import count
from random import Random
from typing import Any

from hyperscape.codec import CodecError, decode
from hyperscape.facts import TICK
from hyperscape.sim import combat, death, gathering
from hyperscape.sim.accounts import Registry
from hyperscape.sim.agenda import Script, once
from hyperscape.sim.dispatch import dispatch
from hyperscape.sim.entities import Gravestone, Node
from hyperscape.sim.faults import Faults
from hyperscape.sim.layout import CENTRAL_HAVEN, Layout, spoiled
from hyperscape.sim.lobby import Link, Lobby
from hyperscape.sim.player import Player
from hyperscape.sim.population import add_competitors, populate
from hyperscape.sim.stage import Puppet
from hyperscape.sim.wire import BLANK, TABLE, Hangup, PacketFilter, Wire, stencil
from hyperscape.sim.world import Violations, World

EPOCH = 1_772_064_000.0  # 2026-02-26, the date of the server that this one follows

_LATENCY = 0.02, 0.04  # there and back, all spent on the way in
_HEARTBEAT_SECONDS = 5.0
_BROKEN = 1006
_WORLD_TIME = stencil("worldTimeSync", worldTime=BLANK)
_RTT = stencil("rtt", rtt=30)()


class SimServer:
    """The February server, in virtual time and without I/O. Times are seconds from 0.

    The same seed and the same frames at the same times give the same answers, however often
    `advance` is called in between.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        faults: bool | Faults = False,
        accounts: object = None,
        epoch: float = EPOCH,
        layout: Layout = CENTRAL_HAVEN,
        nearby_copies: int = 1,  # the May server's uWebSockets transport sends 9
    ) -> None:
        if isinstance(faults, bool):
            faults = Faults.all() if faults else Faults()
        self.faults = faults
        self.epoch = epoch
        self.layout = spoiled(layout, faults, Random(f"layout {seed}"))
        self.violations = Violations()
        """By kind: `rate_limit`, `repeat`, `malformed`, `anti_cheat`, `error`, `item_lost` and
        `unfair`. `violations.recent` says what they were."""
        self.ignore: PacketFilter | None = None
        """Set it to pick requests that will have no effect."""
        self._dice = Random(f"game {seed}")
        self._luck = Random(f"network {seed}")
        self._registry = Registry(accounts, Random(f"accounts {seed}"))
        self._wire = Wire(faults, self._luck, nearby_copies)
        self._link_ids = count(1)
        self._down_until = 0.0
        self._boot(0.0)

    @property
    def lose(self) -> PacketFilter | None:
        """Set it to pick packets that no client will get."""
        return self._wire.lose

    @lose.setter
    def lose(self, chosen: PacketFilter | None) -> None:
        self._wire.lose = chosen

    # The network.

    def connect(self, token: str | None, now: float) -> int:
        """Opens a link. The token is the URL's `authToken`."""
        link, lobby = Link(next(self._link_ids)), self._lobby
        lobby.links[link.id] = link

        def answer() -> None:
            if self._world.clock.now < self._down_until:
                lobby.hang_up(link, Hangup(_BROKEN, "the server is down"))
            elif link.id in lobby.links:
                lobby.greet(link, token)

        self._carry(link, now, once(answer))
        if self.faults.disconnects:
            self._world.clock.start(self._fraying(link), at=now)
        return link.id

    def receive(self, link: int, frame: bytes, now: float) -> None:
        """A frame from a client. One that cannot be read, or whose link is closed, is dropped."""
        if sender := self._lobby.links.get(link):
            self._carry(sender, now, once(lambda: self._handle(sender, frame, now)))

    def disconnect(self, link: int, now: float) -> None:
        """The client has closed its end. What it sent before still arrives."""
        if closed := self._lobby.links.get(link):
            self._carry(closed, now, once(lambda: self._lobby.lose(closed)))

    @property
    def next_deadline(self) -> float:
        """The time before which `advance` has nothing to give."""
        clock = self._world.clock
        return clock.now if self._wire.outbox else clock.next_due

    def advance(self, now: float) -> list[tuple[int, bytes | Hangup]]:
        """Runs until `now`, and gives what is due for delivery, in order, each with its link."""
        world = None
        while world is not self._world:  # a restart replaces it
            world = self._world
            world.clock.run_until(now)
        due, self._wire.outbox = self._wire.outbox, []
        return due

    def accounts(self) -> dict[str, Any]:
        """Accounts with their tokens and characters, as JSON data for `accounts=`."""
        return self._registry.save()

    # Setting the scene. These act at the time of the last `advance`.

    def character(self, name: str) -> Puppet:
        """By name or id. An unknown name prepares the character that a client will create."""
        character = self._registry.find(name) or self._registry.prepare(name)

        def player() -> Player | None:
            return self._world.players.get(character.id)

        def link() -> Link | None:
            found = player()
            return self._lobby.links.get(found.link) if found and found.link else None

        return Puppet(character, player, link)

    def kill(self, name: str) -> None:
        if (player := self._player(name)).alive:
            combat.slay(player)

    def dashboard(self, name: str, payload: dict[str, object]) -> None:
        """An operator's order, such as `{"stop": True}` or `{"goalId": "mining"}`."""
        self._player(name).send("goalOverride", **{"source": "dashboard"} | payload)

    def deplete(self, resource_id: str) -> None:
        """Uses up a tree or a rock, as another player might."""
        node = self._world.find(resource_id, Node)
        if node is None:
            raise LookupError(f"no resource has the id {resource_id!r}")
        if node.available:
            gathering.deplete(self._world, node)

    def drop(self, link: int, *, unnoticed_for: float = 0) -> None:
        """Breaks a link. Until the server notices, the character is `already_logged_in`."""
        if broken := self._lobby.links.get(link):
            hangup = Hangup(_BROKEN, "the connection was lost")
            self._lobby.hang_up(broken, hangup, unnoticed_for=unnoticed_for)

    def restart(self, *, downtime: float = 20.0) -> None:
        """Characters and gravestones survive it. NPCs get new ids and the fishing spots move."""
        old = self._world
        for link in list(self._lobby.links.values()):
            self._lobby.hang_up(link, Hangup(_BROKEN, "the server is restarting"))
        for player in old.players.values():
            death.respawn(player)
        old.clock.clear()
        self._down_until = old.clock.now + downtime
        self._boot(old.clock.now)
        for stone in old.every(Gravestone):
            if stone.stacks:
                death.erect(self._world, stone)

    def _player(self, name: str) -> Player:
        character = self._registry.find(name)
        if character is None or character.id not in self._world.players:
            raise LookupError(f"no character called {name!r} is in the world")
        return self._world.players[character.id]

    # The works.

    def _boot(self, now: float) -> None:
        world = self._world = World(
            layout=self.layout,
            wire=self._wire,
            dice=self._dice,
            violations=self.violations,
            epoch=self.epoch,
            now=now,
        )
        self._lobby = Lobby(world, self._registry, populate(world))
        world.clock.start(self._heartbeat(), at=now + _HEARTBEAT_SECONDS)
        if self.faults.competitors:
            add_competitors(world)
        if self.faults.slow_ticks:
            world.clock.start(self._straining(), at=now)
        if self.faults.restarts:
            uptime = 120 + self._luck.expovariate(1 / 7200)
            world.clock.later(uptime, lambda: self.restart(downtime=self._luck.uniform(20, 60)))

    def _carry(self, link: Link, now: float, arrival: Script) -> None:
        clock = self._world.clock
        link.last_arrival = max(link.last_arrival, clock.now, now + self._luck.uniform(*_LATENCY))
        clock.start(arrival, at=link.last_arrival)

    def _handle(self, link: Link, frame: bytes, sent: float) -> None:
        if link.id not in self._lobby.links:
            return
        try:
            packet_id, payload = decode(frame)
            name = TABLE.names[packet_id]
        except CodecError, IndexError:
            self._world.violate("malformed", "a client", "a frame that is no known packet")
            return
        if self.ignore and self.ignore(name, payload):
            return
        if self.faults.ignored_requests and link.player and self._luck.random() < 0.02:
            return
        try:
            dispatch(self._world, self._lobby, link, name, payload, sent)
        except CodecError:
            self._world.violate("malformed", "a client", f"{name}: it cannot be sent back")

    def _heartbeat(self) -> Script:
        world = self._world
        while True:
            self._wire.to_all(_WORLD_TIME(world.clock.now - world.started))
            for link in self._lobby.links.values():
                if link.account:
                    self._wire.to(link.id, _RTT)
            yield _HEARTBEAT_SECONDS

    def _straining(self) -> Script:
        world, luck = self._world, self._luck
        while True:
            yield luck.expovariate(1 / 150)
            if luck.random() < 0.5:
                frozen = luck.random() < 0.1
                stall = luck.uniform(10, 35) if frozen else luck.uniform(0.7, 3)
                world.clock.stalled_until = world.clock.now + stall
            else:
                world.tick_seconds = luck.uniform(1, 2)
                yield luck.uniform(5, 30)
                world.tick_seconds = TICK

    def _fraying(self, link: Link) -> Script:
        # In steps, so that a closed link is not kept in memory for its whole lifetime.
        while link.id in self._lobby.links:
            yield self._luck.uniform(0, 120)
            if self._luck.random() < 1 / 30:
                self.drop(link.id, unnoticed_for=self._luck.choice((0, 0, 0, 15)))
