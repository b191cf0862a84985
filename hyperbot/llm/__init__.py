"""Lets a language model choose among the goals that the agent offers. See docs/deciding.md."""

from hyperbot.llm.chooser import DEADLINE, ModelChooser
from hyperbot.llm.endpoint import ModelError, find_endpoint
from hyperbot.llm.prompting import prompt
lazy from hyperbot.llm.client import Client  # the SDKs take seconds to import

__all__ = ["ModelError", "model_chooser", "prompt"]


def model_chooser(spec: str, *, url: str | None = None, deadline: float = DEADLINE) -> ModelChooser:
    """A chooser for `PROVIDER/MODEL` that never raises, and answers within `deadline` seconds.

    It holds the circuit breaker, so give the same one to all the bots of a fleet.
    """
    endpoint = find_endpoint(spec, url)
    return ModelChooser(endpoint, Client(endpoint).ask, deadline)
