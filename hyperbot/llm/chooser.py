"""Keeps a model out of the bot's way: a deadline, a breaker, and words that are safe to show."""

import logging
import re
from collections.abc import Awaitable, Callable

import trio
from attrs import evolve

from hyperbot.llm.breaker import Breaker
from hyperbot.llm.endpoint import Endpoint
from hyperbot.llm.failures import Failure
from states.messages import Answer, Question
from states.settings import Settings

DEADLINE = Settings().answer_timeout - 5
"""Short of the agent's own, so that silence reaches the breaker before the call is withdrawn."""
LONGEST_TEXT = 200

log = logging.getLogger("hyperbot.llm")


class ModelChooser:
    def __init__(
        self,
        endpoint: Endpoint,
        ask: Callable[[Question], Awaitable[Answer | Failure]],
        deadline: float,
    ) -> None:
        self._endpoint, self._ask, self._deadline = endpoint, ask, deadline
        self._breaker = Breaker(deadline)
        self._latest_problem = ""
        self._reported: set[str] = set()

    async def __call__(self, question: Question) -> Answer:
        if not self._breaker.admit(question.time):
            return Answer((), f"the model is left alone for now: {self._latest_problem}", calls=0)
        started = trio.current_time()
        outcome: Answer | Failure = Failure(f"the model did not answer in {self._deadline:g} s")
        with trio.move_on_after(self._deadline):
            outcome = await self._ask(question)
        if isinstance(outcome, Answer):
            self._breaker.succeeded(question.time)
            return evolve(outcome, reason=self._safe(outcome.reason))
        ended = question.time + trio.current_time() - started
        self._breaker.failed(question.time, ended, outcome.retry_after)
        return Answer((), self._report(outcome), outcome.tokens)

    def _report(self, failure: Failure) -> str:
        problem, detail = failure.problem, self._safe(failure.detail)
        text = f"{problem}: {detail}" if detail else problem
        level = logging.INFO if problem in self._reported else logging.WARNING
        log.log(level, "The rules choose instead of the model: %s", text)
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
