"""The state of one run of the server, from its start to its restart."""

from collections import Counter, deque
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count
from random import Random
from typing import TYPE_CHECKING

from hyperscape.facts import TICK
from hyperscape.sim.accounts import Stack, item_facts
from hyperscape.sim.agenda import UPKEEP, Agenda, Script
from hyperscape.sim.entities import Entity, GroundItem
from hyperscape.sim.layout import Layout
from hyperscape.sim.terrain import Terrain, Tile
from hyperscape.sim.wire import BLANK, Wire, bare_packet, stencil

if TYPE_CHECKING:
    from hyperscape.sim.player import Player


_SYSTEM_CHAT = stencil(
    "chatAdded",
    **{"id": BLANK, "from": "System", "fromId": None},
    **dict.fromkeys(("body", "text", "timestamp", "createdAt"), BLANK),
)


class Violations(Counter[str]):
    """What clients did wrong, counted by kind."""

    def __init__(self, *counts: dict[str, int]) -> None:
        super().__init__(*counts)
        self.recent: deque[str] = deque(maxlen=100)
        """The latest of them, each as one line."""


@lru_cache(maxsize=4)
def _terrain(layout: Layout) -> Terrain:
    return Terrain(layout.blocked())


class World:
    def __init__(
        self,
        *,
        layout: Layout,
        wire: Wire,
        dice: Random,
        violations: Violations,
        epoch: float,
        now: float,
    ) -> None:
        self.layout = layout
        self.terrain = _terrain(layout)
        self.wire = wire
        self.dice = dice
        self.violations = violations
        self.epoch = epoch
        self.started = now
        self.clock = Agenda(now)
        self.ticks = Agenda()
        self.tick_seconds = TICK
        self.entities: dict[str, Entity] = {}
        self.players: dict[str, Player] = {}
        self.fires: dict[str, Tile] = {}
        self._changed: dict[Entity, None] = {}
        self._item_numbers = count(1)
        self._chat_numbers = count(1)
        self.clock.start(self._tick(), at=now + TICK)

    @property
    def wall_time(self) -> int:
        """Milliseconds since 1970."""
        return round((self.epoch + self.clock.now) * 1000)

    def find[E: Entity](self, entity_id: str, kind: type[E]) -> E | None:
        entity = self.entities.get(entity_id)
        return entity if isinstance(entity, kind) else None

    def every[E: Entity](self, kind: type[E]) -> list[E]:
        return [entity for entity in self.entities.values() if isinstance(entity, kind)]

    def add(self, entity: Entity) -> None:
        self.entities[entity.id] = entity
        self.wire.to_all(entity.added())

    def remove(self, entity: Entity) -> None:
        if self.entities.get(entity.id) is entity:
            del self.entities[entity.id]
            self._changed.pop(entity, None)
            frame = bare_packet("entityRemoved", entity.id)
            self.wire.to_all(frame)
            self.wire.to_all(frame)  # the real server says it twice

    def touch(self, entity: Entity) -> None:
        self._changed[entity] = None

    def violate(self, kind: str, who: str, detail: str) -> None:
        self.violations[kind] += 1
        self.violations.recent.append(f"{self.clock.now:.1f} s, {who}, {kind}: {detail}")

    def announce(self, text: str) -> None:
        """A line of system chat. Everyone gets it, and it does not say whom it is about."""
        at = datetime.fromtimestamp(self.wall_time / 1000, UTC).isoformat(timespec="milliseconds")
        line_id = f"line{next(self._chat_numbers):06}"
        self.wire.to_all(_SYSTEM_CHAT(line_id, text, text, self.wall_time, f"{at[:-6]}Z"))

    def drop(self, stack: Stack, tile: Tile, *, ticks: int, owner: str | None = None) -> None:
        item = GroundItem(
            id=f"ground_item_{next(self._item_numbers)}",
            name=item_facts(stack.item).name,
            type="item",
            tile=tile,
            stack=stack,
            owner=owner,
            reserved_until=self.ticks.now + 100,
        )
        self.add(item)
        self.touch(item)
        self.ticks.later(ticks, lambda: self.remove(item), UPKEEP)

    def _tick(self) -> Script:
        ticks = self.ticks
        while True:
            ticks.run_until(ticks.now + 1)
            if self._changed:
                for entity in self._changed:
                    self.wire.to_all(entity.refreshed())
                self._changed.clear()
            yield self.tick_seconds
