"""Shopping: raise the coins for a tool, and buy it."""

import math

from hyperscape.events import InventoryChanged, ShutOut, StoreOpened
from hyperscape.facts import ITEMS, Store, sell_price
from hyperscape.requests import Buy, CloseStore, OpenStore, Sell
from machines.goals import GOODS, Bank, Collect, Fight, Purchase
from machines.tools import best_earner, paying_mob, store_selling
from states.goal import Goal
from states.kit import NEARLY_FULL, ROOM_TO_GATHER, capacity, kept_items
from states.mind import Destination, Mind
from states.places import nearest, sighted
from states.talking import PATIENCE
from states.task import LOCKED, GoalMachine, blame, goal_met
from states.walking import journey

SESSION_LIMIT = 30.0


def shopping_machine() -> GoalMachine:
    shopping = GoalMachine("shopping", Purchase, doc="Buys a tool, selling goods to pay for it.")
    planning = shopping.state("planning")
    walking = shopping.add(journey(to=storekeeper))
    session = shopping.state("session", exit=close_store, tags={LOCKED})
    opening = session.state("opening", enter=open_store)
    trading = session.state("trading")
    selling = session.state("selling", enter=sell_goods)
    buying = session.state("buying", enter=buy)
    failed = shopping.failed

    planning.always(when=goal_met, to=shopping.done)
    shopping.delegate(planning, fundraising)
    planning.always(when=has_something_to_trade, to=walking)
    planning.always(do=blame("there is no way to earn the coins"), to=failed)
    walking.then(session, otherwise=failed)
    opening.on(StoreOpened, to=trading)
    trading.always(when=goal_met, to=shopping.done)
    trading.always(
        unless=is_in_stock, do=blame("the store does not sell it at its price"), to=failed
    )
    trading.always(when=can_pay, to=buying)
    trading.always(when=has_something_to_trade, to=selling)
    trading.always(to=planning)
    selling.on(InventoryChanged, when=bag_changed, to=trading)
    buying.on(InventoryChanged, when=goal_met, to=shopping.done)
    for waiting in (opening, selling, buying):
        waiting.after(PATIENCE, to=opening)
    session.on(ShutOut, do=blame("the server closed the store"), to=failed)
    session.after(SESSION_LIMIT, do=blame("the store did not do as asked"), to=failed)
    return shopping


def can_pay(mind: Mind) -> bool:
    """The pouch holds the price."""
    return not mind.goal(Purchase).shortfall(mind.world)


def has_something_to_trade(mind: Mind) -> bool:
    """We have the coins, or goods in the bag to sell toward them."""
    return can_pay(mind) or bool(_goods_in_bag(mind))


def is_in_stock(mind: Mind) -> bool:
    """The store lists the item, for no more than we expect."""
    item = mind.goal(Purchase).item
    return mind.world.prices.get(item, math.inf) <= ITEMS[item].value


def bag_changed(mind: Mind, change: InventoryChanged) -> bool:
    """The goods have left the bag."""
    return bool(change.lost)


def fundraising(mind: Mind) -> Goal | None:
    """The coins fall short, and the bank, gathering or fighting can make up for it."""
    world, goal = mind.world, mind.goal(Purchase)
    goods = _goods_in_bag(mind)
    short = goal.shortfall(world) - sum(sell_price(item) * n for item, n in goods.items())
    room = min(capacity(world), NEARLY_FULL - 1 - world.bag.used)
    if short <= 0 or (goods and room < ROOM_TO_GATHER):
        return None
    kept = kept_items(mind)
    goods_are_banked = any(kept[item] > world.bag[item] for item in GOODS)
    if room < ROOM_TO_GATHER or goods_are_banked:
        return Bank() if kept != world.bag.counts else None
    item, coins_a_second = best_earner(mind)
    if coins_a_second:
        return Collect(((item, min(room, math.ceil(short / sell_price(item)))),), casual=True)
    mob = paying_mob(world)
    return Fight(mob, kills=1) if mob and not goods else None


def storekeeper(mind: Mind) -> Destination | None:
    return nearest(mind, "npc", _store(mind).keeper)


def open_store(mind: Mind) -> None:
    store = _store(mind)
    if keepers := sighted(mind.world, "npc", store.keeper):
        mind.send(OpenStore(store.id, store.keeper, keepers[0].id))


def sell_goods(mind: Mind) -> None:
    mind.send(Sell(_store(mind).id, *next(iter(_goods_in_bag(mind).items()))))


def buy(mind: Mind) -> None:
    mind.send(Buy(_store(mind).id, mind.goal(Purchase).item, 1))


def close_store(mind: Mind) -> None:
    mind.send(CloseStore(_store(mind).id))


def _goods_in_bag(mind: Mind) -> dict[str, int]:
    wanted = mind.pursuit.goal.inputs(mind.world, mind.pursuit.tally)
    held = {item: min(count, mind.world.bag[item]) for item, count in wanted.items()}
    return {item: count for item, count in held.items() if count}


def _store(mind: Mind) -> Store:
    return store_selling(mind.goal(Purchase).item)
