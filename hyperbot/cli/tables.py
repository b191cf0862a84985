"""The summary of a run, for people."""

from collections.abc import Iterator

from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from hsm.text import printable
from hyperbot.summary import Summary
from hyperbot.text import clock_face, counted, listing, wrap

WIDTH = 100
_LABEL_WIDTH = 15


def show_summary(summary: Summary) -> None:
    console, bots = Console(highlight=False), summary["bots"]
    console.width = min(console.width, WIDTH) if console.is_terminal else WIDTH
    who = bots[0]["name"] if len(bots) == 1 else f"{len(bots)} bots"
    title = f"\n{who} played {clock_face(summary['seconds'])}"
    if "seed" in summary:
        title += f" on the simulator, seed {summary['seed']}, in {summary['wall_seconds']} s"
    console.print(Text(title, "bold"))
    for table in (_states(summary), _skills(summary), _roll_call(bots)):
        if table.rows:
            console.print("", table)
    console.print()
    for label, value in _rows(summary):
        for line in wrap(printable(value), console.width - _LABEL_WIDTH):
            console.print(Text.assemble((label.ljust(_LABEL_WIDTH), "dim"), line))
            label = ""


def _table(subject: str, *figures: str) -> Table:
    columns = (Column(figure, justify="right") for figure in figures)
    first = Column(subject, min_width=_LABEL_WIDTH - 2)
    return Table(first, *columns, box=None, pad_edge=False, header_style="dim")


def _states(summary: Summary) -> Table:
    table, spent = _table("State", "Time", "Share", ""), summary["state_seconds"]
    total = sum(spent.values())
    for state in sorted(spent, key=spent.get, reverse=True):
        if spent[state] >= 0.5:
            bar = ProgressBar(total, spent[state], 30, complete_style="cyan", finished_style="cyan")
            table.add_row(state, clock_face(spent[state]), f"{spent[state] / total:.0%}", bar)
    return table


def _skills(summary: Summary) -> Table:
    table, xp, levels = _table("Skill", "XP", "An hour"), summary["xp"], summary.get("levels")
    if levels:
        table.add_column("Level", justify="right")
    for skill in sorted(xp, key=xp.get, reverse=True):
        rate = xp[skill] / summary["xp_total"] * summary["xp_per_hour"]
        level = [str(levels.get(skill, ""))] if levels else []
        table.add_row(Text(skill), f"{xp[skill]:,}", f"{rate:,.0f}", *level)
    if xp:
        table.add_row(
            "all", f"{summary['xp_total']:,}", f"{summary['xp_per_hour']:,}", style="bold"
        )
    return table


def _roll_call(bots: list[Summary]) -> Table:
    table = _table("Bot", "XP", "Bank trips", "Deaths", "Restarts")
    table.add_column("At the end")
    for bot in bots if len(bots) > 1 else ():
        shelved = [f"{goal} shelved: {reason}" for goal, reason in bot["shelved"].items()]
        ending = "; ".join([bot["gave_up"] or bot["goal"] or bot["state"], *shelved])
        figures = (f"{bot[key]:,}" for key in ("xp_total", "bank_trips", "deaths", "restarts"))
        table.add_row(Text(bot["name"]), *figures, Text(printable(ending)))
    return table


def _rows(summary: Summary) -> Iterator[tuple[str, str]]:
    yield "Bank trips", f"{summary['bank_trips']:,}"
    yield "Decisions", ", ".join(f"{n:,} by {by}" for by, n in summary["decisions"].items())
    yield "Guards", listing(summary["guards"])
    if summary["model_calls"]:
        usage = f"{counted(summary['model_calls'], 'call')}, {summary['model_tokens']:,} tokens"
        yield "Model", f"{usage}, {summary['model_latency_seconds']} s a call"
    if len(summary["bots"]) == 1:
        yield from _character_rows(summary)
    mishaps = (counted(summary[f"{noun}s"], noun) for noun in ("login", "restart", "death"))
    yield "Steadiness", ", ".join(mishaps)
    yield "", f"at most {summary['longest_without_progress_seconds']} s without progress"
    for label in ("Skipped", "Violations"):
        if summary.get(label.lower()):
            yield label, listing(summary[label.lower()])
    if "not_started" in summary:
        yield "Not started", ", ".join(summary["not_started"])


def _character_rows(summary: Summary) -> Iterator[tuple[str, str]]:
    tools = summary["seconds_to_all_tools"]
    yield "All tools", "not yet" if tools is None else f"{tools} s after entering the world"
    for label, wanted in (("Quests done", True), ("Quests begun", False)):
        yield (
            label,
            ", ".join(
                quest
                for quest, status in summary["quests"].items()
                if status != "not_started" and (status == "completed") == wanted
            ),
        )
    for goal, reason in summary["shelved"].items():
        yield "Shelved", f"{goal}: {reason}"
    yield "Inventory", listing(summary["inventory"])
    yield "Bank", "unknown" if summary["bank"] is None else listing(summary["bank"])
