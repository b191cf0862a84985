"""What can go wrong with a call, in plain words."""

import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from attrs import frozen

from hyperbot.llm.breaker import LONGEST_PAUSE
from hyperbot.llm.endpoint import Endpoint


@frozen
class Failure:
    problem: str
    """Our own words, the same each time that it happens."""
    detail: str = ""
    """The server's words, which are not yet safe to show."""
    retry_after: float = 0.0
    tokens: int = 0


def http_failure(
    endpoint: Endpoint, status: int, headers: Mapping[str, str], body: object
) -> Failure:
    host, variable, detail = endpoint.host, endpoint.key_variable, _message(body)
    # The first three need a person, so there is no use in trying again soon.
    if status == 401:  # its text is dropped: providers quote parts of the key in it
        problem = f"refused the key in {variable}" if endpoint.key else f"wants a key in {variable}"
        return Failure(f"{host} {problem} (HTTP 401)", retry_after=LONGEST_PAUSE)
    if status in (402, 403):
        return Failure(f"{host} denies access (HTTP {status})", detail, LONGEST_PAUSE)
    if status == 404:
        problem = f"there is no model {endpoint.model} at {endpoint.url} (HTTP 404)"
        return Failure(problem, detail, LONGEST_PAUSE)
    problem = "is limiting requests" if status == 429 else "gave an error"
    return Failure(f"{host} {problem} (HTTP {status})", detail, _retry_after(headers))


def _message(body: object) -> str:
    """The text of `{"error": {"message": ...}}` and its shorter forms; never a page of HTML."""
    match body:
        case {"message": str(text)} | {"error": str(text) | {"message": str(text)}}:
            return text
    return ""


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from the headers that the SDKs' own retries read."""
    value = headers.get("retry-after", "0")
    try:
        if date := parsedate_tz(value):
            return mktime_tz(date) - time.time()
        precise = headers.get("retry-after-ms")
        seconds = float(precise) / 1000 if precise else float(value)
    except ValueError, OverflowError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0
