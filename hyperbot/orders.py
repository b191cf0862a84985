"""From what an operator asks for to the messages that the agent takes."""

from collections.abc import Iterable

from machines import parse_goal
from states import Goal
from states.messages import Order


def goals_in(wishes: Iterable[str | Goal]) -> tuple[Goal, ...]:
    return tuple(
        goal for wish in wishes for goal in (parse_goal(wish) if isinstance(wish, str) else (wish,))
    )


def orders_for(goals: Iterable[Goal], *, queue: bool = False, ticket: int = 0) -> list[Order]:
    """The first replaces the current goal, unless it is queued. The others follow it."""
    return [Order(goal, queue or place > 0, ticket) for place, goal in enumerate(goals)]
