"""P1 and P2: what the server and the operator can count on."""

from collections import deque

from hyperbot.testing.invariants.promise import EPSILON, Moment, Promise
from hyperscape import requests as r
from hyperscape.codec import decode
from hyperscape.pacing import LIMITS
from hyperscape.versions import PacketTable
from machines import Agent, Memory
from states.messages import Ask, Connect, Pause, Resume

_LIMITED: dict[str, type[r.Request]] = {
    "moveRequest": r.Walk,
    "resourceInteract": r.Harvest,
    "firemakingRequest": r.LightFire,
    "cookingSourceInteract": r.Cook,
    "processingSmelting": r.Smelt,
    "processingSmithing": r.Smith,
    "pickupItem": r.PickUp,
    "equipItem": r.Equip,
    "useItem": r.Eat,
    "xpLampUse": r.RubLamp,
    "bankDepositAll": r.DepositAll,
    "bankWithdraw": r.Withdraw,
    "storeBuy": r.Buy,
    "storeSell": r.Sell,
    "getQuestList": r.ListQuests,
    "getQuestDetail": r.DetailQuest,
    "questAccept": r.AcceptQuest,
    "questComplete": r.CompleteQuest,
    "attackMob": r.Attack,
    "setAutoRetaliate": r.SetRetaliation,
    "entityEvent": r.LootGravestone,
}

_STOPPING = (r.Stop, r.CloseBank, r.CloseStore)
_LOGGING_IN = (r.CreateCharacter, r.EnterWorld, r.ReportReady, r.SetRetaliation, r.ListQuests)
_SURVIVING = (r.Eat, r.Respawn)
_FETCHING = (r.Walk, r.LootGravestone, r.PickUp)


def request_in(frame: bytes, table: PacketTable) -> type[r.Request]:
    """The class of request that a frame carries, as far as the rate limits tell them apart."""
    packet_id, payload = decode(frame)
    kind = _LIMITED.get(table.names[packet_id], r.Request)
    return r.Stop if kind is r.Walk and payload.get("cancel") else kind


class RateLimitsHold(Promise):
    """Commands never exceed the server's rate limits."""

    id = "P1"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._sent = {limit: deque[float](maxlen=limit.count) for limit in LIMITS}

    def on_step(self, moment: Moment) -> str | None:
        if Connect() in moment.sent:  # each socket has its own allowance
            for times in self._sent.values():
                times.clear()
        return None

    def on_departure(self, kind: type, now: float) -> str | None:
        wrong = None
        for limit, times in self._sent.items():
            is_spent = len(times) == limit.count and now - times[0] < limit.seconds - EPSILON
            if is_spent and issubclass(kind, limit.holds):
                wrong = f"{kind.__name__} broke the limit on {limit.name}"
            if issubclass(kind, limit.counts):
                times.append(now)
        return wrong


class PauseHolds(Promise):
    """Once it has stopped, a paused agent only eats, flees and recovers its gravestone."""

    id = "P2"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._paused = agent.paused

    def on_event(self, event: object) -> str | None:
        if isinstance(event, Pause | Resume):
            self._paused = isinstance(event, Pause)
        elif isinstance(event, Memory) and not self.agent.online:
            self._paused |= event.paused
        return None

    def on_step(self, moment: Moment) -> str | None:
        if not self._paused:
            return None
        allowed: tuple[type, ...] = (*_STOPPING, *_LOGGING_IN, *_SURVIVING)
        if moment.is_in("fleeing"):
            allowed += (r.Walk,)
        elif moment.is_in("recovering") and self.world.grave:
            allowed += _FETCHING
        for command in moment.sent:
            if isinstance(command, r.Request | Ask) and not isinstance(command, allowed):
                return f"the paused agent sent {type(command).__name__} in {self.agent.state}"
        return None

    def at_rest(self) -> str | None:
        if self._paused and self.agent.locked:
            state = self.agent.state
            if not state.startswith(("fleeing", "recovering")):
                return f"the paused agent is still at work in {state}"
        return None
