"""Questing: accept, read the stages from the server, push their work as sub-goals, hand in."""

from collections import Counter

from hyperscape.events import InventoryChanged, QuestRead, QuestsUpdated
from hyperscape.facts import LAMP, LAMP_XP, MOBS, QUESTS, RECIPES, source_of
from hyperscape.requests import AcceptQuest, CompleteQuest, DetailQuest, RubLamp
from hyperscape.view.quests import COMPLETED, NOT_STARTED, READY
from machines.goals import Bank, Collect, Fight, Gather, Make, Practise, Quest
from machines.offers import quest_offers
from states.goal import Goal
from states.mind import Destination, Mind
from states.places import nearest
from states.talking import request
from states.task import GoalMachine, blame, goal_met
from states.walking import journey

FRUITLESS_ROUNDS = 2


def questing_machine() -> GoalMachine:
    questing = GoalMachine("questing", Quest, offers=quest_offers, doc="Takes a quest to its end.")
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
        is_a_fight = isinstance(goal, Quest) and QUESTS[goal.id].needs_a_fight
        if is_a_fight and not pursuit.is_met(mind.world):
            break
    return "strength"


def _round(mind: Mind) -> str:
    """Progress starts the count afresh, and so does a failure, whose round proves nothing."""
    done, failures = mind.pursuit.progress(mind.world)[0], mind.bench.strikes(_quest(mind).topic)
    return f"rounds at {done} after {failures} failures"


def _status(mind: Mind) -> str | None:
    return mind.world.quests.status(_quest(mind).id)


def _quest(mind: Mind) -> Quest:
    return mind.goal(Quest)
