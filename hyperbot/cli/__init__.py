"""The `hyperbot` command. A command imports what it needs when it runs, so `--help` is quick."""

import re
import sys
from io import TextIOWrapper
from typing import Annotated
lazy from importlib.metadata import version

import typer

from hyperbot.cli.charts import check, diagram
from hyperbot.cli.commands import inspect, play, run, serve, sim
from hyperbot.cli.replay import replay

app = typer.Typer(
    help="A bot that plays Hyperscape, built from state machines that you can read and check.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they can show local variables, and so tokens
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (sim, play, run, serve, diagram, check, inspect, replay):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"hyperbot {version('hyperscape-hsm')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a name or a model's words may not fit its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    if arguments[:1] != ["play"]:  # a URL is a mistake here, and the error will quote it
        arguments = [re.sub("authToken=.*", "authToken=***", word) for word in arguments]
    app(arguments, prog_name="hyperbot")
