"""One question, one HTTP request: `instructor` over the provider's SDK, with all retries off."""

import logging
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any, Self

import anthropic  # always: instructor would else import it in mid-play, on a reply with no usage
import httpx2
import instructor
import openai
from instructor.utils import extract_json_from_codeblock
from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema

from hyperbot.llm.endpoint import Api, Endpoint, ModelError
from hyperbot.llm.failures import Failure, http_failure
from hyperbot.llm.prompting import prompt
from hyperbot.llm.transport import LARGEST_REPLY, OversizedReplyError, http_client
from states.deciding import LONGEST_PLAN, NOT_OFFERED
from states.messages import Answer, Question

OUTPUT_TOKENS = 2048
"""An answer takes about 50, but a reasoning model's thoughts count too."""
REASON_LENGTH = 120
_NO_KEY = "unused"  # given none, an SDK would look for one; the transport sends the real one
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

# instructor logs each failure as an error, which Python prints if nothing else handles it.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


def _drop_titles(schema: dict[str, Any]) -> None:
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)


class _Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra=_drop_titles)

    @classmethod
    def model_validate_json(cls, json_data: Any, **options: Any) -> Self:
        # Behind a server that ignores the schema, models put prose or a fence around the JSON.
        return super().model_validate_json(extract_json_from_codeblock(json_data), **options)


@lru_cache(maxsize=64)
def response_model(ids: tuple[str, ...]) -> type[BaseModel]:
    """Admits only these offers. The lengths are asked for, and an excess is cut, not refused."""
    offered = StrEnum("offered", {f"offer_{i}": id for i, id in enumerate(ids)})  # type: ignore[misc]
    # Written out, as pydantic's titles and references would cost tokens on every call.
    steps = {"type": "string", "enum": list(ids)}
    plan_schema = {"type": "array", "items": steps, "minItems": 1, "maxItems": LONGEST_PLAN}

    class Plan(_Reply):
        reason: Annotated[str, WithJsonSchema({"type": "string", "maxLength": REASON_LENGTH})]
        plan: Annotated[list[offered], Field(min_length=1), WithJsonSchema(plan_schema)]

    return Plan


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        try:  # The SDKs import much of themselves on first use. Better now than while bots play.
            self._instructor(http_client(endpoint))
        except httpx2.InvalidURL as error:
            raise ModelError(f"the model's URL cannot be used: {error}") from None

    async def ask(self, question: Question) -> Answer | Failure:
        endpoint = self._endpoint
        # OpenAI's reasoning models refuse the older name, and other servers know only that one.
        is_openai = endpoint.api == "openai" and endpoint.is_official
        options: dict[str, Any] = {
            "model": endpoint.model,
            "messages": prompt(question),
            "max_completion_tokens" if is_openai else "max_tokens": OUTPUT_TOKENS,
        }
        replies: list[object] = []
        try:
            # Calls are minutes apart, so a pooled connection would be dead by the next one.
            async with http_client(endpoint) as http:
                client = self._instructor(http)
                client.on("completion:response", replies.append)
                choice: Any = await client.create(
                    response_model=response_model(tuple(offer.id for offer in question.offers)),
                    max_retries=0,
                    **options,
                )
        except Exception as error:  # a strange reply can raise anything inside the libraries
            return self._failure(error, replies[0] if replies else None)
        plan = tuple(map(str, choice.plan[:LONGEST_PLAN]))
        return Answer(plan, choice.reason, _tokens(endpoint.api, replies[0]))

    def _instructor(self, http: httpx2.AsyncClient) -> instructor.AsyncInstructor:
        options: dict[str, Any] = {
            "api_key": _NO_KEY,
            "base_url": self._endpoint.url,
            "http_client": http,
            "max_retries": 0,
        }
        mode = instructor.Mode.JSON_SCHEMA
        if self._endpoint.api == "anthropic":
            return instructor.from_anthropic(anthropic.AsyncAnthropic(**options), mode=mode)
        return instructor.from_openai(openai.AsyncOpenAI(**options), mode=mode)

    def _failure(self, error: BaseException, reply: object) -> Failure:
        host, causes = self._endpoint.host, list(_causes(error))
        if any(isinstance(cause, OversizedReplyError) for cause in causes):
            return Failure(f"{host} sent more than {LARGEST_REPLY >> 20} MiB")
        for cause in causes:
            match cause:
                case object(response=httpx2.Response() as response, body=body):  # either SDK's
                    status, headers = response.status_code, response.headers
                    return http_failure(self._endpoint, status, headers, body)
                case httpx2.TransportError():
                    return Failure(f"the connection to {host} failed", str(cause))
        return Failure(_fault(reply, causes), tokens=_tokens(self._endpoint.api, reply))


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


def _tokens(api: Api, reply: object) -> int:
    """As the server counts them. The SDKs check no types, and some servers count nothing."""
    usage = getattr(reply, "usage", None)
    counts = (getattr(usage, field, None) for field in _USAGE_FIELDS[api])
    return sum(count for count in counts if isinstance(count, int) and count > 0)
