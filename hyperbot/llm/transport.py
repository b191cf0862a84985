"""The HTTP client under the SDKs, which decides what may leave and how much may come back."""

from collections.abc import AsyncIterator
from functools import cache

import httpx2

from hyperbot.llm.endpoint import Endpoint

LARGEST_REPLY = 1 << 20
_PLAIN_HEADERS = frozenset(
    ("host", "accept", "content-type", "content-length", "user-agent", "anthropic-version")
)
_tls = cache(httpx2.create_ssl_context)  # loading the roots is slow


class OversizedReplyError(Exception):
    pass


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    async def keep_secrets(request: httpx2.Request) -> None:
        # The SDKs add headers from the environment, which are meant for their makers alone.
        if not endpoint.is_official:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        if endpoint.key and endpoint.api == "anthropic":
            request.headers["x-api-key"] = endpoint.key
        elif endpoint.key:
            request.headers["authorization"] = f"Bearer {endpoint.key}"

    async def refuse_compression(request: httpx2.Request) -> None:
        request.headers["accept-encoding"] = "identity"

    async def limit_size(response: httpx2.Response) -> None:
        response.headers.pop("content-encoding", None)  # unpacked, it could be of any size
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Limited(response.stream)

    return httpx2.AsyncClient(
        verify=_tls(),
        timeout=None,  # the chooser has one deadline for the whole call
        follow_redirects=False,  # a redirect would take the key to another host
        event_hooks={"request": [keep_secrets, refuse_compression], "response": [limit_size]},
    )


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream, self._chunks, self._size = stream, aiter(stream), 0

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        chunk = await anext(self._chunks)
        self._size += len(chunk)
        if self._size > LARGEST_REPLY:
            raise OversizedReplyError
        return chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
