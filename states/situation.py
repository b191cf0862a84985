"""The agent's situation in a few lines, for a chooser. Players' names and chat are not in it."""

import re
from collections import Counter

from hyperscape.facts import BAG_SIZE
from states.kit import NEARLY_FULL
from states.mind import Mind

_LISTED = 5


def describe(mind: Mind) -> str:
    world = mind.world
    trained = [
        f"{_word(skill)} {world.level(skill)}" for skill in world.xp if world.level(skill) > 1
    ]
    quests = Counter(_word(record.status) for record in world.quests.values())
    failures = [
        f"{_word(what)}: {entry.reason}"
        for what, entry in mind.bench.items()
        if mind.is_benched(what)
    ]
    return "\n".join(
        (
            f"Position: {world.tile}. Health: {world.health}/{world.max_health}",
            f"Skills: {', '.join(trained)}, others 1",
            f"Inventory: {fullness(world.bag.used)}, {world.coins} coins",
            f"Bank: {'not seen yet' if world.bank is None else _largest(world.bank)}",
            f"Quests: {quests['completed']} completed, {quests['in_progress']} in progress",
            f"Last action: {mind.last_action.name} ({mind.last_action.result})",
            f"Recent failures: {'; '.join(failures[-2:]) or 'none'}",
        )
    )


def fullness(used: int) -> str:
    warning = " FULL" if used >= BAG_SIZE else " NEARLY FULL" if used >= NEARLY_FULL else ""
    return f"{used}/{BAG_SIZE}{warning}"


def _largest(items: Counter[str]) -> str:
    return ", ".join(f"{n} {_word(item)}" for item, n in items.most_common(_LISTED)) or "empty"


def _word(text: str) -> str:
    """Ids come from the server, and should not be able to spell out a sentence."""
    return re.sub(r"[^\w:-]", "", text)[:24]
