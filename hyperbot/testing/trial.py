"""One run of the real agent against the stand-in server, with every promise checked."""

import math
from collections import deque
from collections.abc import Callable, Iterable

from hsm import Chart, Observer, Step
from hsm.testing import InvariantError, Trial, UntilDeadline
from hyperbot.testing.invariants import PROMISES, Breach, Monitor, Promise
from hyperbot.testing.invariants.lock import LOCK_LIMIT
from hyperbot.testing.moves import (
    Give,
    Lose,
    Mishap,
    Repeat,
    Reply,
    Scenario,
    Serve,
    ServeUntil,
    Stall,
    Start,
)
from hyperbot.testing.stand_in import StandIn
from hyperbot.testing.timeline import Line, source, tell
from hyperscape.facts import TICK
from hyperscape.pacing import Pacer
from hyperscape.packets import Packet
from hyperscape.requests import Request
from machines import Agent
from states import Command, Mind
from states.messages import Answer, Answered, Ask, Connect, Disconnect, Question

REMEMBERED_PACKETS = 30
MOST_BEATS = 1_000


class BreachError(InvariantError):
    """A promise broke. The error's note is the timeline that led there."""

    def __init__(self, breach: Breach) -> None:
        super().__init__(str(breach))
        self.breach = breach


class AgentTrial(Trial[Mind]):
    """`play` takes packets, messages, waits and moves, and raises at the first breach."""

    def __init__(
        self,
        start: Start | None = None,
        *,
        chart: Chart[Mind] | None = None,
        promises: Iterable[type[Promise]] = PROMISES,
        observer: Observer[Mind] | None = None,
    ) -> None:
        self._start = start = start or Start()
        self._script: list[object] = []
        self.sent: list[Command] = []
        self.agent = agent = Agent(start.settings, chart=chart, observer=observer)
        self.server = StandIn(start)
        self._monitor, self._pacer = Monitor(promises), Pacer()
        self._delivered: deque[Packet] = deque(maxlen=REMEMBERED_PACKETS)
        self._question = Question(0, (), "")
        self._state, self._states_entered = "", 0

        def observe(step: Step[Mind], event: object) -> None:
            self._states_entered += step.leaves[-1] in step.entered
            self._monitor.on_step(step, event, agent.mind.now)
            if observer:
                observer(step, event)

        self._monitor.follow(agent)
        agent.listener = lambda event: self._monitor.on_event(event, agent.mind.now)
        agent.machine.observer = observe
        super().__init__(agent.machine, send=self._handle, advance=self._pass_time)
        self.advance(0.0)

    def play(self, script: Iterable[object]) -> None:
        for move in script:
            match move:
                case Serve(beats, until):
                    self._serve(beats, until)
                case ServeUntil(state):
                    self._serve(MOST_BEATS, state)
                    if state not in self.agent.state:
                        raise AssertionError(f"the agent never got to {state!r}\n{self.timeline}")
                case _:
                    self._script.append(move)
                    self.note(Line("script", move))
                    self._upset(move)

    @property
    def scenario(self) -> Scenario:
        """The start and the moves so far, which lead here again."""
        return Scenario(self._start, tuple(self._script))

    @property
    def timeline(self) -> str:
        script = ", ".join(map(source, self._script))
        return f"\n{tell(self.entries)}\n\nstart = {source(self._start)}\nscript = [{script}]"

    def _serve(self, beats: int, until: str | None) -> None:
        for _ in range(beats):
            if until is not None and until in self.agent.state:
                return
            last = self._script[-1] if self._script else None
            if isinstance(last, Serve):
                self._script[-1] = Serve(last.beats + 1)
            else:
                self._script.append(Serve())
            if packet := self._beat():
                self._deliver(packet)

    def _upset(self, move: object) -> None:
        match move:
            case Lose(beats):
                for packet in filter(None, (self._beat() for _ in range(beats))):
                    self.note(Line("misses", packet))
            case Stall():
                entered, end = self._states_entered, self.machine.now + LOCK_LIMIT
                while self._states_entered == entered and self.machine.now <= end:
                    self.advance(min(self.machine.next_deadline, end + TICK))
            case Repeat(back):
                if self._delivered:
                    self._tell(self._delivered[-1 - back % len(self._delivered)])
            case Give() | Mishap():
                self._befall(move)
            case Reply():
                self._tell(_answer(move, self._question))
            case _:
                super().play([move])

    def _beat(self) -> Packet | None:
        """The server's next packet. With none ready, its next tick; when idle, our next timer."""
        server = self.server
        if not server.outbox:
            if next(server.work, "idle") == "idle" and not server.outbox:
                super().play([UntilDeadline()])
                return None
            self.advance(self.machine.now + TICK)
        return server.outbox.popleft() if server.outbox else None

    def _befall(self, move: Give | Mishap) -> None:
        """Its news overtakes whatever the server has yet to deliver."""
        server = self.server
        delayed, server.outbox = server.outbox, deque()
        if isinstance(move, Mishap):
            server.suffer(move)
        else:
            server.give({move.item: move.count})
        news, server.outbox = server.outbox, delayed
        for packet in news:
            self._deliver(packet)

    def _deliver(self, packet: Packet) -> None:
        self._delivered.append(packet)
        self._tell(packet)

    def _tell(self, message: object) -> None:
        self.note(Line("gets", message))
        self.send(message)

    def _handle(self, message: object) -> None:
        self._carry_out(message, self.agent.handle(message, self.machine.now))

    def _pass_time(self, now: float) -> None:
        while self._pacer.next_deadline < now:
            self._release(self._pacer.next_deadline)
        self._carry_out(None, self.agent.advance(now))

    def _carry_out(self, message: object | None, commands: Iterable[Command]) -> None:
        now, commands = self.machine.now, tuple(commands)
        self._monitor.on_input(message, now, commands)
        if self.agent.state != self._state:
            self._state = self.agent.state
            self.note(Line("enters", self._state + ", locked" * self.agent.locked))
        for command in commands:
            self.sent.append(command)
            self.note(Line("sends", command))
            match command:
                case Request():
                    # The stand-in need not wait for the pacer: a script delays its replies at will.
                    self.server.hear(command)
                    self._pacer.add(command, now)
                case Connect():
                    self.server.connect()
                case Disconnect():
                    self.server.hang_up()
                    self._pacer = Pacer()
                case Ask(question):
                    self._question = question
        if self._pacer.next_deadline < math.inf:
            self._release(now)
        if self._monitor.breaches:
            raise BreachError(self._monitor.breaches[0])

    def _release(self, now: float) -> None:
        for request in self._pacer.due(now):
            self._monitor.on_departure(type(request), now)


NewTrial = Callable[[Start], AgentTrial]


def _answer(reply: Reply, question: Question) -> Answered:
    offered = tuple(offer.id for offer in question.offers)
    plans = {
        Reply.PLAN: offered[:3],
        Reply.INVENTED: ("dragon_slaying",),
        Reply.HALF_INVENTED: (*offered[:1], "dragon_slaying"),
        Reply.FAILED: (),
    }
    answer = Answer(plans.get(reply, offered[-1:]), reply.name.lower(), tokens=100)
    return Answered(question.id - (reply is Reply.LATE), answer)
