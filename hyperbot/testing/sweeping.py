"""Every upset in every state, by system and not by chance."""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from hsm import State
from hsm.testing import Wait
from hyperbot.testing.moves import Give, Lose, Mishap, Repeat, Serve, Stall, Start
from hyperbot.testing.trial import AgentTrial
from hyperscape.facts import BAG_SIZE
from machines import Bank
from states import Mind
from states.messages import Cancel, Disconnected, Order, Pause

UPSETS: tuple[object, ...] = (
    Stall(),
    Wait(90),  # long enough for a walk to fail
    Lose(),
    Repeat(),
    Pause(),
    Cancel(),
    Order(Bank()),
    Disconnected("reset"),
    Give("logs", BAG_SIZE),
    Give("bronze_hatchet", -1),
    *Mishap,
)
BEATS_OF_PLAY = 200
BEATS_AFTER_UPSET = 12


class Scenario(NamedTuple):
    start: Start
    script: tuple[object, ...]


def sweep(
    scenarios: Iterable[Scenario],
    new_trial: Callable[[Start], AgentTrial] = AgentTrial,
    states: Collection[State[Mind]] | None = None,
) -> dict[State[Mind], Scenario]:
    """Lets each scenario play on, and tries every upset in each state where the agent waits.

    That includes the states to which an upset leads. With `states`, only those are upset.
    Returns the way to each.
    """
    routes: dict[State[Mind], Scenario] = {}
    waiting = deque((scenario, BEATS_OF_PLAY) for scenario in scenarios)
    while waiting:
        (start, script), beats = waiting.popleft()
        trial = new_trial(start)
        trial.play(script)
        for _ in range(beats):
            state = trial.machine.leaves[-1]
            if state not in routes and (states is None or state in states):
                route = routes[state] = Scenario(start, tuple(trial.script))
                upset = (Scenario(start, (*route.script, upset)) for upset in UPSETS)
                waiting.extend((scenario, BEATS_AFTER_UPSET) for scenario in upset)
            trial.play([Serve()])
    return routes
