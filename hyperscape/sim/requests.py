"""Reading what clients send, and holding them to the server's rate limits."""

from math import inf


class Malformed(Exception):
    """A request lacks a field or has one of the wrong type. The server says nothing."""


class Request:
    def __init__(self, payload: object) -> None:
        self.fields: dict[str, object] = payload if isinstance(payload, dict) else {}

    def optional[T](self, key: str, kind: type[T]) -> T | None:
        value = self.fields.get(key)
        if value is None:
            return None
        if isinstance(value, kind) and (kind is bool or not isinstance(value, bool)):
            return value
        raise Malformed(f"{key} is not a {kind.__name__}")

    def required[T](self, key: str, kind: type[T]) -> T:
        if (value := self.optional(key, kind)) is None:
            raise Malformed(f"{key} is missing")
        return value

    def text(self, key: str) -> str:
        return self.required(key, str)

    def whole(self, key: str) -> int:
        return self.required(key, int)

    def number(self, key: str) -> float:
        value = self.fields.get(key)
        return value if isinstance(value, float) else self.whole(key)

    def nested(self, key: str) -> Request:
        return Request(self.required(key, dict))


BANKING = ("bankDeposit", "bankDepositAll", "bankWithdraw")
TRADING = ("storeBuy", "storeSell")

# Requests that share an allowance: how many, in a window of how many seconds.
_ALLOWANCES = {
    ("moveRequest",): (15, 1.0),
    ("firemakingRequest", "cookingRequest", "processingSmelting", "processingSmithing"): (1, 0.5),
    BANKING: (1, 0.05),
    TRADING: (1, 0.05),
    ("pickupItem",): (5, 1.0),
    ("dropItem",): (5, 1.0),
    ("equipItem", "unequipItem"): (5, 1.0),
    ("useItem", "xpLampUse"): (3, 1.0),
    ("moveItem",): (10, 1.0),
    ("attackMob",): (5, 1.2),
    ("setAutoRetaliate",): (1, 0.5),
    ("getQuestList",): (5, 1.0),
    ("getQuestDetail",): (10, 1.0),
    ("questAccept",): (3, 1.0),
    ("questComplete",): (2, 1.0),
    ("questAbandon",): (2, 1.0),
    ("chatAdded",): (2, 1.0),
    ("entityEvent",): (1, 0.1),
}
_LIMITS = {name: (names[0], *limit) for names, limit in _ALLOWANCES.items() for name in names}

# The fields by which a request counts as a repeat.
_REPEATS = {
    "pickupItem": ("itemId",),
    "dropItem": ("itemId", "slot"),
    "equipItem": ("itemId",),
    "unequipItem": ("slot",),
}
_REPEAT_SECONDS = 5.0
_ROUNDING = 1e-9  # a client that waits exactly the stated time is within the limit


class Limiter:
    """Fixed windows, each opened by the first request after the last one closed."""

    def __init__(self) -> None:
        self._windows: dict[str, tuple[float, int]] = {}
        self._recent: dict[str, float] = {}

    def breach(self, name: str, request: Request, now: float) -> str | None:
        """The kind of limit that this request breaks, if any."""
        if not self._admits("everything", 100, 1.0, now):
            return "rate_limit"
        if name in _LIMITS and not self._admits(*_LIMITS[name], now):
            return "rate_limit"
        if name in _REPEATS:
            self._recent = {key: end for key, end in self._recent.items() if end > now}
            key = repr([name, *map(request.fields.get, _REPEATS[name])])
            if key in self._recent:
                return "repeat"
            self._recent[key] = now + _REPEAT_SECONDS - _ROUNDING
        return None

    def _admits(self, group: str, allowance: int, seconds: float, now: float) -> bool:
        closes, used = self._windows.get(group, (-inf, 0))
        if now >= closes:
            closes, used = now + seconds - _ROUNDING, 0
        self._windows[group] = closes, used + 1
        return used < allowance
