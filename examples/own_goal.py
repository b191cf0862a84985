"""A goal and a chooser of your own: python examples/own_goal.py ws://127.0.0.1:5555/ws"""

import sys
from collections import Counter
from collections.abc import Iterator

import trio
from attrs import frozen

import hyperbot
from hyperscape.view import WorldView
from states import Destination, Goal, GoalMachine, Mind, Offer, Priority, goal_met, journey
from states.places import nearest


@frozen
class Patrol(Goal):
    """Walk from the furnace to the bank, so many times."""

    priority = Priority.LOW
    laps: int

    def progress(self, world: WorldView, tally: Counter[str]) -> tuple[int, int]:
        return tally["laps"], self.laps


def patrol_machine() -> GoalMachine:
    patrol = GoalMachine("patrol", Patrol, offers=offers)
    counting = patrol.state("counting")
    going = patrol.add(journey("going", to=furnace))
    returning = patrol.add(journey("returning", to=bank))

    counting.always(when=goal_met, to=patrol.done)
    counting.always(to=going)
    going.then(returning, otherwise=patrol.failed)
    # Yielding after each lap lets the agent's guards have their say.
    returning.on_done(returning.done, do=count_lap, to=patrol.yielded)
    returning.on_done(returning.failed, to=patrol.failed)
    return patrol


def furnace(mind: Mind) -> Destination | None:
    return nearest(mind, "furnace")


def bank(mind: Mind) -> Destination | None:
    return nearest(mind, "bank")


def count_lap(mind: Mind) -> None:
    mind.pursuit.tally["laps"] += 1


def offers(mind: Mind) -> Iterator[Offer]:
    if furnace(mind) and bank(mind):
        yield Offer("patrol", (Patrol(laps=2),), "walk two laps of the town", minutes=1, xp=40)


async def prefer_patrols(question: hyperbot.Question) -> hyperbot.Answer:
    """In its place, `hyperbot.llm.model_chooser("PROVIDER/MODEL")` puts the offers to a model."""
    patrols = tuple(offer.id for offer in question.offers if offer.id == "patrol")
    return hyperbot.Answer(patrols, "somebody has to keep watch")


async def main(url: str) -> None:
    bot = hyperbot.Bot("Dana", machines=[patrol_machine], chooser=prefer_patrols)
    async with trio.open_nursery() as nursery:
        await nursery.start(bot.play, url)
        async for report in bot.reports():
            if isinstance(report, hyperbot.GoalEnded) and isinstance(report.goal, Patrol):
                print(f"{report.goal.laps} laps: {report.outcome}")
                bot.stop()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    trio.run(main, sys.argv[1])
