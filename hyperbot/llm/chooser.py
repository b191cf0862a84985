"""Keeps a model out of the bot's way: a deadline, a breaker, and words that are safe to show."""

import logging
import math
import re
import time
from collections.abc import Awaitable, Callable

import trio
from attrs import evolve

from hyperbot.llm.breaker import Breaker
from hyperbot.llm.endpoint import Endpoint
from hyperbot.llm.failures import Failure
from states.messages import Answer, Question
from states.settings import ANSWER_MARGIN, Settings

DEADLINE = Settings().answer_timeout - ANSWER_MARGIN
"""Short of the agent's own, so that silence reaches the breaker before the call is withdrawn."""
LONGEST_TEXT = 200

_log = logging.getLogger("hyperbot.llm")


class ModelChooser:
    def __init__(
        self,
        endpoint: Endpoint,
        ask: Callable[[Question], Awaitable[Answer | Failure]],
        deadline: float,
    ) -> None:
        self._endpoint, self._ask, self._deadline = endpoint, ask, deadline
        self._breaker = Breaker(deadline)
        self._clock_offset = -math.inf
        self._latest_problem = ""
        self._reported: set[str] = set()

    async def __call__(self, question: Question) -> Answer:
        # A simulated bot's clock races ahead, and bots that were started apart disagree.
        self._clock_offset = max(self._clock_offset, question.time - time.monotonic())
        started = self._now()
        if not self._breaker.admit(started):
            return Answer((), f"the model is left alone for now: {self._latest_problem}", calls=0)
        outcome: Answer | Failure = Failure(f"the model did not answer in {self._deadline:g} s")
        with trio.move_on_after(self._deadline):
            outcome = await self._ask(question)
        if isinstance(outcome, Answer):
            self._breaker.succeeded(started)
            return evolve(outcome, reason=self._safe(outcome.reason))
        self._breaker.failed(started, self._now(), outcome.retry_after)
        return Answer((), self._report(outcome), outcome.tokens)

    def _now(self) -> float:
        """The breaker's time: the furthest that any bot's clock has been, plus real time since."""
        return time.monotonic() + self._clock_offset

    def _report(self, failure: Failure) -> str:
        problem, detail = failure.problem, self._safe(failure.detail)
        text = f"{problem}: {detail}" if detail else problem
        level = logging.INFO if problem in self._reported else logging.WARNING
        _log.log(level, "The rules choose instead of the model: %s", text)
        self._reported.add(problem)
        self._latest_problem = problem
        return text

    def _safe(self, text: str) -> str:
        """One short printable line, without the key or a provider's masked copy of one."""
        if self._endpoint.key:
            text = text.replace(self._endpoint.key, "***")
        printable = "".join(c if c.isprintable() else " " for c in text[: 10 * LONGEST_TEXT])
        line = " ".join(re.sub(r"\bsk-\S+", "***", printable).split())
        return line if len(line) <= LONGEST_TEXT else f"{line[: LONGEST_TEXT - 3]}..."
