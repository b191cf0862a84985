"""Reads what the SDKs give back: the tokens that a call took, and why it failed."""

from collections.abc import Iterator

import httpx2
from pydantic import ValidationError

from hyperbot.llm.endpoint import Api, Endpoint
from hyperbot.llm.failures import Failure, http_failure
from hyperbot.llm.transport import LARGEST_REPLY, OversizedReplyError
from states.deciding import NOT_OFFERED

_USAGE_FIELDS = {
    "openai": ("prompt_tokens", "completion_tokens"),
    # Here the input leaves out whatever passed through the cache.
    "anthropic": (
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
        "output_tokens",
    ),
}


def count_tokens(api: Api, reply: object) -> int:
    """As the server counts them. The SDKs check no types, and some servers count nothing."""
    usage = getattr(reply, "usage", None)
    counts = (getattr(usage, field, None) for field in _USAGE_FIELDS[api])
    return sum(count for count in counts if isinstance(count, int) and count > 0)


def diagnose(endpoint: Endpoint, error: BaseException, reply: object) -> Failure:
    """instructor wraps the SDK's error, which wraps the transport's. `reply` may be None."""
    causes = list(_causes(error))
    for cause in causes:
        match cause:
            case OversizedReplyError():
                return Failure(f"{endpoint.host} sent more than {LARGEST_REPLY >> 20} MiB")
            # Either SDK's. OpenAI's also raises one for a success that it cannot parse.
            case object(response=httpx2.Response(is_success=False) as response, body=body):
                return http_failure(endpoint, response.status_code, response.headers, body)
            case httpx2.TransportError():
                return Failure(f"the connection to {endpoint.host} failed", str(cause))
    return Failure(_fault(reply, causes), tokens=count_tokens(endpoint.api, reply))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _fault(reply: object, causes: list[BaseException]) -> str:
    """What is wrong with a reply that came with a status of success."""
    match reply:
        case (
            object(stop_reason="refusal")
            | object(choices=[object(finish_reason="content_filter")])
            | object(choices=[object(message=object(refusal=str()))])
        ):
            return "the model refused to answer"
        case (
            object(stop_reason="max_tokens" | "model_context_window_exceeded")
            | object(choices=[object(finish_reason="length")])
        ):
            return "the model's answer was cut off"
    for cause in causes:
        if isinstance(cause, ValidationError):
            if any(problem["type"] == "enum" for problem in cause.errors()):
                return NOT_OFFERED
            return "the model's answer was not a plan"
    return "the server's reply was not a model's answer"
