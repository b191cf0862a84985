"""A run as it happens: a line for each piece of news, and now and then how things stand."""

import sys
from collections.abc import Callable, Sequence
from itertools import dropwhile

import trio
from rich.console import Console
from rich.live import Live
from rich.text import Text

from hsm.text import printable
from hyperbot.bot import Bot
from hyperbot.session import Session, Watcher
from hyperbot.text import clock_face, counted
from hyperscape.events import Died, XpGained
from hyperscape.facts import BAG_SIZE, level_for_xp
from hyperscape.packets import EntryApproved
from machines import Bank
from states import Origin
from states.messages import (
    Decided,
    Decider,
    GoalEnded,
    Outcome,
    Pause,
    Report,
    Resume,
    Trouble,
)

CROWD = 10
"""Of more bots than this, only trouble is told."""
REFRESH, HEARTBEAT = 0.25, 60.0
"""Seconds between accounts of how things stand: on a terminal, and in a pipe."""
_TROUBLE = "yellow"


class Progress:
    def __init__(self, bots: Sequence[Bot], now: Callable[[], float], *, to_stderr: bool) -> None:
        self._bots, self._now = bots, now
        self._console = Console(stderr=to_stderr, highlight=False)
        self._width = max(len(bot.name) for bot in bots)
        for bot in bots:
            bot.watch((_Narrator if len(bots) <= CROWD else _Alarmist)(self, bot))

    def tell(self, name: str, text: str, style: str = "") -> None:
        who = f"{name:{self._width}}  " if name and len(self._bots) > 1 else ""
        line = Text.assemble((clock_face(self._now()), "dim"), "  ", who, (printable(text), style))
        self._console.print(line, soft_wrap=True)

    def notice(self, text: str) -> None:
        Console(stderr=True).print(Text(printable(text), "bold"), soft_wrap=True)

    async def keep_up(self) -> None:
        if not self._console.is_terminal:
            while True:
                await trio.sleep(HEARTBEAT)
                self.tell("", self._standing())
        with Live(
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stderr=sys.stderr.isatty(),
        ) as live:
            while True:
                line = f"{clock_face(self._now())}  {self._standing()}"
                live.update(Text(line, "reverse", no_wrap=True, overflow="ellipsis"), refresh=True)
                await trio.sleep(REFRESH)

    def _standing(self) -> str:
        bots = self._bots
        xp = sum(bot.scorecard.xp.total() for bot in bots)
        trips = sum(bot.scorecard.bank_trips for bot in bots)
        totals = f"{xp:,} XP, {counted(trips, 'bank trip')}"
        if len(bots) > 1:
            return f"{sum(bot.status.online for bot in bots)} of {len(bots)} online, {totals}"
        status, bag = bots[0].status, bots[0].session.agent.mind.world.bag
        return f"{'paused' if status.paused else status.state}, bag {bag.used}/{BAG_SIZE}, {totals}"


class _Alarmist(Watcher):
    def __init__(self, progress: Progress, bot: Bot) -> None:
        self._progress, self._bot = progress, bot

    def _tell(self, text: str, style: str = "") -> None:
        self._progress.tell(self._bot.name, text, style)

    def on_report(self, report: Report, now: float) -> None:
        match report:
            case Trouble(text):
                self._tell(text, _TROUBLE)
            case GoalEnded(goal, Outcome.SHELVED, reason):
                self._tell(f"{goal} is shelved: {reason}", _TROUBLE)


class _Narrator(_Alarmist):
    def on_attach(self, session: Session) -> None:
        self._agent = session.agent
        self._steps: set[str] = set()
        """Sub-goals, which get an indented line as they begin and none when they are done."""
        self._latest: str | None = None
        """The goal that the reader takes the bot to be at. Its steps do not change it."""

    def on_report(self, report: Report, now: float) -> None:
        match report:
            case Decided(Decider.GUARD, choice, "goal_unfinished" | "resource_repeats"):
                self._carry_on(choice)
            case Decided(Decider.GUARD, choice, guard):
                self._tell(f"{choice} ({guard.replace('_', ' ')})")
                self._latest = choice
            case Decided(Decider.RULES, choice, question=int()):  # the chooser has logged why
                self._tell(f"the rules chose {choice}, for want of an answer", "cyan")
            case Decided(by, choice, reason):
                self._tell(f"the {by} chose {choice}: {reason}", "cyan")
            case GoalEnded():
                self._tell_ending(report)
        super().on_report(report, now)

    def _carry_on(self, goal: str) -> None:
        # Reports come when an input is over, by which time the stack may have moved on.
        stack = self._agent.mind.agenda.stack
        below = dropwhile(lambda pursuit: str(pursuit.goal) != goal, reversed(stack))
        begun = next((str(p.goal) for p in below if p.origin is not Origin.STEP), self._latest)
        if begun != self._latest:
            self._latest = begun
            self._tell(f"back to {begun}")
        if goal != self._latest and goal not in self._steps:
            self._steps.add(goal)
            self._tell(f"  {goal}")

    def _tell_ending(self, ending: GoalEnded) -> None:
        goal = str(ending.goal)
        match ending:
            case GoalEnded(Bank(), Outcome.DONE):
                held = counted(sum((self._agent.mind.world.bank or {}).values()), "item")
                self._tell(f"bank trip {self._bot.scorecard.bank_trips}: it holds {held}", "green")
            case GoalEnded(_, Outcome.DONE) if goal not in self._steps:
                self._tell(f"{goal} is done", "green")
            case GoalEnded(_, Outcome.FAILED, reason):
                self._tell(f"{goal} failed: {reason}", _TROUBLE)
            case GoalEnded(_, Outcome.CANCELLED, reason):
                self._tell(f"{goal} is dropped: {reason}")
        self._steps.discard(goal)

    def on_event(self, event: object, now: float) -> None:
        if not isinstance(event, XpGained | EntryApproved | Died | Pause | Resume):
            return
        agent, world = self._agent, self._agent.mind.world
        match event:
            case XpGained(skill, amount):
                if world.level(skill) > level_for_xp(world.xp[skill] - amount):
                    self._tell(f"{skill} level {world.level(skill)}", "magenta")
            case EntryApproved():
                self._tell(f"entered the world (server {world.version})")
                if agent.paused:
                    self._tell("paused: resume it in --web, the dashboard or by SIGUSR1", _TROUBLE)
            case Died():
                self._tell("died", "red")
            case Pause() | Resume() if agent.paused != isinstance(event, Pause):
                self._tell("resumed" if agent.paused else "paused", "cyan")
