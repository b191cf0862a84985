"""Questing: accept, read the stages from the server, push their work as sub-goals, hand in."""

import math
from collections import Counter
from collections.abc import Iterator

from hyperscape.events import InventoryChanged, QuestRead, QuestsUpdated
from hyperscape.facts import LAMP, LAMP_XP, MOBS, QUESTS, RECIPES, kill_xp
from hyperscape.requests import AcceptQuest, CompleteQuest, DetailQuest, RubLamp
from hyperscape.view.quests import COMPLETED, NOT_STARTED, READY
from machines.estimates import from_scratch, source_of
from machines.goals import Bank, Collect, Fight, Gather, Make, Practise, Quest
from states.goal import Goal, Offer
from states.mind import Destination, Mind
from states.odds import fight_seconds
from states.places import nearest, sighted
from states.talking import request
from states.task import GoalMachine, blame, goal_met
from states.walking import journey

FRUITLESS_ROUNDS = 2
ERRANDS_SECONDS = 60.0


def questing_machine() -> GoalMachine:
    questing = GoalMachine("questing", Quest, offers=offers, doc="Takes a quest to its end.")
    reading = questing.add(
        request("reading", send=ask_for_stages, reply=QuestRead, about=is_our_quest)
    )
    planning = questing.state("planning")
    walking = questing.add(journey(to=quest_giver))
    greeting = questing.state("greeting")
    accepting = questing.add(
        request("accepting", send=accept, reply=QuestsUpdated, until=is_started)
    )
    handing_in = questing.add(
        request("handing_in", send=hand_in, reply=QuestsUpdated, until=is_completed)
    )
    rubbing = questing.add(request("rubbing_lamp", send=rub_lamp, reply=InventoryChanged))
    failed = questing.failed

    reading.then(planning, otherwise=failed)
    planning.always(when=holds_lamp, to=rubbing)
    planning.always(when=goal_met, to=questing.done)
    planning.always(when=goes_uncounted, do=blame("the server does not count the work"), to=failed)
    questing.delegate(planning, stage_work, do=count_round)
    planning.always(when=has_business_with_giver, to=walking)
    planning.always(do=blame("it has a stage that the bot cannot do"), to=failed)
    walking.then(greeting, otherwise=failed)
    greeting.always(when=is_started, to=handing_in)
    greeting.always(to=accepting)
    accepting.then(reading, otherwise=failed)
    handing_in.then(planning, otherwise=failed)
    rubbing.then(planning, otherwise=failed)
    return questing


def is_our_quest(mind: Mind, read: QuestRead) -> bool:
    """The details are of this quest, not of one asked about earlier."""
    return read.quest == _quest(mind).id


def is_started(mind: Mind) -> bool:
    """The server lists the quest as accepted."""
    return _status(mind) != NOT_STARTED


def is_completed(mind: Mind) -> bool:
    """The server lists the quest as handed in."""
    return _status(mind) == COMPLETED


def has_business_with_giver(mind: Mind) -> bool:
    """The quest is there to be accepted, or ready to be handed in."""
    return _status(mind) in (NOT_STARTED, READY)


def holds_lamp(mind: Mind) -> bool:
    """An XP lamp is in the bag."""
    return LAMP in mind.world.bag


def goes_uncounted(mind: Mind) -> bool:
    """We have twice done a stage's work, and the server's counters stand where they stood."""
    return mind.pursuit.tally[_round(mind)] >= FRUITLESS_ROUNDS and _status(mind) != READY


def stage_work(mind: Mind) -> Goal | None:
    """A stage needs work, or the bag needs room for what the giver hands over."""
    quest = _quest(mind).id
    if has_business_with_giver(mind):
        gifts = 1 if is_started(mind) else len(QUESTS[quest].grants)
        return Bank() if mind.world.bag.free < gifts else None
    record = mind.world.quests.get(quest)
    if record is None or not (pending := record.pending):
        return None
    # Every counter runs at once, so one rock can be mined while the other respawns.
    raw = [stage for stage in pending if stage.type == "gather" and source_of(stage.target)]
    stage = pending[0]
    if stage in raw:
        return Collect(tuple((stage.target, record.remaining(stage)) for stage in raw))
    if stage.type == "kill" and stage.target in MOBS:
        return Fight(stage.target, kills=record.remaining(stage))
    return Make(stage.target, record.remaining(stage)) if stage.target in RECIPES else None


