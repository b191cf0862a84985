"""Which id each packet has, in each known version of the server.

An id is a name's position in one list. Names get inserted in the middle, so ids shift.
"""

import json
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from attrs import field, frozen

MAX_LIST_LENGTH = 1024 * 1024  # characters in a file of names


class PacketListError(ValueError):
    """A file does not hold a usable list of packet names."""


@frozen(eq=False)
class PacketTable:
    version: str
    names: tuple[str, ...] = field(repr=False)
    ids: Mapping[str, int] = field(init=False, repr=False)

    @ids.default
    def _number_names(self) -> Mapping[str, int]:
        return {name: packet_id for packet_id, name in enumerate(self.names)}


def _successor(table: PacketTable, version: str, inserted_after: Mapping[str, str]) -> PacketTable:
    names = (new for name in table.names for new in (name, *inserted_after.get(name, "").split()))
    return PacketTable(version, tuple(names))


_FEBRUARY_NAMES = """
snapshot command chatAdded chatCleared entityAdded entityModified moveRequest entityEvent
entityRemoved playerTeleport playerPush playerSessionAvatar settingsModified spawnModified kick ping
pong input inputAck correction playerState serverStateUpdate deltaUpdate compressedUpdate
resourceSnapshot resourceSpawnPoints resourceSpawned resourceDepleted resourceRespawned
fishingSpotMoved resourceInteract resourceGather gatheringComplete gatheringStarted gatheringStopped
gatheringToolShow gatheringToolHide firemakingRequest cookingRequest cookingSourceInteract
fireCreated fireExtinguished fireLightingStarted fireLightingCancelled smeltingSourceInteract
smithingSourceInteract processingSmelting processingSmithing smeltingInterfaceOpen
smithingInterfaceOpen smeltingClose smithingClose craftingSourceInteract processingCrafting
craftingInterfaceOpen craftingClose fletchingSourceInteract processingFletching
fletchingInterfaceOpen fletchingClose processingTanning tanningInterfaceOpen tanningClose
runecraftingAltarInteract attackMob attackPlayer followPlayer changeAttackStyle setAutoRetaliate
autoRetaliateChanged pickupItem dropItem moveItem useItem coinPouchWithdraw equipItem unequipItem
inventoryUpdated coinsUpdated playerWeightUpdated equipmentUpdated skillsUpdated xpDrop showToast
deathScreen deathScreenClose requestRespawn playerSetDead playerRespawned corpseLoot lootResult
attackStyleChanged attackStyleUpdate combatDamageDealt projectileLaunched combatFaceTarget
combatClearFaceTarget playerUpdated playerNameChanged actionBarSave actionBarLoad actionBarState
characterListRequest characterCreate characterList characterCreated characterSelected enterWorld
enterWorldApproved enterWorldRejected syncGoal goalOverride syncAgentThought bankOpen bankState
bankDeposit bankDepositAll bankWithdraw bankDepositCoins bankWithdrawCoins bankClose bankMove
bankCreateTab bankDeleteTab bankMoveToTab bankSelectTab bankWithdrawPlaceholder
bankReleasePlaceholder bankReleaseAllPlaceholders bankToggleAlwaysPlaceholder
bankWithdrawToEquipment bankDepositEquipment bankDepositAllEquipment storeOpen storeState storeBuy
storeSell storeClose npcInteract entityInteract dialogueStart dialogueNodeChange dialogueResponse
dialogueContinue dialogueEnd dialogueClose entityTileUpdate tileMovementStart tileMovementEnd
systemMessage clientReady worldTimeSync prayerToggle prayerDeactivateAll altarPray prayerStateSync
prayerToggled prayerPointsChanged getQuestList getQuestDetail questList questDetail
questStartConfirm questAccept questAbandon questTogglePin questPinned questComplete questStarted
questProgressed questCompleted xpLampUse homeTeleport homeTeleportCancel homeTeleportStart
homeTeleportFailed tradeRequest tradeRequestRespond tradeIncoming tradeStarted tradeAddItem
tradeRemoveItem tradeSetItemQuantity tradeUpdated tradeAccept tradeCancelAccept tradeCancel
tradeCompleted tradeCancelled tradeError tradeConfirmScreen duel:challenge duel:challenge:respond
duelChallengeSent duelChallengeIncoming duelSessionStarted duelChallengeDeclined duelError
duel:toggle:rule duel:toggle:equipment duel:accept:rules duel:add:stake duel:remove:stake
duel:accept:stakes duel:accept:final duel:cancel duelStateUpdated duelMoveToStakes duelMoveToConfirm
duelStartFight duelCancelled duelRulesUpdated duelEquipmentUpdated duelAcceptanceUpdated
duelStateChanged duelStakesUpdated duelCountdownStart duelCountdownTick duelFightBegin
duelFightStart duelEnded duelCompleted duelOpponentDisconnected duelOpponentReconnected duel:forfeit
useSkill castSpell setAutocast skillActivated spellCast abilityCooldown abilityFailed friendRequest
friendAccept friendDecline friendRemove friendsListSync friendStatusUpdate friendRequestIncoming
ignoreAdd ignoreRemove privateMessage privateMessageReceived privateMessageFailed socialError
testLevelUp testXpDrop testDeathScreen debugBuildingCollision debugBuildingCollisionResult
debugWalkability debugWalkabilityResult debugDoorTiles debugDoorTilesResult debugWallBlocking
debugWallBlockingResult authenticate authResult rtt reconnected streamingState streamingAnnouncement
streamingFightStart streamingResolution streamingLeaderboard positionReconcile
"""
_FEBRUARY = PacketTable("60a03f49", tuple(_FEBRUARY_NAMES.split()))
_MARCH = _successor(_FEBRUARY, "087033fa", {"corpseLoot": "corpseLootAll"})
_MAY = _successor(
    _MARCH,
    "39580d73",
    {
        "cookingSourceInteract": "cookingComplete",
        "smithingClose": "smeltingComplete smithingComplete",
        "craftingClose": "craftingComplete",
        "fletchingClose": "fletchingComplete",
        "tanningClose": "tanningComplete",
        "duelOpponentReconnected": "duelOnDeck",
        "positionReconcile": "requestBankState combatEnded keepalive entitiesBatchAdded tickHealth",
    },
)

