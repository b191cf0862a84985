"""Cool-downs for the targets and goals that keep failing."""

from attrs import frozen

LONGEST = 1800.0


@frozen
class Benching:
    until: float
    strikes: int
    reason: str


class Bench(dict[str, Benching]):
    def add(self, key: str, now: float, seconds: float, reason: str) -> float:
        """Set something aside, for twice as long at each strike. Returns for how long."""
        for old in [old for old, entry in self.items() if entry.until + LONGEST < now]:
            del self[old]
        strikes = self.strikes(key) + 1
        seconds = min(LONGEST, seconds * 2 ** min(strikes - 1, 10))
        self[key] = Benching(now + seconds, strikes, reason)
        return seconds

    def holds(self, key: str, now: float) -> bool:
        return key in self and now < self[key].until

    def strikes(self, key: str) -> int:
        return self[key].strikes if key in self else 0

    def pardon(self, key: str) -> None:
        self.pop(key, None)
