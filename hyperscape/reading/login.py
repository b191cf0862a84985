"""Readers for logging in, and for the server's clock."""

from attrs import field, frozen

from hyperscape import packets as p
from hyperscape.reading.fields import (
    Malformed,
    Record,
    amount,
    name,
    prose,
    readable,
    record,
    records,
    tile,
)
from hyperscape.reading.registry import reads


@frozen
class Snapshot(p.Packet):
    """For the connection alone, which keeps the token and passes on the rest."""

    token: str = field(repr=False)
    characters: tuple[p.Character, ...]
    places: tuple[p.Place, ...]


@frozen
class ServerClock(p.Packet):
    seconds: float  # since the epoch


@reads(
    "snapshot",
    "id serverTime worldTime assetsUrl apiUrl maxUploadSize settings chat entities livekit"
    " authToken account characters worldMap",
)
def _snapshot(data: Record) -> Snapshot:
    token = data.get("authToken") or ""
    if type(token) is not str:
        raise Malformed("expected a token")
    world = record(data.get("worldMap") or {})
    places = (
        *readable(world.get("resources"), lambda at: _place("resource", at.get("resourceId"), at)),
        *readable(world.get("stations"), lambda at: _place(at.get("type"), at.get("type"), at)),
        *readable(world.get("npcs"), lambda at: _place("npc", at.get("id"), at)),
        *readable(world.get("towns"), lambda at: _place("town", at.get("name"), at)),
    )
    return Snapshot(token, tuple(map(_character, records(data.get("characters", [])))), places)


def _place(place_type: object, kind: object, data: Record) -> p.Place:
    return p.Place(name(place_type), name(kind), tile(data.get("position")))


def _character(data: Record) -> p.Character:
    return p.Character(name(data.get("id")), prose(data.get("name")))


@reads("chatAdded", "id from fromId body text timestamp createdAt message type userId userName")
def _chat(data: Record) -> ServerClock | None:
    # A player can sign a line as "System", but cannot keep the server from adding `userId`.
    if data.get("from") != "System" or "userId" in data or "timestamp" not in data:
        return None
    return ServerClock(amount(data["timestamp"], limit=2**43) / 1000)


@reads("kick")
def _kick(reason: object) -> p.LoginRefused | None:
    if reason == "player_limit":
        return None
    return p.LoginRefused(f"the server sent this account away: {prose(reason)}")


@reads("authResult", "success error")
def _authentication(data: Record) -> p.LoginRefused | None:
    if data.get("success") is True:
        return None
    return p.LoginRefused(f"the server refused the login: {prose(data.get('error'))}")


@reads("characterCreated", "id name wallet avatar")
def _character_created(data: Record) -> p.CharacterCreated:
    return p.CharacterCreated(_character(data))


@reads("enterWorldApproved", "characterId")
def _entry_approved(data: Record) -> p.EntryApproved:
    return p.EntryApproved(name(data.get("characterId")))


@reads("enterWorldRejected", "reason message")
def _entry_rejected(data: Record) -> p.EntryRejected:
    return p.EntryRejected(prose(data.get("reason")))
