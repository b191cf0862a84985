"""The tick: every ten seconds, or after a trigger three times in quick succession."""

from hsm import State
from states.messages import Tick, Trigger
from states.mind import Mind

FAST_TICKS = 3


def pace_region() -> State[Mind]:
    pace = State[Mind]("pace", enter=schedule_normal_tick)
    normal = pace.state("normal")
    fast = pace.state("fast")

    normal.after(next_tick, do=(count_tick, schedule_normal_tick), raises=Tick(), to=normal)
    fast.after(
        next_tick, when=more_fast_ticks, do=(count_tick, schedule_fast_tick), raises=Tick(), to=fast
    )
    fast.after(next_tick, do=(count_tick, schedule_normal_tick), raises=Tick(), to=normal)
    pace.on(Trigger, do=quicken, to=fast, internal=True)
    return pace


def more_fast_ticks(mind: Mind) -> bool:
    """This is not the last of the three."""
    return mind.pace.fast_left > 1


def next_tick(mind: Mind) -> float:
    return mind.pace.next_tick - mind.now


def count_tick(mind: Mind) -> None:
    mind.pace.ticks += 1


def schedule_normal_tick(mind: Mind) -> None:
    mind.pace.next_tick, mind.pace.fast_left = mind.now + mind.settings.tick, 0


def schedule_fast_tick(mind: Mind) -> None:
    mind.pace.next_tick = mind.now + mind.settings.fast_tick
    mind.pace.fast_left -= 1


def quicken(mind: Mind) -> None:
    mind.pace.next_tick = min(mind.pace.next_tick, mind.now + mind.settings.fast_tick)
    mind.pace.fast_left = FAST_TICKS
