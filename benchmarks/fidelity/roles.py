"""What the characters do. Each role is one new character, and all play at once."""

from functools import partial

from benchmarks.fidelity.probe import Heard, Probe, Script, Wait, tile_of
from benchmarks.fidelity.runners import Role
from benchmarks.fidelity.steps import (
    accept,
    approach,
    episode,
    exchange,
    gather,
    log_in,
    move,
    named,
    sample_gaps,
    saying,
    travel,
    visit,
)
from hyperscape.facts import LAMP, LAMP_XP

_END = named("tileMovementEnd")
_TOAST = named("showToast")
_MESSAGE = named("systemMessage")
_BAG = named("inventoryUpdated")


def walker(me: Probe) -> Script:
    yield from log_in(me)
    for label, tile, run in (
        ("walk", (0, -8), False),
        ("run", (12, -13), True),
        ("move to a tree's tile", (22, -10), True),
        ("move that is cut short", (-40, -30), True),
    ):
        yield from exchange(me, label, _END, "moveRequest", **move(tile, run=run))
        packets = me.exchanges[label]
        steps = [heard for heard in packets if heard.name == "entityTileUpdate"]
        sample_gaps(me, "walking: seconds between steps", steps)
    changed = named("entityModified")
    yield from exchange(me, "move to the same tile", changed, "moveRequest", **move(me.tile))
    me.send("moveRequest", **move((-20, -20), run=False))
    yield Wait(5, named("entityTileUpdate"))
    yield from exchange(me, "cancel", changed, "moveRequest", cancel=True)
    del me.exchanges["cancel"][:-1]  # on a busy server, a step can come first
    tree = me.find(resourceId="tree_normal")[0]["id"]
    yield from travel(me, (20, -12))
    yield from exchange(me, "chop without a tool", _MESSAGE, "resourceInteract", resourceId=tree)
    oak = me.find(resourceId="tree_oak")[0]["id"]
    yield from exchange(me, "chop above one's level", _MESSAGE, "resourceInteract", resourceId=oak)
    yield from exchange(me, "list quests", named("questList"), "getQuestList")
    detail = named("questDetail")
    yield from exchange(me, "a quest not begun", detail, "getQuestDetail", questId="fresh_catch")
    for style in ("aggressive", "controlled"):
        yield from exchange(me, f"style: {style}", _MESSAGE, "changeAttackStyle", newStyle=style)
    yield from exchange(me, "retaliation", _MESSAGE, "setAutoRetaliate", enabled=False)
    yield from exchange(me, "retaliation again", None, "setAutoRetaliate", enabled=False)


def banker(me: Probe) -> Script:
    yield from log_in(me)
    yield from accept(me, "lumberjacks_first_lesson", "forester_wilma")
    yield from travel(me, (1, -1))
    state, hatchet = named("bankState"), {"itemId": "bronze_hatchet", "quantity": 1}
    yield from exchange(me, "bank: not open", _TOAST, "bankDepositAll")
    yield from exchange(me, "bank: open", state, "bankOpen", bankId="station_bank_spawn")
    yield from exchange(me, "bank: deposit", state, "bankDeposit", **hatchet)
    yield from exchange(me, "bank: deposit what is not held", _TOAST, "bankDeposit", **hatchet)
    yield from exchange(me, "bank: deposit all", state, "bankDepositAll")
    yield from exchange(me, "bank: deposit nothing", _TOAST, "bankDepositAll")
    yield from exchange(me, "bank: withdraw", state, "bankWithdraw", **hatchet)
    yield from exchange(me, "bank: withdraw what is not there", _TOAST, "bankWithdraw", **hatchet)
    yield from exchange(me, "bank: close", None, "bankClose")
    yield from exchange(me, "bank: walk away", _END, "moveRequest", **move((1, -9)))
    yield from exchange(me, "bank: wrong id", named("bankClose"), "bankOpen", bankId="bank_spawn")


def woodcutter(me: Probe, seconds: float) -> Script:
    quest = "lumberjacks_first_lesson"
    yield from log_in(me)
    yield from accept(me, quest, "forester_wilma")
    tree = me.find(resourceId="tree_normal")[0]["id"]
    me.send("resourceInteract", resourceId=tree, runMode=True)
    yield Wait(10, saying("You fail", "You get"))
    episode(me, "woodcutting: start", named("tileMovementStart"), _TOAST)
    yield from gather(me, "tree_normal", seconds)
    yield from travel(me, (16, -16))
    for _ in range(min(6, me.count("logs"))):
        slots = {"logsSlot": me.slot("logs"), "tinderboxSlot": me.slot("tinderbox")}
        asked, lit = me.now, saying("fire catches")
        fire = yield from exchange(me, "fire", lit, "firemakingRequest", logsId="logs", **slots)
        me.samples["firemaking: seconds"] += [fire.time - asked] if fire else []
    yield from visit(me, npcId="forester_wilma")
    detail = named("questDetail")
    yield from exchange(me, "a quest that is ready", detail, "getQuestDetail", questId=quest)
    yield from exchange(me, "complete", named("questCompleted"), "questComplete", questId=quest)
    yield from exchange(me, "a quest that is done", detail, "getQuestDetail", questId=quest)
    if me.count(LAMP):
        lamp = {"itemId": LAMP, "slot": me.slot(LAMP), "skillId": "attack", "xpAmount": LAMP_XP}
        yield from exchange(me, "lamp", _TOAST, "xpLampUse", **lamp)