TABLES: Mapping[str, PacketTable] = {table.version: table for table in (_FEBRUARY, _MARCH, _MAY)}

COMMON = PacketTable("any", _FEBRUARY.names[:40])  # the ids that no version has moved

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_DECLARATION = re.compile(r"\bconst\s+names\b[^=]{0,80}=\s*\[")
_NAME = re.compile(r"[\w:.-]{1,80}")
_ESSENTIAL = ("snapshot", "enterWorld", "enterWorldApproved", "moveRequest")


def read_table(path: str | PathLike[str]) -> PacketTable:
    """The table in a server's own `packets.ts`, or in a JSON list of names."""
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_LIST_LENGTH + 1)
        return PacketTable(path.name, _checked(_listed_names(text)))
    except OSError as error:
        raise PacketListError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise PacketListError(f"{path}: it is not UTF-8 text") from None
    except ValueError as error:
        raise PacketListError(f"{path}: {error}") from None


def _listed_names(text: str) -> list[object]:
    if len(text) > MAX_LIST_LENGTH:
        raise ValueError(f"it is longer than {MAX_LIST_LENGTH} characters")
    if text.lstrip().startswith("["):
        try:
            return list(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"it is not a JSON list: {error}") from None
    code = _COMMENT.sub("", text)
    declaration = _DECLARATION.search(code)
    if declaration is None:
        raise ValueError("it is neither a JSON list nor a packets.ts with `const names = [...]`")
    body, bracket, _ = code[declaration.end() :].partition("]")
    if not bracket:
        raise ValueError("the list of names is not closed")
    entries = [entry.strip() for entry in body.rstrip().removesuffix(",").split(",")]
    return [entry[1:-1] if _is_quoted(entry) else None for entry in entries]


def _is_quoted(entry: str) -> bool:
    return entry.startswith(("'", '"', "`")) and entry.endswith(entry[0])


def _checked(entries: list[object]) -> tuple[str, ...]:
    names = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, str) or not _NAME.fullmatch(entry):
            raise ValueError(f"entry {number} of the list is not a packet's name in quotes")
        names.append(entry)
    if len(names) > 0x10000:
        raise ValueError("it lists more packets than ids can number")
    if missing := [name for name in _ESSENTIAL if name not in names]:
        raise ValueError(f"the list lacks {', '.join(missing)}")
    return tuple(names)
