"""Readers for entities and their movement."""

from hyperscape import packets as p
from hyperscape.reading.fields import (
    Malformed,
    Record,
    amount,
    name,
    readable,
    record,
    records,
    tile,
)
from hyperscape.reading.registry import reads

# Entities

_KIND_FIELDS = {"resource": "resourceId", "npc": "npcId", "mob": "mobType", "item": "itemId"}


def _entity(data: Record) -> p.Entity:
    entity_type = name(data.get("type"))
    if entity_type == "headstone":
        kind = record(data.get("headstoneData")).get("playerId")
    else:
        kind = "" if entity_type == "player" else data.get(_KIND_FIELDS.get(entity_type, "type"))
    identity = name(data.get("id")), entity_type, tile(data.get("position")), name(kind)
    if entity_type == "mob":
        return p.Entity(*identity, health=_mob_health(data) or 0)
    if entity_type != "resource":
        return p.Entity(*identity)
    return p.Entity(
        *identity,
        skill=name(data.get("harvestSkill", "")),
        level=amount(data.get("requiredLevel", 1)),
        yields=tuple(name(drop.get("itemId")) for drop in records(data.get("harvestYield", []))),
        depleted=data.get("depleted") is True,
    )


def _mob_health(data: Record) -> int | None:
    """Not `health`, which stays full on a dead mob."""
    if data.get("aiState") == "dead":
        return 0
    return amount(data["currentHealth"]) if "currentHealth" in data else None


@reads(
    "entityAdded",
    "id name type position quaternion scale health maxHealth properties description e c ct pa"
    " owner userId avatar autoRetaliate isLoading combatLevel tileMovementActive skills"
    " resourceType resourceId depleted harvestSkill requiredLevel harvestTime harvestYield"
    " respawnTime interactionDistance npcType npcId services questIds runeType"
    " mobType level currentHealth aiState targetPlayerId"
    " itemId itemType quantity value rarity stackable groundOffset"
    " model modelPath modelScale modelVariants depletedModelPath depletedModelScale"
    " headstoneData lootItemCount lootProtectionUntil",
)
def _entity_added(data: Record) -> p.EntitiesAdded:
    return p.EntitiesAdded((_entity(data),))


@reads("entitiesBatchAdded")
def _entities_added(batch: object) -> p.EntitiesAdded:
    entities = tuple(readable(batch, _entity))
    if not entities and batch != []:
        raise Malformed("expected a list of entities")
    return p.EntitiesAdded(entities)


@reads("entityModified", "id changes e c ct p q v combatLevel")
def _entity_modified(data: Record) -> p.EntityModified | None:
    """Leaves out `depleted`, which a rock clears long before it can be mined again."""
    changes = record(data.get("changes", data))
    position, health = changes.get("p") or changes.get("position"), _mob_health(changes)
    if position is None and health is None:
        return None
    place = None if position is None else tile(position)
    return p.EntityModified(name(data.get("id")), place, health)


@reads("entityRemoved")
def _entity_removed(entity: object) -> p.EntityRemoved:
    return p.EntityRemoved(name(entity.get("id") if isinstance(entity, dict) else entity))


@reads("fireCreated", "fireId playerId position")
def _fire_created(data: Record) -> p.EntitiesAdded:
    fire = p.Entity(name(data.get("fireId")), "fire", tile(data.get("position")), "fire")
    return p.EntitiesAdded((fire,))


@reads("fireExtinguished", "fireId")
def _fire_extinguished(data: Record) -> p.EntityRemoved:
    return p.EntityRemoved(name(data.get("fireId")))


@reads("resourceDepleted", "resourceId position depleted")
def _resource_depleted(data: Record) -> p.ResourceChanged:
    return p.ResourceChanged(name(data.get("resourceId")), depleted=True)


@reads("resourceRespawned", "resourceId position depleted")
def _resource_respawned(data: Record) -> p.ResourceChanged:
    return p.ResourceChanged(name(data.get("resourceId")), depleted=False)


@reads("fishingSpotMoved", "resourceId oldPosition newPosition")
def _spot_moved(data: Record) -> p.SpotMoved:
    return p.SpotMoved(name(data.get("resourceId")), tile(data.get("newPosition")))


# Movement


@reads(
    "tileMovementStart",
    "startTile path running destinationTile moveSeq emote isMob tilesPerTick isContinuation",
    owner="id",
)
def _move_started(data: Record) -> p.MoveStarted:
    start, path = tile(data.get("startTile")), records(data.get("path"))
    end = tile(path[-1]) if path else start
    return p.MoveStarted(
        name(data.get("id")),
        amount(data.get("moveSeq", 0)),
        start,
        end,
        tile(data["destinationTile"]) if data.get("destinationTile") else end,
        data.get("isContinuation") is True,
    )


@reads("entityTileUpdate", "tile worldPos quaternion emote tickNumber moveSeq isMob", owner="id")
def _move_stepped(data: Record) -> p.MoveStepped:
    sequence = amount(data.get("moveSeq", 0))
    return p.MoveStepped(name(data.get("id")), sequence, tile(data.get("tile")))


@reads("tileMovementEnd", "id tile worldPos moveSeq emote isMob")
def _move_ended(data: Record) -> p.MoveEnded:
    sequence = amount(data.get("moveSeq", 0))
    return p.MoveEnded(name(data.get("id")), sequence, tile(data.get("tile")))


@reads("playerTeleport", "playerId position rotation suppressEffect")
def _teleported(data: Record) -> p.Teleported:
    return p.Teleported(name(data.get("playerId")), tile(data.get("position")))


@reads("playerRespawned", "playerId spawnPosition townName deathLocation")
def _respawned(data: Record) -> p.Teleported:
    return p.Teleported(name(data.get("playerId")), tile(data.get("spawnPosition")))
