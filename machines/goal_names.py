"""Goals as people type them: `woodcutting:oak`, `mining:15`, `quest:fresh_catch`."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import get_args

from hyperscape.facts import GATHERING_SKILLS, MAX_LEVEL, MOBS, QUESTS, Activity, resources_for
from machines.goals import Bank, Explore, Fight, Gather, Practise, Quest
from states.goal import Goal

_ACTIVITIES: dict[str, Activity] = {activity: activity for activity in get_args(Activity)}
_KINDS = {
    **{skill: [r.variety for r in resources_for(skill)] for skill in GATHERING_SKILLS},
    "combat": list(MOBS),
    "quest": list(QUESTS),
}
_PLAIN: dict[str, tuple[Goal, ...]] = {
    "banking": (Bank(),),
    "exploration": (Explore(),),
    "quests": tuple(map(Quest, QUESTS)),
}
GOAL_NAMES = (*_KINDS, *_ACTIVITIES, *_PLAIN)


class GoalError(ValueError):
    """The text names no goal."""


def parse_goal(text: str) -> tuple[Goal, ...]:
    """The goals that a name stands for: one, or four for `quests`."""
    if "," in text:
        raise GoalError(f"{text[:60]!r} holds a comma: give each goal by itself")
    name, *details = (part.strip() for part in text.lower().split(":"))
    _require(name, GOAL_NAMES, "goal")
    numbers = [part for part in details if part.isascii() and part.isdecimal()]
    words = [part for part in details if part not in numbers]
    most_numbers = 0 if name in (*_PLAIN, "quest") else 1
    most_words = 1 if name in _KINDS else 0
    if len(numbers) > most_numbers or len(words) > most_words:
        raise GoalError(f"{text[:60]!r} says more than the goal {name!r} takes")
    level = int(numbers[0][:9]) if numbers else None
    if level is not None and not 1 < level <= MAX_LEVEL:
        raise GoalError(f"the level in {text[:60]!r} must be from 2 to {MAX_LEVEL}")
    if name in _PLAIN:
        return _PLAIN[name]
    if name in _ACTIVITIES:
        return (Practise(_ACTIVITIES[name], level),)
    kind = words[0] if words else None
    if name == "quest":
        if not kind:
            raise GoalError(f"give 'quests' for all, or 'quest:' and one of {', '.join(QUESTS)}")
        _require(kind, QUESTS, "quest")
        return (Quest(kind),)
    if kind is not None:
        _require(kind, _KINDS[name], f"kind of {name}")
    return (Fight(kind, level) if name == "combat" else Gather(name, kind, level),)


def _require(word: str, known: Collection[str], what: str) -> None:
    if word not in known:
        close = get_close_matches(word[:60], known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
        raise GoalError(f"unknown {what} {word[:60]!r}: {hint}")
