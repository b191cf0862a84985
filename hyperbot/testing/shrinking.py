"""Cuts a failing scenario down to the moves that matter.

Hypothesis would shrink the rules' arguments. Shrinking the script that they produced is many times
quicker, ends shorter, and serves a sweep too.
"""

from collections.abc import Iterator

import attrs

from hsm.testing import Wait
from hyperbot.testing.moves import Lose, Scenario, Serve, Start
from hyperbot.testing.trial import AgentTrial, BreachError, NewTrial

MOST_REPLAYS = 500


class Shrinker:
    """Gives a `with` block its trials. If the latest one fails, raises that failure, shrunk."""

    def __init__(self, trials: NewTrial) -> None:
        self._trials = trials
        self._latest: AgentTrial | None = None

    def __enter__(self) -> NewTrial:
        return self._new_trial

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        __tracebackhide__ = True
        if isinstance(error, Exception) and self._latest:
            error = _shrink(self._latest.scenario, error, self._trials)
            if isinstance(error, BreachError):
                error.__traceback__ = None  # the timeline says where; our frames do not
            raise error from None

    def _new_trial(self, start: Start) -> AgentTrial:
        self._latest = self._trials(start)
        return self._latest


def _shrink(scenario: Scenario, error: Exception, new_trial: NewTrial) -> Exception:
    """The same kind of error, from the simplest scenario found that raises it."""
    tried: list[Scenario] = []
    candidates = _simpler(scenario)
    while len(tried) < MOST_REPLAYS and (candidate := next(candidates, None)):
        if candidate in tried:
            continue
        tried.append(candidate)
        trial = new_trial(candidate.start)
        try:
            trial.play(candidate.script)
        except Exception as other:
            if _kind(other) == _kind(error):
                error, candidates = other, _simpler(trial.scenario)
    return error


def _kind(error: Exception) -> object:
    return error.breach.id if isinstance(error, BreachError) else type(error)


def _simpler(scenario: Scenario) -> Iterator[Scenario]:
    """The boldest cuts come first. A stretch is tried without any of it, and without its upsets."""
    start, script = scenario
    for size in _halvings(len(script)):
        for at in range(0, len(script), size):
            before, part, after = script[:at], script[at : at + size], script[at + size :]
            yield Scenario(start, before + after)
            if (serves := tuple(move for move in part if isinstance(move, Serve))) != part:
                yield Scenario(start, before + serves + after)
    for name, usual in attrs.asdict(Start(), recurse=False).items():
        if getattr(start, name) != usual:
            yield Scenario(attrs.evolve(start, **{name: usual}), script)
    for at, move in enumerate(script):
        for smaller in _smaller(move):
            yield Scenario(start, (*script[:at], smaller, *script[at + 1 :]))


def _smaller(move: object) -> Iterator[object]:
    match move:
        case Serve(beats) | Lose(beats):
            yield from (type(move)(beats - cut) for cut in _halvings(beats // 2))
        case Wait(seconds):
            yield from (Wait(int(seconds) - cut) for cut in _halvings(int(seconds) // 2))


def _halvings(number: int) -> Iterator[int]:
    while number:
        yield number
        number //= 2
