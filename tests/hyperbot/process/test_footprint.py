"""What bots cost their process and their server."""

import gc
import tracemalloc
from collections import Counter
from itertools import pairwise

from hsm import Chart, Machine, State
from hyperbot import Answer, Bot, Settings, Watcher
from hyperbot.fleet import SimulatedFleet
from hyperscape.inbox import Inbox
from hyperscape.requests import Walk

BOT_BUDGET = 500_000
"""Bytes, with its share of the simulated server."""


class Moves(Watcher):
    def __init__(self):
        self.sent = []

    def on_input(self, message, now, commands):
        self.sent += [(now, command) for command in commands if isinstance(command, Walk)]


def reachable_from(root):
    """How many objects it keeps alive, short of code and of the caches that all bots share."""

    def is_own(it):
        return not callable(it) and not isinstance(it, Chart | State | Machine | Inbox)

    seen, frontier = set(), [root]
    while frontier:
        fresh = {id(it): it for it in gc.get_referents(*frontier) if is_own(it)}
        frontier = [it for key, it in fresh.items() if key not in seen]
        seen |= fresh.keys()
    return len(seen)


async def test_a_bot_keeps_no_history_of_events_questions_or_answers():
    sizes = []

    async def chooser(question):
        return Answer((question.offers[0].id,), "a reason")

    class Census(Watcher):
        def on_input(self, message, now, commands):
            if now >= 1200 * (len(sizes) + 1):
                sizes.append(reachable_from(bot))

    bot = Bot(chooser=chooser, watchers=[Census()])
    unread = bot.transitions(buffer=10)
    await SimulatedFleet([bot]).play(3650)
    assert bot.scorecard.calls > 3
    assert unread.dropped > 500
    assert sizes[-1] - sizes[0] < 500


async def test_each_further_bot_fits_a_small_budget():
    await SimulatedFleet([Bot()]).play(20)  # what all bots share is built by the first
    tracemalloc.start()
    try:
        bots = [Bot(f"Bot{n}") for n in range(4)]
        await SimulatedFleet(bots).play(20)
        used = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert all(bot.status.inventory for bot in bots)
    assert used < BOT_BUDGET * len(bots)


async def test_new_bots_do_not_walk_to_the_bank_just_to_look():
    bots = [Bot(f"Bot{n}", settings=Settings(autonomy=False)) for n in range(3)]
    await SimulatedFleet(bots).play(60)
    assert all("hammer" in bot.status.inventory for bot in bots)
    assert not any("banking" in bot.scorecard.seconds(60) for bot in bots)


async def test_a_crowd_spreads_its_path_requests_and_repeats_none():
    logs = [Moves() for _ in range(25)]
    bots = [Bot(f"Bot{n}", goals=["fishing"], watchers=[log]) for n, log in enumerate(logs)]
    await SimulatedFleet(bots).play(35)
    by_tick = Counter(now // 0.6 for log in logs for now, _ in log.sent)
    assert by_tick.total() > 50
    assert max(by_tick.values()) < len(bots)
    for log in logs:
        assert not [b for a, b in pairwise(log.sent) if a[1] == b[1] and b[0] - a[0] < 0.5]
