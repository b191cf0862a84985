"""Readers for the character: its belongings, messages, interfaces, quests and orders."""

from hyperscape import packets as p
from hyperscape.reading.fields import (
    Malformed,
    Record,
    amount,
    amounts,
    name,
    prose,
    record,
    records,
    tile,
)
from hyperscape.reading.notices import meaning_of
from hyperscape.reading.registry import reads


def _stacks(items: object) -> tuple[p.Stack, ...]:
    """Without the bank's placeholders, whose quantity is 0."""
    stacks = (
        p.Stack(name(item.get("itemId")), amount(item.get("quantity")), amount(item.get("slot")))
        for item in records(items)
    )
    return tuple(stack for stack in stacks if stack.quantity)


@reads("inventoryUpdated", "items coins maxSlots", owner="playerId")
def _inventory(data: Record) -> p.InventoryListed:
    return p.InventoryListed(_stacks(data.get("items")), amount(data.get("coins")))


@reads("coinsUpdated", "coins", owner="playerId")
def _coins(data: Record) -> p.CoinsCounted:
    return p.CoinsCounted(amount(data.get("coins")))


@reads("equipmentUpdated", "playerId equipment")
def _equipment(data: Record) -> p.EquipmentListed:
    worn = {
        name(slot): name(content["itemId"])
        for slot, content in record(data.get("equipment")).items()
        if isinstance(content, dict) and content.get("itemId")
    }
    return p.EquipmentListed(name(data.get("playerId")), worn)


@reads(
    "playerState",
    "id name level combatLevel health alive position skills stamina maxStamina coins combatStyle",
    owner="playerId",
)
@reads("skillsUpdated", "skills", owner="playerId")
def _skills(data: Record) -> p.SkillsListed | None:
    if "playerId" not in data or "skills" not in data:  # without a player, it is sent to everyone
        return None
    skills = record(data["skills"]).items()
    return p.SkillsListed({name(skill): amount(record(at).get("xp")) for skill, at in skills})


@reads("xpDrop", "skill xpGained newXp newLevel position")
def _xp_dropped(data: Record) -> p.XpDropped:
    gained, total = amount(data.get("xpGained")), amount(data.get("newXp"))
    return p.XpDropped(name(data.get("skill")), gained, total, tile(data.get("position")))


@reads("playerUpdated", "health maxHealth alive")
def _health(data: Record) -> p.HealthReported:
    health, maximum = amount(data.get("health")), amount(data.get("maxHealth"))
    if not maximum:
        raise Malformed("expected a maximum above 0")
    return p.HealthReported(health, maximum, data.get("alive") is not False)


@reads(
    "attackStyleChanged attackStyleUpdate",
    "currentStyle availableStyles canChange cooldownRemaining",
    owner="playerId",
)
def _style(data: Record) -> p.StyleChanged:
    return p.StyleChanged(name(record(data.get("currentStyle")).get("id")))


@reads("combatDamageDealt", "attackerId targetId damage targetType position tick")
def _damage(data: Record) -> p.DamageDealt:
    attacker, target = name(data.get("attackerId")), name(data.get("targetId"))
    return p.DamageDealt(attacker, target, amount(data.get("damage")))


@reads("systemMessage", "message type")
def _message(data: Record) -> p.Notice | None:
    text = prose(data.get("message"))
    meaning = meaning_of(text, error=data.get("type") == "error")
    return p.Notice(meaning, text) if meaning else None


@reads("showToast", "message type", owner="playerId")
def _toast(data: Record) -> p.Notice | p.LoginRefused | None:
    notice = _message(data)
    if notice and notice.text.startswith("Character not found. Please select"):
        return p.LoginRefused("the account has no such character")
    return notice if data.get("type") == "error" else None


# Interfaces


@reads("bankState", "bankId items tabs alwaysSetPlaceholder maxSlots isOpen", owner="playerId")
def _bank(data: Record) -> p.BankListed:
    return p.BankListed(_stacks(data.get("items")))


@reads("storeState", "storeId storeName buybackRate items isOpen npcEntityId")
def _store(data: Record) -> p.StoreListed:
    stocked = (item for item in records(data.get("items")) if item.get("stockQuantity") != 0)
    prices = {name(item.get("itemId")): amount(item.get("price")) for item in stocked}
    return p.StoreListed(name(data.get("storeId")), prices)


@reads("bankClose storeClose", "reason sessionType")
def _interface_closed(data: Record) -> p.InterfaceClosed:
    return p.InterfaceClosed(name(data.get("sessionType")), prose(data.get("reason")))


# Quests


@reads("questList", "quests questPoints")
def _quests(data: Record) -> p.QuestsListed:
    quests = records(data.get("quests"))
    return p.QuestsListed({name(quest.get("id")): name(quest.get("status")) for quest in quests})


def _stage(data: Record) -> p.Stage:
    target, count = name(data.get("target") or ""), amount(data.get("count") or 0)
    return p.Stage(name(data.get("id")), name(data.get("type")), target, count)


@reads(
    "questDetail",
    "id name description status difficulty questPoints currentStage stageProgress stages",
)
def _quest_detail(data: Record) -> p.QuestDetailed:
    return p.QuestDetailed(
        name(data.get("id")),
        name(data.get("status")),
        name(data.get("currentStage") or ""),
        amounts(data.get("stageProgress") or {}),
        tuple(map(_stage, records(data.get("stages")))),
    )


@reads("questStarted", "questId questName")
def _quest_started(data: Record) -> p.QuestStarted:
    return p.QuestStarted(name(data.get("questId")))


@reads("questProgressed", "questId stage progress description stageType stageTarget stageCount")
def _quest_progressed(data: Record) -> p.QuestProgressed:
    quest, stage = name(data.get("questId")), name(data.get("stage"))
    return p.QuestProgressed(quest, stage, amounts(data.get("progress")))


@reads("questCompleted", "questId questName rewards")
def _quest_completed(data: Record) -> p.QuestCompleted:
    return p.QuestCompleted(name(data.get("questId")))


# The dashboard


@reads("goalOverride", "source goalId stop resume unlock")
def _dashboard_order(data: Record) -> p.DashboardOrder:
    for action in ("stop", "resume", "unlock"):
        if data.get(action) is True:
            return p.DashboardOrder(action)
    return p.DashboardOrder("goal", name(data.get("goalId")))
