"""Keeps a bot playing: a session that crashes or hangs is replaced, after a pause that grows."""

import logging
from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING

import trio

from hyperbot.config import ServerUrl
from hyperbot.driver import Clock, Driver
from hyperbot.errors import LoginError
from hyperbot.session import Watcher
from hyperscape.traces import TraceError
from states.messages import GaveUp, Report, Trouble

if TYPE_CHECKING:
    from hyperbot.bot import Bot

FIRST_PAUSE, LONGEST_PAUSE = 2.0, 900.0
STEADY = 300.0
"""A session that lasts this long wipes the slate."""
HANG = 600.0
"""Seconds at work without progress, which no state of the chart allows."""

_log = logging.getLogger(__name__)


async def supervise(
    bot: Bot,
    server: ServerUrl,
    clock: Clock,
    *,
    retry_refusal: Callable[[], bool] = lambda: False,
) -> None:
    """Play until cancelled. A refusal raises `LoginError`, unless it is to be retried."""
    dice, longest = Random(bot.name), FIRST_PAUSE
    while True:
        began = clock.now()
        problem = await _play_session(bot, server, clock)
        if bot.scorecard.gave_up and not retry_refusal():
            raise LoginError(bot.scorecard.gave_up)
        if clock.now() - began >= STEADY:
            longest = FIRST_PAUSE
        pause, longest = dice.uniform(longest / 2, longest), min(LONGEST_PAUSE, 2 * longest)
        bot.scorecard.note_restart(clock.now())
        bot.session.report(Trouble(f"restarting in {pause:.0f} s: {problem}"))
        await trio.sleep(pause)


async def _play_session(bot: Bot, server: ServerUrl, clock: Clock) -> str:
    """Returns what went wrong."""
    session, card = bot.new_session(epoch=clock.epoch, now=clock.now()), bot.scorecard
    at_work_since = clock.now()

    def is_lost() -> bool:
        nonlocal at_work_since
        now = clock.now()
        if session.agent.state == "standing_by":
            at_work_since = now
        return min(card.idle_for(now), now - at_work_since) >= HANG or card.gave_up is not None

    async with trio.open_nursery() as nursery:
        driver = Driver(session, server, clock, nursery, bot.chooser)
        session.watch(_Alarm(driver))
        with bot.hosted(driver.send):
            await driver.keep_time(until=is_lost)
        nursery.cancel_scope.cancel()
    if isinstance(driver.crash, TraceError):  # a new session would meet the same full disk
        raise driver.crash
    if driver.crash:
        _log.error("%s crashed in %s", bot.name, session.agent.state, exc_info=driver.crash)
        return f"it crashed with {type(driver.crash).__name__}"
    return card.gave_up or f"it made no progress for {HANG:.0f} s in {session.agent.state}"


class _Alarm(Watcher):
    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def on_report(self, report: Report, now: float) -> None:
        if isinstance(report, GaveUp):
            self._driver.wake()
