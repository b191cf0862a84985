"""The files in examples/, and the code in docs/embedding.md."""

import asyncio
import re
import runpy
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from examples import asyncio_bot, banking_alone, own_goal, trio_bot
from hyperbot.testing import check_goal

PAGE = Path(__file__).parents[3] / "docs" / "embedding.md"


async def test_trio(clock, world, capsys):
    await trio_bot.main(world.url)
    output = capsys.readouterr().out
    assert "by guard: tool_missing" in output
    assert "woodcutting:3 is done" in output


def test_asyncio(served, capsys):
    asyncio.run(asyncio.wait_for(asyncio_bot.main(served.url), 60))
    assert "goal=Bank(), outcome=<Outcome.DONE" in capsys.readouterr().out


@pytest.mark.parametrize("example", [asyncio_bot, own_goal, trio_bot])
def test_without_a_url_an_example_says_how_to_run_it(example, monkeypatch):
    monkeypatch.setattr(sys, "argv", [example.__file__])
    with pytest.raises(SystemExit, match=f"python examples/{Path(example.__file__).name} ws://"):
        runpy.run_path(example.__file__, run_name="__main__")


def test_banking_alone(capsys):
    banking_alone.main()
    assert capsys.readouterr().out == "bag {'bronze_hatchet': 1}, bank {'logs': 24}\n"


async def test_a_goal_of_ones_own_is_offered_chosen_and_done(clock, world, capsys):
    await own_goal.main(world.url)
    assert capsys.readouterr().out == "2 laps: done\n"


def test_a_goal_of_ones_own_is_drawn_and_checked(cli):
    assert 'state "counting"' in cli("diagram", "examples.own_goal:patrol_machine").stdout
    assert cli("check", "examples.own_goal:patrol_machine").stdout.startswith("No findings")


def test_a_goal_of_ones_own_keeps_the_promises():
    check_goal(own_goal.patrol_machine, own_goal.Patrol(laps=1), settings=settings(max_examples=5))


@pytest.mark.parametrize("number", range(3))
async def test_the_page_runs(clock, world, number):
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == 3
    namespace = {"__name__": __name__}
    exec(compile(examples[number], PAGE, "exec"), namespace)
    await namespace["main"](world.url)
