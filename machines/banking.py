"""Banking: walk to the nearest bank, deposit everything, and take back the kept items."""

from hyperscape.events import BankUpdated, ShutOut
from hyperscape.requests import CloseBank, DepositAll, OpenBank, Withdraw
from hyperscape.tiles import Tile
from machines.goals import Bank
from states.kit import kept_items
from states.mind import Destination, Mind
from states.places import bank_tiles, banks_in_sight
from states.talking import PATIENCE
from states.task import LOCKED, GoalMachine, blame
from states.walking import journey

SESSION_LIMIT = 45.0
BANK_BENCH = 120.0


def banking_machine() -> GoalMachine:
    banking = GoalMachine("banking", Bank, doc="Leaves the bag with only the kept items.")
    walking = banking.add(journey(to=nearest_bank))
    session = banking.state("session", exit=close_bank, tags={LOCKED})
    opening = session.state("opening", enter=open_bank)
    sorting = session.state("sorting")
    depositing = session.state("depositing", enter=deposit_all)
    withdrawing = session.state("withdrawing", enter=withdraw_kept_item)

    walking.on_done(walking.done, to=session)
    walking.on_done(walking.failed, do=bench_bank, to=banking.failed)
    sorting.always(when=carries_surplus, to=depositing)
    sorting.always(when=kept_item_is_banked, to=withdrawing)
    sorting.always(to=banking.done)
    for waiting in (opening, depositing, withdrawing):
        waiting.on(BankUpdated, to=sorting)
        # Opening again shows what became of a request. Repeating it could do it twice.
        waiting.after(PATIENCE, to=opening)
    session.on(ShutOut, do=(blame("the server closed the bank"), bench_bank), to=banking.failed)
    session.after(
        SESSION_LIMIT, do=(blame("the bank did not do as asked"), bench_bank), to=banking.failed
    )
    return banking


def carries_surplus(mind: Mind) -> bool:
    """The bag holds something besides the kept items."""
    return bool(mind.world.bag.counts - kept_items(mind))


def kept_item_is_banked(mind: Mind) -> bool:
    """A kept item is in the bank rather than in the bag."""
    return bool(kept_items(mind) - mind.world.bag.counts)


def nearest_bank(mind: Mind) -> Destination | None:
    """One that has just failed comes last."""

    def rank(bank: Tile) -> tuple[bool, int]:
        return mind.is_benched(_bank_name(bank)), mind.world.tile.steps_to(bank)

    banks = bank_tiles(mind.world)
    return Destination(min(banks, key=rank)) if banks else None


def open_bank(mind: Mind) -> None:
    if banks := banks_in_sight(mind.world):
        mind.send(OpenBank(banks[0].id))


def deposit_all(mind: Mind) -> None:
    mind.send(DepositAll())


def withdraw_kept_item(mind: Mind) -> None:
    banked = kept_items(mind) - mind.world.bag.counts
    mind.send(Withdraw(*next(iter(banked.items()))))


def close_bank(mind: Mind) -> None:
    mind.send(CloseBank())


def bench_bank(mind: Mind) -> None:
    if bank := mind.trip.destination:
        mind.set_aside(_bank_name(bank.tile), BANK_BENCH, mind.problem)


def _bank_name(tile: Tile) -> str:
    return f"the bank at {tile}"
