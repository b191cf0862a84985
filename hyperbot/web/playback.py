"""Goes to any step of a journal, by replaying from the nearest of some saved copies of the bot."""

import os
from array import array
from bisect import bisect_right
from copy import deepcopy

from hsm import Chart, Machine
from hyperbot.journal import JournalError
from hyperbot.replay import Replay, verdict
from hyperbot.scorecard import Scorecard
from hyperbot.session import Watcher
from hyperbot.web.chronicle import Chronicle, latest
from hyperbot.web.panels import Data, Subject, explain, past, present
from states import Mind

FIRST_SPACING = 500
MOST_COPIES = 128
"""With more than this, every other one is dropped and the spacing doubles."""


class _Playhead:
    def __init__(self, path: str | os.PathLike[str], chart: Chart[Mind] | None) -> None:
        self.replay = Replay(path, chart=chart, watchers=self._begin_run)
        self._begin_run()

    def _begin_run(self) -> tuple[Watcher, ...]:
        self.scorecard, self.chronicle = Scorecard(), Chronicle()
        return self.scorecard, self.chronicle

    def run_to(self, inputs: int) -> None:
        progress = self.replay.progress
        if progress.inputs < inputs:
            for _ in self.replay:
                if progress.inputs == inputs:
                    return

    def copy(self) -> _Playhead:
        """What never changes is shared, and the machine is rebuilt from its saved state."""
        session, chronicle = self.replay.session, self.chronicle
        assert session
        machine = session.agent.machine
        constant = (machine.chart, self.replay.notation, session.connection, chronicle.asked)
        memo = {id(it): it for it in (machine, *constant, *chronicle.steps, *chronicle.notes)}
        twin = deepcopy(self, memo)
        assert twin.replay.session
        agent, observer = twin.replay.session.agent, deepcopy(machine.observer, memo)
        agent.machine = Machine.restore(
            machine.chart, agent.mind, machine.save(), observer=observer
        )
        return twin


class Playback:
    """A step, here, is an input that made the chart take a transition."""

    def __init__(self, path: str | os.PathLike[str], chart: Chart[Mind] | None = None) -> None:
        self._inputs = array("q")  # for each step, how many inputs lead up to it
        self._lengths = array("q")  # and how many microsteps it has
        self._decisions: list[int] = []
        self._copies: list[_Playhead] = []
        self._head = head = _Playhead(path, chart)
        self.progress = head.replay.progress
        self._spacing, self._seen = FIRST_SPACING, (0, 0)
        for _ in head.replay:
            self._index()
        self._index()
        if not self._inputs:
            raise JournalError(f"{path} has no step to show. {verdict(self.progress)}")
        self._head = self._copies[0].copy()

    def _index(self) -> None:
        head, inputs = self._head, self.progress.inputs
        if head.replay.session is None:
            return
        if inputs >= self._spacing * len(self._copies):
            self._copies.append(head.copy())
        if len(self._copies) > MOST_COPIES:
            self._copies, self._spacing = self._copies[::2], self._spacing * 2
        steps, decisions = self._seen
        self._seen = head.chronicle.step_count, head.scorecard.decisions.total()
        if head.chronicle.step_count > steps:
            if self._seen[1] > decisions:
                self._decisions.append(len(self._inputs))
            self._inputs.append(inputs)
            self._lengths.append(head.chronicle.step_count - steps)

    def __len__(self) -> int:
        return len(self._inputs)

    def about(self) -> Data:
        return {
            "file": self._head.replay.path.name,
            "steps": len(self),
            "seconds": self.progress.time,
            "decisions": self._decisions,
            "verdict": verdict(self.progress),
            "differs": self.progress.difference is not None,
        }

    def subject(self) -> Subject:
        """The bot, at the step last shown."""
        assert self._head.replay.session
        return Subject(self._head.replay.session, self._head.scorecard, self._head.chronicle)

    def frame(self, step: int) -> Data:
        """All that the page shows just after a step."""
        inputs = self._inputs[step]
        saved = self._copies[bisect_right(self._copies, inputs - 1, key=_inputs_taken) - 1]
        if not _inputs_taken(saved) <= _inputs_taken(self._head) <= inputs:
            self._head = saved.copy()
        self._head.run_to(inputs)
        subject = self.subject()
        taken = latest(subject.chronicle.steps, self._lengths[step])
        return (present(subject) | past(subject.chronicle)) | {
            "name": subject.session.name,
            "origin": self._head.replay.progress.origin,
            "why": [explain(microstep) for _, microstep in taken],
        }


def _inputs_taken(head: _Playhead) -> int:
    return head.replay.progress.inputs
