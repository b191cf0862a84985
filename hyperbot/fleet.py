"""Many bots in one process: on servers over sockets, or together in one simulated world."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import trio
from attrs import frozen

from hyperbot.bot import Bot
from hyperbot.config import ServerUrl
from hyperbot.driver import Clock, consult
from hyperbot.errors import LoginError
from hyperbot.keeper import SAVE_INTERVAL
from hyperbot.simulation import Simulation
from hyperbot.storage import Folder
from hyperbot.supervisor import supervise
from hyperscape.sim import SimServer

STAGGER = 0.5
"""Seconds between logins, each of which costs the server a snapshot and database queries."""
_SIMULATOR = ServerUrl.parse("ws://simulator")


@frozen
class Member:
    bot: Bot
    server: ServerUrl


class Fleet:
    """One bot's crash, hang or refusal leaves the others playing.

    With `held`, no bot connects until it is resumed. With `retry_refusals`, `play` raises
    `LoginError` only if every bot is refused before any gets in, as with a wrong URL.
    """

    def __init__(
        self,
        members: Sequence[Member],
        *,
        stagger: float = STAGGER,
        held: bool = False,
        retry_refusals: bool = False,
    ) -> None:
        self.bots = [member.bot for member in members]
        self.held = held
        self._members, self._stagger, self._retry_refusals = members, stagger, retry_refusals
        self._clock: Clock | None = None
        self._next_login = 0.0
        self._refused: set[Bot] = set()

    @property
    def now(self) -> float:
        return self._clock.now() if self._clock else 0.0

    async def play(self, duration: float = math.inf) -> None:
        self._clock = clock = Clock()
        with ExitStack() as stack, trio.move_on_after(duration):
            for member in self._members:  # so that bad state is found before any bot starts
                stack.enter_context(member.bot.opened(member.server))
            async with trio.open_nursery() as nursery:
                for member in self._members:
                    turn = None if self.held else self._take_turn()
                    nursery.start_soon(self._play, member, clock, turn)

    async def _play(self, member: Member, clock: Clock, turn: float | None) -> None:
        def retry_refusal() -> bool:
            self._refused.add(member.bot)
            if not self._retry_refusals:
                return False
            is_hopeless = len(self._refused) == len(self.bots)
            return not is_hopeless or any(bot.scorecard.logins for bot in self.bots)

        with member.bot.stopping:
            if turn is None:
                await member.bot.resumed.wait()
                turn = self._take_turn()
            await trio.sleep_until(clock.origin + turn)
            await supervise(member.bot, member.server, clock, retry_refusal=retry_refusal)

    def _take_turn(self) -> float:
        turn = max(self.now, self._next_login)
        self._next_login = turn + self._stagger
        return turn


class SimulatedFleet:
    """Plays in virtual time: flat out, or at `speed` times real time.

    The world stands still during a model call, and the character is then charged its length.
    """

    def __init__(
        self,
        bots: Sequence[Bot],
        *,
        seed: int = 0,
        faults: bool = False,
        speed: float = math.inf,
        state_dir: Path | None = None,
    ) -> None:
        self.bots = bots
        self._speed = speed
        self._folder = Folder(state_dir / "simulator") if state_dir else None
        self._new_server = partial(SimServer, seed=seed, faults=faults)
        self._simulation: Simulation | None = None
        self._lives: dict[Bot, ExitStack] = {}
        """Closing one takes its bot out of the world, and saves it."""

    @property
    def now(self) -> float:
        return self._simulation.now if self._simulation else 0.0

    @property
    def violations(self) -> dict[str, int]:
        """What a real server would have held against the bots, by kind."""
        return dict(self._simulation.server.violations) if self._simulation else {}

    async def play(self, duration: float = math.inf) -> None:
        with ExitStack() as stack:
            server = None
            if self._folder:
                stack.enter_context(self._folder.locked("the simulator"))
                server = self._folder.read("accounts.json", lambda a: self._new_server(accounts=a))
            self._simulation = simulation = Simulation(server or self._new_server())
            for bot in self.bots:
                self._lives[bot] = stack.enter_context(ExitStack())
                self._lives[bot].enter_context(bot.opened(_SIMULATOR))
            stack.callback(self._save_accounts, simulation)
            for place, bot in enumerate(self.bots):
                await self._run(simulation, min(duration, place * STAGGER))
                if life := self._lives.get(bot):
                    session = bot.new_session(epoch=simulation.server.epoch, now=simulation.now)
                    simulation.add(session)
                    send = partial(simulation.send, session)
                    life.enter_context(bot.hosted(send, autosave=False))
            await self._run(simulation, duration)

    async def _run(self, simulation: Simulation, until: float) -> None:
        # Short enough slices for Ctrl-C and the live view. Their length changes no outcome.
        stride = min(max(0.5, 30 / len(self.bots)), self._speed / 20)
        origin = trio.current_time() - simulation.now / self._speed
        next_save = trio.current_time() + SAVE_INTERVAL
        while simulation.now < until and self._lives:
            simulation.run(min(until, simulation.now + stride))
            await self._answer_questions(simulation)
            await trio.sleep_until(origin + simulation.now / self._speed)
            for bot in list(self._lives):
                if bot.scorecard.gave_up:
                    raise LoginError(bot.scorecard.gave_up)
                if bot.stopping.cancel_called:
                    simulation.remove(bot.session)
                    self._save_accounts(simulation)
                    self._lives.pop(bot).close()
            if self._folder and trio.current_time() >= next_save:
                self._save_accounts(simulation)  # first, so that no stored token is unknown
                for bot in self._lives:
                    bot.save()
                next_save = trio.current_time() + SAVE_INTERVAL

    async def _answer_questions(self, simulation: Simulation) -> None:
        while simulation.questions:
            session, question = simulation.questions.pop(0)
            bot, asked = next(b for b in self.bots if b.session is session), trio.current_time()
            with trio.move_on_after(bot.settings.answer_timeout):
                if bot.chooser:
                    answer = await consult(bot.chooser, question)
                    simulation.answer(session, question, answer, trio.current_time() - asked)

    def _save_accounts(self, simulation: Simulation) -> None:
        if self._folder:
            self._folder.write("accounts.json", simulation.server.accounts())
