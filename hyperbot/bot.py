"""A bot as its owner sees it. It outlives its sessions: after a crash it gets a new one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path

import trio
from attrs import evolve

from hyperbot.config import ServerUrl, check_directive, check_name, check_token
from hyperbot.dashboard import Dashboard
from hyperbot.driver import Chooser, Clock
from hyperbot.errors import BotStopped, ConfigError
from hyperbot.keeper import Keeper, Saved
from hyperbot.news import Feed, News, StateChange, Ticket
from hyperbot.orders import goals_in, orders_for
from hyperbot.scorecard import Scorecard
from hyperbot.session import Session, Watcher
from hyperbot.status import Status
from hyperbot.storage import Folder, slug
from hyperbot.supervisor import supervise
from hyperscape.versions import PacketTable
from machines import MachineBuilder, agent_chart, goal_types
from states import Goal, Settings
from states.messages import Cancel, Decided, Hurry, Pause, Report, Resume

FEED_SIZE = 1000


class Bot:
    """Start it with `await nursery.start(bot.play, url)`. It takes orders before that, too.

    Without a `token` it plays as a guest, and without a `state_dir` as a new one every time.
    `goals` are its standing orders: started again with the same ones, it resumes them.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        goals: Iterable[str | Goal] = (),
        settings: Settings | None = None,
        token: str | None = None,
        chooser: Chooser | None = None,
        machines: Iterable[MachineBuilder] = (),
        state_dir: str | PathLike[str] | None = None,
        new_guest: bool = False,
        packets: PacketTable | None = None,
        watchers: Iterable[Watcher] = (),
        dashboard: bool = True,
    ) -> None:
        settings = settings or Settings()
        self.name = check_name(settings.name if name is None else name)
        self.settings = evolve(settings, name=self.name, has_chooser=chooser is not None)
        check_directive(settings.directive)
        if settings.directive and chooser is None:
            raise ConfigError("a directive needs a model to read it")
        self.chooser = chooser
        self.scorecard = Scorecard()
        self._chart = agent_chart(*machines)
        self._goals = self._playable([goals] if isinstance(goals, str) else goals)
        self._token, self._packets = check_token(token), packets
        self._state_dir, self._new_guest = state_dir, new_guest
        self._news = News()
        self._watchers = [self.scorecard, self._news, *watchers]
        if dashboard:
            self._watchers.append(Dashboard())
        self.session = Session(self.settings, epoch=0, chart=self._chart, watchers=[self.scorecard])
        """The latest session. Before the first, one that stands in for it and never connects."""
        self.stopping = trio.CancelScope()
        self.resumed = trio.Event()
        self._keeper: Keeper | None = None
        self._deliver: Callable[[object], object] | None = None
        self._undelivered: list[object] = []
        self._has_played = self._is_open = self._is_over = False

    def __repr__(self) -> str:
        return f"<Bot {self.name} in {self.session.agent.state}>"

    async def play(
        self, url: str, *, task_status: trio.TaskStatus[Bot] = trio.TASK_STATUS_IGNORED
    ) -> None:
        """Play until stopped or cancelled. It counts as started once it is in the world.

        Raises `LoginError` if the server is not there at first, or refuses the bot for good.
        """
        server = ServerUrl.parse(url)
        with self.opened(server), self.stopping:
            self._news.on_ready = lambda: task_status.started(self)
            await supervise(self, server, Clock())
        if self._news.on_ready is not None:  # it was stopped on the way in
            task_status.started(self)

    # Orders

    def order(self, goal: str | Goal, *, queue: bool = False) -> Ticket:
        """Replace the current goal or, with `queue`, follow the other orders."""
        goals = self._playable([goal])
        ticket = self._news.ticket(goals)
        for order in orders_for(goals, queue=queue, ticket=ticket.number):
            self.send(order)
        return ticket

    def cancel(self, ticket: Ticket | None = None) -> None:
        """Drop one order, or every goal."""
        self.send(Cancel(ticket.number if ticket else None))

    def pause(self) -> None:
        self.send(Pause())

    def resume(self) -> None:
        self.send(Resume())

    def hurry(self) -> None:
        """Make the next three ticks fast."""
        self.send(Hurry())

    def stop(self) -> None:
        """Leave the world and save. `play` then returns."""
        self.stopping.cancel()

    def send(self, message: object) -> None:
        """Give the agent one of `states.messages`: now if it is running, else when it is."""
        if self._is_over:
            raise BotStopped(f"{self.name} has stopped")
        if isinstance(message, Resume):
            self.resumed.set()
        if self._deliver:
            self._deliver(message)
        else:
            self._undelivered.append(message)
            self._save_undelivered()

    # News

    @property
    def status(self) -> Status:
        status = Status.of(self.session.agent)
        if self._has_played and not self._deliver:  # the agent was left as it stood
            state = status.state if self._is_over else "offline.restarting"
            return evolve(status, state=state, online=False, locked=False, moving=False)
        return status

    def transitions(self, *, buffer: int = FEED_SIZE) -> Feed[StateChange]:
        return self._news.feed(StateChange, buffer)

    def decisions(self, *, buffer: int = FEED_SIZE) -> Feed[Decided]:
        return self._news.feed(Decided, buffer)

    def reports(self, *, buffer: int = FEED_SIZE) -> Feed[Report]:
        """Decisions, the ends of goals, and trouble."""
        return self._news.feed(Report, buffer)

    def watch(self, watcher: Watcher) -> None:
        """Attach a watcher to the present session and to every later one."""
        self._watchers.append(watcher)
        if self._deliver:
            self.session.watch(watcher)

    # For hosts: `play`, a fleet and the simulator

    @contextmanager
    def opened(self, server: ServerUrl) -> Iterator[None]:
        """The bot's whole life: it holds the stored state, and at the end saves it."""
        if self._is_open or self._is_over:
            raise RuntimeError(f"{self.name} can be played only once: make another Bot")
        self._is_open, self._token = True, self._token or server.token
        with ExitStack() as stack:
            stack.callback(self._finish)
            saved = Saved()
            if self._state_dir is not None:
                folder = Folder(Path(self._state_dir, slug(server.public), slug(self.name)))
                stack.enter_context(folder.locked(self.name))
                saved = self._load(folder)
                stack.callback(self.save)
            saved, to_order = saved.started_with(self._goals)
            if self._keeper:
                self._keeper.given = saved.given
            self._opening: list[object] = [saved.memory, *orders_for(to_order)]
            yield

    def new_session(self, *, epoch: float, now: float) -> Session:
        """It will take up where the last one left off, once it is `hosted`."""
        if self._has_played:
            self._token = self.session.token
            self._opening = [self.session.agent.memory()]
        self.session = Session(
            evolve(self.settings, patient=self.settings.patient or bool(self.scorecard.logins)),
            epoch=epoch,
            token=self._token,
            table=self._packets,
            chart=self._chart,
            watchers=self._watchers,
            now=now,
        )
        return self.session

    @contextmanager
    def hosted(
        self, deliver: Callable[[object], object], *, autosave: bool = True
    ) -> Iterator[None]:
        """While this lasts, `deliver` takes messages to the newest session."""
        self._undelivered[:0] = self._opening
        self._has_played = True
        while self._undelivered:  # a watcher may add to it
            deliver(self._undelivered.pop(0))
        if self._keeper and autosave:  # only now, so that half of the goals are never stored
            self.session.watch(self._keeper)
        self._deliver = deliver
        try:
            yield
        finally:
            self._deliver = None

    def save(self) -> None:
        if self._undelivered:
            self._save_undelivered()
        elif self._keeper and self._has_played:
            self._keeper.save(self.session)

    def _save_undelivered(self) -> None:
        """Orders that wait for a session are stored as the goals that they will become."""
        if self._keeper is None:
            return
        token = self.session.token or self._token
        rehearsal = Session(self.settings, epoch=0, token=token, chart=self._chart)
        opening = [self.session.agent.memory()] if self._has_played else self._opening
        for message in (*opening, *self._undelivered):
            rehearsal.handle(message, 0)
        self._keeper.save(rehearsal)

    def _load(self, folder: Folder) -> Saved:
        is_guest, character = self._token is None, self.settings.character
        keeper = Keeper(folder, self._chart, is_guest=is_guest, character=character)
        if self._new_guest:
            if not is_guest:
                raise ConfigError("a new guest was asked for, but so was the account of a token")
            keeper.forget()
        token, saved = keeper.load()
        self._token, self._keeper = self._token or token, keeper
        return saved

    def _finish(self) -> None:
        self._is_over = True
        self._news.close()

    def _playable(self, wishes: Iterable[str | Goal]) -> tuple[Goal, ...]:
        goals = goals_in(wishes)
        for goal in goals:
            if not isinstance(goal, goal_types(self._chart)):
                raise ConfigError(f"no machine plays {goal!r}: pass one in `machines`")
        return goals
