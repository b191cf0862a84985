"""Requests to the packets that carry them."""

from hyperscape import requests as r

_Payload = dict[str, object]


def write(request: r.Request, *, now: float, epoch: float) -> tuple[str, _Payload]:
    """The packet's name and payload. `epoch` is the server's wall clock at the bot's time 0."""
    match request:
        case r.Walk(to):
            return "moveRequest", {"targetTile": {"x": to.x, "z": to.z}, "runMode": True}
        case r.Stop():
            return "moveRequest", {"cancel": True}
        case r.Harvest(resource):
            return "resourceInteract", {"resourceId": resource, "runMode": True}
        case r.LightFire(logs, logs_slot, tinderbox_slot):
            slots = {"logsSlot": logs_slot, "tinderboxSlot": tinderbox_slot}
            return "firemakingRequest", {"logsId": logs, **slots}
        case r.Cook(source, at):
            walk = {"position": [at.x, 0, at.z], "runMode": True}
            return "cookingSourceInteract", {"sourceId": source, **walk}
        case r.Smelt(bar, furnace, count):
            return "processingSmelting", {"barItemId": bar, "furnaceId": furnace, "quantity": count}
        case r.Smith(product, anvil, count):
            return "processingSmithing", {"recipeId": product, "anvilId": anvil, "quantity": count}

        case r.PickUp(entity):
            return "pickupItem", {"itemId": entity, "timestamp": _timestamp(epoch + now)}
        case r.Equip(item, slot):
            return "equipItem", {"itemId": item, "inventorySlot": slot}
        case r.Eat(item, slot):
            return "useItem", {"itemId": item, "slot": slot}
        case r.RubLamp(item, slot, skill, xp):
            return "xpLampUse", {"itemId": item, "slot": slot, "skillId": skill, "xpAmount": xp}

        case r.OpenBank(bank):
            return "bankOpen", {"bankId": bank}
        case r.DepositAll():
            return "bankDepositAll", {}
        case r.Withdraw(item, count):
            return "bankWithdraw", {"itemId": item, "quantity": count}
        case r.CloseBank():
            return "bankClose", {}
        case r.OpenStore(store, keeper, entity):
            return "storeOpen", {"npcId": keeper, "npcEntityId": entity, "storeId": store}
        case r.Buy(store, item, count):
            return "storeBuy", {"storeId": store, "itemId": item, "quantity": count}
        case r.Sell(store, item, count):
            return "storeSell", {"storeId": store, "itemId": item, "quantity": count}
        case r.CloseStore(store):
            return "storeClose", {"storeId": store}

        case r.ListQuests():
            return "getQuestList", {}
        case r.DetailQuest(quest):
            return "getQuestDetail", {"questId": quest}
        case r.AcceptQuest(quest):
            return "questAccept", {"questId": quest}
        case r.CompleteQuest(quest):
            return "questComplete", {"questId": quest}

        case r.Attack(mob):
            return "attackMob", {"mobId": mob}
        case r.SetStyle(style):
            return "changeAttackStyle", {"newStyle": style}
        case r.SetRetaliation(enabled):
            return "setAutoRetaliate", {"enabled": enabled}
        case r.Respawn():
            return "requestRespawn", {}
        case r.LootGravestone(gravestone, owner):
            # The official client's way, and the only one that every version has.
            event = {"id": "world", "event": "corpse:loot_all_request"}
            return "entityEvent", {**event, "payload": {"corpseId": gravestone, "playerId": owner}}

        case r.CreateCharacter(name):
            return "characterCreate", {"name": name, "isAgent": True}
        case r.EnterWorld(character):
            return "enterWorld", {"characterId": character}
        case r.ReportReady():
            return "clientReady", {}

        case r.ShowGoal(character, goal, available):
            return "syncGoal", {
                "characterId": character,
                "goal": goal and _current_goal(goal, epoch),
                "availableGoals": [_available_goal(card) for card in available],
            }
        case r.ShowThought(character, text):
            stamp = _timestamp(epoch + now)
            thought = {"id": f"thought-{stamp:.0f}", "type": "decision", "timestamp": stamp}
            return "syncAgentThought", {
                "characterId": character,
                "thought": {**thought, "content": text},
            }
    raise TypeError(f"{type(request).__name__} has no packet")


def _timestamp(seconds: float) -> float:
    """Whole milliseconds, as a float: the server would read a 64-bit integer as a BigInt."""
    return float(round(seconds * 1000))


def _current_goal(card: r.GoalCard, epoch: float) -> _Payload:
    return {
        "type": card.type,
        "description": card.description,
        "progress": card.progress,
        "target": card.target,
        "startedAt": _timestamp(epoch + card.started),
        "locked": card.ordered,
        **({"lockedBy": "manual"} if card.ordered else {}),
    }


def _available_goal(card: r.GoalCard) -> _Payload:
    return {
        "id": card.id,
        "type": card.type,
        "description": card.description,
        "priority": card.priority,
        "reason": card.reason,
    }
