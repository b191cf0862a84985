"""A bare client without I/O, which the same script can drive on any server.

It shares only the codec with the bot, so that a mistake in the bot's world view cannot hide one in
the simulator.
"""

from collections import defaultdict
from collections.abc import Callable, Generator
from math import floor
from typing import Any, NamedTuple

from hyperscape.codec import decode, encode
from hyperscape.versions import TABLES

TABLE = TABLES["60a03f49"]
Tile = tuple[int, int]


class Heard(NamedTuple):
    time: float
    name: str
    data: Any

    def says(self, text: str) -> bool:
        return self.name in ("systemMessage", "showToast") and text in self.data["message"]


class Wait(NamedTuple):
    """Until a packet about this character passes the test, or the time is up."""

    seconds: float
    until: Callable[[Heard], bool] | None = None


Script = Generator[Wait, Heard | None, Any]
"""Is sent the packet that it waited for, or None."""

_UNOWNED = {"chatAdded", "rtt", "worldTimeSync", "entityRemoved", "entityAdded"}
_UNOWNED |= {"resourceSpawnPoints", "fishingSpotMoved", "fireExtinguished", "positionReconcile"}
_UNOWNED |= {"resourceDepleted", "resourceRespawned"}
_BY_ID = {"entityModified", "entityTileUpdate", "tileMovementStart", "tileMovementEnd"}


def tile_of(position: list[float]) -> Tile:
    return floor(position[0]), floor(position[2])


class Probe:
    def __init__(self, epoch: float) -> None:
        self.epoch = epoch
        self.now = 0.0
        self.id = ""
        self.tile: Tile = (0, 0)
        self.alive = True
        self.slots: dict[int, str] = {}
        self.entities: dict[str, dict[str, Any]] = {}
        self.outgoing: list[bytes] = []
        self.heard: list[Heard] = []
        self.own: list[Heard] = []
        """Those of `heard` that are about this character."""
        self.exchanges: dict[str, list[Heard]] = {}
        self.samples: defaultdict[str, list[float]] = defaultdict(list)

    def send(self, name: str, /, **fields: object) -> None:
        self.outgoing.append(encode(TABLE.ids[name], fields))

    def hear(self, frame: bytes) -> Heard | None:
        """Gives the packet if it is about this character."""
        packet_id, data = decode(frame)
        heard = Heard(self.now, TABLE.names[packet_id], data)
        self.heard.append(heard)
        self._note_world(heard.name, data)
        if not self._is_own(heard.name, data):
            return None
        self.own.append(heard)
        self._note_self(heard.name, data)
        return heard

    def slot(self, item: str) -> int:
        return min(slot for slot, held in self.slots.items() if held == item)

    def count(self, item: str) -> int:
        return list(self.slots.values()).count(item)

    def gap(self, entity: dict[str, Any]) -> int:
        x, z = tile_of(entity["position"])
        return max(abs(x - self.tile[0]), abs(z - self.tile[1]))

    def find(self, **fields: object) -> list[dict[str, Any]]:
        """The entities with these fields, nearest first."""
        matching = (e for e in self.entities.values() if fields.items() <= e.items())
        return sorted(matching, key=self.gap)

    def _is_own(self, name: str, data: Any) -> bool:
        if name in _UNOWNED or not isinstance(data, dict):
            return False
        if name in _BY_ID:
            return bool(data["id"] == self.id)
        if name == "combatDamageDealt":
            return self.id in (data["attackerId"], data["targetId"])
        return bool(data.get("playerId", self.id) == self.id)

    def _note_world(self, name: str, data: Any) -> None:
        if name == "entityAdded":
            self.entities[data["id"]] = dict(data)
        elif name == "entityRemoved":
            self.entities.pop(data, None)
        elif name == "entityModified" and data["id"] in self.entities:
            changes = data.get("changes", {})
            entity = self.entities[data["id"]]
            entity.update(changes, position=changes.get("p", entity["position"]))
        elif name == "entityTileUpdate" and data["id"] in self.entities:
            self.entities[data["id"]]["position"] = data["worldPos"]
        elif name == "fishingSpotMoved" and data["resourceId"] in self.entities:
            self.entities[data["resourceId"]]["position"] = list(data["newPosition"].values())

    def _note_self(self, name: str, data: Any) -> None:
        if name == "characterCreated":
            self.id = data["id"]
        elif name == "entityTileUpdate":
            self.tile = data["tile"]["x"], data["tile"]["z"]
        elif name == "playerRespawned":
            self.tile = tile_of(list(data["spawnPosition"].values()))
        elif name == "playerUpdated":
            self.alive = data["alive"]
        elif name == "inventoryUpdated":
            self.slots = {item["slot"]: item["itemId"] for item in data["items"]}
