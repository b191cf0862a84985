"""`hyperbot inspect`: a recording, through the bot's own codec and world view."""

import json
from collections import Counter
from pathlib import Path
from shutil import get_terminal_size

import typer

from hsm.text import printable
from hyperbot.cli.errors import failing_on
from hyperbot.text import listing, wrap
from hyperscape.traces import TraceError, trace_packets
from hyperscape.versions import PacketListError, PacketTable, read_table
from hyperscape.view import WorldView


def show_trace(path: Path, *, packets: Path | None, as_json: bool) -> None:
    with failing_on(TraceError, PacketListError):
        findings = _findings(path, read_table(packets) if packets else None)
    if as_json:
        typer.echo(json.dumps(findings))
        return
    for key, value in findings.items():
        for line in wrap(printable(_in_words(value)), get_terminal_size().columns - 11):
            typer.echo(f"{key:10} {line}")
            key = ""


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return listing({name: it for name, it in value.items() if it not in (0, "not_started")})
    return "unknown" if value is None else str(value)


def _findings(path: Path, table: PacketTable | None) -> dict[str, object]:
    recording, world, seconds = trace_packets(path, table), WorldView(), 0.0
    kinds: Counter[str] = Counter()
    for seconds, packet in recording.packets:
        kinds[type(packet).__name__] += 1
        world.apply(packet, seconds)
    return {
        "version": recording.table.version,
        "seconds": round(seconds, 1),
        "character": world.me or None,
        "tile": list(world.tile) if world.me else None,
        "health": world.health,
        "coins": world.coins,
        "inventory": dict(world.bag.counts),
        "equipment": world.worn,
        "bank": world.bank,
        "xp": world.xp,
        "quests": {quest: record.status for quest, record in world.quests.items()},
        "packets": dict(kinds.most_common()),
        "skipped": recording.counts,
    }
