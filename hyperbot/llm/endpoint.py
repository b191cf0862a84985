"""Where a model is, and which key may go there: a provider's key goes only to its own server."""

import os
import re
from typing import Literal
from urllib.parse import urlsplit

from attrs import field, frozen

OWN_KEY = "HYPERBOT_LLM_API_KEY"
"""The variable for the key of any server that is not a provider's."""

Api = Literal["openai", "anthropic"]
Origin = tuple[str, str, int]


class ModelError(ValueError):
    """The model cannot be used as it is named."""


@frozen
class Provider:
    api: Api
    url: str
    key_variable: str | None = None
    url_variable: str | None = None

    @property
    def home(self) -> str:
        """Its SDK's variable moves a provider, key and all: that is how gateways are set up."""
        moved = os.environ.get(self.url_variable, "") if self.url_variable else ""
        return moved.strip() or self.url


PROVIDERS = {
    "openai": Provider("openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "anthropic": Provider(
        "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    ),
    "openrouter": Provider("openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "ollama": Provider("openai", "http://127.0.0.1:11434/v1"),
    "llamacpp": Provider("openai", "http://127.0.0.1:8080/v1"),
}


@frozen(kw_only=True)
class Endpoint:
    api: Api
    model: str
    url: str
    key_variable: str
    key: str = field(repr=False)
    """Empty for a server that takes none."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_official(self) -> bool:
        """It is the server of the API's maker, not one that is compatible with it."""
        return self.key_variable == PROVIDERS[self.api].key_variable


def find_endpoint(spec: str, url: str | None = None) -> Endpoint:
    name, _, model = (part.strip() for part in spec.partition("/"))
    provider = PROVIDERS.get(name.lower())
    if provider is None or not model or not model.isprintable():
        raise ModelError(
            f"name the model as PROVIDER/MODEL, where PROVIDER is one of {', '.join(PROVIDERS)}; "
            "for any other OpenAI-compatible server, use openai/MODEL with --llm-url"
        )
    source = provider.url_variable if url is None else "the model's URL"
    url = provider.home if url is None else url.strip()
    origin = _origin(url)
    if origin is None:  # the URL is not repeated, as it may hold a secret
        raise ModelError(
            f"{source} must look like http://HOST:PORT/v1 or https://HOST/v1, "
            "with no password or query"
        )
    owners = (p.key_variable for p in (provider, *PROVIDERS.values()) if _origin(p.home) == origin)
    variable = next(filter(None, owners), OWN_KEY)
    return Endpoint(
        api=provider.api,
        model=model,
        url=_base(url, provider.api),
        key_variable=variable,
        key=_key(variable),
    )


def _origin(url: str) -> Origin | None:
    """None if the URL is not a plain one for HTTP."""
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except ValueError, KeyError:
        return None
    is_plain = url.isprintable() and not re.search(r"[ ?#@\\]", url)
    if not (is_plain and parts.hostname and parts.scheme in ("http", "https")):
        return None
    return parts.scheme, parts.hostname, port


def _base(url: str, api: Api) -> str:
    """People paste a bare host, a base or a whole route; each SDK wants one of them."""
    url = url.rstrip("/")
    if api == "anthropic":
        return url.removesuffix("/v1/messages").removesuffix("/v1")
    return url.removesuffix("/chat/completions") if urlsplit(url).path else f"{url}/v1"


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key and variable != OWN_KEY:
        raise ModelError(f"set {variable} to use this model")
    if not re.fullmatch(r"[!-~]*", key):
        raise ModelError(f"{variable} holds a space or a character that no key has")
    return key
