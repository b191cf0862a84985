"""One run of the real agent against the stand-in server, with every promise checked."""

import math
from collections import deque
from collections.abc import Iterable

from hsm import Chart, Observer, Step
from hsm.testing import InvariantError, Trial, UntilDeadline
from hyperbot.testing.invariants import PROMISES, Breach, Monitor, Promise
from hyperbot.testing.moves import Give, Lose, Mishap, Repeat, Reply, Serve, ServeUntil, Start
from hyperbot.testing.stand_in import StandIn
from hyperscape.facts import TICK
from hyperscape.pacing import Pacer
from hyperscape.packets import Packet
from hyperscape.requests import Request
from machines import Agent
from states import Command, Mind
from states.messages import Answer, Answered, Ask, Connect, Disconnect, Question

REMEMBERED_PACKETS = 30
WIDEST_LINE = 150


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
        start = start or Start()
        self.agent = agent = Agent(start.settings, chart=chart, observer=observer)
        self.server = StandIn(start)
        self._monitor, self._pacer = Monitor(promises), Pacer()
        self._delivered: deque[Packet] = deque(maxlen=REMEMBERED_PACKETS)
        self._question = Question(0, (), "")

        def observe(step: Step[Mind], event: object) -> None:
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
                case Serve(beats) | Lose(beats):
                    for _ in range(beats):
                        self._beat(is_lost=isinstance(move, Lose))
                case ServeUntil(state, beats):
                    for _ in range(beats):
                        if state in self.agent.state:
                            break
                        self._beat()
                case Repeat(back):
                    if self._delivered:
                        self.send(self._delivered[-1 - back % len(self._delivered)])
                case Give() | Mishap():
                    self._befall(move)
                case Reply():
                    self.send(_answer(move, self._question))
                case _:
                    super().play([move])

    @property
    def timeline(self) -> str:
        text = super().timeline
        for region in ("connection.", "online.", "activity.", "busy."):
            text = text.replace(f" {region}", " ")
        return "\n".join(line[:WIDEST_LINE] for line in text.splitlines())

    def _beat(self, *, is_lost: bool = False) -> None:
        server = self.server
        if not server.outbox:
            if next(server.work, "idle") == "idle" and not server.outbox:
                super().play([UntilDeadline()])
                return
            self.advance(self.machine.now + TICK)
        if server.outbox and is_lost:
            self.note(f"lost: {server.outbox.popleft()}")
        elif server.outbox:
            self._deliver(server.outbox.popleft())

    def _befall(self, move: Give | Mishap) -> None:
        """Its news overtakes whatever the server has yet to deliver."""
        server = self.server
        delayed, server.outbox = server.outbox, deque()
        server.suffer(move) if isinstance(move, Mishap) else server.give({move.item: move.count})
        news, server.outbox = server.outbox, delayed
        for packet in news:
            self._deliver(packet)

    def _deliver(self, packet: Packet) -> None:
        self._delivered.append(packet)
        self.send(packet)

    def _handle(self, message: object) -> None:
        self._carry_out(message, self.agent.handle(message, self.machine.now))

    def _pass_time(self, now: float) -> None:
        while self._pacer.next_deadline < now:
            self._release(self._pacer.next_deadline)
        self._carry_out(None, self.agent.advance(now))

    def _carry_out(self, message: object | None, commands: Iterable[Command]) -> None:
        now, commands = self.machine.now, tuple(commands)
        self._monitor.on_input(message, now, commands)
        for command in commands:
            self.note(_Sent(command))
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


class _Sent:
    """A line of the timeline, which is only spelt out if the trial fails."""

    def __init__(self, command: Command) -> None:
        self._command = command

    def __str__(self) -> str:
        return f"  => {self._command}"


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