def miner(me: Probe, seconds: float, kind: str) -> Script:
    yield from log_in(me)
    yield from accept(me, "torvins_tools", "torvin")
    yield from gather(me, kind, seconds)


def angler(me: Probe, seconds: float) -> Script:
    yield from log_in(me)
    yield from accept(me, "fresh_catch", "fisherman_pete")
    yield from gather(me, "fishing_spot_net", seconds)


def _open_store(me: Probe, keeper: str) -> Script:
    npc = yield from visit(me, npcId=keeper)
    request = {"npcId": keeper, "npcEntityId": npc["id"]}
    yield from exchange(me, "store: open", named("storeState"), "storeOpen", **request)


def _trade(me: Probe, label: str, request: str, store: str, item: str, quantity: int) -> Script:
    goods = {"storeId": store, "itemId": item, "quantity": quantity}
    yield from exchange(me, f"store: {label}", _TOAST, request, **goods)


def smith(me: Probe) -> Script:
    yield from log_in(me)
    yield from accept(me, "goblin_slayer", "captain_rowan")
    yield from _open_store(me, "shopkeeper")
    for label, request, item, quantity in (
        ("buy without coins", "storeBuy", "tin_ore", 1),
        ("sell what it does not stock", "storeSell", "bronze_shortsword", 1),
        ("sell what is not held", "storeSell", "logs", 1),
        ("buy what it does not stock", "storeBuy", "shrimp", 1),
        ("buy", "storeBuy", "copper_ore", 4),
        ("buy", "storeBuy", "tin_ore", 4),
    ):
        yield from _trade(me, label, request, "general_store", item, quantity)
    yield from exchange(me, "store: close", None, "storeClose", storeId="general_store")
    yield from exchange(me, "store: walk away", _END, "moveRequest", **move((-10, 14)))
    yield from accept(me, "torvins_tools", "torvin")
    furnace = yield from visit(me, type="furnace")
    order = {"barItemId": "bronze_bar", "furnaceId": furnace["id"], "quantity": 5}
    yield from exchange(me, "smelt", saying("run out"), "processingSmelting", **order)
    sample_gaps(me, "smelting: seconds", [h for h in me.own if h.says("You smelt")])
    anvil = yield from visit(me, type="anvil")
    order = {"recipeId": "bronze_hatchet", "anvilId": anvil["id"], "quantity": 3}
    yield from exchange(me, "smith", named("questProgressed"), "processingSmithing", **order)
    sample_gaps(me, "smithing: seconds", [h for h in me.own if h.says("You hammer")])
    for label, item in (("equip", "bronze_hatchet"), ("equip in exchange", "bronze_pickaxe")):
        wield = {"itemId": item, "inventorySlot": me.slot(item)}
        yield from exchange(me, label, saying("Equipped"), "equipItem", **wield)
    yield from exchange(me, "unequip", _MESSAGE, "unequipItem", slot="weapon")
    yield from exchange(me, "drop", _BAG, "dropItem", itemId="hammer", slot=me.slot("hammer"))
    yield Wait(3)
    yield from _pick_up(me, "hammer")


def _pick_up(me: Probe, item: str) -> Script:
    for lying in me.find(itemId=item)[:1]:
        request = {"itemId": lying["id"], "timestamp": (me.epoch + me.now) * 1000}
        yield from exchange(me, f"pick up {item}", _BAG, "pickupItem", **request)


def cook(me: Probe) -> Script:
    yield from log_in(me)
    yield from accept(me, "goblin_slayer", "captain_rowan")
    yield from accept(me, "fresh_catch", "fisherman_pete")
    yield from _open_store(me, "fisherman_pete")
    yield from _trade(me, "sell", "storeSell", "fishing_store", "bronze_shortsword", 1)
    yield from _trade(me, "buy fish", "storeBuy", "fishing_store", "raw_shrimp", 10)
    stove = me.find(type="range")[0]
    me.send("cookingSourceInteract", sourceId=stove["id"], position=stove["position"], runMode=True)
    dishes = []
    while dish := (yield Wait(12, saying("You roast", "burn the"))):
        dishes.append(dish)
    sample_gaps(me, "cooking: seconds", dishes)
    me.samples["cooking: chance of success"] += (dish.says("You roast") for dish in dishes)
    episode(me, "cooking: start", named("tileMovementStart"), saying("begin cooking"))
    episode(me, "cooking: a success", _BAG, saying("You roast"))
    episode(me, "cooking: a failure", _BAG, saying("burn the"))
    if me.count("shrimp"):
        bite = {"itemId": "shrimp", "slot": me.slot("shrimp")}
        yield from exchange(me, "eat when well", _MESSAGE, "useItem", **bite)


