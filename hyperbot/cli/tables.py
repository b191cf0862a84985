"""The summary of a run, for people."""

from collections.abc import Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from hsm.text import printable
from hyperbot.summary import Summary
from hyperbot.text import clock_face, listing


def show_summary(summary: Summary) -> None:
    console, bots = Console(highlight=False), summary["bots"]
    if not console.is_terminal:
        console.width = 100
    who = bots[0]["name"] if len(bots) == 1 else f"{len(bots)} bots"
    title = f"\n{who} played {clock_face(summary['seconds'])}"
    if "seed" in summary:
        title += f" on the simulator, seed {summary['seed']}, in {summary['wall_seconds']} s"
    console.print(Text(title, "bold"))
    width = max(len(label) for label, _ in _rows(summary)) + 2
    for label, value in _rows(summary):
        for line in Text(printable(value)).wrap(console, max(20, console.width - width)):
            line.rstrip()
            console.print(Text.assemble((f"{label:{width}}", "dim"), line))
            label = ""
    if len(bots) > 1:
        console.print()
        console.print(_roll_call(bots))


def _rows(summary: Summary) -> Iterator[tuple[str, str]]:
    spent = sorted(summary["state_seconds"].items(), key=lambda pair: -pair[1])
    total = sum(seconds for _, seconds in spent)
    shares = {name: f"{clock_face(s)} ({s / total:.0%})" for name, s in spent if s >= 0.5}
    yield "Time", listing(shares)
    yield (
        "XP",
        f"{summary['xp_total']:,} ({summary['xp_per_hour']:,} an hour): " + listing(summary["xp"]),
    )
    yield "Bank trips", str(summary["bank_trips"])
    yield "Decisions", ", ".join(f"{n} by {by}" for by, n in summary["decisions"].items())
    yield "Guards", listing(summary["guards"])
    if summary["model_calls"]:
        latency = summary.get("model_latency_seconds")
        usage = f"{summary['model_calls']} calls, {summary['model_tokens']:,} tokens"
        yield "Model", usage if latency is None else f"{usage}, {latency} s a call"
    if len(summary["bots"]) == 1:
        yield from _character_rows(summary)
    yield "Deaths", str(summary["deaths"])
    yield "Longest stall", f"{summary['longest_without_progress_seconds']} s without progress"
    yield "Logins", f"{summary['logins']}, with {summary['restarts']} restarts"
    yield "Skipped", listing(summary["skipped"])
    if "violations" in summary:
        yield "Violations", listing(summary["violations"])
    if "not_started" in summary:
        yield "Not started", ", ".join(summary["not_started"])


def _character_rows(summary: Summary) -> Iterator[tuple[str, str]]:
    yield "Levels", listing({skill: n for skill, n in summary["levels"].items() if n > 1})
    yield (
        "Quests",
        listing({q: status.replace("_", " ") for q, status in summary["quests"].items()}),
    )
    tools = summary["seconds_to_all_tools"]
    yield "All tools", "not yet" if tools is None else f"after {tools} s"
    for goal, reason in summary["shelved"].items():
        yield "Shelved", f"{goal}: {reason}"
    yield "Inventory", listing(summary["inventory"])
    yield "Bank", "not seen" if summary["bank"] is None else listing(summary["bank"])


def _roll_call(bots: list[Summary]) -> Table:
    table = Table("Bot", "XP", "Bank trips", "Deaths", "Restarts", "At the end", box=None)
    for column in table.columns[1:-1]:
        column.justify = "right"
    for bot in bots:
        shelved = [f"{goal} shelved: {reason}" for goal, reason in bot["shelved"].items()]
        ending = "; ".join([bot["gave_up"] or bot["goal"] or bot["state"], *shelved])
        figures = (f"{bot[key]:,}" for key in ("xp_total", "bank_trips", "deaths", "restarts"))
        table.add_row(Text(bot["name"]), *figures, Text(printable(ending)))
    return table
