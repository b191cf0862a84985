"""The only door to the model. The rules answer whenever it is absent, late or wrong."""

from collections.abc import Callable, Iterable

from states.goal import Offer, Origin, Pursuit
from states.messages import Answered, Ask, CancelAsk, Decided, Decider, Question
from states.mind import Call, Mind
from states.situation import describe
from states.task import Action, Task, blame

CONSULTS_MODEL = "model"
"""The tag of the one state that asks."""
LONGEST_PLAN = 3
HOUR = 3600.0
NOT_OFFERED = "the model chose a goal that was not offered"


def decide(name: str = "deciding", *, offers: Callable[[Mind], Iterable[Offer]]) -> Task:
    """Put the goals of one offer on the queue, and the ids of any that follow in the plan."""

    def list_offers(mind: Mind) -> None:
        mind.offers = tuple(offers(mind))
        mind.decided_at_tick = mind.pace.ticks

    deciding = Task(name, fold=True)
    offering = deciding.state("offering", enter=list_offers)
    asking = deciding.state("asking", enter=ask, exit=withdraw_question, tags={CONSULTS_MODEL})
    done = deciding.done

    offering.always(when=nothing_offered, do=blame("no goal is possible"), to=deciding.failed)
    offering.always(unless=has_chooser, do=by_rules("no model is set"), to=done)
    offering.always(unless=is_a_real_choice, do=by_rules("only one goal is possible"), to=done)
    offering.always(unless=within_budget, do=by_rules("the hour's budget is spent"), to=done)
    offering.always(to=asking)
    asking.on(Answered, when=(answers_question, was_offered), do=adopt_plan, to=done)
    asking.on(Answered, when=answers_question, do=overrule, to=done)
    asking.after(answer_timeout, do=stop_waiting, to=done)
    return deciding


def nothing_offered(mind: Mind) -> bool:
    """No goal is possible now."""
    return not mind.offers


def has_chooser(mind: Mind) -> bool:
    """A model, or a chooser of the user's own, is set."""
    return mind.settings.has_chooser


def is_a_real_choice(mind: Mind) -> bool:
    """There is more than one offer."""
    return len(mind.offers) > 1


def within_budget(mind: Mind) -> bool:
    """The last hour's calls and tokens are below their limits."""
    calls = [call for call in mind.calls if mind.now - call.time < HOUR]
    spent = (
        (len(calls), mind.settings.calls_per_hour),
        (sum(call.tokens for call in calls), mind.settings.tokens_per_hour),
    )
    return all(limit is None or used < limit for used, limit in spent)


def answers_question(mind: Mind, answered: Answered) -> bool:
    """It answers the question in flight, not an earlier one."""
    return answered.question == mind.questions


def was_offered(mind: Mind, answered: Answered) -> bool:
    """The plan names goals, and only ones that were offered."""
    plan = set(answered.answer.plan)
    return bool(plan) and plan <= {offer.id for offer in mind.offers}


def answer_timeout(mind: Mind) -> float:
    return mind.settings.answer_timeout


def ask(mind: Mind) -> None:
    mind.questions += 1
    directive = mind.settings.directive
    question = Question(mind.questions, mind.offers, describe(mind), directive, mind.now)
    while mind.calls and mind.now - mind.calls[0].time >= HOUR:
        mind.calls.popleft()
    mind.calls.append(Call(mind.now, question))
    mind.send(Ask(question))


def withdraw_question(mind: Mind) -> None:
    mind.send(CancelAsk(mind.questions))


def adopt_plan(mind: Mind, answered: Answered) -> None:
    plan = answered.answer.plan[:LONGEST_PLAN]
    take_offer(mind, next(offer for offer in mind.offers if offer.id == plan[0]))
    mind.agenda.plan.extend(plan[1:])
    _close_call(mind, Decider.MODEL, ", then ".join(plan), answered.answer.reason, answered)


def overrule(mind: Mind, answered: Answered) -> None:
    answer = answered.answer
    why = NOT_OFFERED if answer.plan else answer.reason
    _close_call(mind, Decider.RULES, _take_best(mind), why, answered)


def stop_waiting(mind: Mind) -> None:
    _close_call(mind, Decider.RULES, _take_best(mind), "the model did not answer in time", None)


def by_rules(why: str) -> Action:
    def choose_by_rules(mind: Mind) -> None:
        mind.send(Decided(Decider.RULES, _take_best(mind), why))

    return choose_by_rules


def best_offer(offers: Iterable[Offer]) -> Offer:
    """The rule-based chooser: the highest priority, and within it the most XP an hour."""
    return max(offers, key=lambda offer: (offer.priority, offer.xp_per_hour))


def take_offer(mind: Mind, offer: Offer) -> None:
    mind.agenda.queue.extend(Pursuit(goal, Origin.CHOICE) for goal in offer.goals)


def _take_best(mind: Mind) -> str:
    offer = best_offer(mind.offers)
    take_offer(mind, offer)
    return offer.id


def _close_call(mind: Mind, by: Decider, choice: str, why: str, answered: Answered | None) -> None:
    call = mind.calls[-1]
    calls, call.tokens = (answered.answer.calls, answered.answer.tokens) if answered else (1, 0)
    if not calls:  # an open breaker costs nothing, so it spends none of the budget
        mind.calls.pop()
    mind.send(Decided(by, choice, why, calls, call.tokens, mind.now - call.time, call.question.id))
