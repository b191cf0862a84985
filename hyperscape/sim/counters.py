"""Banks and stores: the two interfaces that stay open only while the player stands near."""

from collections.abc import Callable

from hyperscape.facts import INTERACTION_RANGE, ITEMS, STORES, Store, sell_price
from hyperscape.sim.accounts import item_facts
from hyperscape.sim.agenda import UPKEEP, Script
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Request

Handler = Callable[[Player, Request], None]


class _Refused(Exception):
    """Before the transaction began."""


class _RolledBack(_Refused):
    """During it, after which the server sends the unchanged bag again."""


def close_session(player: Player, reason: str) -> None:
    if player.session:
        kind, _ = player.session
        player.session = None
        player.stop("session")
        player.send(f"{kind}Close", reason=reason, sessionType=kind)


def _open_session(player: Player, kind: str, entity_id: str) -> None:
    player.session = kind, entity_id
    player.begin("session", _minding(player, entity_id), UPKEEP, after=2)


def _minding(player: Player, entity_id: str) -> Script:
    counter = player.world.entities.get(entity_id)
    while counter and player.gap(counter) <= INTERACTION_RANGE:
        yield 1
    close_session(player, "distance" if counter else "target_gone")


def _transaction(kind: str, operation: Handler) -> Handler:
    def handle(player: Player, request: Request) -> None:
        try:
            if player.session is None or player.session[0] != kind:
                raise _Refused(f"Session expired - please reopen the {kind}")
            if (counter := player.world.entities.get(player.session[1])) is None:
                raise _Refused("Target no longer exists")
            if player.gap(counter) > INTERACTION_RANGE:
                raise _Refused(f"You are too far from the {kind}")
            operation(player, request)
        except _Refused as refusal:
            player.toast(str(refusal))
            if isinstance(refusal, _RolledBack):
                player.send_bag()

    return handle


def _goods(request: Request) -> tuple[str, int]:
    if request.whole("quantity") < 1:
        raise _Refused("Invalid quantity")
    return request.text("itemId"), request.whole("quantity")


def _hand_over(player: Player, item: str, quantity: int) -> None:
    held = player.character.count(item)
    if held < quantity:
        raise _RolledBack("Not enough items" if held else "Item not in inventory")
    player.character.remove(item, quantity)


def _send_bank(player: Player, **opening: object) -> None:
    items = [
        {"itemId": item, "quantity": quantity, "slot": slot, "tabIndex": 0}
        for slot, (item, quantity) in enumerate(player.character.bank.items())
    ]
    settings = {"tabs": [], "alwaysSetPlaceholder": False, "maxSlots": 480}
    player.send("bankState", playerId=player.id, items=items, **settings, **opening)


def _open_bank(player: Player, request: Request) -> None:
    """It answers from any distance and for any id."""
    if not (bank := request.optional("bankId", str)):
        player.toast("Invalid bank")
        return
    player.stop_gathering()
    _open_session(player, "bank", bank)
    _send_bank(player, bankId=bank, isOpen=True)


def _deposit(player: Player, request: Request) -> None:
    item, quantity = _goods(request)
    _hand_over(player, item, quantity)
    player.character.bank[item] = player.character.bank.get(item, 0) + quantity
    player.send_bag()
    _send_bank(player)


def _deposit_all(player: Player, _: Request) -> None:
    me = player.character
    if not me.slots:
        raise _RolledBack("Inventory is empty")
    for slot in sorted(me.slots):
        stack = me.slots.pop(slot)
        me.bank[stack.item] = me.bank.get(stack.item, 0) + stack.quantity
    player.send_bag()
    _send_bank(player)


def _withdraw(player: Player, request: Request) -> None:
    me, (item, wanted) = player.character, _goods(request)
    if item not in me.bank:
        raise _RolledBack("Item not in bank") if item in ITEMS else _Refused(_UNKNOWN_ITEM)
    if not me.free_slots:
        raise _RolledBack("Inventory is full")
    quantity = min(wanted, me.bank[item], wanted if item_facts(item).stackable else me.free_slots)
    me.bank[item] -= quantity
    if not me.bank[item]:
        del me.bank[item]
    player.give(item, quantity)
    _send_bank(player)


_UNKNOWN_ITEM = "This item no longer exists"


def _open_store(player: Player, request: Request) -> None:
    keeper, named = request.text("npcId"), request.optional("storeId", str)
    store = next(
        (s for s in STORES.values() if (s.id == named if named else s.keeper == keeper)), None
    )
    if store is None:
        return
    if entity_id := request.optional("npcEntityId", str):
        _open_session(player, "store", entity_id)
    items = [
        {"id": item, "itemId": item, "name": ITEMS[item].name, "price": price, "stockQuantity": -1}
        for item, price in store.prices.items()
    ]
    sign = {"storeId": store.id, "storeName": store.name, "buybackRate": 0.5}
    player.send("storeState", **sign, items=items, isOpen=True, npcEntityId=entity_id)


def _store(request: Request) -> Store:
    if request.text("storeId") not in STORES:
        raise _Refused("Store not found")
    return STORES[request.text("storeId")]


def _buy(player: Player, request: Request) -> None:
    me, (item, quantity), prices = player.character, _goods(request), _store(request).prices
    if item not in prices:
        raise _Refused("Item not available in this store")
    cost = prices[item] * quantity
    if me.coins < cost:
        raise _RolledBack("Not enough coins")
    if not me.fits(item, quantity):
        raise _RolledBack("Inventory is full")
    me.add(item, quantity)
    _settle(player, -cost, f"Purchased {quantity}x {ITEMS[item].name} for {cost} coins")


def _sell(player: Player, request: Request) -> None:
    item, quantity = _goods(request)
    _store(request)
    if not item_facts(item).value:
        raise _Refused("This item cannot be sold")
    _hand_over(player, item, quantity)
    takings = sell_price(item) * quantity
    _settle(player, takings, f"Sold {quantity}x {ITEMS[item].name} for {takings} coins")


def _settle(player: Player, coins: int, receipt: str) -> None:
    me = player.character
    me.coins += coins
    player.send_bag()
    items = [{"slot": n, "itemId": s.item, "quantity": s.quantity} for n, s in me.slots.items()]
    player.send("inventoryUpdated", playerId=player.id, items=items, coins=me.coins)
    player.send_coins()
    player.toast(receipt, "success")


def _leave(player: Player, _: Request) -> None:
    """The server keeps the interface open all the same, until the player walks off."""


HANDLERS = {
    "bankOpen": _open_bank,
    "bankDeposit": _transaction("bank", _deposit),
    "bankDepositAll": _transaction("bank", _deposit_all),
    "bankWithdraw": _transaction("bank", _withdraw),
    "bankClose": _leave,
    "storeOpen": _open_store,
    "storeBuy": _transaction("store", _buy),
    "storeSell": _transaction("store", _sell),
    "storeClose": _leave,
}
