"""Why a bot is where it is: the transitions that were tried, and what their guards said."""

from collections.abc import Iterator

from attrs import frozen

from hsm import Done, Step, Timer, Transition
from hsm.transition import Condition
from hyperbot.session import Session, Watcher
from hyperbot.text import timestamp
from machines import Agent, short_path
from states import Mind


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
        guards = (_verdict(c, said[c.guard]) for c in transition.conditions if c.guard in said)
        yield Candidate(_arrow(transition), transition in step.transitions, tuple(guards))


def _verdict(condition: Condition, answer: bool) -> Verdict:
    meaning = condition.guard.doc if condition.expected else f"Not: {condition.guard.doc}"
    return Verdict(str(condition), answer == condition.expected, meaning)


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
            yield f"{timestamp(time - origin)}  {_event_text(event)}"
            for candidate in candidates(step):
                for guard in candidate.guards:
                    answer = "yes" if guard.answer else "no"
                    yield f"  {answer:6}{guard.guard:22}  {guard.meaning}".rstrip()
                if candidate.taken:
                    yield f"  taken {candidate.transition}"
