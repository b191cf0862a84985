"""`hyperbot diagram` and `hyperbot check`."""

import os
from collections.abc import Sized
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hyperbot.cli.errors import fail, failing_on
lazy import hsm.check
lazy from hsm.diagram import to_dot, to_mermaid, to_svg
lazy from hyperbot.chart_review import Review
lazy from hyperbot.chart_rules import RULES
lazy from hyperbot.chart_source import AGENT, SourceError, load
lazy from hyperbot.diagrams import stale_files, update
lazy from machines import agent_chart

FOLDER = Path("diagrams")


class Format(StrEnum):
    MERMAID = "mermaid"
    DOT = "dot"
    SVG = "svg"
    MARKDOWN = "markdown"


SUFFIXES = {
    ".mmd": Format.MERMAID,
    ".mermaid": Format.MERMAID,
    ".dot": Format.DOT,
    ".gv": Format.DOT,
    ".svg": Format.SVG,
    ".md": Format.MARKDOWN,
}


def diagram(
    machine: Annotated[
        str | None,
        typer.Argument(
            metavar="[MACHINE]",
            help="One of ours, such as banking, or MODULE:CHART. By default, the overview.",
        ),
    ] = None,
    notation: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="By default the output's suffix, or mermaid; with --diff, markdown.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the diagram here.")
    ] = None,
    diff: Annotated[
        str | None, typer.Option(metavar="GIT_REF", help="List and mark what has changed since.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Fail if diagrams/ is stale.")] = False,
    update: Annotated[bool, typer.Option("--update", help="Regenerate diagrams/.")] = False,
) -> None:
    """Draw a state machine, or what a change did to it."""
    with failing_on(SourceError, OSError, ImportError):
        if not (check or update):
            _draw(machine, notation or _implied_format(output, diff), output, diff)
        elif machine or notation or output or diff or (check and update):
            fail("--check and --update cover all of diagrams/, and take no other argument")
        else:
            _maintain_folder(rewrite=update)


def check(
    chart: Annotated[
        str | None,
        typer.Argument(metavar="[MODULE:CHART]", help="A chart or goal. By default, the agent."),
    ] = None,
) -> None:
    """Find a chart's faults without running it. Exits with 1 if it has any."""
    with failing_on(SourceError):
        whole, _ = load(chart or AGENT)
    findings = hsm.check.check(whole, RULES)
    for finding in findings:
        typer.echo(str(finding).removeprefix(f"{Path.cwd()}{os.sep}"))
    size = f"{_count(whole.states, 'state')} and {_count(whole.transitions, 'transition')}"
    typer.echo(f"{_count(findings, 'finding').capitalize()} in {size}.")
    raise typer.Exit(1 if findings else 0)


def _count(things: Sized, noun: str) -> str:
    return f"{len(things) or 'no'} {noun}{'s' * (len(things) != 1)}"


def _implied_format(output: Path | None, since: str | None) -> Format:
    if output is None or not output.suffix:
        return Format.MERMAID if since is None else Format.MARKDOWN
    if output.suffix.lower() not in SUFFIXES:
        fail(
            f"cannot write {output.suffix}: end the name in {', '.join(SUFFIXES)}, or give --format"
        )
    return SUFFIXES[output.suffix.lower()]


def _draw(machine: str | None, notation: Format, output: Path | None, since: str | None) -> None:
    review = Review(machine, since)
    if notation is Format.MARKDOWN:
        drawing = review.as_markdown()
    else:
        write = {Format.MERMAID: to_mermaid, Format.DOT: to_dot, Format.SVG: to_svg}[notation]
        drawing = write(review.view.state, **review.options(review.view))
    if output:
        output.write_bytes(drawing.encode())
    else:
        typer.echo(drawing.encode(), nl=False)
    if since is not None and notation is not Format.MARKDOWN:
        typer.echo(review.as_list(), nl=False, err=not output)


def _maintain_folder(*, rewrite: bool) -> None:
    if rewrite:
        for path in update(agent_chart(), FOLDER):
            typer.echo(f"Wrote {path}")
    elif stale := stale_files(agent_chart(), FOLDER):
        fail(f"stale or missing: {', '.join(map(str, stale))}; run `hyperbot diagram --update`")
    typer.echo(f"{FOLDER}/ is up to date.")
