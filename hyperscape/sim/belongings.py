"""Picking up, dropping, wearing, eating and rubbing things."""

from math import dist

from hyperscape.facts import BAG_SIZE, EAT_TICKS, LAMP, LAMP_XP, PICKUP_RANGE, SKILLS, WEAPONS
from hyperscape.sim.accounts import Stack, item_facts
from hyperscape.sim.entities import GroundItem
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Malformed, Request

DROP_TICKS = 200
_BONES_XP = 5


def _pick_up(player: Player, request: Request) -> None:
    world, me = player.world, player.character
    if not -1000 <= world.wall_time - request.number("timestamp") <= 5000:
        raise Malformed("the timestamp is not the server's time")
    found = world.find(request.text("itemId"), GroundItem)
    if found is None or dist(player.tile, found.tile) > PICKUP_RANGE:
        return
    item, quantity = found.stack.item, found.stack.quantity
    if found.owner not in (None, player.id) and world.ticks.now < found.reserved_until:
        player.toast("This item belongs to another player.", "warning")
    elif item == "coins":
        me.coins += quantity
        player.send_coins()
        world.remove(found)
        player.send_bag()
    elif me.fits(item, quantity):
        world.remove(found)
        player.give(item, quantity)
    else:
        player.toast("Your inventory is full.", "warning")


def _drop(player: Player, request: Request) -> None:
    me, item, slot = player.character, request.text("itemId"), request.optional("slot", int)
    held = me.count(item)
    me.remove(item, max(1, request.optional("quantity", int) or 1), slot)
    if dropped := held - me.count(item):
        player.stop_gathering()
        player.send_bag()
        player.world.drop(Stack(item, dropped), player.tile, ticks=DROP_TICKS)


def _rearrange(player: Player, request: Request) -> None:
    slots, source, target = (
        player.character.slots,
        request.whole("fromSlot"),
        request.whole("toSlot"),
    )
    if source in slots and source != target and 0 <= target < BAG_SIZE:
        moved = slots.pop(source)
        if target in slots:
            slots[source] = slots[target]
        slots[target] = moved
        player.send_bag()


def _equip(player: Player, request: Request) -> None:
    me, item = player.character, item_facts(request.text("itemId"))
    source = request.optional("inventorySlot", int)
    level = WEAPONS[item.id].level if item.id in WEAPONS else 1
    player.stop_gathering()
    if item.slot is None:
        player.tell(f"{item.name} cannot be equipped.", "warning")
    elif me.level("attack") < level:
        player.tell(f"You need at least level {level} Attack to equip {item.name}.", "warning")
    elif not (me.count(item.id) if source is None else me.holds(item.id, source)):
        player.tell("Failed to equip item - item not in inventory.", "warning")
    elif item.slot not in me.equipment or _take_off(player, item.slot):
        player.take(item.id, slot=source)
        me.equipment[item.slot] = item.id
        player.show_equipment()
        player.tell(f"Equipped {item.name}.")


def _unequip(player: Player, request: Request) -> None:
    player.stop_gathering()
    if request.text("slot") in player.character.equipment:
        _take_off(player, request.text("slot"))


def _take_off(player: Player, slot: str) -> bool:
    if not player.character.free_slots:
        player.tell("Cannot unequip - inventory is full.", "warning")
        return False
    item = player.character.equipment.pop(slot)
    player.give(item)
    player.show_equipment()
    player.tell(f"Unequipped {item_facts(item).name}.")
    return True


def _use(player: Player, request: Request) -> None:
    item, slot = item_facts(request.text("itemId")), request.whole("slot")
    now = player.world.ticks.now
    if not player.character.holds(item.id, slot):
        return
    if item.id == "bones":
        player.take(item.id, slot=slot)
        player.gain_xp("prayer", _BONES_XP)
        player.tell("You bury the bones.", "success")
    elif not item.heals:
        return
    elif player.character.health >= player.max_health:
        player.tell("You're already at full health.", "warning")
    elif now - player.ate_at < EAT_TICKS:
        player.tell("You are already eating.", "warning")
    else:
        player.ate_at = now
        if player.next_swing > now:
            player.next_swing += EAT_TICKS
        player.take(item.id, slot=slot)
        player.heal(item.heals)
        player.tell(f"You eat the {item.name.lower()}.", "success")


def _rub(player: Player, request: Request) -> None:
    item, slot, skill = request.text("itemId"), request.whole("slot"), request.text("skillId")
    if skill not in SKILLS:
        player.toast("Invalid skill selected")
    elif not player.character.holds(item, slot):
        player.toast("Item not found")
    elif (item, request.whole("xpAmount")) != (LAMP, LAMP_XP):
        player.violate("unfair", "claiming more from a lamp than it holds")
    else:
        player.take(item, slot=slot)
        player.gain_xp(skill, LAMP_XP)
        player.toast(f"Granted {LAMP_XP} {skill} XP!", "success")


HANDLERS = {
    "pickupItem": _pick_up,
    "dropItem": _drop,
    "moveItem": _rearrange,
    "equipItem": _equip,
    "unequipItem": _unequip,
    "useItem": _use,
    "xpLampUse": _rub,
}
