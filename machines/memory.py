"""What outlives a process: data about goals and places, never the names of states."""

from collections import Counter, deque
from collections.abc import Iterable

from attrs import field, frozen

from hyperscape.packets import Place
from hyperscape.tiles import Tile
from states.agenda import Agenda
from states.goal import Goal, Origin, Pursuit
from states.mind import Mind


@frozen
class RememberedGoal:
    goal: Goal
    origin: Origin
    tally: dict[str, int] = field(factory=dict)
    ticket: int = 0


@frozen(kw_only=True)
class Memory:
    """Give it to a new agent, as a message, before that enters the world."""

    stack: tuple[RememberedGoal, ...] = ()
    order: RememberedGoal | None = None
    queue: tuple[RememberedGoal, ...] = ()
    shelf: tuple[RememberedGoal, ...] = ()
    plan: tuple[str, ...] = ()
    paused: bool = False
    bank: dict[str, int] | None = None
    places: tuple[Place, ...] = ()
    visited: tuple[Tile, ...] = ()


def memorise(mind: Mind, *, paused: bool) -> Memory:
    def freeze(pursuits: Iterable[Pursuit]) -> tuple[RememberedGoal, ...]:
        return tuple(RememberedGoal(p.goal, p.origin, dict(p.tally), p.ticket) for p in pursuits)

    agenda, world = mind.agenda, mind.world
    return Memory(
        stack=freeze(agenda.stack),
        order=freeze([agenda.order])[0] if agenda.order else None,
        queue=freeze(agenda.queue),
        shelf=freeze(agenda.shelf),
        plan=tuple(agenda.plan),
        paused=paused,
        bank=None if world.bank is None else dict(world.bank),
        places=tuple(world.around.known_places()),
        visited=tuple(sorted(mind.visited)),
    )


def was_paused(mind: Mind, memory: Memory) -> bool:
    """The bot was paused when it was last stopped."""
    return memory.paused


def recall(mind: Mind, memory: Memory) -> None:
    def thaw(goals: Iterable[RememberedGoal]) -> list[Pursuit]:
        return [Pursuit(g.goal, g.origin, Counter(g.tally), mind.now, g.ticket) for g in goals]

    mind.agenda = Agenda(
        stack=thaw(memory.stack),
        order=thaw([memory.order])[0] if memory.order else None,
        queue=deque(thaw(memory.queue)),
        shelf=thaw(memory.shelf),
        plan=deque(memory.plan),
    )
    mind.world.bank = None if memory.bank is None else Counter(memory.bank)
    mind.world.around.remembered = dict.fromkeys(memory.places)
    mind.visited = set(memory.visited)
