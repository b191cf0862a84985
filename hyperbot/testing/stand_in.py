"""A small, quick and obliging server that speaks packets, not bytes. Every roll succeeds.

The simulator keeps the game's rules. This only has to lead the agent deep into its chart in a few
beats, and to carry on whatever a script has done to the conversation.
"""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from itertools import cycle

from attrs import astuple

from hyperbot.testing.moves import Mishap, Start
from hyperscape import facts
from hyperscape import packets as p
from hyperscape import requests as r
from hyperscape.facts import BAG_SIZE, ITEMS, QUESTS, RECIPES, RESOURCES, STORES
from hyperscape.packets import Entity, Meaning
from hyperscape.tiles import Tile
from hyperscape.view.quests import COMPLETED, IN_PROGRESS, READY

ME = "hero"
LONGEST_PATH = 30
FULL_HEALTH = 10
YIELD = 4
"""Items from one tree or fishing spot."""

TOWN = (
    Entity("bank", "bank", Tile(6, 0)),
    Entity("range", "range", Tile(0, 6)),
    Entity("furnace", "furnace", Tile(3, 8)),
    Entity("anvil", "anvil", Tile(6, 8)),
    Entity("shopkeeper", "npc", Tile(-6, 3), "shopkeeper"),
    *(Entity(q.giver, "npc", Tile(4 * i, -6), q.giver) for i, q in enumerate(QUESTS.values())),
    Entity("tree", "resource", Tile(-9, -9), "tree_normal"),
    Entity("other_tree", "resource", Tile(-12, -9), "tree_normal"),
    Entity("oak", "resource", Tile(-14, 4), "tree_oak"),
    Entity("copper", "resource", Tile(12, 12), "ore_copper"),
    Entity("tin", "resource", Tile(14, 12), "ore_tin"),
    Entity("spot", "resource", Tile(48, 0), "fishing_spot_net"),
    Entity("goblin", "mob", Tile(0, 24), "goblin", health=facts.MOBS["goblin"].health),
    Entity("dragon", "mob", Tile(0, -60), "dragon", health=500),
    Entity("stranger", "player", Tile(1, 1)),
)

Work = Iterator[None]
"""Something that takes time. It yields once for each game tick."""


