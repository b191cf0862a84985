"""The agent's promises, each defined once, and the monitor that holds a running agent to them.

Nothing here imports Hypothesis.
"""

from hyperbot.testing.invariants.monitor import PROMISES, Breach, Monitor
from hyperbot.testing.invariants.promise import Moment, Promise

__all__ = ["PROMISES", "Breach", "Moment", "Monitor", "Promise"]
