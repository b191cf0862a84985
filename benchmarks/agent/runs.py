"""One agent plays one new character on one seed."""

import statistics
from collections.abc import Mapping
from itertools import accumulate
from typing import cast

from attrs import frozen

from benchmarks.agent import model
from benchmarks.agent.baselines import ABLATIONS, BASELINES, goals
from benchmarks.agent.limit import woodcutting_limit
from benchmarks.agent.meter import Meter
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperscape.sim import SimServer
from machines import Gather
from states import Settings
from states.messages import Order

OURS = "ours"
HOUR = 3600.0


@frozen
class Trial:
    agent: str
    seed: int
    seconds: float
    woodcutting: bool = False
    """Whether it is held to woodcutting, or plays freely."""


@frozen
class Result:
    calls_per_hour: float
    tokens_per_hour: float
    xp_per_hour: float
    idle_share: float
    decision_seconds: float
    longest_idle_seconds: float
    deaths: int
    of_limit: float
    xp: Mapping[str, int]
    xp_over_time: tuple[int, ...]


def play(trial: Trial) -> Result:
    server, meter = SimServer(seed=trial.seed), Meter()
    calls, tokens = (_play_ours if trial.agent == OURS else _play_theirs)(trial, server, meter)
    meter.finish(trial.seconds)
    hours = trial.seconds / HOUR
    limit = woodcutting_limit(meter.woodcutting, trial.seconds, server.layout)
    return Result(
        calls_per_hour=calls / hours,
        tokens_per_hour=tokens / hours,
        xp_per_hour=meter.xp.total() / hours,
        idle_share=1 - meter.busy_seconds / trial.seconds,
        decision_seconds=statistics.fmean(meter.delays),
        longest_idle_seconds=meter.longest_idle,
        deaths=meter.deaths,
        of_limit=meter.xp["woodcutting"] / limit,
        xp=dict(meter.xp),
        xp_over_time=tuple(accumulate(meter.xp_samples(trial.seconds))),
    )


def _play_ours(trial: Trial, server: SimServer, meter: Meter) -> tuple[int, int]:
    settings = Settings(
        seed=trial.seed, has_chooser=True, calls_per_hour=None, tokens_per_hour=None
    )
    session = Session(settings, epoch=server.epoch, watchers=[meter])
    simulation = Simulation(server, oracle=(oracle := model.Oracle()))
    simulation.add(session)
    if trial.woodcutting:
        simulation.send(session, Order(Gather("woodcutting")))
    simulation.run(trial.seconds)
    return len(oracle.questions), sum(map(model.tokens, oracle.questions))


def _play_theirs(trial: Trial, server: SimServer, meter: Meter) -> tuple[int, int]:
    policy, features = {**BASELINES, **ABLATIONS}[trial.agent]
    order = goals.Gather("woodcutting") if trial.woodcutting else None
    baseline = policy(features, epoch=server.epoch, meter=meter, order=order)
    simulation = Simulation(server)
    simulation.add(cast(Session, baseline))
    simulation.run(trial.seconds)
    return baseline.calls, baseline.tokens
