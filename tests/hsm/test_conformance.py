import json
import os
from pathlib import Path

import pytest

from hsm import Machine
from tests.conftest import SHARED
from tests.hsm.scxml_reader import event_class, read

FOLDER = Path(os.environ.get("SCXML_CASES", SHARED / "scxml-cases"))
CASES = [
    pytest.param(path, id=path.relative_to(FOLDER).with_suffix("").as_posix())
    for path in sorted(FOLDER.rglob("*.scxml"))
    if path.with_suffix(".json").exists()
]
NO_CASES = [pytest.param(None, marks=pytest.mark.skip(f"{FOLDER} holds no cases"))]


@pytest.mark.parametrize("path", CASES or NO_CASES)
def test_scxml_cases(path):
    script = json.loads(path.with_suffix(".json").read_bytes())
    machine = Machine(read(path), [])

    def settled_leaves():
        while machine.context:
            machine.send(machine.context.pop(0))
        return {leaf.name for leaf in machine.leaves}

    assert settled_leaves() == set(script["initialConfiguration"])
    for step in script["events"]:
        machine.send(event_class(step["event"]["name"])())
        assert settled_leaves() == set(step["nextConfiguration"])
