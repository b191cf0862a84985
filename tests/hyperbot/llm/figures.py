"""What a model costs in free play. `python -m tests.hyperbot.llm.figures` prints the figures."""

import json
import time

import trio

from hyperbot.llm import model_chooser
from hyperscape.sim import CENTRAL_HAVEN
from states import Settings
from states.deciding import HOUR, best_offer
from states.messages import Answer
from tests.hyperbot.llm.providers import HTML, OpenAI, Reply, Server, plan
from tests.machines.game import Game

BROKEN = (
    OpenAI().fails(500),
    Reply(HTML),
    OpenAI().says(plan("slay_the_dragon")),
    OpenAI().fails(429, retry_after="1"),
    Reply(HTML, 502),
)


async def picks_best(question):
    return Answer((best_offer(question.offers).id,))


async def picks_shortest(question):
    """The awkward model: one goal at a time, and the one that brings the next question soonest."""
    return Answer((min(question.offers, key=lambda offer: offer.minutes).id,))


def play(choose, *, seed, hours):
    """The scorecard of a new character that plays freely, with the budget off."""

    def oracle(_, question):
        started = time.monotonic()
        return trio.run(choose, question), time.monotonic() - started

    settings = Settings(
        seed=seed, has_chooser=choose is not None, calls_per_hour=None, tokens_per_hour=None
    )
    game = Game(seed=seed, layout=CENTRAL_HAVEN, new=True, settings=settings)
    game.simulation.oracle = oracle
    return game.play(hours * HOUR).score


def measure(seeds=range(5), hours=2):
    figures = {
        f"calls_per_hour_{choose.__name__}": [
            play(choose, seed=seed, hours=hours).calls / hours for seed in seeds
        ]
        for choose in (picks_best, picks_shortest)
    }
    server, xp, requests = Server(), 0, []
    server.replies = BROKEN
    for seed in seeds:
        before, choose = len(server.received), model_chooser("openai/broken", url=server.url)
        xp += play(choose, seed=seed, hours=hours).xp.total()
        requests.append((len(server.received) - before) / hours)
    server.stop()
    return figures | {
        "xp_no_model": sum(play(None, seed=seed, hours=hours).xp.total() for seed in seeds),
        "xp_broken_endpoint": xp,
        "requests_per_hour_broken_endpoint": requests,
    }


if __name__ == "__main__":
    print(json.dumps(measure()))
