"""L1 to L4: the action lock, and the walks that it covers."""

from hyperbot.testing.invariants.promise import Moment, Promise
from hyperscape import packets, requests
from hyperscape.events import MovementComplete, is_progress
from hyperscape.tiles import Tile
from machines import Agent
from states import LOCKED
from states.messages import Ask, Disconnect

LOCK_LIMIT = 300.0
"""Seconds. The longest honest hold is a walk that tries every detour and then a mute bank."""

_CANCELS = (requests.Stop, requests.Harvest, requests.Attack, requests.Cook, Disconnect)


class WalkPromise(Promise):
    """Follows our walks from the packets and requests alone, apart from the world view."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.unanswered: Tile | None = None
        self.path: packets.MoveStarted | None = None
        """The path that answered our last request, or that replaced it, until it ends."""

    def on_traffic(self, item: object) -> str | None:
        if isinstance(item, requests.Walk):
            self.unanswered, self.path = item.to, None
        elif self.unanswered is None and self.path is None:
            pass
        elif isinstance(item, packets.MoveStarted):
            is_answer = item.destination == self.unanswered
            is_newer = self.path is not None and item.sequence > self.path.sequence
            if item.id == self.world.me and not item.continuation and (is_answer or is_newer):
                self.unanswered, self.path = None, item
        elif self.ends_path(item) or self._cuts_short(item):
            self.unanswered = self.path = None
        return None

    def ends_path(self, item: object) -> bool:
        path = self.path
        if path is None or not isinstance(item, packets.MoveEnded | packets.MoveStepped):
            return False
        is_last = isinstance(item, packets.MoveEnded) or item.tile == path.end
        return is_last and item.id == path.id and item.sequence >= path.sequence

    def _cuts_short(self, item: object) -> bool:
        match item:
            case packets.Teleported():
                return item.id == self.world.me
            case packets.EntitiesAdded():
                return any(entity.id == self.world.me for entity in item.entities)
            case packets.HealthReported():
                return not item.alive
        return isinstance(item, _CANCELS)


class LockCoversWalks(WalkPromise):
    """The lock is held exactly while a locking state is active, and throughout our walks."""

    id = "L1"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._should_lock = agent.locked

    def on_step(self, moment: Moment) -> str | None:
        self._should_lock = any(LOCKED in state.tags for state in moment.step.active)
        return None

    def at_rest(self) -> str | None:
        if self.agent.locked != self._should_lock:
            return f"the lock is {'held' if self.agent.locked else 'free'} in {self.agent.state}"
        if not self._should_lock and (self.unanswered or self.path):
            self.unanswered = self.path = None
            return f"a walk is under way in {self.agent.state}, without the lock"
        return None


class NoCallUnderLock(Promise):
    """No call to the model starts while the lock is held."""

    id = "L2"

    def on_step(self, moment: Moment) -> str | None:
        if LOCKED in moment.step.tags and any(isinstance(sent, Ask) for sent in moment.sent):
            return f"the model was called in {self.agent.state}, under the lock"
        return None


class LockIsReleased(Promise):
    """Every locking state has a deadline: without progress, the lock is released in bounded time.

    Passing through an unlocked state in no time is no release, unless that state is `choosing`.
    """

    id = "L3"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._since = self.mind.now
        self._has_moved = self._held = False

    def on_event(self, event: object) -> str | None:
        if is_progress(event):
            self._since = self.mind.now
        return None

    def on_step(self, moment: Moment) -> str | None:
        self._has_moved = True
        if not self._held or moment.step.leaves[-1].name == "choosing":
            self._since = self.mind.now
        return None

    def at_rest(self) -> str | None:
        has_moved, self._has_moved, self._held = self._has_moved, False, self.agent.locked
        if self._held and self.mind.now - self._since > LOCK_LIMIT:
            self._since = self.mind.now
            return f"{self.agent.state} holds the lock after {LOCK_LIMIT:g} s without progress"
        if self._held and has_moved and not self._has_deadline():
            return f"{self.agent.state} holds the lock and has no deadline"
        return None

    def _has_deadline(self) -> bool:
        machine = self.agent.machine
        timed = {state for state, _ in machine.deadlines if state.name != "online"}
        holders = (leaf for leaf in machine.leaves if any(LOCKED in s.tags for s in leaf.lineage()))
        return all(not timed.isdisjoint(leaf.lineage()) for leaf in holders)


class OnlyOurMoveCompletes(WalkPromise):
    """The end of an earlier move, or of someone else's, never completes the current one."""

    id = "L4"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._completed = False

    def on_step(self, moment: Moment) -> str | None:
        self._completed |= isinstance(moment.event, MovementComplete)
        return None

    def on_traffic(self, item: object) -> str | None:
        if self._completed and isinstance(item, packets.Packet):
            self._completed = False
            if (self.unanswered or self.path) and not self.ends_path(item):
                return f"the current move was completed by {item}"
        return super().on_traffic(item)
