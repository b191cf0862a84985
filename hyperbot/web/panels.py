"""What the page shows of a bot, as JSON data."""

from collections.abc import Callable, Collection, Iterable, Iterator
from enum import IntEnum
from typing import Any

from attrs import asdict, frozen

from hsm import State, Step
from hyperbot.bot import Bot
from hyperbot.llm import prompt
from hyperbot.narration import cause_of, tell_of
from hyperbot.scorecard import STALL, Scorecard
from hyperbot.session import Session
from hyperbot.status import Status
from hyperbot.web.charts import key_of
from hyperbot.web.chronicle import Chronicle, Note, latest
from hyperbot.witness import candidates
from hyperscape.facts import ITEMS, MAX_LEVEL, SKILLS, xp_for_level
from hyperscape.view import WorldView
from machines import short_path
from states import LOCKED, GoalMachine, Mind
from states.deciding import CONSULTS_MODEL
from states.messages import Decided, Tick

Data = dict[str, Any]
Sender = Callable[[object], object]

RECENT = 120.0
"""Seconds for which a passing trouble is shown."""
MOST_DRAWN = 500
"""Things of one type on the map."""
_FIXTURES = ("resource", "bank", "npc", "furnace", "anvil", "range", "fire", "headstone")


class Severity(IntEnum):
    FINE = 0
    PASSING = 1
    LASTING = 2
    STOPPED = 3


@frozen(eq=False)
class Subject:
    """A bot that is shown. One that is being replayed has nowhere to `send` orders."""

    session: Session
    scorecard: Scorecard
    chronicle: Chronicle
    send: Sender | None = None
    bot: Bot | None = None

    @property
    def status(self) -> Status:
        """Only a Bot knows whether its session has been abandoned."""
        return self.bot.status if self.bot else Status.of(self.session.agent)


def row(subject: Subject) -> Data:
    """Its line in the fleet's table."""
    status, card, now = subject.status, subject.scorecard, subject.session.now
    world = subject.session.agent.mind.world
    severity, trouble = _trouble(subject, status)
    return {
        "goal": str(status.goal) if status.goal else None,
        "progress": status.progress,
        "state": status.state,
        "online": status.online,
        "locked": status.locked,
        "paused": status.paused,
        "health": (world.health, world.max_health),
        "bag": world.bag.used,
        "rate": round(card.xp.total() * 3600 / max(now - card.started, 60)),
        "calls": card.calls,
        "tokens": card.tokens,
        "severity": severity,
        "trouble": trouble,
    }


def _trouble(subject: Subject, status: Status) -> tuple[Severity, str]:
    agent, card, now = subject.session.agent, subject.scorecard, subject.session.now
    recent = card.trouble[1] if card.trouble and now - card.trouble[0] < RECENT else ""
    if card.gave_up:
        return Severity.STOPPED, f"gave up: {card.gave_up}"
    if status.state == "offline.restarting":
        return Severity.STOPPED, recent
    if (idle := card.idle_for(now)) >= STALL:
        return Severity.STOPPED, f"no progress for {idle / 60:.0f} min"
    if not status.online and (recent or card.logins):
        return Severity.LASTING, recent or "offline"
    if not agent.mind.world.alive:
        return Severity.LASTING, "dead"
    for goal, reason in card.shelved.items():
        return Severity.LASTING, f"{goal} is shelved: {reason}"
    return Severity.PASSING if recent else Severity.FINE, recent


def present(subject: Subject) -> Data:
    """One key for each panel, so that only those which have changed need be sent."""
    agent = subject.session.agent
    mind, world, agenda = agent.mind, agent.mind.world, agent.mind.agenda
    waiting = (agenda.order, *agenda.queue, *agenda.shelf)
    return {
        "now": subject.session.now,
        "row": row(subject),
        "chart": _chart(subject),
        "agenda": {
            "under": [str(pursuit.goal) for pursuit in agenda.stack[-2::-1]],
            "next": [*(str(pursuit.goal) for pursuit in waiting if pursuit), *agenda.plan],
        },
        "bag": {
            "slots": [(s.slot, _item_name(s.item), s.quantity) for s in world.bag.stacks],
            "worn": [*map(_item_name, world.worn.values())],
            "coins": world.coins,
        },
        "skills": [_skill(world, skill) for skill in SKILLS if world.xp.get(skill)],
        "way": _way(mind),
        "fixtures": [*_things(mind, _FIXTURES)],
        "creatures": [*_things(mind, ("mob", "player"))],
    }


