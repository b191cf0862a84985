import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", ["engine.md", "diagrams.md"])
def test_the_examples_run(name):
    page = DOCS / name
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": __name__}
    examples = list(re.finditer(r"```python\n(.*?)```", text, re.DOTALL))
    assert examples
    for example in examples:
        padding = "\n" * text.count("\n", 0, example.start(1))  # so errors name the page's line
        exec(compile(padding + example[1], page, "exec"), namespace)
