"""One bot's recent past. It is written on the bot's own path, so it only keeps references."""

from bisect import bisect_left
from collections import deque
from itertools import islice
from time import perf_counter

from attrs import Factory, define, frozen

from hsm import Step
from hyperbot.narration import ReportReader
from states import Mind
from states.messages import Answer, Answered, Ask, Decided, Question, Report

KEPT_STEPS = 2000
KEPT_NOTES = 60
REACTION_BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 1.0)


@frozen
class Note:
    """A report. With a decision come the steps that led to it, and what the model was told."""

    time: float
    report: Report
    steps: tuple[Step[Mind], ...] = ()
    question: Question | None = None
    answer: Answer | None = None


@define
class Reactions:
    """A histogram of the seconds from an event to the first command that answers it."""

    counts: list[int] = Factory(lambda: [0] * (len(REACTION_BOUNDS) + 1))
    total: float = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(REACTION_BOUNDS, seconds)] += 1
        self.total += seconds


class Chronicle(ReportReader):
    def __init__(self) -> None:
        super().__init__()
        self.steps: deque[tuple[float, Step[Mind]]] = deque(maxlen=KEPT_STEPS)
        self.notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self.step_count = self.note_count = 0
        """How many there have ever been, so that a reader can ask for the new ones."""
        self.reactions = Reactions()
        self.asked: tuple[Question, tuple[Step[Mind], ...]] | None = None
        self._event_time: float | None = None  # on the bot's clock, until it is answered
        self._event_came = 0.0

    def on_event(self, event: object, now: float) -> None:
        self._event_time, self._event_came = now, perf_counter()

    def on_step(self, step: Step[Mind], event: object, now: float) -> None:
        if now == self._event_time and self._mind.outbox:
            self.reactions.add(perf_counter() - self._event_came)
            self._event_time = None
        self.steps.append((now, step))
        self.step_count += 1
        for report in self.fresh_reports():
            if isinstance(report, Ask):
                self.asked = report.question, self._run_up()
            else:
                self.notes.append(self._note(report, event, now))
                self.note_count += 1

    def _note(self, report: Report, event: object, now: float) -> Note:
        if not isinstance(report, Decided):
            return Note(now, report)
        if report.question is None or self.asked is None:
            return Note(now, report, self._run_up())
        question, steps = self.asked
        answer = event.answer if isinstance(event, Answered) else None
        return Note(now, report, steps + self._run_up(), question, answer)

    def _run_up(self) -> tuple[Step[Mind], ...]:
        """The latest step that an event caused, and the eventless ones since."""
        steps = []
        for _, step in reversed(self.steps):
            steps.append(step)
            if step.transitions[0].trigger is not None:
                break
        return tuple(reversed(steps))


def latest[T](items: deque[T], count: int) -> list[T]:
    return [*islice(reversed(items), count)][::-1]
