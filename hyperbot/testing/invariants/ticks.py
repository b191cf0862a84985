"""T1 to T3: the tick."""

import math

from hsm import Timer
from hyperbot.testing.invariants.promise import EPSILON, Moment, Promise
from machines import Agent
from states.messages import GoalEnded, Outcome, Tick, Trigger


class TicksKeepTime(Promise):
    """Ticks are 10 s apart; after a trigger the next 3 are 2 s apart, then 10 s again."""

    id = "T1"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._due, self._fast_left = self.mind.pace.next_tick, self.mind.pace.fast_left

    def on_event(self, event: object) -> str | None:
        if isinstance(event, Trigger):
            self._quicken()
        return None

    def on_step(self, moment: Moment) -> str | None:
        now, settings, due = self.mind.now, self.mind.settings, self._due
        if moment.enters("online"):
            self._due, self._fast_left = now + settings.tick, 0
        if moment.raises(Tick):
            self._fast_left = max(0, self._fast_left - 1)
            self._due = now + (settings.fast_tick if self._fast_left else settings.tick)
            if abs(now - due) > EPSILON:
                return f"the tick that was due at {due:.3f} s came at {now:.3f} s"
        if moment.raises(Trigger) or any(map(_is_success, moment.sent)):
            self._quicken()
        return None

    def at_rest(self) -> str | None:
        if self.mind.now > self._due + EPSILON and self.agent.online:
            due, self._due = self._due, self.mind.now + self.mind.settings.tick
            return f"the tick that was due at {due:.3f} s has not come"
        return None

    def _quicken(self) -> None:
        self._due = min(self._due, self.mind.now + self.mind.settings.fast_tick)
        self._fast_left = 3


class OneTickTimer(Promise):
    """There is one tick timer, and a trigger never postpones a tick that is due sooner."""

    id = "T2"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        ticking = (t for t in agent.machine.chart.transitions if Tick() in t.raises)
        self._timers = {t.trigger for t in ticking if isinstance(t.trigger, Timer)}
        self._states = {timer.state for timer in self._timers}
        self._due = math.inf

    def on_step(self, moment: Moment) -> str | None:
        step = moment.step
        if self._timers.isdisjoint(step.started + step.stopped) and not moment.enters("online"):
            return None
        pending = [due for state, due in self.agent.machine.deadlines if state in self._states]
        before, self._due = self._due, min(pending, default=math.inf)
        if len(pending) != self.agent.online:
            return f"{len(pending)} tick timers are running in {self.agent.state}"
        if pending and self._due > before + EPSILON and not moment.raises(Tick):
            return f"{moment.event} put the tick off from {before:.3f} s to {self._due:.3f} s"
        return None


class LockedTicksAreIdle(Promise):
    """A tick under the lock changes nothing but the pace, and sends nothing."""

    id = "T3"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._in_locked_tick = False

    def on_event(self, event: object) -> str | None:
        self._in_locked_tick = False
        return None

    def on_step(self, moment: Moment) -> str | None:
        if isinstance(moment.event, Timer):
            self._in_locked_tick = moment.was_locked and moment.raises(Tick)
        if not self._in_locked_tick:
            return None
        if moment.sent:
            return f"a tick under the lock sent {moment.sent[0]}"
        for transition in moment.step.transitions:
            if all(state.name != "pace" for state in transition.source.lineage()):
                return f"a tick under the lock fired {transition}"
        return None


def _is_success(command: object) -> bool:
    return isinstance(command, GoalEnded) and command.outcome is Outcome.DONE
