"""The Hypothesis state machine on the real agent. HYPOTHESIS_PROFILE=long searches for longer."""

import pytest

from hyperbot.testing import Start, check_agent
from machines import Fight, Gather, Purchase
from states import Settings

# Each search is named after a machine that it must get into.
SEARCHES = {
    "questing": {},
    "banking": {"goals": [Gather("woodcutting")], "start": Start(bag={"logs": 17})},
    "deciding": {"start": Start(settings=Settings(has_chooser=True))},
    "combat": {"goals": [Fight("goblin"), Purchase("iron_hatchet")]},
}


@pytest.mark.parametrize("machine", SEARCHES)
def test_every_promise_holds_in_random_play(machine):
    coverage = check_agent(**SEARCHES[machine])
    assert machine not in {state.name for state in coverage.missed_states}
