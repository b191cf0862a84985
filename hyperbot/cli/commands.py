"""The commands that play, serve and inspect: their parameters and their help."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hyperbot.cli.options import Faults, Json, Name, Packets, RunOptions, with_run_options
lazy from hyperbot.cli import launch
lazy from hyperbot.cli.inspection import show_trace

DEFAULT_NAME = "Hyperbot"


@with_run_options
def sim(
    options: RunOptions,
    name: Name = DEFAULT_NAME,
    bots: Annotated[int, Option(metavar="N", help="How many bots share the world.")] = 1,
    speed: Annotated[
        float | None, Option(metavar="X", help="Play at X times real time, to watch.")
    ] = None,
    faults: Faults = False,
) -> None:
    """Play on the built-in simulator, in virtual time.

    It plays one hour unless told otherwise. Without --state-dir, it starts a new character and
    stores nothing.
    """
    launch.sim(options, name=name, count=bots, speed=speed, faults=faults)


@with_run_options
def play(
    options: RunOptions,
    url: Annotated[str, Argument(metavar="URL", help="Such as ws://127.0.0.1:5555/ws.")],
    name: Name = DEFAULT_NAME,
    new_guest: Annotated[
        bool, Option("--new-guest", help="Archive the stored guest, and start afresh.")
    ] = False,
    packets: Packets = None,
) -> None:
    """Play on a Hyperscape server.

    It plays as a guest, unless HYPERSCAPE_AUTH_TOKEN is set. HYPERSCAPE_CHARACTER_ID picks one of
    the account's characters.
    """
    launch.play(options, url=url, name=name, new_guest=new_guest, packets=packets)


@with_run_options
def run(
    options: RunOptions,
    roster: Annotated[Path, Argument(metavar="ROSTER.toml", help="The bots and their server.")],
    packets: Packets = None,
) -> None:
    """Run a fleet of bots in one process.

    It starts at most AUTO_START_AGENTS_MAX of them (10). With AUTO_START_AGENTS=false, each waits
    to be resumed.
    """
    launch.run(options, path=roster, packets=packets)


def serve(
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes a free one.")] = 5555,
    seed: Annotated[int, Option(metavar="N", help="Seeds the world.")] = 0,
    faults: Faults = False,
) -> None:
    """Serve the simulator at ws://127.0.0.1:P/ws."""
    launch.serve(port=port, seed=seed, faults=faults)


def inspect(
    trace: Annotated[Path, Argument(metavar="TRACE", help="A file that --record wrote.")],
    packets: Packets = None,
    json: Json = False,
) -> None:
    """Read a recording, and show how the character ended up."""
    show_trace(trace, packets=packets, as_json=json)
