import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "engine.md"


def test_the_examples_of_the_engines_page_run():
    text, namespace = PAGE.read_text(encoding="utf-8"), {"__name__": __name__}
    examples = list(re.finditer(r"```python\n(.*?)```", text, re.DOTALL))
    assert examples
    for example in examples:
        padding = "\n" * text.count("\n", 0, example.start(1))  # so errors name the page's line
        exec(compile(padding + example[1], PAGE, "exec"), namespace)
