"""What the server has told us of our quests."""

from attrs import Factory, define

from hyperscape.packets import Stage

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

    def record(self, quest: str) -> QuestRecord:
        return self.setdefault(quest, QuestRecord())
