"""The messages that a model is sent. What never changes comes first."""

from states.deciding import LONGEST_PLAN
from states.goal import Offer
from states.messages import Question

INSTRUCTIONS = (
    f"Plan an RPG character's next hour: up to {LONGEST_PLAN} offers in order. "
    "Obey any directive; else favour quests, XP and safety. "
    "Reply in JSON with keys reason (brief) and plan (offer ids)."
)


def prompt(question: Question) -> list[dict[str, str]]:
    directive = " ".join(question.directive.split())
    lines = [question.situation, "Offers:", *map(_line, question.offers)]
    return [
        {
            "role": "system",
            "content": f"{INSTRUCTIONS}\nDirective: {directive}" if directive else INSTRUCTIONS,
        },
        {"role": "user", "content": "\n".join(lines)},
    ]


def _line(offer: Offer) -> str:
    facts = (
        offer.summary,
        f"{max(1, offer.minutes):.0f} min",
        f"{offer.xp} XP",
        offer.unlocks and f"unlocks {offer.unlocks}",
        offer.risk and f"risk: {offer.risk}",
    )
    return f"{offer.id}: {', '.join(filter(None, facts))}"
