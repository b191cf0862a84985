"""What the server has told us of our quests."""

from attrs import Factory, define

from hyperscape import events, packets
from hyperscape.packets import Packet, Stage
from hyperscape.view.bounded import merge

NOT_STARTED = "not_started"
IN_PROGRESS = "in_progress"
READY = "ready_to_complete"
COMPLETED = "completed"


@define
class QuestRecord:
    status: str = NOT_STARTED
    stages: tuple[Stage, ...] = ()
    counters: dict[str, int] = Factory(dict)

    def remaining(self, stage: Stage) -> int:
        counter = "kills" if stage.type == "kill" else stage.target
        return max(0, stage.count - self.counters.get(counter, 0))

    @property
    def pending(self) -> list[Stage]:
        """The stages with work left. Counters run from acceptance, in any order."""
        return [stage for stage in self.stages if self.remaining(stage)]


class QuestLog(dict[str, QuestRecord]):
    """A quest is here only if the server knows it. Until `loaded`, empty means unknown."""

    loaded = False

    def status(self, quest: str) -> str | None:
        return self[quest].status if quest in self else None

    def apply(self, packet: Packet, now: float) -> tuple[object, ...] | None:
        """The events that a packet causes, or None if it is not about quests."""
        match packet:
            case packets.QuestsListed():
                for quest, status in packet.statuses.items():
                    self._record(quest).status = status
                self.loaded = True
            case packets.QuestDetailed():
                record = self._record(packet.quest)
                record.status, record.stages = packet.status, packet.stages
                record.counters = dict(packet.progress)
                return (events.QuestRead(packet.quest),)
            case packets.QuestStarted():
                self._record(packet.quest).status = IN_PROGRESS
            case packets.QuestProgressed():
                merge(self._record(packet.quest).counters, packet.progress)
            case packets.QuestCompleted():
                self._record(packet.quest).status = COMPLETED
            case _:
                return None
        return (events.QuestsUpdated(),)

    def _record(self, quest: str) -> QuestRecord:
        record = self.get(quest) or QuestRecord()
        merge(self, {quest: record})
        return record
