"""From options and variables to bots that are ready to play."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import trio
import typer
from attrs import evolve
from platformdirs import user_state_path

from hyperbot import config, serving
from hyperbot.bot import Bot
from hyperbot.cli.conduct import conduct, until_signalled
from hyperbot.cli.errors import failing_on
from hyperbot.cli.options import RunOptions
from hyperbot.driver import Chooser
from hyperbot.errors import BotError, ConfigError, LoginError
from hyperbot.fleet import Fleet, Member, SimulatedFleet
from hyperbot.orders import goals_in
from hyperbot.roster import MAX_BOTS, SHARED_KEYS, Entry, located, numbered, read_roster
from hyperscape.sim import SimServer
from hyperscape.traces import TraceError
from hyperscape.versions import PacketListError, PacketTable, read_table
from machines import GoalError
from states.settings import ANSWER_MARGIN
lazy from hyperbot.llm import ModelError, model_chooser

TOKEN_VARIABLE = "HYPERSCAPE_AUTH_TOKEN"
DEFAULT_CAP = 10


@contextmanager
def _reporting() -> Iterator[None]:
    with failing_on(BotError, GoalError, PacketListError, TraceError):
        yield


@_reporting()
def sim(options: RunOptions, *, name: str, count: int, speed: float | None, faults: bool) -> None:
    if not 1 <= count <= MAX_BOTS:
        raise ConfigError(f"--bots must be from 1 to {MAX_BOTS}")
    if speed is not None and not speed >= 0.01:
        raise ConfigError("--speed must be at least 0.01")
    duration, given = _duration(options, default=3600), _given(options)
    names = numbered(name, count) if count > 1 else [name]
    bots = [_bot(Entry(name=each, **given), options, simulated=True) for each in names]
    speed = speed or (1.0 if options.web else math.inf)  # flat out, there is nothing to watch
    fleet = SimulatedFleet(
        bots, seed=options.seed, faults=faults, speed=speed, state_dir=options.state_dir
    )
    conduct(fleet, duration, options)


@_reporting()
def play(
    options: RunOptions, *, url: str, name: str, new_guest: bool, packets: Path | None
) -> None:
    server, duration = config.ServerUrl.parse(url), _duration(options)
    entry = Entry(
        name=name,
        token_env=TOKEN_VARIABLE if _variable(TOKEN_VARIABLE) else None,
        character=_variable("HYPERSCAPE_CHARACTER_ID"),
        **_given(options),
    )
    bot = _bot(entry, options, new_guest=new_guest, table=_table(packets))
    try:
        conduct(Fleet([Member(bot, server)]), duration, options)
    except* LoginError:
        reason = bot.scorecard.gave_up or ""
        if "token" in reason and not (entry.token_env or server.token):
            reason += "; it is kept, and --new-guest would archive it and start afresh"
        raise LoginError(reason) from None


@_reporting()
def run(options: RunOptions, *, path: Path, packets: Path | None) -> None:
    roster = read_roster(path, _given(options))
    duration, table = _duration(options), _table(packets)
    cap = config.whole_number(os.environ, "AUTO_START_AGENTS_MAX", DEFAULT_CAP, 1, MAX_BOTS)
    held = not config.switch(os.environ, "AUTO_START_AGENTS", True)
    members = []
    for entry in roster.entries[:cap]:
        assert entry.url
        with located(f"{path}: {entry.name}"):
            members.append(Member(_bot(entry, options, table=table), entry.url))
    left_out = {entry.name: f"AUTO_START_AGENTS_MAX is {cap}" for entry in roster.entries[cap:]}
    fleet = Fleet(members, stagger=roster.stagger, held=held, retry_refusals=True)
    conduct(fleet, duration, options, left_out=left_out)


@_reporting()
def serve(*, port: int, seed: int, faults: bool) -> None:
    async def announce_and_serve() -> None:
        server = SimServer(seed=seed, faults=faults, epoch=time.time())
        async with trio.open_nursery() as nursery:
            typer.echo(f"serving {await nursery.start(serving.serve, server, port)}")

    trio.run(until_signalled, announce_and_serve)


def _given(options: RunOptions) -> dict[str, Any]:
    """The options that describe a bot, as fields of `Entry`."""
    given: dict[str, Any] = {"goals": goals_in(options.goal)} if options.goal else {}
    for key in SHARED_KEYS.keys() & set(options._fields):
        if (text := getattr(options, key)) is not None:
            given[key] = SHARED_KEYS[key](text)
    return given


def _bot(
    entry: Entry,
    options: RunOptions,
    *,
    simulated: bool = False,
    new_guest: bool = False,
    table: PacketTable | None = None,
) -> Bot:
    if not entry.llm and (entry.directive or entry.llm_url):
        needy = "a directive" if entry.directive else "a model's URL"
        raise ConfigError(f"{needy} needs a model: add --llm PROVIDER/MODEL")
    token = _variable(entry.token_env) if entry.token_env else None
    if entry.token_env and not token:
        raise ConfigError(f"the variable {entry.token_env} is not set")
    base = config.settings_from(os.environ)
    settings = evolve(
        base,
        character=entry.character,
        seed=options.seed,
        autonomy=base.autonomy if entry.autonomy is None else entry.autonomy,
        patient=simulated,
        directive=entry.directive,
        answer_timeout=entry.llm_deadline + ANSWER_MARGIN,
        calls_per_hour=entry.calls_per_hour,
        tokens_per_hour=entry.tokens_per_hour,
    )
    return Bot(
        entry.name,
        goals=entry.goals,
        settings=settings,
        token=token,
        chooser=_chooser(entry.llm, entry.llm_url, entry.llm_deadline) if entry.llm else None,
        state_dir=options.state_dir or (None if simulated else user_state_path("hyperbot")),
        new_guest=new_guest,
        packets=table,
        dashboard=not simulated,
    )


@cache
def _chooser(spec: str, url: str | None, deadline: float) -> Chooser:
    """Bots share a model's chooser, and so its circuit breaker."""
    try:
        return model_chooser(spec, url=url, deadline=deadline)
    except ModelError as error:
        raise ConfigError(str(error)) from None


def _duration(options: RunOptions, default: float = math.inf) -> float:
    return default if options.duration is None else config.parse_duration(options.duration)


def _table(path: Path | None) -> PacketTable | None:
    return read_table(path) if path else None


def _variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None
