"""The agent's situation in a few lines, for a chooser. Players' names and chat are not in it.

Every list is cut short, since each line is paid for on every call.
"""

import re
from collections import Counter

from hyperscape.facts import BAG_SIZE, ITEMS, SKILLS
from hyperscape.view import WorldView
from hyperscape.view.quests import COMPLETED, IN_PROGRESS, READY
from states.kit import NEARLY_FULL, TOOL_KINDS, carried_tool, heals
from states.mind import Mind

_LISTED_ITEMS = 3
_LISTED_FAILURES = 2
_LONGEST_NOTE = 60
_PLACE = re.compile(r" at \(.*|_-?\d.*")
"""The coordinates in the name of a bank or a tree, which tell a chooser nothing."""


def describe(mind: Mind) -> str:
    world, last = mind.world, mind.last_action
    quests = Counter(record.status for record in world.quests.values())
    failures = [
        _note(f"{_PLACE.sub('', what)} ({entry.reason})")
        for what, entry in mind.bench.items()
        if mind.is_benched(what)
    ]
    return "\n".join(
        (
            f"Position: {world.tile}. Health: {world.health}/{world.max_health}",
            f"Skills: {_skills(world)}",
            f"Inventory: {_inventory(world)}",
            f"Bank: {'not seen yet' if world.bank is None else _largest(world.bank)}",
            f"Quests: {quests[COMPLETED]} done, {quests[IN_PROGRESS] + quests[READY]} begun",
            f"Last action: {_note(f'{last.name} ({last.result})')}",
            f"Recent failures: {'; '.join(failures[-_LISTED_FAILURES:]) or 'none'}",
        )
    )


def fullness(used: int) -> str:
    warning = " FULL" if used >= BAG_SIZE else " NEARLY FULL" if used >= NEARLY_FULL else ""
    return f"{used}/{BAG_SIZE}{warning}"


def _skills(world: WorldView) -> str:
    trained = [f"{skill} {world.level(skill)}" for skill in SKILLS if world.level(skill) > 1]
    return ", ".join((*trained, "others 1"))


def _inventory(world: WorldView) -> str:
    food = sum(count for item, count in world.bag.counts.items() if heals(item))
    missing = "/".join(kind for kind in TOOL_KINDS if carried_tool(world, kind) is None)
    text = f"{fullness(world.bag.used)}, {food} food, {world.coins} coins"
    return f"{text}, no {missing}" if missing else text


def _largest(items: Counter[str]) -> str:
    """Only items that we know: an id comes from the server, and could spell out a sentence."""
    known = Counter({item: count for item, count in items.items() if item in ITEMS})
    listed = ", ".join(f"{count} {item}" for item, count in known.most_common(_LISTED_ITEMS))
    return listed or "nothing of use"


def _note(text: str) -> str:
    line = " ".join(re.sub(r"[^\w:(),'-]", " ", text).split())
    return line if len(line) <= _LONGEST_NOTE else f"{line[:_LONGEST_NOTE].rpartition(' ')[0]}..."
