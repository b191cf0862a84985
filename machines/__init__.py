"""One machine for each goal, and the agent that nests them."""

from machines.agent import Agent, MachineBuilder, agent_chart, goal_types, short_path
from machines.goal_names import GOAL_NAMES, GoalError, parse_goal
from machines.goals import Bank, Collect, Explore, Fight, Gather, Make, Practise, Purchase, Quest
from machines.memory import Memory

__all__ = [
    "GOAL_NAMES",
    "Agent",
    "Bank",
    "Collect",
    "Explore",
    "Fight",
    "Gather",
    "GoalError",
    "MachineBuilder",
    "Make",
    "Memory",
    "Practise",
    "Purchase",
    "Quest",
    "agent_chart",
    "goal_types",
    "parse_goal",
    "short_path",
]
