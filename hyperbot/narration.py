"""Puts what the chart did, and why, into words."""

from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from hsm import Done, Step, Timer, Transition
from hyperbot.session import Session, Watcher
from machines import Agent, short_path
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


def clock(seconds: float) -> str:
    """Such as 0:12:03.600."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


@frozen
class Verdict:
    """What one guard said. One that is declared with `unless` is given with its "not"."""

    guard: str
    answer: bool
    meaning: str


@frozen
class Candidate:
    """A transition that a step considered."""

    transition: str
    taken: bool
    guards: tuple[Verdict, ...]


def candidates(step: Step[Mind]) -> Iterator[Candidate]:
    """The transitions that were tried, in order, each with its guards' answers."""
    for transition in dict.fromkeys((*(a.transition for a in step.answers), *step.transitions)):
        said = {a.guard: a.answer for a in step.answers if a.transition is transition}
        guards = (
            Verdict(str(c), said[c.guard] == c.expected, "Not: " * (not c.expected) + c.guard.doc)
            for c in transition.conditions
            if c.guard in said
        )
        yield Candidate(_arrow(transition), transition in step.transitions, tuple(guards))


def _event_text(event: object) -> str:
    match event:
        case None:
            return "at once"
        case Done():
            return f"{event.state.name} reached {event}"
        case Timer():
            return f"the timer of {event.state.name}, {event}"
    return f"on {event!r:.200}"


def _arrow(transition: Transition[Mind]) -> str:
    targets = ", ".join(map(short_path, transition.targets)) or "(stays)"
    return f"{short_path(transition.source)} -> {targets}"


class Witness(Watcher):
    """Keeps the steps of the last instant at which the bot's activity changed, and the latest."""

    def __init__(self) -> None:
        self._agent: Agent | None = None

    def on_attach(self, session: Session) -> None:
        self._agent, self._changed_at = session.agent, session.now
        self._steps: list[tuple[float, Step[Mind], object]] = []

    def on_step(self, step: Step[Mind], event: object, now: float) -> None:
        if step.leaves[-1] in step.entered:
            self._changed_at = now
        self._steps = [kept for kept in self._steps if kept[0] in (self._changed_at, now)]
        self._steps.append((now, step, event))

    def account(self, origin: float) -> Iterator[str]:
        """Where the bot is and why, line by line, with times counted from `origin`."""
        if (agent := self._agent) is None:
            return
        yield from (f"  active: {leaf.path}" for leaf in agent.machine.leaves)
        yield f"  lock:   {'held' if agent.locked else 'free'}"
        yield f"  goal:   {agent.goal.goal if agent.goal else 'none'}"
        for time, step, event in self._steps:
            yield ""
            yield f"{clock(time - origin)}  {_event_text(event)}"
            for candidate in candidates(step):
                for guard in candidate.guards:
                    answer = "yes" if guard.answer else "no"
                    yield f"  {answer:6}{guard.guard:22}  {guard.meaning}".rstrip()
                if candidate.taken:
                    yield f"  taken {candidate.transition}"
