"""`hyperbot replay`."""

import re
from pathlib import Path
from typing import Annotated

import typer
lazy import trio

from hyperbot.cli.errors import fail, failing_on
lazy from hsm import Chart
lazy from hsm.text import printable
lazy from hyperbot.chart_source import AGENT, SourceError, load
lazy from hyperbot.cli.conduct import until_signalled
lazy from hyperbot.journal import JournalError
lazy from hyperbot.narration import Narrator
lazy from hyperbot.replay import Progress, Replay, verdict
lazy from hyperbot.text import timestamp
lazy from hyperbot.witness import Witness
lazy from machines import goal_types
lazy from states import Mind

_NUMBER = r"([0-9]{1,9}(?:\.[0-9]+)?)"
_CLOCK = rf"(?:(?:([0-9]{{1,6}}):)?([0-9]{{1,6}}):)?{_NUMBER}"
_UNITS = rf"(?=.)(?:{_NUMBER} ?h ?)?(?:{_NUMBER} ?m ?)?(?:{_NUMBER} ?s)?"


def replay(
    journal: Annotated[Path, typer.Argument(help="A file written by --journal.")],
    why: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Explain one moment: 0:12:03.600, 12:03, 723.6 or 12m."),
    ] = None,
    machine: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME", help="The bot's own goal machine, or its chart with several."
        ),
    ] = None,
    web: Annotated[
        str | None, typer.Option(metavar="PORT", help="Step through it in the browser.")
    ] = None,
) -> None:
    """Run a journal again, and confirm that the commands match."""
    if why is not None and web is not None:
        fail("give --why or --web, not both")
    moment = None if why is None else _seconds(why)
    with failing_on(JournalError, SourceError):
        chart, _ = load(machine or AGENT)
        if not goal_types(chart):
            fail(f"{machine} is not a goal machine, or an agent's chart")
        if web is not None:
            progress = _show(journal, chart, web)
        elif moment is not None:
            progress = _explain(journal, chart, moment)
        else:
            progress = _narrate(journal, chart)
    if progress.difference:
        raise typer.Exit(1)


def _narrate(journal: Path, chart: Chart[Mind]) -> Progress:
    def tell(now: float, kind: str, text: str) -> None:
        print(f"{timestamp(now - replayed.progress.origin)}  {kind:8}  {printable(text)}")

    replayed = Replay(journal, chart=chart, watchers=lambda: [Narrator(tell)])
    print(verdict(replayed.run()))
    return replayed.progress


def _explain(journal: Path, chart: Chart[Mind], moment: float) -> Progress:
    witness = Witness()
    replay = Replay(journal, chart=chart, watchers=lambda: [witness])
    is_within = any(round(time, 3) > moment for time in replay)  # as the timeline rounds it
    if replay.progress.difference:
        print(verdict(replay.progress))
        return replay.progress
    if not is_within and moment > round(replay.progress.time, 3):
        print(f"The journal ends at {timestamp(replay.progress.time)}.")
        moment = replay.progress.time
    print(f"At {timestamp(moment)}")
    print(*map(printable, witness.account(replay.progress.origin)), sep="\n")
    return replay.progress


def _show(journal: Path, chart: Chart[Mind], address: str) -> Progress:
    try:
        from hyperbot.web import ReplayView, WebError
    except ImportError as error:
        fail(error)
    view = ReplayView(journal, chart=chart)

    async def serve() -> None:
        async with trio.open_nursery() as nursery:
            url = await nursery.start(view.serve, address)
            print(verdict(view.progress), f"live view: {url}", sep="\n", flush=True)

    with failing_on(WebError):
        trio.run(until_signalled, serve)
    return view.progress


def _seconds(text: str) -> float:
    text = text.strip().lower()
    found = re.fullmatch(_CLOCK, text) or re.fullmatch(_UNITS, text)
    if not found:
        fail(f"--why takes a time such as 0:12:03.600, 12:03, 723.6 or 12m, not {text!r:.40}")
    hours, minutes, seconds = map(float, found.groups("0"))
    return round(3600 * hours + 60 * minutes + seconds, 3)
