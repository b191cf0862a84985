import re
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from hyperbot.testing import BreachError
from hyperbot.testing.invariants import PROMISES
from tests.hyperbot.testing.test_planted_faults import FAULTS

DOCS = Path(__file__).parents[3] / "docs"


def blocks(language):
    page = (DOCS / "testing.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_examples_run_and_fail_as_the_page_shows():
    page = {"__name__": __name__}
    for example in blocks("python"):
        exec(example, page)
    with pytest.raises(BreachError) as caught:
        page["test_audit"]()
    shown, told = blocks("text")[0].splitlines(), caught.value.__notes__[0].splitlines()
    assert shown[0] == f"BreachError: {caught.value}"
    assert shown[-2:] == told[-2:]

    page["check_goal"] = partial(page["check_goal"], settings=settings(max_examples=10))
    page["test_mended_audit"]()


@pytest.mark.parametrize("promise", PROMISES, ids=lambda promise: promise.id)
def test_a_promise_is_listed_with_its_class_and_its_planted_faults(promise):
    page = (DOCS / "invariants.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"^\| {promise.id} \|.*", page, re.MULTILINE)
    *_, definition, faults, _ = row.split("|")
    assert definition.strip() == f"`{promise.__name__}`"
    planted = {fault.values[1].__name__ for fault in FAULTS if fault.values[0] == promise.id}
    assert set(re.findall(r"`(\w+)`", faults)) == planted
