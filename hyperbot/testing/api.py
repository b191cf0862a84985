"""The names that `hyperbot.testing` gives out."""

# ruff: noqa: F401
from hsm.testing import UntilDeadline, Wait
from hyperbot.testing.moves import (
    Give,
    Lose,
    Mishap,
    Repeat,
    Reply,
    Scenario,
    Serve,
    ServeUntil,
    Stall,
    Start,
)
from hyperbot.testing.properties import AgentStateMachine, check_agent, check_goal
from hyperbot.testing.sweeping import sweep
from hyperbot.testing.trial import AgentTrial, BreachError
