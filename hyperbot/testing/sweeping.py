"""Every upset in every state, by system and not by chance."""

from collections import deque
from collections.abc import Collection, Iterable

from hsm import State
from hsm.testing import Wait
from hyperbot.testing.invariants.lock import LOCK_LIMIT
from hyperbot.testing.moves import Give, Lose, Mishap, Repeat, Reply, Scenario, Serve, Stall
from hyperbot.testing.shrinking import Shrinker
from hyperbot.testing.trial import AgentTrial, NewTrial
from hyperscape.facts import BAG_SIZE
from machines import Bank
from states import Mind
from states.deciding import CONSULTS_MODEL
from states.messages import Cancel, Disconnected, Order, Pause

UPSETS: tuple[object, ...] = (
    Stall(),
    Wait(LOCK_LIMIT + 1),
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


def sweep(
    scenarios: Iterable[Scenario],
    trials: NewTrial = AgentTrial,
    states: Collection[State[Mind]] | None = None,
) -> dict[State[Mind], Scenario]:
    """Lets each scenario play on, and tries every upset in each state where the agent waits.

    That includes the states to which an upset leads. With `states`, only those are upset.
    Raises the shrunk failure, or returns the way to each.
    """
    __tracebackhide__ = True
    routes: dict[State[Mind], Scenario] = {}
    waiting = deque((scenario, BEATS_OF_PLAY) for scenario in scenarios)
    with Shrinker(trials) as new_trial:
        while waiting:
            (start, script), beats = waiting.popleft()
            trial = new_trial(start)
            trial.play(script)
            for _ in range(beats):
                state = trial.machine.leaves[-1]
                if state not in routes and (states is None or state in states):
                    route = routes[state] = trial.scenario
                    for upset in (*UPSETS, *Reply) if CONSULTS_MODEL in state.tags else UPSETS:
                        waiting.append((Scenario(start, (*route.script, upset)), BEATS_AFTER_UPSET))
                trial.play([Serve()])
    return routes