class StandIn:
    def __init__(self, start: Start) -> None:
        self.outbox: deque[p.Packet] = deque()
        self.work: Work = iter(())
        self._tile, self._sequence, self._is_walled_in = Tile(0, 0), 0, False
        self._bag, self._bank = Counter[str](), Counter(start.bank)
        self._coins, self._health, self._weapon = start.coins, start.health, ""
        self._xp = dict.fromkeys(facts.SKILLS, facts.xp_for_level(start.level))
        self._statuses = dict.fromkeys(QUESTS, start.quests)
        self._done: Counter[str] = Counter()
        self._characters = () if start.is_new else (p.Character(ME, start.settings.name),)
        self._entities = {e.id: e for e in TOWN if {e.type, e.kind}.isdisjoint(start.absent)}
        self._target = ""
        self._buried: Counter[str] = Counter()
        self.give(Counter(start.tools) + Counter(start.bag))
        self.hang_up()

    def connect(self) -> None:
        places = tuple(p.Place(entity.type, entity.kind, entity.tile) for entity in TOWN)
        self._say(p.Welcome("stand-in", self._characters, places))

    def hang_up(self) -> None:
        self.outbox.clear()
        self.work = iter(())

    def hear(self, request: r.Request) -> None:
        for part in (self._hear_login, self._hear_work, self._hear_items, self._hear_quests):
            part(request)

    def give(self, items: Mapping[str, int]) -> None:
        """Adds to the bag as far as it has room, or takes from it."""
        for item, count in items.items():
            if item == "coins":
                self._coins = max(0, self._coins + count)
            else:
                self._bag[item] = max(0, self._bag[item] + min(count, self._room))
        stacks = (p.Stack(item, 1, slot) for slot, item in enumerate(self._bag.elements()))
        self._say(p.InventoryListed(tuple(stacks), self._coins))

    def suffer(self, mishap: Mishap) -> None:
        match mishap:
            case Mishap.AMBUSH | Mishap.MAULING:
                mob = "goblin" if mishap is Mishap.AMBUSH else "dragon"
                self._say(p.EntityModified(mob, self._tile), p.DamageDealt(mob, ME, 0))
            case Mishap.WOUND:
                self._set_health(min(self._health, max(1, self._health - 4)))
            case Mishap.DEATH:
                self._die()
            case Mishap.TELEPORT:
                self._teleport(Tile(-30, 30))
            case Mishap.DEPLETION:
                self._say(p.ResourceChanged(self._target, depleted=True))
            case Mishap.RESPAWN:
                for entity in self._entities.values():
                    if entity.type == "resource":
                        self._say(p.ResourceChanged(entity.id, depleted=False))
                    elif entity.type == "mob":
                        self._say(p.EntityModified(entity.id, health=entity.health))
            case Mishap.DRIFT:
                self._say(p.SpotMoved(self._target, self._beside))
            case Mishap.REFUSAL:
                self._say(p.Notice(Meaning.UNQUALIFIED, ""))
                self._say(*(p.InterfaceClosed(it, "too far") for it in ("bank", "store")))
            case Mishap.REMOVAL:
                self._remove(self._target)
            case Mishap.EARLIER_MOVE_ENDS:
                self._say(p.MoveEnded(ME, self._sequence - 1, self._tile))
            case Mishap.STRANGERS_MOVE_ENDS:
                self._say(p.MoveEnded("stranger", self._sequence, self._tile))
            case Mishap.DAWDLE:
                self.work = self._dawdle()
            case Mishap.WALL:
                self._is_walled_in = not self._is_walled_in

    def _hear_login(self, request: r.Request) -> None:
        match request:
            case r.CreateCharacter(name):
                self._characters = (p.Character(ME, name),)
                self._say(p.CharacterCreated(*self._characters))
            case r.EnterWorld():
                everything = (Entity(ME, "player", self._tile), *self._entities.values())
                self._say(p.EntryApproved(ME), p.EntitiesAdded(everything))
                self._say(p.SkillsListed(dict(self._xp)))
                self._set_health(self._health)
                self._wield(self._weapon)
            case r.Respawn():
                self._set_health(FULL_HEALTH)
                self._teleport(Tile(0, 0))

    def _hear_work(self, request: r.Request) -> None:
        match request:
            case r.Walk(to) if not self._is_walled_in:
                self.work = self._walk(to)
            case r.Stop():
                self.work = iter(())
                self._say(p.EntityModified(ME, self._tile))
            case r.Harvest(target) | r.Attack(target) if target in self._entities:
                do = self._gather if isinstance(request, r.Harvest) else self._fight
                self._target, self.work = target, do(self._entities[target])
            case r.LightFire(logs):
                self.work = self._make(logs.replace("logs", "fire"), 1)
            case r.Cook():
                raw = next((item for item in +self._bag if item.startswith("raw_")), "")
                self.work = self._make(raw.removeprefix("raw_"), BAG_SIZE)
            case r.Smelt(product, _, count) | r.Smith(product, _, count):
                self.work = self._make(product, count)
            case r.SetStyle(style):
                self._say(p.StyleChanged(style))

    def _hear_items(self, request: r.Request) -> None:
        match request:
            case r.OpenBank():
                self._move_to_bank({})
            case r.DepositAll():
                self._move_to_bank(+self._bag)
            case r.Withdraw(item, count):
                self._move_to_bank({item: -min(count, self._bank[item], self._room)})
            case r.OpenStore(store):
                self._say(p.StoreListed(store, dict(STORES[store].prices)))
            case r.Buy(_, item, count) if self._coins >= count * ITEMS[item].value:
                self.give({item: count, "coins": -count * ITEMS[item].value})
            case r.Sell(_, item, count) if self._bag[item] >= count:
                self.give({item: -count, "coins": count * facts.sell_price(item)})
            case r.Eat(item) if self._bag[item] and self._health:
                self.give({item: -1})
                self._set_health(min(FULL_HEALTH, self._health + ITEMS[item].heals))
            case r.Equip(item) if self._bag[item]:
                self._wield(item)
            case r.RubLamp(item, _, skill, xp) if self._bag[item]:
                self.give({item: -1})
                self._award(skill, xp)
            case r.PickUp(entity) if entity in self._entities:
                self._target = entity
                self.give({self._entities[entity].kind: 1})
                self._remove(entity)
            case r.LootGravestone(stone):
                self.give(self._buried)
                self._buried = Counter()
                self._remove(stone)

    def _hear_quests(self, request: r.Request) -> None:
        match request:
            case r.ListQuests():
                self._say(p.QuestsListed(dict(self._statuses)))
            case r.DetailQuest(quest) if quest in QUESTS:
                stages = tuple(p.Stage(*astuple(stage)) for stage in QUESTS[quest].stages)
                counters = {
                    "kills" if s.type == "kill" else s.target: self._done[s.target] for s in stages
                }
                is_over = all(self._done[stage.target] >= stage.count for stage in stages)
                status = self._statuses[quest]
                status = READY if is_over and status == IN_PROGRESS else status
                self._say(p.QuestDetailed(quest, status, "", counters, stages))
            case r.AcceptQuest(quest):
                self._statuses[quest] = IN_PROGRESS
                self.give(Counter(QUESTS[quest].grants))
                self._say(p.QuestStarted(quest))
            case r.CompleteQuest(quest):
                self._statuses[quest] = COMPLETED
                self.give({facts.LAMP: 1})
                self._say(p.QuestCompleted(quest))

    def _walk(self, to: Tile) -> Work:
        start, steps = self._tile, min(LONGEST_PATH, self._tile.steps_to(to))
        self._sequence += 1
        self._say(p.MoveStarted(ME, self._sequence, start, start.toward(to, steps), to))
        yield
        self._tile = start.toward(to, steps // 2)
        self._say(p.MoveStepped(ME, self._sequence, self._tile))
        yield
        self._tile = start.toward(to, steps)
        self._say(p.MoveEnded(ME, self._sequence, self._tile))

    def _dawdle(self) -> Work:
        for tile in cycle((self._beside, self._tile)):
            self._say(p.MoveStepped(ME, self._sequence, tile))
            yield

    def _gather(self, entity: Entity) -> Work:
        resource = RESOURCES[entity.kind]
        self._say(p.Notice(Meaning.GATHER_STARTED, ""))
        for _ in range(1 if resource.depletion == 1 else YIELD):
            yield
            if not self._room:
                self._say(p.Notice(Meaning.BAG_FULL, ""))
                return
            self._say(p.Notice(Meaning.GATHER_HIT, ""))
            self._produce(resource.item, {}, resource.skill, resource.xp)
        self._say(p.ResourceChanged(entity.id, depleted=True))

    def _make(self, product: str, count: int) -> Work:
        recipe = RECIPES.get(product)
        for _ in range(count):
            yield
            if recipe is None or Counter(recipe.inputs) - self._bag:
                return
            self._produce(product, recipe.inputs, recipe.skill, recipe.xp)

    def _fight(self, mob: Entity) -> Work:
        self._say(p.DamageDealt(ME, mob.id, 1))
        yield
        self._done[mob.kind] += 1
        self._award("attack", 20)
        self._award("constitution", 6)
        self._say(p.EntityModified(mob.id, health=0))
        self._add(Entity(f"drop_{self._done[mob.kind]}", "item", self._beside, "coins"))
        self._say(p.EntityModified(mob.id, health=mob.health))

    def _die(self) -> None:
        self.work = iter(())
        self._set_health(0)
        self._add(Entity("gravestone", "headstone", self._tile, ME))
        self._add(Entity("spill", "item", self._beside, "coins"))
        self._buried += self._bag
        self.give({item: -count for item, count in self._bag.items()})

    def _produce(self, product: str, inputs: Mapping[str, int], skill: str, xp: float) -> None:
        self._done[product] += 1
        self.give({item: -count for item, count in inputs.items()} | {product: product in ITEMS})
        self._award(skill, int(xp))

    def _move_to_bank(self, items: Mapping[str, int]) -> None:
        self._bank.update(items)
        self.give({item: -count for item, count in items.items()})
        self._say(p.BankListed(tuple(p.Stack(*stack) for stack in self._bank.items())))

    def _wield(self, weapon: str) -> None:
        swap = {weapon: -1, self._weapon: 1} if weapon != self._weapon else {}
        self._weapon = weapon
        self.give({item: count for item, count in swap.items() if item})
        self._say(p.EquipmentListed(ME, {"weapon": weapon} if weapon else {}))

    def _award(self, skill: str, xp: int) -> None:
        self._xp[skill] += xp
        self._say(p.XpDropped(skill, xp, self._xp[skill], self._tile))

    def _set_health(self, health: int) -> None:
        self._health = health
        self._say(p.HealthReported(health, FULL_HEALTH, alive=health > 0))

    def _teleport(self, tile: Tile) -> None:
        self._tile, self._sequence, self.work = tile, 0, iter(())
        self._say(p.Teleported(ME, tile))

    def _add(self, entity: Entity) -> None:
        self._entities[entity.id] = entity
        self._say(p.EntitiesAdded((entity,)))

    def _remove(self, entity_id: str) -> None:
        self._entities.pop(entity_id, None)
        self._say(p.EntityRemoved(entity_id))

    def _say(self, *packets: p.Packet) -> None:
        self.outbox.extend(packets)

    @property
    def _room(self) -> int:
        return BAG_SIZE - self._bag.total()

    @property
    def _beside(self) -> Tile:
        return Tile(self._tile.x + 3, self._tile.z)
