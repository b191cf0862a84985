import re
from pathlib import Path

from hyperbot.llm.prompting import INSTRUCTIONS

PAGE = Path(__file__).parents[3] / "docs" / "deciding.md"


def test_the_pages_chooser_plays():
    [example] = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    exec(compile(example, PAGE, "exec"), {"__name__": __name__})


def test_the_page_quotes_the_instructions_as_they_are_sent():
    assert INSTRUCTIONS in PAGE.read_text(encoding="utf-8")
