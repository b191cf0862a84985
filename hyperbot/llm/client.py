"""One question, one HTTP request: `instructor` over the provider's SDK, with all retries off."""

import logging
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any, Self

import anthropic  # always: instructor would else import it in mid-play, on a reply with no usage
import httpx2
import instructor
import openai
from instructor.utils import extract_json_from_codeblock
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from hyperbot.llm.endpoint import Endpoint, ModelError
from hyperbot.llm.failures import Failure
from hyperbot.llm.prompting import prompt
from hyperbot.llm.replies import count_tokens, diagnose
from hyperbot.llm.transport import http_client
from states.deciding import LONGEST_PLAN
from states.messages import Answer, Question

OUTPUT_TOKENS = 2048
"""An answer takes about 50, but a reasoning model's thoughts count too."""
REASON_LENGTH = 120
_NO_KEY = "unused"  # given none, an SDK would look for one; the transport sends the real one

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
            return diagnose(endpoint, error, replies[0] if replies else None)
        plan = tuple(map(str, choice.plan[:LONGEST_PLAN]))
        return Answer(plan, choice.reason, count_tokens(endpoint.api, replies[0]))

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
