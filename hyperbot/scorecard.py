"""Keeps the figures of one bot's run."""

import math
from collections import Counter, defaultdict

from hsm import Step
from hyperbot.session import Session, Watcher
from hyperscape.events import Died, InventoryChanged, Refused, XpGained, is_progress
from hyperscape.packets import EntryApproved
from machines import Bank, Quest, short_path
from states import Mind
from states.deciding import CONSULTS_MODEL
from states.kit import TOOL_KINDS, carried_tool
from states.messages import Decided, Decider, GaveUp, GoalEnded, Outcome, Report, Trouble

STALL = 300.0
"""Seconds without progress, while connected and meant to be playing, that make a stall."""
_EXCUSED = ("offline", "paused", "idle")


class Scorecard(Watcher):
    def __init__(self) -> None:
        self.xp: Counter[str] = Counter()
        self.decisions: Counter[Decider] = Counter()
        self.guards: Counter[str] = Counter()
        self.calls = self.tokens = 0
        self.call_seconds = 0.0
        self.bank_trips = self.deaths = self.logins = self.refusals = self.restarts = 0
        self.quests: dict[str, float] = {}
        """When each was handed in."""
        self.shelved: dict[str, str] = {}
        """Orders that are waiting for another try, and why."""
        self.trouble: tuple[float, str] | None = None
        """The latest, with its time."""
        self.gave_up: str | None = None
        self.entered_at: float | None = None
        self.equipped_at: float | None = None
        """When it first carried a tool of every kind."""
        self._stalls = 0
        self._longest_idle = 0.0
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._activity, self._is_asking = "offline", False
        self._skipped_before: Counter[str] = Counter()
        self._skipped: Counter[str] | None = None

    def on_attach(self, session: Session) -> None:
        """The figures run on through a bot's later sessions."""
        if self._skipped is None:
            self.started = self._since = self._progress_at = session.now
        self._skipped_before, self._skipped = self.skipped, session.skipped
        self._mind, self.gave_up = session.agent.mind, None

    @property
    def skipped(self) -> Counter[str]:
        """Frames and requests that were passed over, by cause."""
        return self._skipped_before + (self._skipped or Counter())

    def note_restart(self, now: float) -> None:
        self.restarts += 1
        self._take_up("offline", now)

    def seconds(self, now: float) -> dict[str, float]:
        """The time spent in each top-level activity."""
        spent = self._seconds | {self._activity: self._seconds[self._activity] + now - self._since}
        return {name: seconds for name, seconds in spent.items() if seconds}

    def idle_for(self, now: float) -> float:
        return 0.0 if self._activity in _EXCUSED else now - self._progress_at

    def longest_idle(self, now: float) -> float:
        return max(self._longest_idle, self.idle_for(now))

    def stalls(self, now: float) -> int:
        return self._stalls + math.floor(self.idle_for(now) / STALL)

    def on_step(self, step: Step[Mind], event: object, now: float) -> None:
        was_asking, self._is_asking = self._is_asking, CONSULTS_MODEL in step.leaves[-1].tags
        self.calls += self._is_asking and not was_asking  # one that is withdrawn costs as much
        activity = short_path(step.leaves[-1]).partition(".")[0]
        if activity == "standing_by":
            if step.leaves[0].name == "paused":
                activity = "paused"
            elif not self._mind.settings.autonomy and not self._mind.agenda.shelf:
                activity = "idle"
        if activity != self._activity:
            self._take_up(activity, now)

    def _take_up(self, activity: str, now: float) -> None:
        if activity in _EXCUSED or self._activity in _EXCUSED:
            self._note_progress(now)
        self._seconds[self._activity] += now - self._since
        self._activity, self._since = activity, now

    def on_event(self, event: object, now: float) -> None:
        if is_progress(event):
            self._note_progress(now)
        match event:
            case XpGained():
                self.xp[event.skill] += event.amount
            case InventoryChanged() if self.equipped_at is None:
                if all(carried_tool(self._mind.world, kind) for kind in TOOL_KINDS):
                    self.equipped_at = now
            case EntryApproved():
                self.logins, self.gave_up = self.logins + 1, None
                self.entered_at = now if self.entered_at is None else self.entered_at
            case Died():
                self.deaths += 1
            case Refused():
                self.refusals += 1

    def on_report(self, report: Report, now: float) -> None:
        match report:
            case Decided():
                self.decisions[report.by] += 1
                if report.by is Decider.GUARD:
                    self.guards[report.reason] += 1
                if report.question is not None:  # it was counted as one call when it was asked
                    self.calls += report.calls - 1
                self.tokens += report.tokens
                self.call_seconds += report.latency
            case GoalEnded(outcome=Outcome.SHELVED):
                self.shelved[str(report.goal)] = report.reason
                self.trouble = (now, f"{report.goal} is shelved: {report.reason}")
            case GoalEnded():
                self.shelved.pop(str(report.goal), None)
                if report.outcome is Outcome.DONE:
                    self._note_success(report, now)
            case Trouble():
                self.trouble = (now, report.text)
            case GaveUp():
                self.gave_up = report.reason

    def _note_success(self, report: GoalEnded, now: float) -> None:
        if isinstance(report.goal, Bank):
            self.bank_trips += 1
        elif isinstance(report.goal, Quest) and not report.goal.accept_only:
            self.quests[report.goal.id] = now

    def _note_progress(self, now: float) -> None:
        self._longest_idle, self._stalls = self.longest_idle(now), self.stalls(now)
        self._progress_at = now
