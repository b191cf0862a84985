"""Sees a run through: recordings, the live view, progress, signals and the summary."""

import json
import logging
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import trio
import typer

from hyperbot.bot import Bot
from hyperbot.cli.errors import failing_on
from hyperbot.cli.options import RunOptions
from hyperbot.cli.progress import Progress
from hyperbot.cli.tables import show_summary
from hyperbot.errors import ConfigError
from hyperbot.fleet import Fleet, SimulatedFleet
from hyperbot.recorder import Recorder
from hyperbot.summary import summarise_all
from hyperscape.traces import TraceWriter
lazy from hyperbot.journal import JournalError, JournalWriter

_RESUME = [signal.SIGUSR1] if hasattr(signal, "SIGUSR1") else []


def conduct(
    fleet: Fleet | SimulatedFleet,
    duration: float,
    options: RunOptions,
    *,
    left_out: Mapping[str, str] | None = None,
) -> None:
    """`left_out` holds the bots of a roster that are not started, each with the reason."""
    bots, left_out = fleet.bots, left_out or {}
    progress = Progress(bots, lambda: fleet.now, to_stderr=options.json)
    seconds = 0.0

    async def play() -> None:
        nonlocal seconds
        async with trio.open_nursery() as nursery:
            if options.web:
                url = await _start_view(nursery, options.web, bots, left_out)
                progress.notice(f"live view: {url}")
            if left_out:
                why = next(iter(left_out.values()))
                progress.notice(f"not started, as {why}: {', '.join(left_out)}")
            if isinstance(fleet, Fleet) and fleet.held:
                progress.notice("AUTO_START_AGENTS is false: resume bots in --web, or by SIGUSR1")
            nursery.start_soon(progress.keep_up)
            try:
                await fleet.play(duration)
            finally:
                seconds = min(duration, fleet.now)
            nursery.cancel_scope.cancel()

    began = time.perf_counter()
    with ExitStack() as stack:
        stack.enter_context(_showing_warnings())
        _record(bots[0], options, stack)
        try:
            trio.run(until_signalled, play, bots)
        except* SystemExit:  # rich raises it once nobody reads our output, as after `| head`
            raise typer.Exit(1) from None
    if not any(bot.scorecard.logins for bot in bots):
        progress.notice("the run ended before any bot had entered the world")
    summary = summarise_all(bots, seconds) | {"wall_seconds": round(time.perf_counter() - began, 2)}
    if isinstance(fleet, SimulatedFleet):
        summary |= {"seed": options.seed, "violations": fleet.violations}
    if left_out:
        summary["not_started"] = dict(left_out)
    if options.json:
        typer.echo(json.dumps(summary))
    else:
        show_summary(summary)


async def until_signalled(work: Callable[[], Awaitable[None]], bots: Sequence[Bot] = ()) -> None:
    """Ctrl-C and SIGTERM cancel the work, which then ends as usual. SIGUSR1 resumes the bots."""

    async def listen() -> None:
        async for number in signals:
            if number not in _RESUME:
                nursery.cancel_scope.cancel()
            else:
                for bot in bots:
                    bot.resume()

    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *_RESUME) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            await work()
            nursery.cancel_scope.cancel()


@contextmanager
def _showing_warnings() -> Iterator[None]:
    logger, handler = logging.getLogger("hyperbot"), _Warnings(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _record(bot: Bot, options: RunOptions, stack: ExitStack) -> None:
    if options.record and options.journal and options.record.resolve() == options.journal.resolve():
        raise ConfigError("--record and --journal each need a file of their own")
    if options.record:
        bot.watch(Recorder(stack.enter_context(TraceWriter(options.record))))
    if options.journal:
        stack.enter_context(failing_on(JournalError))
        bot.watch(stack.enter_context(JournalWriter(options.journal)))


async def _start_view(
    nursery: trio.Nursery, address: str, bots: Sequence[Bot], left_out: Mapping[str, str]
) -> object:
    try:
        from hyperbot.web import LiveView, WebError
    except ImportError as error:
        raise ConfigError(str(error)) from None
    view = LiveView(bots)
    for name, reason in left_out.items():
        view.note(name, f"not started: {reason}")
    try:
        return await nursery.start(view.serve, address)
    except WebError as error:
        raise ConfigError(str(error)) from None


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since the status line takes the stream over to stay below it.
        print(f"warning: {self.format(record)}", file=sys.stderr)
