"""The entities in sight, and the places known from the map or from memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from attrs import evolve

from hyperscape.facts import RESOURCES, TICK, Resource, source_of
from hyperscape.packets import Entity, Place
from hyperscape.tiles import Tile
from hyperscape.view.bounded import merge

MAX_ENTITIES = 20_000
"""Sightings beyond this push out the oldest. A busy server shows a few hundred."""
MAX_REMEMBERED = 2_000

_REMEMBERED_TYPES = frozenset({"resource", "npc", "bank", "furnace", "anvil", "range"})


def resource_facts(thing: Entity | Place) -> Resource | None:
    """The rules for a resource. Later servers rename kinds, so what it yields also tells."""
    known = RESOURCES.get(thing.kind)
    if known is None and isinstance(thing, Entity) and thing.yields:
        return source_of(thing.yields[0])
    return known


class _Depletion(NamedTuple):
    time: float
    witnessed: bool
    """If not, the resource was found used up, and has been for some unknown time."""


class Surroundings:
    def __init__(self) -> None:
        self.mapped: tuple[Place, ...] = ()
        self.remembered: dict[Place, None] = {}  # an ordered set, so that runs repeat
        self._entities: dict[str, Entity] = {}
        self._by_type: defaultdict[str, dict[str, Entity]] = defaultdict(dict)
        self._depletions: dict[str, _Depletion] = {}
        self._respawn_seconds: dict[str, float] = {}

    def get(self, entity_id: str) -> Entity | None:
        return self._entities.get(entity_id)

    def of_type(self, entity_type: str) -> Collection[Entity]:
        return self._by_type[entity_type].values()

    def places(self, place_type: str) -> Iterable[Place]:
        return (place for place in (*self.mapped, *self.remembered) if place.type == place_type)

    def add(self, entity: Entity, now: float) -> None:
        self.remove(entity.id)
        if len(self._entities) >= MAX_ENTITIES:
            self.remove(next(iter(self._entities)))
        self._store(entity)
        if entity.depleted:
            self._depletions[entity.id] = _Depletion(now, witnessed=False)

    def update(self, entity: Entity, tile: Tile, health: int) -> None:
        if tile != entity.tile or health != entity.health:
            self._store(evolve(entity, tile=tile, health=health))

    def remove(self, entity_id: str) -> None:
        if entity := self._entities.pop(entity_id, None):
            del self._by_type[entity.type][entity_id]
            if not self._by_type[entity.type]:
                del self._by_type[entity.type]
            self._depletions.pop(entity_id, None)

    def forget_entities(self) -> None:
        """Ids do not outlive a connection: NPCs get new ones when the server starts."""
        self.remember()
        self._entities.clear()
        self._by_type.clear()
        self._depletions.clear()

    def remember(self) -> None:
        self.remembered = dict.fromkeys(self.known_places())

    def known_places(self) -> list[Place]:
        """Those remembered, and the things in sight that will still be there another day."""
        landmarks = (
            Place(entity.type, entity.kind, entity.tile)
            for entity in self._entities.values()
            if entity.type in _REMEMBERED_TYPES and entity.skill != "fishing"
        )
        return [*self.remembered | dict.fromkeys(landmarks)][-MAX_REMEMBERED:]

    def deplete(self, entity: Entity, now: float) -> bool:
        """Whether this is news: the server says everything twice."""
        if self.wait_for(entity, now):
            return False
        self._depletions[entity.id] = _Depletion(now, witnessed=True)
        return True

    def respawn(self, entity: Entity, now: float) -> bool:
        depletion = self._depletions.pop(entity.id, None)
        if depletion is None:
            return False
        # Versions differ (a rock takes 80 ticks or 4), so believe what we timed.
        if depletion.witnessed:
            merge(self._respawn_seconds, {entity.kind: now - depletion.time})
        return True

    def respawn_seconds(self, thing: Entity | Place) -> float:
        facts = resource_facts(thing)
        return self._respawn_seconds.get(thing.kind, facts.respawn_ticks * TICK if facts else 0)

    def wait_for(self, entity: Entity, now: float) -> float:
        """Seconds until a resource is worth asking for: news of its respawn can be lost."""
        depletion = self._depletions.get(entity.id)
        if depletion is None:
            return 0.0
        return max(0.0, depletion.time + self.respawn_seconds(entity) * 1.05 + 2 * TICK - now)

    def _store(self, entity: Entity) -> None:
        self._entities[entity.id] = self._by_type[entity.type][entity.id] = entity
