"""A small chart with one of everything, for the tests of the tools around the engine."""

import attrs

from hsm import Chart, Parallel, tagged


@attrs.frozen
class Coin:
    cents: int


class Select: ...


class Cancel: ...


class Dropped: ...


class Knock: ...


class Sold: ...


@attrs.define
class Till:
    cents: int = 0
    stock: int = 2
    tries: int = 0


def paid(till):
    """Enough has been put in."""
    return till.cents >= 100


def sold_out(till):
    """Nothing is left to sell."""
    return till.stock == 0


def may_retry(till):
    """The motor has not been tried twice yet."""
    return till.tries < 2


def credit(till, coin):
    till.cents += coin.cents


def refund(till):
    till.cents = till.tries = 0


def spin(till):
    till.tries += 1


def charge(till):
    till.cents -= 100
    till.stock -= 1


def vending(change=lambda root: None):
    root = Parallel("vending")
    sales = root.state("sales")
    open_ = sales.state("open")
    idle = open_.state("idle", enter=refund)
    paying = open_.state("paying")
    serving = open_.state("serving", tags={"busy"}, fold=True)
    resume = open_.history("resume")
    spinning = serving.state("spinning", enter=spin)
    served = serving.final("served", enter=charge, raises=Sold())
    jammed = serving.final("jammed")
    closed = sales.state("closed")
    alarm = root.state("alarm")
    quiet, ringing = alarm.state("quiet"), alarm.state("ringing", tags={"loud"})

    idle.on(Coin, do=credit, to=paying)
    paying.on(Coin, do=credit)
    paying.on(Select, when=sold_out, to=idle)
    paying.on(Select, when=paid, to=serving)
    paying.after(30, restart_on=Coin, to=idle)
    spinning.on(Dropped, to=served)
    spinning.after(2, when=may_retry, to=spinning)
    spinning.after(2, to=jammed)
    serving.on_done(served, to=idle)
    serving.on_done(jammed, to=closed)
    open_.on(Cancel, unless=tagged("busy"), to=idle, internal=True)
    closed.on(Knock, to=resume)
    quiet.on(Knock, to=ringing)
    ringing.after(5, to=quiet)
    change(root)
    return Chart(root)
