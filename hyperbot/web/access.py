"""Who may see the page: this machine's own browser, or whoever holds the token."""

import ipaddress
import re
from secrets import compare_digest

from attrs import frozen
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHORTEST_TOKEN = 16
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
_HOST = r"\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+)"


class WebError(ValueError):
    """The live view cannot be served as asked."""


@frozen
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        found = re.fullmatch(rf"(?:(?:{_HOST}):)?(?P<port>[0-9]{{1,5}})", text.strip().lower())
        if not found or int(found["port"]) > 65535:
            raise WebError(f"--web takes PORT or HOST:PORT, such as 8080, not {text!r:.60}")
        return cls(found["six"] or found["name"] or "127.0.0.1", int(found["port"]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_token(token: str) -> str:
    if not re.fullmatch(rf"[A-Za-z0-9._~-]{{{SHORTEST_TOKEN},}}", token):
        raise WebError(
            f"the live view's token needs at least {SHORTEST_TOKEN} characters, "
            "each a letter, a digit or one of . _ ~ -"
        )
    return token


class Gate:
    """Stands in front of an app. Without a `token`, it admits loopback alone."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        instead = self._intercept(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (instead or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("A page on another site may not use the live view.", 403)
        if self.token is not None:  # which a name rebound to our address is never sent
            return self._ask_for_token(request, self.token)
        named = re.fullmatch(rf"(?:{_HOST})(?::[0-9]+)?", host)
        is_local = request.client is None or is_loopback(request.client.host)
        if not (is_local and named and is_loopback(named["six"] or named["name"])):
            return PlainTextResponse("Without a token, the live view is for localhost only.", 403)
        return None

    def _ask_for_token(self, request: HTTPConnection, token: str) -> Response | None:
        def matches(given: str) -> bool:
            return compare_digest(given.encode(errors="replace"), token.encode())

        # Browsers share cookies between ports, so each view names its own.
        cookie = f"hyperbot_{(request.scope.get('server') or ('', 0))[1]}"
        if matches(request.query_params.get("token", "")):
            response = RedirectResponse("./", 303)  # takes it out of the address bar
            path, secure = request.scope.get("root_path") or "/", request.scope["scheme"] == "https"
            response.set_cookie(cookie, token, path=path, secure=secure, httponly=True)
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if matches(bearer) or matches(request.cookies.get(cookie, "")):
            return None
        advice = "The live view needs its token: add ?token=... to the address."
        return PlainTextResponse(advice, 401, {"www-authenticate": "Bearer"})
