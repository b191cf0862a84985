import re
from pathlib import Path

from mypy import api

PROGRAM = """
from hsm import Chart, Machine, State, active

class Bot: ...
class Moved: ...
class Hit: ...
class Died: ...

def rested(bot: Bot) -> bool: return True
def arrived(bot: Bot, event: Moved) -> bool: return True
def note(bot: Bot, event: Moved | Hit) -> None: ...
def for_text(text: str) -> bool: return True

class Journey(State[Bot]):
    legs = 0

root = State[Bot]("root")
idle, walking = root.state("idle", enter=rested), root.add(Journey("walking"))
walking.legs += 1
walking.on(Moved, when=(arrived, rested, active(idle)), do=note, to=idle)
walking.on((Moved, Hit), do=note)
Machine(Chart(root), Bot())

walking.on(Moved, to=idel)  # misspelt state
walking.on(Moved, to="idle")  # a name for a state
walking.on(Hit, when=arrived)  # guard on the wrong event
walking.on(Hit, when=(rested, arrived))  # the same among others
walking.on((Moved, Died), do=note)  # action for only some of the events
walking.always(when=arrived)  # no event to pass
walking.after(1, when=for_text)  # guard on the wrong context
root.state("x", entr=rested)  # misspelt option
Machine(Chart(root), "text")  # wrong context
"""


def test_mypy_rejects_exactly_the_commented_lines(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    (program := tmp_path / "program.py").write_text(PROGRAM)
    report, _, _ = api.run(["--strict", "--cache-dir=.mypy_cache/typing-test", str(program)])
    rejected = {int(line) for line in re.findall(r"program\.py:(\d+): error", report)}
    commented = {number for number, line in enumerate(PROGRAM.split("\n"), 1) if "  # " in line}
    assert rejected == commented, report
