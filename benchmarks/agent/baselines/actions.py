"""What a baseline can do in one tick, and when its ticks come."""

from collections import Counter

from attrs import frozen

from benchmarks.agent.baselines.client import Client, Script, Wait
from benchmarks.agent.meter import Meter
from hyperscape import events, requests
from hyperscape.facts import LAMP, LAMP_XP, QUESTS, Recipe
from hyperscape.packets import Entity
from hyperscape.tiles import Tile
from states.kit import best_food, better_weapon, essentials
from states.places import banks_in_sight, sighted

PERIOD = 10.0
FAST_PERIOD = 2.0
FAST_TICKS = 3
LEG_LIMIT = 15.0
LEGS = 8
LONGEST_REQUEST = 150
SERVER_APPROACH = 20
"""Steps within which the server can be left to walk the character to its target."""
FLIGHT = 20
REPLY_PATIENCE = 2.0


@frozen(kw_only=True)
class Features:
    """The three improvements of February 2026."""

    lock: bool = True
    fast_ticks: bool = True
    short_circuits: bool = True


class Actor(Client):
    """An action that waits for its own end holds the lock: the ticks that pass are skipped."""

    gather_reach = 4
    """From farther off, one tick walks up to a resource and another starts on it."""
    food_to_keep = 0

    def __init__(self, features: Features, *, epoch: float, meter: Meter) -> None:
        super().__init__(epoch=epoch, meter=meter)
        self.features = features
        self.next_tick = 0.0
        self.target = ""
        self.last_action = ""
        self._fast_ticks_left = 0

    def notice(self, event: object) -> None:
        if isinstance(event, events.MovementComplete | events.ResourceDepleted):
            self.hurry()

    def hurry(self) -> None:
        if self.features.fast_ticks:
            self._skip_missed_ticks()
            self.next_tick = min(self.next_tick, self.now + FAST_PERIOD)
            self._fast_ticks_left = FAST_TICKS - 1

    def await_tick(self) -> Script:
        self._skip_missed_ticks()
        while (due := self.next_tick) > self.now + 1e-6:
            yield Wait(due - self.now, lambda: self.next_tick < due)
        self._count_tick()

    def _skip_missed_ticks(self) -> None:
        while self.next_tick < self.now - 1e-6:
            self._count_tick()

    def _count_tick(self) -> None:
        self.next_tick += FAST_PERIOD if self._fast_ticks_left else PERIOD
        self._fast_ticks_left = max(0, self._fast_ticks_left - 1)

    def is_near(self, tile: Tile, reach: int = 1) -> bool:
        return self.world.tile.steps_to(tile) <= reach

    def go(self, there: Tile) -> Script:
        """Run. With the lock, wait for the arrival."""
        world, stuck = self.world, False
        for _ in range(LEGS):
            if self.is_near(there):
                return
            here = world.tile
            steps = min(here.steps_to(there) - (not stuck), LONGEST_REQUEST)
            self.send(requests.Walk(here.toward(there, steps)))
            if not self.features.lock:
                return
            yield Wait(REPLY_PATIENCE, lambda: world.motion.path)
            yield Wait(LEG_LIMIT, lambda: not world.motion.path)
            stuck = world.tile == here

    def gather(self, resource: Entity) -> Script:
        self.target, self.last_action = resource.id, "gather"
        if self.is_near(resource.tile, self.gather_reach):
            self.send(requests.Harvest(resource.id))
        else:
            yield from self.go(resource.tile)

    def make(self, recipe: Recipe, count: int) -> Script:
        """Light one fire, or go to the station, or start a batch there."""
        world, self.last_action = self.world, recipe.product
        material, each = next(iter(recipe.inputs.items()))
        if recipe.station is None:
            count, slots = 1, (world.bag.slot_of(material), world.bag.slot_of("tinderbox"))
            self.send(requests.LightFire(material, *slots))
        elif not self.is_near((station := sighted(world, recipe.station)[0]).tile, 2):
            yield from self.go(station.tile)
            return
        elif recipe.activity == "cooking":
            self.send(requests.Cook(station.id, station.tile))
        else:
            work = requests.Smelt if recipe.activity == "smelting" else requests.Smith
            self.send(work(recipe.product, station.id, count))
        if self.features.lock:
            left = world.bag[material] - count * each
            yield Wait(count * recipe.seconds + REPLY_PATIENCE, lambda: world.bag[material] <= left)
            self.hurry()

    def bank(self) -> Script:
        world, self.last_action = self.world, "bank"
        bank = banks_in_sight(world)[0]
        yield from self.go(bank.tile)
        if not self.is_near(bank.tile):
            return
        self.send(requests.OpenBank(bank.id))
        yield Wait(0.3)
        self.send(requests.DepositAll())
        yield Wait(0.3)
        food = Counter(shrimp=min(self.food_to_keep, world.owned()["shrimp"]))
        for item, count in (essentials(world) + food).items():
            self.send(requests.Withdraw(item, count))
            yield Wait(0.1)
        self.send(requests.CloseBank())
        self.hurry()

    def accept(self, quest: str) -> Script:
        """From wherever it stands, as Hyperscape's agent does."""
        self.send(requests.AcceptQuest(quest))
        self.send(requests.DetailQuest(quest))
        yield Wait(REPLY_PATIENCE, lambda: self.world.quests[quest].stages)
        self.hurry()

    def hand_in(self, quest: str) -> Script:
        world, self.last_action = self.world, "hand in"
        giver = sighted(world, "npc", QUESTS[quest].giver)[0]
        yield from self.go(giver.tile)
        if self.is_near(giver.tile, 2):
            self.send(requests.CompleteQuest(quest))
            yield Wait(REPLY_PATIENCE, lambda: LAMP in world.bag)
            if LAMP in world.bag:
                self.send(requests.RubLamp(LAMP, world.bag.slot_of(LAMP), "woodcutting", LAMP_XP))
            self.hurry()

    def attack(self, mob: Entity, style: str) -> Script:
        world, self.target, self.last_action = self.world, mob.id, "attack"
        if weapon := better_weapon(world, world.bag.counts):
            self.send(requests.Equip(weapon.id, world.bag.slot_of(weapon.id)))
        if world.style != style:
            self.send(requests.SetStyle(style))
        if self.is_near(mob.tile, SERVER_APPROACH):
            self.send(requests.Attack(mob.id))
        else:
            yield from self.go(mob.tile)

    def eat(self) -> None:
        if food := best_food(self.world.bag.counts):
            self.send(requests.Eat(food, self.world.bag.slot_of(food)))

    def flee(self) -> Script:
        self.last_action = "flee"
        yield from self.go(Tile(self.world.tile.x, self.world.tile.z - FLIGHT))

    def recover(self, stone: Entity) -> Script:
        self.last_action = "recover"
        yield from self.go(stone.tile)
        if self.is_near(stone.tile):
            self.send(requests.LootGravestone(stone.id, self.world.me))
            self.hurry()
