"""The stand-in for a language model, which all the agents share, and what a call costs."""

import json
import math
from collections.abc import Iterable
from typing import Protocol

from hyperbot.session import Session
from states.deciding import LONGEST_PLAN
from states.messages import Answer, Question

THINKING_SECONDS = 1.5

# Hyperscape's prompts in `o200k_base` tokens, for an empty scene. Their replies are not counted.
FEBRUARY_ACTION_PROMPT = 1772
MAY_ACTION_PROMPT = 2072
GOAL_PROMPT = 650

CHARACTERS_PER_TOKEN = 2.5
"""Counts ours high: `o200k_base` gets more than 3 to a token on the same text."""


class Offered(Protocol):
    @property
    def xp_per_hour(self) -> float: ...


def choose[Offer: Offered](offers: Iterable[Offer]) -> Offer:
    return max(offers, key=lambda offer: offer.xp_per_hour)


class Oracle:
    """Answers our bot in a `Simulation`, with one goal at a time, and keeps the questions."""

    def __init__(self) -> None:
        self.questions: list[Question] = []

    def __call__(self, session: Session, question: Question) -> tuple[Answer, float]:
        self.questions.append(question)
        return Answer((choose(question.offers).id,)), THINKING_SECONDS


def exchange(question: Question) -> str:
    """A call of ours as JSON: the messages, the schema, and the longest reply that it admits."""
    # The SDKs take seconds to import, and only our bot's runs need them.
    from hyperbot.llm.client import REASON_LENGTH, response_model
    from hyperbot.llm.prompting import prompt

    ids = tuple(offer.id for offer in question.offers)
    reason = ("It pays best. " * REASON_LENGTH)[:REASON_LENGTH]
    reply = {"reason": reason, "plan": [max(ids, key=len)] * LONGEST_PLAN}
    return json.dumps([prompt(question), response_model(ids).model_json_schema(), reply])


def tokens(question: Question) -> int:
    return math.ceil(len(exchange(question)) / CHARACTERS_PER_TOKEN)
