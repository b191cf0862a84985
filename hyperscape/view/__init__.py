"""The world as one character sees it: packets go in, events come out."""

from hyperscape.view.bag import Bag
from hyperscape.view.quests import QuestLog, QuestRecord
from hyperscape.view.surroundings import Surroundings, resource_facts
from hyperscape.view.world import Grave, WorldView

__all__ = [
    "Bag",
    "Grave",
    "QuestLog",
    "QuestRecord",
    "Surroundings",
    "WorldView",
    "resource_facts",
]
