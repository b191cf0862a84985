"""The figures of a run, as JSON data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from hyperbot.bot import Bot
from hyperbot.scorecard import Scorecard
from states.messages import Decider

Summary = dict[str, Any]
_SUMMED = (
    "xp_total",
    "xp_per_hour",
    "bank_trips",
    "deaths",
    "logins",
    "restarts",
    "refusals",
    "model_calls",
    "model_tokens",
)
_MERGED = ("xp", "state_seconds", "decisions", "guards", "skipped")


def summarise(bot: Bot, now: float) -> Summary:
    card, status, world = bot.scorecard, bot.status, bot.session.agent.mind.world
    return {
        "name": bot.name,
        "server_version": world.version or None,
        "seconds": round(now, 1),
        "state": status.state,
        "goal": status.goal and str(status.goal),
        "paused": status.paused,
        "state_seconds": {name: round(spent, 1) for name, spent in card.seconds(now).items()},
        "xp": dict(card.xp),
        "xp_total": card.xp.total(),
        "xp_per_hour": round(3600 * card.xp.total() / now) if now else 0,
        "levels": status.levels,
        "bank_trips": card.bank_trips,
        "decisions": {str(by): card.decisions[by] for by in Decider},
        "guards": dict(card.guards),
        "model_calls": card.calls,
        "model_tokens": card.tokens,
        "model_latency_seconds": _latency([card]),
        "quests": {quest: record.status for quest, record in world.quests.items()},
        "quests_completed_at": {quest: round(time, 1) for quest, time in card.quests.items()},
        "shelved": dict(card.shelved),
        "deaths": card.deaths,
        "logins": card.logins,
        "restarts": card.restarts,
        "refusals": card.refusals,
        "gave_up": card.gave_up,
        "longest_without_progress_seconds": round(card.longest_idle(now), 1),
        "seconds_to_all_tools": _time_to_tools(card),
        "skipped": dict(card.skipped),
        "tile": list(status.tile),
        "inventory": status.inventory,
        "equipment": dict(world.worn),
        "bank": status.bank,
    }


def summarise_all(bots: Sequence[Bot], now: float) -> Summary:
    """Each bot's figures under `bots`, and at the top their totals: for one bot, all of its own."""
    each = [summarise(bot, now) for bot in bots]
    if len(each) == 1:
        return each[0] | {"bots": each}
    totals: Summary = {"seconds": round(now, 1)}
    totals["model_latency_seconds"] = _latency([bot.scorecard for bot in bots])
    totals |= {key: sum(one[key] for one in each) for key in _SUMMED}
    for key in _MERGED:
        merged: Counter[str] = Counter()
        for one in each:
            merged.update(one[key])
        totals[key] = {name: round(value, 1) for name, value in merged.items()}
    longest = "longest_without_progress_seconds"
    return totals | {longest: max((one[longest] for one in each), default=0), "bots": each}


def _latency(cards: Sequence[Scorecard]) -> float | None:
    calls = sum(card.calls for card in cards)
    return round(sum(card.call_seconds for card in cards) / calls, 2) if calls else None


def _time_to_tools(card: Scorecard) -> float | None:
    if card.equipped_at is None or card.entered_at is None:
        return None
    return round(max(0.0, card.equipped_at - card.entered_at), 1)  # the bag can arrive first
