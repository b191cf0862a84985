"""Puts what the chart did into words, a line at a time."""

from collections.abc import Callable, Sequence

from hsm import Step
from hyperbot.session import Session, Watcher
from machines import short_path
from states import LOCKED, Command, Mind
from states.messages import Ask, Decided, GaveUp, GoalEnded, Report, Trouble


class ReportReader(Watcher):
    """Finds which step gave each report. `on_report` hears of it only when all steps are over."""

    def __init__(self) -> None:
        self._outbox: list[Command] = []
        self._read = 0

    def on_attach(self, session: Session) -> None:
        self._mind = session.agent.mind

    def fresh_reports(self) -> Sequence[Report | Ask]:
        """Call it in `on_step`."""
        if not (outbox := self._mind.outbox):
            return ()
        reports = [command for command in outbox if isinstance(command, (Report, Ask))]
        read = self._read if outbox is self._outbox else 0  # each input fills a new outbox
        self._outbox, self._read = outbox, len(reports)
        return reports[read:]


class Narrator(ReportReader):
    """Tells each change of state, decision and outcome, as `tell(time, kind, text)`."""

    def __init__(self, tell: Callable[[float, str, str], object]) -> None:
        super().__init__()
        self._tell = tell

    def on_attach(self, session: Session) -> None:
        super().on_attach(session)
        self._leaves = session.agent.machine.leaves
        self._tell(session.now, "run", f"{session.name} starts in {session.agent.state}")

    def on_step(self, step: Step[Mind], event: object, now: float) -> None:
        for report in self.fresh_reports():
            self._tell(now, *tell_of(report))
        cause = f"  <- {cause_of(step)}"
        for leaf in step.leaves:
            if leaf is step.leaves[-1] and leaf in step.entered:
                lock = " [locked]" if LOCKED in step.tags else ""
                self._tell(now, "state", short_path(leaf) + lock + cause)
            elif leaf not in self._leaves:
                self._tell(now, "region", short_path(leaf) + cause)
        self._leaves = step.leaves


def tell_of(command: Report | Ask) -> tuple[str, str]:
    """Its kind, and what it says."""
    match command:
        case Decided(by, choice, reason, calls, tokens, latency):
            cost = f" ({tokens} tokens, {latency:.1f} s)" if calls else ""
            return "decision", f"{choice}, by {by}: {reason}{cost}"
        case Ask(question):
            return "question", ", ".join(offer.id for offer in question.offers)
        case GoalEnded(goal, outcome, reason):
            return "goal", f"{goal} {outcome}" + (f": {reason}" if reason else "")
        case Trouble(text):
            return "trouble", text
        case GaveUp(reason):
            return "trouble", f"gave up: {reason}"
    return "report", repr(command)


def cause_of(step: Step[Mind]) -> str:
    """The trigger and the guards of the step's last transition, as a diagram labels them."""
    transition = step.transitions[-1]
    guards = f"[{' and '.join(map(str, transition.conditions))}]" if transition.conditions else ""
    return f"{transition.cause} {guards}".strip() or "always"