def fighter(me: Probe, seconds: float, style: str, goblin: str) -> Script:
    """Fights one goblin over and over, without food, and fetches its sword after each death."""
    yield from log_in(me)
    yield from accept(me, "goblin_slayer", "captain_rowan")
    me.send("changeAttackStyle", newStyle=style)
    trained = {"accurate": "attack", "aggressive": "strength"}[style]

    def is_over(heard: Heard) -> bool:
        killed = heard.name == "xpDrop" and heard.data["skill"] == "constitution"
        return killed or heard.name == "playerRespawned"

    def goes_on(heard: Heard) -> bool:
        return heard.name == "combatDamageDealt" or is_over(heard)

    def is_novice() -> bool:
        drops = (heard.data for heard in me.own if heard.name == "xpDrop")
        return all(drop["newLevel"] == 1 for drop in drops if drop["skill"] == trained)

    while me.now < seconds:
        if me.count("bronze_shortsword"):
            me.send("equipItem", itemId="bronze_shortsword")
        yield from approach(me, me.entities[goblin])
        start, who = len(me.own), f"{style}, {'level 1' if is_novice() else 'above level 1'}"
        me.send("attackMob", mobId=goblin)
        end = yield Wait(8, goes_on)
        while end and not is_over(end):
            end = yield Wait(8, goes_on)
        yield Wait(2)  # the killing blow is reported after its experience
        _sample_fight(me, me.own[start:], who)
        if end and end.name == "xpDrop":
            yield from _pick_up(me, "coins")
        elif end:
            yield from _recover(me)
    blow = named("combatDamageDealt")
    episode(me, "combat: first blow", _is_swing, named("combatFaceTarget"))
    episode(me, "combat: later blow", _is_swing, saying("You hit"))
    episode(me, "combat: hurt", named("playerUpdated"), saying("hits you for 1"))
    episode(me, "combat: kill", _is_swing, lambda h: h.name == "xpDrop" and is_over(h))
    episode(me, "combat: death", blow, named("playerSetDead"))
    episode(me, "combat: respawn", named("playerUpdated"), saying("respawned"))
    _sample_mob_respawns(me, goblin)


def _is_swing(heard: Heard) -> bool:
    return heard.name == "entityModified" and heard.data.get("e") == "sword_swing"


def _sample_fight(me: Probe, packets: list[Heard], player: str) -> None:
    blows = [heard for heard in packets if heard.name == "combatDamageDealt"]
    ours = [blow for blow in blows if blow.data["attackerId"] == me.id]
    theirs = [blow for blow in blows if blow.data["attackerId"] != me.id]
    for who, swings in ((player, ours), ("goblin", theirs)):
        me.samples[f"combat: chance that a swing hurts, {who}"] += (
            swing.data["damage"] > 0 for swing in swings
        )
        sample_gaps(me, "combat: seconds between swings", swings)


def _sample_mob_respawns(me: Probe, mob: str) -> None:
    died = None
    for time, name, data in me.heard:
        if name == "entityModified" and data["id"] == mob and "aiState" in data.get("changes", {}):
            if data["changes"]["aiState"] == "dead":
                died = died or time
            elif died:
                me.samples["combat: seconds for a goblin to respawn"].append(time - died)
                died = None


def _recover(me: Probe) -> Script:
    for stone in me.find(type="headstone"):
        if stone["headstoneData"]["playerId"] == me.id:
            yield from travel(me, tile_of(stone["position"]))
            loot = {"event": "corpse:loot_all_request", "id": "world"}
            payload = {"corpseId": stone["id"], "playerId": me.id}
            yield from exchange(me, "gravestone", _BAG, "entityEvent", **loot, payload=payload)


def cast(seconds: float) -> list[Role]:
    """`seconds` is how long the gatherers and fighters keep sampling."""
    styles = ("accurate", "aggressive", "accurate", "aggressive")
    return [
        *(walker, banker, smith, cook, cook, cook),
        *[partial(woodcutter, seconds=seconds)] * 2,
        *(partial(miner, seconds=seconds, kind=kind) for kind in ("ore_copper", "ore_tin")),
        partial(angler, seconds=seconds),
        *(
            partial(fighter, seconds=seconds, style=style, goblin=f"default_goblin_{number}")
            for number, style in enumerate(styles, 1)
        ),
    ]
