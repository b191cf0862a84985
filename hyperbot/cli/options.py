"""The options that `sim`, `play` and `run` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON object on standard output.")]
Packets = Annotated[
    Path | None,
    Option(metavar="FILE", help="A newer server's packets.ts, or a JSON list of packet names."),
]
Faults = Annotated[bool, Option("--faults", help="Lose packets, lag, disconnect and restart.")]
Name = Annotated[str, Option("--name", metavar="NAME", help="The character's name.")]


class RunOptions(NamedTuple):
    duration: Annotated[
        str | None, Option(metavar="TIME", help="How long to play: 90s, 45m, 2h.")
    ] = None
    goal: Annotated[
        list[str] | None,
        Option(
            "--goal",
            metavar="GOAL",
            help="Repeatable, in order: woodcutting, woodcutting:oak, mining:15, fishing, "
            "firemaking, cooking, smelting, smithing, banking, quest:fresh_catch, quests, "
            "combat:goblin, exploration.",
        ),
    ] = None
    llm: Annotated[
        str | None,
        Option(metavar="PROVIDER/MODEL", help="The model that picks goals; without it, rules do."),
    ] = None
    llm_url: Annotated[str | None, Option(metavar="URL", help="Where that model is served.")] = None
    llm_deadline: Annotated[
        str | None, Option(metavar="TIME", help="How long it may take to answer.  [default: 25s]")
    ] = None
    directive: Annotated[
        str | None, Option(metavar="TEXT", help="What the model should aim for.")
    ] = None
    calls_per_hour: Annotated[
        str | None, Option(metavar="N|off", help="Each bot's budget of model calls.  [default: 12]")
    ] = None
    tokens_per_hour: Annotated[
        str | None, Option(metavar="N|off", help="Each bot's budget of tokens.  [default: 12000]")
    ] = None
    seed: Annotated[int, Option(metavar="N", help="Seeds the bots and the simulator.")] = 0
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Record the first bot's frames, for `inspect`.")
    ] = None
    journal: Annotated[
        Path | None, Option(metavar="FILE", help="Record the first bot's inputs, for `replay`.")
    ] = None
    state_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Where credentials and goals are kept.")
    ] = None
    web: Annotated[str | None, Option(metavar="[HOST:]PORT", help="Serve the live view.")] = None
    json: Json = False


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `RunOptions` in place of the command's first parameter."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(RunOptions).parameters.values()

    @wraps(command, assigned=("__name__", "__doc__"))
    def gathering(**given: object) -> None:
        command(RunOptions._make(given.pop(name) for name in RunOptions._fields), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared)]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathering
