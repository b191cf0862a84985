import json
import os
from pathlib import Path

import pytest

from hsm import Machine
from tests.conftest import SHARED
from tests.hsm.scxml_content import UnsupportedError, event_class
from tests.hsm.scxml_reader import read

FOLDER = Path(os.environ.get("SCXML_CASES", SHARED / "scxml-cases"))
CASES = [
    pytest.param(path, id=path.relative_to(FOLDER).with_suffix("").as_posix())
    for path in sorted(FOLDER.rglob("*.scxml"))
    if path.with_suffix(".json").exists()
]
NO_CASES = [pytest.param(None, marks=pytest.mark.skip(f"{FOLDER} holds no cases"))]
SCION_DEPARTS = {("more-parallel", "test10"), ("more-parallel", "test10b")}
DEPARTURE = pytest.mark.xfail(
    reason="in the standard's findLCCA a parallel state is never a domain; in SCION it can be",
    raises=AssertionError,
    strict=True,
)


@pytest.mark.parametrize("path", CASES or NO_CASES)
def test_scxml_cases(path, request):
    script = json.loads(path.with_suffix(".json").read_bytes())
    if (path.parent.name, path.stem) in SCION_DEPARTS:
        request.applymarker(DEPARTURE)
    try:
        play(script, *read(path))
    except UnsupportedError as need:
        pytest.skip(f"the reader does not support {need}")


def play(script, chart, session):
    machine = Machine(chart, session)

    def wait(seconds):
        until = session.now + seconds
        while due := [each for each in session.outbox if each[0] <= until]:
            session.outbox.remove(first := min(due, key=lambda each: each[0]))
            session.now = max(session.now, first[0])
            machine.send(first[1])
        session.now = until
        return {leaf.name for leaf in machine.leaves}

    # Some cases name where the first macrostep ends, and others where their own events lead.
    expected = set(script["initialConfiguration"])
    assert expected in ({leaf.name for leaf in machine.leaves}, wait(0))
    for step in script["events"]:
        wait(step.get("after", 0) / 1000)
        machine.send(event_class(step["event"]["name"])())
        assert wait(0) == set(step["nextConfiguration"])
