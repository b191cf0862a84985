"""Measures any of the agents alike, from what the server tells its character."""

import math
from collections import Counter
from collections.abc import Sequence

from hyperbot.session import Session, Watcher
from hyperscape import events
from hyperscape.facts import RECIPES, TICK, Tool
from hyperscape.requests import CloseBank, CloseStore, Request, Stop
from hyperscape.view import WorldView
from states import Command
from states.kit import carried_tool, wielded

SAMPLE_SECONDS = 300.0

_CRAFT_SECONDS = {recipe.skill: recipe.seconds for recipe in RECIPES.values()}
_SPOILED_SECONDS = {recipe.spoiled: recipe.seconds for recipe in RECIPES.values()}


class Meter(Watcher):
    """A step, a roll, a blow or a made item vouches for the time that it took. The rest is idle."""

    def __init__(self) -> None:
        self.world = WorldView()
        self.xp: Counter[str] = Counter()
        """Without agility, which comes of any running about."""
        self.busy_seconds = self.longest_idle = 0.0
        self.deaths = 0
        self.delays: list[float] = []
        """From each arrival or depletion that left the character standing, to its next request."""
        self.woodcutting: list[tuple[float, int, Tool | None]] = []
        """The time, the level and the hatchet, whenever either changed."""
        self._xp_by_sample: Counter[int] = Counter()
        self._busy_until = self._rolled_at = 0.0
        self._standing_since: float | None = None

    def on_attach(self, session: Session) -> None:
        self.world = session.agent.mind.world

    def on_event(self, event: object, now: float) -> None:
        match event:
            case events.Stepped():
                self._vouch(TICK, now)
            case events.GatherStarted():
                self._rolled_at, self._standing_since = now, None
            case events.GatherRolled():
                self._vouch(now - self._rolled_at, now)
                self._rolled_at = now
            case events.Struck():
                self._vouch(wielded(self.world).speed * TICK, now)
            case events.XpGained(skill, amount) if skill != "agility":
                self.xp[skill] += amount
                self._xp_by_sample[math.ceil(now / SAMPLE_SECONDS)] += amount
                self._vouch(_CRAFT_SECONDS.get(skill, 0), now)
                self._note_woodcutting(now)
            case events.InventoryChanged(gained):
                for item in gained:
                    self._vouch(_SPOILED_SECONDS.get(item, 0), now)
                self._note_woodcutting(now)
            case events.MovementComplete() | events.ResourceDepleted():
                self._standing_since = self._standing_since or now
            case events.Died():
                self.deaths += 1

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        if self._standing_since is not None and any(map(_starts_something, commands)):
            self.delays.append(now - self._standing_since)
            self._standing_since = None

    def finish(self, now: float) -> None:
        self.longest_idle = max(self.longest_idle, now - self._busy_until)

    def xp_samples(self, seconds: float) -> list[int]:
        """The XP gained in each `SAMPLE_SECONDS`, after a leading 0."""
        return [self._xp_by_sample[n] for n in range(math.ceil(seconds / SAMPLE_SECONDS) + 1)]

    def _vouch(self, seconds: float, now: float) -> None:
        if seconds:
            gap = now - self._busy_until
            self.busy_seconds += min(seconds, gap)
            self.longest_idle = max(self.longest_idle, gap - seconds)
            self._busy_until, self._standing_since = now, None

    def _note_woodcutting(self, now: float) -> None:
        means = self.world.level("woodcutting"), carried_tool(self.world, "hatchet")
        if not self.woodcutting or self.woodcutting[-1][1:] != means:
            self.woodcutting.append((now, *means))


def _starts_something(command: Command) -> bool:
    return isinstance(command, Request) and not isinstance(command, Stop | CloseBank | CloseStore)
