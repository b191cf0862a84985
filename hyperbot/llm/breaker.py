"""A circuit breaker. It reads no clock, so it works alike in real and in virtual time."""

import math

FIRST_PAUSE = 60.0
LONGEST_PAUSE = 900.0
LONGEST_RETRY_AFTER = 3600.0
"""A server's own wish for a pause is honoured up to this."""


class Breaker:
    """A failure starts a pause. Then one call probes, and if it fails too the pause doubles."""

    def __init__(self, call_limit: float) -> None:
        self._call_limit = call_limit
        self._pause = 0.0
        self._paused_until = self._probing_until = -math.inf

    def admit(self, now: float) -> bool:
        if now < max(self._paused_until, self._probing_until):
            return False
        if self._pause:  # a lease, since a probe that is cancelled never reports back
            self._probing_until = now + self._call_limit
        return True

    def succeeded(self, started: float) -> None:
        if not self._predates_pause(started):
            self._pause, self._probing_until = 0.0, -math.inf

    def failed(self, started: float, ended: float, retry_after: float = 0.0) -> None:
        if not self._predates_pause(started):
            self._pause = min(LONGEST_PAUSE, 2 * self._pause or FIRST_PAUSE)
        pause = max(self._pause, min(retry_after, LONGEST_RETRY_AFTER))
        self._paused_until = max(self._paused_until, ended + pause)

    def _predates_pause(self, started: float) -> bool:
        """The call was already in flight when another failed: a fleet's burst is one failure."""
        return started < self._paused_until
