"""Unattended play on the simulator: how long the quests take, and what goes wrong under faults."""

import gc
import statistics
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from random import Random
from types import FunctionType, ModuleType

from attrs import Factory, define

from hyperbot.scorecard import Scorecard
from hyperbot.session import Session
from hyperbot.simulation import Simulation
from hyperbot.testing.invariants import Monitor
from hyperscape.facts import QUESTS, TOOLS
from hyperscape.sim import SimServer
from machines import agent_chart, parse_goal
from states import Settings
from states.kit import TOOL_KINDS
from states.messages import Order

HOUR = 3600.0
FIRST_SEED = 10_000  # the bot was developed on seeds below 1,000
RUN_HOURS = 5
REPLACEMENT_LIMIT = 1800.0
MISHAP_EVERY = 2.5 * HOUR
SKILL_GOALS = ("woodcutting", "mining", "fishing", "firemaking", "cooking", "smithing", "combat")
SCHEDULES = ((), ("quests",), ("quests", "woodcutting"), *((goal,) for goal in SKILL_GOALS))
COMBAT_SKILLS = ("attack", "strength", "defense", "constitution")


class Run:
    def __init__(self, seed: int, goals: tuple[str, ...], *, faults: bool) -> None:
        self.server = SimServer(seed=seed, faults=faults)
        self.score = Scorecard()
        settings = Settings(seed=seed, patient=True)
        self.session = Session(settings, epoch=self.server.epoch, watchers=[self.score])
        self.simulation = Simulation(self.server)
        self.simulation.add(self.session)
        for goal in (goal for text in goals for goal in parse_goal(text)):
            self.simulation.send(self.session, Order(goal, queue=True))


@define
class Findings:
    counts: Counter[str] = Factory(Counter)
    details: list[str] = Factory(list)
    longest_idle: float = 0.0


def quest_minutes(seed: int) -> float:
    run = Run(seed, ("quests",), faults=False)
    while len(run.score.quests) < len(QUESTS) and run.simulation.now < 4 * HOUR:
        run.simulation.run(run.simulation.now + 60)
    finished = len(run.score.quests) == len(QUESTS)
    return (max(run.score.quests.values()) if finished else run.simulation.now) / 60


def endure(seed: int) -> Findings:
    """Five hours under every fault. The bot seldom dies by itself, so mishaps are added."""
    goals, dice, found = SCHEDULES[seed % len(SCHEDULES)], Random(seed), Findings()
    run, monitor = Run(seed, goals, faults=True), Monitor()
    run.session.watch(monitor)
    character = run.server.character(run.session.name)
    last_seen = dict.fromkeys(TOOL_KINDS, 0.0)
    try:
        for now in range(10, int(RUN_HOURS * HOUR) + 1, 10):
            run.simulation.run(now)
            held = {
                TOOLS[i].kind for i in (*character.bag, *character.equipment.values()) if i in TOOLS
            }
            for kind in TOOL_KINDS:
                if kind not in held and now - last_seen[kind] > REPLACEMENT_LIMIT:
                    found.counts["tools_lost"] += 1
                    found.details.append(f"seed {seed} at {now} s: no {kind} for 30 minutes")
                    held.add(kind)
            last_seen.update(dict.fromkeys(held, now))
            if run.session.agent.online and character.link and dice.random() < 10 / MISHAP_EVERY:
                tools = [item for item in character.bag if item in TOOLS]
                if tools and dice.random() < 0.5:
                    stolen = dice.choice(tools)
                    character.bag = {i: n for i, n in character.bag.items() if i != stolen}
                    found.counts["tools_taken"] += 1
                elif run.session.agent.mind.world.alive:
                    run.server.kill(run.session.name)
                    found.counts["deaths_forced"] += 1
    except Exception:
        found.counts["crashes"] += 1
        found.details.append(f"seed {seed}: {traceback.format_exc(limit=-3)}")
    end = run.simulation.now
    found.longest_idle = run.score.longest_idle(end)
    found.counts.update(
        seconds=int(end),
        stalls=run.score.stalls(end),
        invariant_breaches=monitor.counts.total(),
        deaths=run.score.deaths,
        reconnects=run.score.logins - 1,
        unfair=run.server.violations["unfair"],
    )
    found.details += [f"seed {seed}: {breach}" for breach in monitor.breaches[:2]]
    if run.score.stalls(end):
        found.details.append(f"seed {seed}: no progress for {found.longest_idle:.0f} s")
    return found


def xp_per_hour(goal: str) -> float:
    """A new character's first two hours at one skill."""
    run = Run(FIRST_SEED, (goal,), faults=False)
    run.simulation.run(2 * HOUR)
    return (
        sum(run.score.xp[skill] for skill in (COMBAT_SKILLS if goal == "combat" else (goal,))) / 2
    )


def memory_at(hours: tuple[int, ...]) -> list[int]:
    run, sizes = Run(FIRST_SEED, (), faults=True), []
    for hour in hours:
        run.simulation.run(hour * HOUR)
        while not run.session.agent.online:  # between connections it holds less
            run.simulation.run(run.simulation.now + 60)
        sizes.append(reachable_bytes(run.session))
    return sizes


def reachable_bytes(session: Session) -> int:
    """All that the session refers to, less code and what all bots share: chart, plans, frames."""

    def reach(*roots: object, avoiding: dict[int, object]) -> dict[int, object]:
        seen: dict[int, object] = {}
        waiting = list(roots)
        while waiting:
            thing = waiting.pop()
            is_code = isinstance(thing, type | ModuleType | FunctionType)
            if not is_code and id(thing) not in seen and id(thing) not in avoiding:
                seen[id(thing)] = thing
                waiting += gc.get_referents(thing)
        return seen

    shared = reach(agent_chart(), session.connection._inbox, avoiding={})
    return sum(map(sys.getsizeof, reach(session, avoiding=shared).values()))


def measure(quick: bool = False) -> dict[str, object]:
    seeds = range(FIRST_SEED, FIRST_SEED + (4 if quick else 100))
    with ProcessPoolExecutor() as pool:
        memory = pool.submit(memory_at, (2, 4 if quick else 24))
        minutes = sorted(pool.map(quest_minutes, seeds))
        runs = list(pool.map(endure, seeds))
        rates = dict(zip(SKILL_GOALS, pool.map(xp_per_hour, SKILL_GOALS), strict=True))
        early, late = memory.result()
    counts = sum((run.counts for run in runs), Counter[str]())
    hours = counts["seconds"] / HOUR
    return {
        "quests_minutes_p95": round(statistics.quantiles(minutes, n=20, method="inclusive")[-1], 1),
        "quests_minutes_p95_spread": [round(minutes[0], 1), round(minutes[-1], 1)],
        "quests_minutes_median": round(statistics.median(minutes), 1),
        "quest_seeds": len(minutes),
        "bot_hours": round(hours, 1),
        **{
            name: counts[name] for name in ("stalls", "invariant_breaches", "crashes", "tools_lost")
        },
        "memory_growth": round(late / early, 3),
        "memory_kb": [round(early / 1000), round(late / 1000)],
        "deaths_per_hour": round(max(0, counts["deaths"] - counts["deaths_forced"]) / hours, 3),
        "deaths_forced": counts["deaths_forced"],
        "tools_taken": counts["tools_taken"],
        "reconnects": counts["reconnects"],
        "unfair_acts": counts["unfair"],
        "longest_idle_seconds": round(max(run.longest_idle for run in runs)),
        "xp_per_hour": {goal: round(rate) for goal, rate in rates.items()},
        "findings": [detail for run in runs for detail in run.details][:20],
    }
