"""Property tests for the agent and for goals of your own. See docs/testing.md.

The names here need the `testing` extra. They are loaded on first use, so that
`hyperbot.testing.invariants` can be imported without Hypothesis.
"""

lazy from hsm.testing import UntilDeadline, Wait
lazy from hyperbot.testing.moves import (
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
lazy from hyperbot.testing.properties import AgentStateMachine, check_agent, check_goal
lazy from hyperbot.testing.sweeping import sweep
lazy from hyperbot.testing.trial import AgentTrial, BreachError

__all__ = [
    "AgentStateMachine",
    "AgentTrial",
    "BreachError",
    "Give",
    "Lose",
    "Mishap",
    "Repeat",
    "Reply",
    "Scenario",
    "Serve",
    "ServeUntil",
    "Stall",
    "Start",
    "UntilDeadline",
    "Wait",
    "check_agent",
    "check_goal",
    "sweep",
]
