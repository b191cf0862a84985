"""The parts that goals are built from."""

from states.gathering import gather
from states.goal import Goal, Offer, Origin, Priority, Pursuit
from states.looting import loot
from states.mind import Command, Destination, LastAction, Mind
from states.processing import process
from states.settings import Settings
from states.talking import request
from states.task import LOCKED, GoalMachine, Task, blame, goal_met
from states.walking import journey

__all__ = [
    "LOCKED",
    "Command",
    "Destination",
    "Goal",
    "GoalMachine",
    "LastAction",
    "Mind",
    "Offer",
    "Origin",
    "Priority",
    "Pursuit",
    "Settings",
    "Task",
    "blame",
    "gather",
    "goal_met",
    "journey",
    "loot",
    "process",
    "request",
]
