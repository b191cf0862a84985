"""`hyperbot replay`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hyperbot.cli.errors import fail

if TYPE_CHECKING:
    from hsm import Chart
    from hyperbot.narration import Witness
    from hyperbot.replay import Replay
    from states import Mind

_NUMBER = r"([0-9]{1,9}(?:\.[0-9]+)?)"


def replay(
    journal: Annotated[Path, typer.Argument(help="A file written by --journal.")],
    why: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Explain one moment: 0:12:03.600, 12:03, 723.6 or 12m."),
    ] = None,
    machine: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODULE:FUNCTION", help="A goal machine of your own that the bot had."
        ),
    ] = None,
    web: Annotated[
        str | None, typer.Option(metavar="PORT", help="Step through it in the browser.")
    ] = None,
) -> None:
    """Run a journal through the machines again, and confirm that the commands are the same."""
    from hyperbot.journal import JournalError
    from hyperbot.replay import verdict

    if why is not None and web is not None:
        fail("give --why or --web, not both")
    moment, chart = None if why is None else _seconds(why), _chart(machine or [])
    try:
        if web is not None:
            return _show(journal, chart, web)
        replayed = _narrate(journal, chart) if moment is None else _explain(journal, chart, moment)
    except JournalError as error:
        fail(str(error))
    if moment is None or replayed.progress.difference:
        print(verdict(replayed.progress))
    if replayed.progress.difference:
        raise typer.Exit(1)
    return None


def _narrate(journal: Path, chart: Chart[Mind]) -> Replay:
    from hsm.text import printable
    from hyperbot.narration import Narrator, clock
    from hyperbot.replay import Replay

    def tell(now: float, kind: str, text: str) -> None:
        print(f"{clock(now - replayed.progress.origin)}  {kind:8}  {printable(text)}")

    replayed = Replay(journal, chart=chart, watchers=lambda: [Narrator(tell)])
    replayed.run()
    return replayed


def _explain(journal: Path, chart: Chart[Mind], moment: float) -> Replay:
    from hsm.text import printable
    from hyperbot.narration import Witness, clock
    from hyperbot.replay import Replay

    witness = Witness()
    replay = Replay(journal, chart=chart, watchers=lambda: [witness])
    is_within = any(round(time, 3) > moment for time in replay)  # as the timeline rounds it
    if replay.progress.difference:
        return replay
    if not is_within and moment > round(replay.progress.time, 3):
        print(f"The journal ends at {clock(replay.progress.time)}.")
        moment = replay.progress.time
    print(f"At {clock(moment)}")
    print(*map(printable, _explanation(replay, witness)), sep="\n")
    return replay


def _explanation(replay: Replay, witness: Witness) -> Iterator[str]:
    from hyperbot.narration import candidates, clock, event_text

    if replay.session is None:
        return
    agent = replay.session.agent
    yield from (f"  active: {leaf.path}" for leaf in agent.machine.leaves)
    yield f"  lock:   {'held' if agent.locked else 'free'}"
    yield f"  goal:   {agent.goal.goal if agent.goal else 'none'}"
    for time, step, event in witness.steps:
        yield ""
        yield f"{clock(time - replay.progress.origin)}  on {event_text(event)}"
        for candidate in candidates(step):
            for guard in candidate.guards:
                answer = "yes" if guard.answer else "no"
                yield f"  {answer:6}{guard.guard:22}  {guard.meaning}".rstrip()
            if candidate.taken:
                yield f"  taken {candidate.transition}"


def _show(journal: Path, chart: Chart[Mind], address: str) -> None:
    fail("--web is not available yet")


def _seconds(text: str) -> float:
    text = text.strip().lower()
    if found := re.fullmatch(rf"(?:(?:([0-9]{{1,6}}):)?([0-9]{{1,6}}):)?{_NUMBER}", text) or (
        re.fullmatch(rf"(?=.)(?:{_NUMBER} ?h ?)?(?:{_NUMBER} ?m ?)?(?:{_NUMBER} ?s)?", text)
    ):
        hours, minutes, seconds = map(float, found.groups("0"))
        return round(3600 * hours + 60 * minutes + seconds, 3)
    fail(f"--why takes a time such as 0:12:03.600, 12:03, 723.6 or 12m, not {text!r:.40}")


def _chart(machines: list[str]) -> Chart[Mind]:
    import pkgutil
    import sys

    from machines import agent_chart

    if machines:
        sys.path.append(str(Path.cwd()))
    try:
        return agent_chart(*map(pkgutil.resolve_name, machines))
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        fail(f"--machine takes MODULE:FUNCTION, a function that builds a GoalMachine: {error}")