def _chart(subject: Subject) -> Data:
    machine = subject.session.agent.machine
    ways_in = [*_ways_in(machine.leaves[-1], subject.chronicle)]
    return {
        "active": [state.path for state in machine.active],
        "taken": [key_of(step.transitions[-1]) for step in ways_in],
        "last": _last_transition(ways_in[0]) if ways_in else ("", ""),
        "outline": [*_outline(machine.chart.root, machine.active)],
    }


def _last_transition(step: Step[Mind]) -> tuple[str, str]:
    transition = step.transitions[-1]
    targets = ", ".join(target.name for target in transition.targets)
    return f"{transition.source.name} → {targets}", cause_of(step)


def _ways_in(leaf: State[Mind], chronicle: Chronicle) -> Iterator[Step[Mind]]:
    """The steps that entered a state and its parents, latest first. A fold may hide the first."""
    unexplained = [*leaf.lineage()]  # no step enters the root, so it never runs out
    for _, step in reversed(chronicle.steps):
        if unexplained[0] in step.entered:
            unexplained = [state for state in unexplained if state not in step.entered]
            yield step


def _outline(
    state: State[Mind], active: Collection[State[Mind]], depth: int = 0
) -> Iterator[tuple[str, str, int, bool, str]]:
    """The active compound states and every goal: path, name, depth, activity and active leaf."""
    is_active = state in active or state.parent is None
    leaves = [child.name for child in state.children if child in active and not child.children]
    yield state.path, state.name, depth, is_active, ", ".join(leaves)
    for child in state.children:
        if child.children and (child in active or isinstance(child, GoalMachine)):
            yield from _outline(child, active, depth + 1)


def _item_name(item: str) -> str:
    return ITEMS[item].name if item in ITEMS else item


def _skill(world: WorldView, skill: str) -> tuple[str, int, int, float]:
    """Its name, level and XP, and the share of the way to the next level."""
    level, xp = world.level(skill), world.xp[skill]
    floor, ceiling = xp_for_level(level), xp_for_level(min(level + 1, MAX_LEVEL))
    return skill, level, xp, round((xp - floor) / (ceiling - floor), 2) if ceiling > floor else 1


def _way(mind: Mind) -> Data:
    motion, destination = mind.world.motion, mind.trip.destination
    return {
        "tile": motion.tile,
        "leg": motion.path and (motion.path.start, motion.path.end),
        "destination": destination.tile if destination and motion.moving else None,
    }


def _things(mind: Mind, types: Iterable[str]) -> Iterator[tuple[str, str, int, int, bool]]:
    """Each one's sort, kind and tile, and whether it is used up or dead."""
    world = mind.world
    for sort in types:
        for thing in [*world.around.of_type(sort)][:MOST_DRAWN]:
            if thing.id != world.me:
                spent = bool(thing.skill and world.around.wait_for(thing, mind.now))
                yield thing.skill or sort, thing.kind, *thing.tile, spent or thing.health <= 0
    if "bank" in types:
        yield from (("bank", "", *place.tile, False) for place in world.around.places("bank"))


def past(chronicle: Chronicle, steps_seen: int = 0, notes_seen: int = 0) -> Data:
    """What has happened since the chronicle's counts had these values."""
    notes = latest(chronicle.notes, chronicle.note_count - notes_seen)
    first = chronicle.note_count - len(notes)
    return {
        "marks": [*_marks(latest(chronicle.steps, chronicle.step_count - steps_seen))],
        "notes": [_note(number, note) for number, note in enumerate(notes, first)],
    }


def _marks(steps: Iterable[tuple[float, Step[Mind]]]) -> Iterator[tuple[object, ...]]:
    """The time, the state, the lock, whether the model is being asked, and the pace of a tick."""
    for time, step in steps:
        leaf, ticks = step.leaves[-1], [t for t in step.transitions if Tick() in t.raises]
        if ticks or leaf in step.entered:
            pace = ticks[0].source.name if ticks else None
            tags = LOCKED in step.tags, CONSULTS_MODEL in step.tags
            yield round(time, 3), short_path(leaf), *tags, pace


def _note(number: int, note: Note) -> Data:
    report = note.report
    kind, text = tell_of(report)
    data: Data = {"id": number, "time": note.time, "kind": kind, "text": text}
    if isinstance(report, Decided):
        data |= asdict(report) | {"steps": [*map(explain, note.steps)]}
    if note.question:
        data |= {"prompt": prompt(note.question), "answer": note.answer and asdict(note.answer)}
    return data


def explain(step: Step[Mind]) -> Data:
    return {"cause": step.transitions[0].cause, "tried": [*map(asdict, candidates(step))]}
