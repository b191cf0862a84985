"""Folds packets into one picture of the world, and says what changed."""

import math
from collections import Counter
from collections.abc import Sequence

from attrs import frozen

from hyperscape import events, packets, requests
from hyperscape.facts import level_for_xp
from hyperscape.packets import Character, Entity, Meaning, Packet
from hyperscape.tiles import Tile
from hyperscape.view.bag import Bag, totals
from hyperscape.view.bounded import merge
from hyperscape.view.motion import Motion
from hyperscape.view.quests import QuestLog
from hyperscape.view.surroundings import Surroundings

Events = Sequence[object]

SAME_FIGHT_SECONDS = 10.0
"""A wound this soon after a blow is put down to the same attacker."""

_NOTICES: dict[Meaning, object] = {
    Meaning.GATHER_STARTED: events.GatherStarted(),
    Meaning.GATHER_MISSED: events.GatherRolled(hit=False),
    Meaning.GATHER_HIT: events.GatherRolled(hit=True),
    Meaning.STRUCK: events.Struck(),
}


@frozen
class Grave:
    """Where our things fell."""

    tile: Tile
    since: float


@frozen
class Blow:
    """The last swing at us."""

    attacker: str = ""
    time: float = -math.inf
    tile: Tile = Tile(0, 0)  # noqa: RUF009 (a tuple)


