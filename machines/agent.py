"""The agent: one chart that nests all the machines, and the sans-I/O core that runs it."""

from collections.abc import Callable, Sequence
from functools import cache

from hsm import Chart, Machine, Observer, Parallel, State, active
from hyperscape.packets import Packet
from machines.activity import activity_region
from machines.banking import banking_machine
from machines.combat import combat_machine
from machines.connection import connection_region
from machines.exploration import exploration_machine
from machines.memory import Memory, memorise, recall, was_paused
from machines.orders import accept_order, cancel_order
from machines.questing import questing_machine
from machines.shopping import shopping_machine
from machines.skilling import skilling_machine
from states.goal import Goal, Pursuit
from states.messages import Cancel, Order, Pause, Resume
from states.mind import Command, LastAction, Mind
from states.pace import pace_region
from states.settings import Settings
from states.task import LOCKED, GoalMachine
from states.vitals import vitals_region

MachineBuilder = Callable[[], GoalMachine]

BUILT_IN: tuple[MachineBuilder, ...] = (
    questing_machine,
    banking_machine,
    skilling_machine,
    combat_machine,
    exploration_machine,
    shopping_machine,
)


@cache
def agent_chart(*extra: MachineBuilder) -> Chart[Mind]:
    """The whole chart, with any goal machines of your own. All agents share it, and its plans."""
    agent = Parallel[Mind]("agent")
    orders = agent.state("orders")
    running = orders.state("running")
    paused = orders.state("paused")
    running.on(Pause, to=paused)
    paused.on(Resume, to=running)
    orders.on(Order, do=accept_order)
    orders.on(Cancel, do=cancel_order)

    online = Parallel[Mind]("online")
    online.add(pace_region())
    online.add(vitals_region())
    online.add(activity_region([build() for build in (*extra, *BUILT_IN)], paused))
    agent.add(connection_region(online))
    running.on(Memory, when=was_paused, unless=active(online), do=recall, to=paused)
    orders.on(Memory, unless=active(online), do=recall)
    return Chart(agent)


def goal_types(chart: Chart[Mind]) -> tuple[type[Goal], ...]:
    """The types of goal that a chart has a machine for."""
    return tuple(g for state in chart.states if isinstance(state, GoalMachine) for g in state.goals)


class Agent:
    """Takes an event and the time, and gives commands. It does no I/O and reads no clock.

    Call `advance` first, which gives `Connect`, and again whenever `next_deadline` comes.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        chart: Chart[Mind] | None = None,
        now: float = 0.0,
        observer: Observer[Mind] | None = None,
        listener: Callable[[object], object] | None = None,
    ) -> None:
        self.mind = Mind(settings or Settings(), now=now)
        self.machine = Machine(chart or agent_chart(), self.mind, now=now, observer=observer)
        self.listener = listener
        """Called with every event, just before the chart gets it."""

    def handle(self, message: object, now: float) -> Sequence[Command]:
        """Take in a packet, or one of `states.messages`, after any timers that are due."""
        mind, machine = self.mind, self.machine
        self._catch_up(now)
        if isinstance(message, Packet):
            events = mind.world.apply(message, mind.now)
        elif isinstance(message, Order) and not isinstance(message.goal, goal_types(machine.chart)):
            raise TypeError(f"the chart has no machine for the goal {message.goal!r}")
        else:
            events = (message,)
        for event in events:
            # Progress is counted before the chart looks, whichever transition then fires.
            if (pursuit := mind.agenda.current) and (gain := pursuit.goal.counts(event)):
                pursuit.tally.update(gain)
            if self.listener:
                self.listener(event)
            machine.send(event)
        return self._commands()

    def advance(self, now: float) -> Sequence[Command]:
        """Fire the timers that are due."""
        self._catch_up(now)
        return self._commands()

    @property
    def next_deadline(self) -> float:
        return self.machine.next_deadline

    @property
    def locked(self) -> bool:
        return self.machine.has_tag(LOCKED)

    @property
    def moving(self) -> bool:
        return self.mind.world.motion.moving

    @property
    def paused(self) -> bool:
        return self.machine.leaves[0].name == "paused"  # the first region is `orders`

    @property
    def online(self) -> bool:
        return len(self.machine.leaves) > 2  # offline, `orders` and `connection` have one each

    @property
    def state(self) -> str:
        """What it is doing, such as `banking.session.depositing` or `offline.backing_off`."""
        return short_path(self.machine.leaves[-1])

    @property
    def last_action(self) -> LastAction:
        return self.mind.last_action

    @property
    def goal(self) -> Pursuit | None:
        return self.mind.agenda.current

    @property
    def previous_goal(self) -> Pursuit | None:
        """The goal that the current one interrupted, or else the last to end."""
        stack = self.mind.agenda.stack
        return stack[-2] if len(stack) > 1 else self.mind.agenda.previous

    def memory(self) -> Memory:
        return memorise(self.mind, paused=self.paused)

    def _catch_up(self, now: float) -> None:
        mind, machine = self.mind, self.machine
        while machine.next_deadline <= now:
            mind.now = machine.next_deadline
            machine.advance(mind.now)
        if now > mind.now:
            mind.now = now
            machine.advance(now)

    def _commands(self) -> Sequence[Command]:
        if not self.mind.outbox:
            return ()
        commands, self.mind.outbox = self.mind.outbox, []
        return commands


@cache
def short_path(state: State[Mind]) -> str:
    """A state's path without the regions that nearly every state lies in."""
    path = state.path.removeprefix("connection.").removeprefix("online.")
    return path.removeprefix("activity.").removeprefix("busy.")
