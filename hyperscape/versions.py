"""Which id each packet has, in each known version of the server.

An id is a name's position in one list. Names get inserted in the middle, so ids shift.
"""

from collections.abc import Mapping

from attrs import field, frozen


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