class WorldView:
    def __init__(self) -> None:
        self.version = ""
        self.characters: tuple[Character, ...] = ()
        self.me = ""
        self.motion = Motion()
        self.around = Surroundings()
        self.quests = QuestLog()
        self.bag = Bag()
        self.bag_known = False
        self.worn: dict[str, str] = {}
        self.coins = 0
        self.xp: dict[str, int] = {}
        self.health = self.max_health = 0
        self.alive = True
        self.style = ""
        self.bank: Counter[str] | None = None
        """As last seen; None until then."""
        self.bank_checked = False
        """Whether it was seen on this connection, and after our last deposit or withdrawal."""
        self.prices: dict[str, int] = {}
        self.grave: Grave | None = None
        self.blow = Blow()
        self._interface = ""
        self._equipping = ""  # a weapon that is taken to be in hand if it leaves the bag
        self._entered = False

    @property
    def tile(self) -> Tile:
        return self.motion.tile

    def level(self, skill: str) -> int:
        return level_for_xp(self.xp.get(skill, 0))

    def carries(self, item: str) -> bool:
        return item in self.bag or item in self.worn.values()

    def owned(self) -> Counter[str]:
        """Everything in the bag and in the bank as last seen."""
        return self.bag.counts + (self.bank or Counter())

    def note(self, request: requests.Request) -> None:
        """Learn of a request that we have sent."""
        match request:
            case requests.Walk():
                self.motion.requested = request.to
            case requests.Stop():
                self.motion.halt()
            case requests.EnterWorld():
                self.me = request.character
            case requests.CloseBank() | requests.CloseStore():
                self._interface = ""
            case requests.Equip():
                self._equipping = request.item
            case requests.OpenBank():
                self._interface = "bank"
            case requests.DepositAll() | requests.Withdraw():
                self.bank_checked, self._equipping = False, ""
            case requests.OpenStore():
                self._interface = "store"

    def apply(self, packet: Packet, now: float) -> Events:
        """Take in one packet. Those about logging in and the dashboard are their own event."""
        match packet:
            case packets.EntityModified():
                return self._modify(packet)
            case packets.MoveEnded() if packet.id != self.me:
                return self._move(packet.id, packet.tile)
            case packets.MoveEnded() | packets.MoveStepped():
                return self.motion.advance(packet) if packet.id == self.me else ()
            case packets.MoveStarted():
                return self.motion.start(packet) if packet.id == self.me else ()
            case packets.Notice(meaning=Meaning.WOUNDED):
                return ()  # the health report says it too
            case packets.Notice(meaning=meaning):
                return (_NOTICES.get(meaning) or events.Refused(meaning, packet.text),)
        # Each part gives None for a packet that is not its business.
        for part in (self._character, self._entities, self._interfaces, self.quests.apply):
            if (happened := part(packet, now)) is not None:
                return happened
        self._follow_login(packet)
        return (packet,)

    def _character(self, packet: Packet, now: float) -> Events | None:
        match packet:
            case packets.InventoryListed():
                return self._take_stock(packet)
            case packets.CoinsCounted():
                self.coins = packet.coins
                return (events.InventoryChanged(),)
            case packets.EquipmentListed() if packet.id == self.me:
                self.worn = packet.worn
                return (events.EquipmentChanged(),)
            case packets.EquipmentListed():
                return ()
            case packets.SkillsListed():
                return self._learn(packet.xp)
            case packets.XpDropped():
                if not self.motion.moving:
                    self.motion.tile = packet.tile
                return self._learn({packet.skill: packet.total})
            case packets.HealthReported():
                return self._report_health(packet, now)
            case packets.StyleChanged():
                self.style = packet.style
                return ()
            case packets.DamageDealt() if packet.target == self.me:
                self.blow = Blow(packet.attacker, now, self.tile)
                return (events.Attacked(),)
            case packets.DamageDealt():
                return (events.Struck(),) if packet.attacker == self.me else ()
            case packets.Teleported() if packet.id == self.me:
                self.motion.place(packet.tile)
                return (events.Located(),)
        return None

    def _take_stock(self, packet: packets.InventoryListed) -> Events:
        bag = Bag(packet.stacks)
        before = self.bag.counts if self.bag_known else bag.counts  # the first listing is no gain
        self.bag, self.coins, self.bag_known = bag, packet.coins, True
        gained, lost = bag.counts - before, before - bag.counts
        if self._equipping in lost:  # the packet that says where it went can be lost
            self.worn, self._equipping = self.worn | {"weapon": self._equipping}, ""
        return (events.InventoryChanged(dict(gained), dict(lost)),)

    def _learn(self, xp: dict[str, int]) -> Events:
        # Three packets repeat each award; the first to arrive is the event.
        gains = [
            events.XpGained(skill, total - self.xp[skill])
            for skill, total in xp.items()
            if total > self.xp.get(skill, total)
        ]
        merge(self.xp, xp)
        return gains if self._entered else ()

    def _report_health(self, packet: packets.HealthReported, now: float) -> Events:
        before, was_alive = self.health, self.alive
        self.health, self.max_health, self.alive = packet.health, packet.maximum, packet.alive
        if was_alive and not self.alive:
            if self.bag.used or self.worn:
                self.grave = Grave(self.tile, now)
            self.motion.place(self.tile)
            self.blow, self._equipping = Blow(), ""
            return (events.Died(),)
        if self.alive and not was_alive:
            return (events.Respawned(),)
        if self.health < before and self._entered:
            # The packet that names the attacker can be lost; this one cannot.
            mobs = [mob for mob in self.around.of_type("mob") if mob.health]
            nearest = min(mobs, key=lambda mob: mob.tile.steps_to(self.tile), default=None)
            recent = now - self.blow.time < SAME_FIGHT_SECONDS
            attacker = self.blow.attacker if recent or not nearest else nearest.id
            self.blow = Blow(attacker, now, self.tile)
            return (events.HealthChanged(), events.Attacked())
        return (events.HealthChanged(),) if self.health != before else ()

    def _entities(self, packet: Packet, now: float) -> Events | None:
        match packet:
            case packets.EntitiesAdded():
                for entity in packet.entities:
                    self._add(entity, now)
                return (events.EntitiesChanged(),)
            case packets.EntityRemoved() if packet.id == self.me:
                return (events.Evicted(),) if self._entered else ()
            case packets.EntityRemoved():
                self.around.remove(packet.id)
                return (events.EntitiesChanged(),)
            case packets.ResourceChanged():
                resource = self.around.get(packet.id)
                if resource and packet.depleted and self.around.deplete(resource, now):
                    return (events.ResourceDepleted(packet.id),)
                if resource and not packet.depleted and self.around.respawn(resource, now):
                    return (events.ResourceRespawned(packet.id),)
                return ()
            case packets.SpotMoved():
                self._move(packet.id, packet.tile)
                return (events.ResourceMoved(packet.id),)
            case packets.Teleported():
                return self._move(packet.id, packet.tile)
        return None

    def _add(self, entity: Entity, now: float) -> None:
        if entity.id == self.me:
            self.motion.place(entity.tile)
            return
        self.around.add(entity, now)
        if entity.type == "headstone" and entity.kind == self.me:
            self.grave = Grave(entity.tile, now)

    def _move(self, entity_id: str, tile: Tile) -> Events:
        if entity := self.around.get(entity_id):
            self.around.update(entity, tile, entity.health)
        return ()

    def _modify(self, packet: packets.EntityModified) -> Events:
        if packet.id == self.me:
            if packet.tile is None:
                return ()
            self.motion.tile = packet.tile
            return (events.Located(),)
        entity = self.around.get(packet.id)
        if entity is None:
            return ()
        health = entity.health if packet.health is None else packet.health
        self.around.update(entity, packet.tile or entity.tile, health)
        if entity.type != "mob" or bool(health) == bool(entity.health):
            return ()
        return (events.MobRespawned(entity.id) if health else events.MobDied(entity.id),)

    def _interfaces(self, packet: Packet, now: float) -> Events | None:
        match packet:
            case packets.BankListed():
                self.bank, self.bank_checked = totals(packet.stacks), True
                return (events.BankUpdated(),)
            case packets.StoreListed():
                self.prices = packet.prices
                return (events.StoreOpened(),)
            case packets.InterfaceClosed():
                # One that we closed ourselves is closed again by the server as we walk away.
                ours = packet.interface == self._interface
                return (events.ShutOut(packet.reason),) if ours else ()
        return None

    def _follow_login(self, packet: Packet) -> None:
        match packet:
            case packets.Welcome():
                self.version, self.characters = packet.version, packet.characters
                self.around.forget_entities()
                self.around.mapped = packet.places
                self.quests = QuestLog()
                self.bag_known = self.bank_checked = self._entered = False
                self.alive, self.blow = True, Blow()
                self._interface = self._equipping = ""
            case packets.CharacterCreated():
                self.characters += (packet.character,)
                self.bank, self.bank_checked = Counter(), True
            case packets.EntryApproved():
                self.me, self._entered = packet.character, True
