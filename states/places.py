"""Where things are: by sight if we can see one, else by the map or by memory."""

from hyperscape.packets import Entity
from hyperscape.tiles import Tile
from hyperscape.view import WorldView
from states.mind import Destination, Mind

BANKER = "bank_clerk"


def sighted(world: WorldView, entity_type: str, kind: str | None = None) -> list[Entity]:
    found = [e for e in world.around.of_type(entity_type) if kind in (None, e.kind)]
    return sorted(found, key=lambda entity: entity.tile.steps_to(world.tile))


def known_tiles(world: WorldView, entity_type: str, kind: str | None = None) -> list[Tile]:
    return [entity.tile for entity in sighted(world, entity_type, kind)] or [
        place.tile for place in world.around.places(entity_type) if kind in (None, place.kind)
    ]


def nearest(mind: Mind, entity_type: str, kind: str | None = None) -> Destination | None:
    tiles = known_tiles(mind.world, entity_type, kind)
    return Destination(min(tiles, key=mind.world.tile.steps_to)) if tiles else None


def banks_in_sight(world: WorldView) -> list[Entity]:
    """Chests and clerks, nearest first."""
    banks = (*sighted(world, "bank"), *sighted(world, "npc", BANKER))
    return sorted(banks, key=lambda bank: bank.tile.steps_to(world.tile))


def bank_tiles(world: WorldView) -> list[Tile]:
    return [bank.tile for bank in banks_in_sight(world)] or known_tiles(world, "bank")
