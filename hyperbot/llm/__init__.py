"""Lets a language model choose among the goals that the agent offers."""

from collections.abc import Awaitable, Callable

from hyperbot.llm.chooser import DEADLINE, ModelChooser
from hyperbot.llm.endpoint import ModelError, find_endpoint
from hyperbot.llm.prompting import prompt
from states.messages import Answer, Question

__all__ = ["Chooser", "ModelError", "model_chooser", "prompt"]

Chooser = Callable[[Question], Awaitable[Answer]]
"""Picks offers. Any async function of this shape can stand in for a model."""


def model_chooser(spec: str, *, url: str | None = None, deadline: float = DEADLINE) -> Chooser:
    """A chooser for `PROVIDER/MODEL` that never raises, and answers within `deadline` seconds.

    It holds the circuit breaker, so give the same one to all the bots that share a clock.
    """
    endpoint = find_endpoint(spec, url)
    from hyperbot.llm.client import Client  # the SDKs take seconds to import

    return ModelChooser(endpoint, Client(endpoint).ask, deadline)
