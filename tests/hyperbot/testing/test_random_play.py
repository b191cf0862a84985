"""The Hypothesis state machine on the real agent. HYPOTHESIS_PROFILE=long searches for longer."""

import pytest

from hyperbot.testing import Start, check_agent
from machines import Fight, Purchase, parse_goal
from states import Settings

SEARCHES = {
    "banking": {"goals": parse_goal("woodcutting"), "start": Start(bag={"logs": 17})},
    "deciding": {"start": Start(settings=Settings(has_chooser=True))},
    "combat": {"goals": [Fight("goblin"), Purchase("iron_hatchet")]},
    "questing": {},
}


@pytest.mark.parametrize("machine", SEARCHES)
def test_every_promise_holds_in_random_play(machine):
    coverage = check_agent(**SEARCHES[machine])
    assert coverage.chart.find(f"connection.online.activity.busy.{machine}") not in (
        coverage.missed_states
    )