def quest_giver(mind: Mind) -> Destination | None:
    return nearest(mind, "npc", QUESTS[_quest(mind).id].giver)


def ask_for_stages(mind: Mind) -> None:
    mind.send(DetailQuest(_quest(mind).id))


def accept(mind: Mind) -> None:
    mind.send(AcceptQuest(_quest(mind).id))


def hand_in(mind: Mind) -> None:
    mind.send(CompleteQuest(_quest(mind).id))


def rub_lamp(mind: Mind) -> None:
    if holds_lamp(mind):
        mind.send(RubLamp(LAMP, mind.world.bag.slot_of(LAMP), lamp_skill(mind), LAMP_XP))


def count_round(mind: Mind) -> None:
    if not has_business_with_giver(mind):
        mind.pursuit.tally = Counter({_round(mind): mind.pursuit.tally[_round(mind)] + 1})


def lamp_skill(mind: Mind) -> str:
    """Where 100 XP saves most time: on the next skill to be trained, or on a harder blow."""
    for pursuit in (*reversed(mind.agenda.stack), *mind.agenda.queue):
        goal = pursuit.goal
        if isinstance(goal, Gather | Practise):
            return goal.skill
        if isinstance(goal, Quest) and _needs_a_fight(goal.id) and not pursuit.is_met(mind.world):
            break
    return "strength"


def offers(mind: Mind) -> Iterator[Offer]:
    """The peaceful quests as one offer and those with fighting as another, where possible."""
    world = mind.world
    open_quests = [q for q in QUESTS if world.quests.status(q) not in (None, COMPLETED)]
    costs = {q: _cost(mind, q) for q in open_quests if not mind.is_benched(Quest(q).topic)}
    for name, fights in (("tool_quests", False), ("combat_quest", True)):
        quests = [q for q in costs if _needs_a_fight(q) == fights and costs[q][0] < math.inf]
        if quests:
            seconds, xp = map(sum, zip(*(costs[quest] for quest in quests), strict=True))
            goals, risk = tuple(map(Quest, quests)), "fighting" if fights else ""
            yield Offer(
                name, goals, f"finish {len(quests)}", seconds / 60, round(xp), "XP lamps", risk
            )


def _cost(mind: Mind, quest: str) -> tuple[float, float]:
    """Seconds and XP. Gathering stages are paid for by the recipes that use their yield."""
    seconds, xp = ERRANDS_SECONDS, float(LAMP_XP)
    for stage in QUESTS[quest].stages:
        if stage.type == "kill":
            mob, in_sight = MOBS[stage.target], sighted(mind.world, "mob", stage.target)
            each = (
                fight_seconds(mind.world, mob) if in_sight else math.inf,
                float(sum(kill_xp(mob, "accurate").values())),
            )
        elif any(
            stage.target in RECIPES[s.target].inputs
            for s in QUESTS[quest].stages
            if s.target in RECIPES
        ):
            continue
        else:
            each = from_scratch(mind, stage.target)
        seconds, xp = seconds + stage.count * each[0], xp + stage.count * each[1]
    return seconds, xp


def _needs_a_fight(quest: str) -> bool:
    return any(stage.type == "kill" for stage in QUESTS[quest].stages)


def _round(mind: Mind) -> str:
    """Progress starts the count afresh, and so does a failure, whose round proves nothing."""
    done, failures = mind.pursuit.progress(mind.world)[0], mind.bench.strikes(_quest(mind).topic)
    return f"rounds at {done} after {failures} failures"


def _status(mind: Mind) -> str | None:
    return mind.world.quests.status(_quest(mind).id)


def _quest(mind: Mind) -> Quest:
    return mind.goal(Quest)
