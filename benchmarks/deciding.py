"""What a model costs in free play, and how little a broken one hurts.

Every call goes through the real SDKs to a local server, so no model and no key is needed.
"""

import json
import math
import re
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import trio

from hyperbot.llm import model_chooser
from hyperbot.scorecard import Scorecard
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperscape.sim import SimServer
from states import Settings
from states.deciding import HOUR, best_offer
from states.goal import Offer
from states.messages import Answer, Question
from tests.hyperbot.llm.providers import APIS, HTML, Api, Reply, Server, plan

FIRST_SEED = 10_000
CALL_SECONDS = 2.0
"""What each call costs the character. It is fixed, so that a run can be repeated exactly."""

Pick = Callable[[Sequence[Offer]], Offer]
# Each plans a single goal, which takes more calls than a plan of three does.
STAND_INS: dict[str, Pick] = {
    "best": best_offer,
    "shortest": partial(min, key=lambda offer: offer.minutes),
}


def play(choose: Callable[[Question], Answer] | None, seed: int, hours: float) -> Scorecard:
    """A new character plays freely, with the budget off."""

    def oracle(_: Session, question: Question) -> tuple[Answer, float]:
        assert choose
        return choose(question), CALL_SECONDS

    server, score = SimServer(seed=seed), Scorecard()
    settings = Settings(
        seed=seed, has_chooser=choose is not None, calls_per_hour=None, tokens_per_hour=None
    )
    simulation = Simulation(server, oracle=oracle)
    simulation.add(Session(settings, epoch=server.epoch, watchers=[score]))
    simulation.run(hours * HOUR)
    return score


def with_stand_in(pick: Pick, api: Api, seed: int, hours: float) -> list[int]:
    """The tokens of each request."""
    with Server() as server:
        chooser = model_chooser(f"{api.name}/stand-in", url=server.url)

        def choose(question: Question) -> Answer:
            server.replies = [api.says(plan(pick(question.offers).id))]
            answer = trio.run(chooser, question)
            assert answer.plan, answer.reason
            return answer

        play(choose, seed, hours)
        return [request_tokens(request.body) for request in server.received]


def with_hostile_endpoint(api: Api, seed: int, hours: float) -> tuple[int, int]:
    """The XP earned, and the requests that the server received."""
    with Server() as server:
        server.replies = [
            api.fails(500),
            Reply(HTML),
            api.says(plan("slay_the_dragon")),
            api.fails(429, retry_after="1"),
            Reply(HTML, 502),
        ]
        chooser = model_chooser(f"{api.name}/hostile", url=server.url)
        return play(partial(trio.run, chooser), seed, hours).xp.total(), len(server.received)


def request_tokens(body: dict[str, Any]) -> int:
    """The messages and the schema, with the JSON around them.

    An estimate, as the real tokenizers download their tables. It splits text as they do, and
    counts a token for every 7 letters of a word, or 3 other characters. On these requests that is
    1 to 3% more than `o200k_base` gives.
    """
    parts = ("system", "messages", "response_format", "output_config")
    text = json.dumps({part: body[part] for part in parts if part in body}, separators=(",", ":"))
    pieces = re.findall(r"[^\w]?[A-Za-z]+|\d{1,3}| ?[^\sA-Za-z\d]+|\s+", text)
    return sum(math.ceil(len(piece) / (7 if piece[-1].isalpha() else 3)) for piece in pieces)


def measure(quick: bool = False) -> dict[str, object]:
    """The seeds take turns at the two APIs. A rate or a size is the worst that was seen."""
    seeds, hours = (1, 0.1) if quick else (5, 2)
    runs = list(zip(cycle(APIS), range(FIRST_SEED, FIRST_SEED + seeds)))
    sent = {
        name: [with_stand_in(pick, api, seed, hours) for api, seed in runs]
        for name, pick in STAND_INS.items()
    }
    calls = {name: [len(run) / hours for run in each] for name, each in sent.items()}
    tokens = [size for each in sent.values() for run in each for size in run]
    hostile = [with_hostile_endpoint(api, seed, hours) for api, seed in runs]
    hostile_xp, requests = sum(xp for xp, _ in hostile), [count / hours for _, count in hostile]
    plain_xp = sum(play(None, seed, hours).xp.total() for _, seed in runs)
    return {
        **_worst("calls_per_hour", [rate for each in calls.values() for rate in each]),
        "calls_per_hour_by_stand_in": {name: statistics.mean(each) for name, each in calls.items()},
        **_worst("tokens_per_call", tokens),
        "tokenizer": "an estimate that errs above o200k_base",
        "hostile_xp_ratio": round(hostile_xp / plain_xp, 3),
        "hostile_xp": hostile_xp,
        "no_model_xp": plain_xp,
        **_worst("hostile_requests_per_hour", requests),
        "seeds": seeds,
        "hours": hours,
    }


def _worst(name: str, values: Sequence[float]) -> dict[str, object]:
    return {name: max(values), f"{name}_spread": [min(values), max(values)]}
