"""The diagrams of the agent's chart: what each one shows and folds, and the page of them all."""

import hashlib
from collections.abc import Collection
from itertools import starmap
from pathlib import Path
from typing import Any, Unpack

import attrs

from hsm import Chart, State
from hsm.diagram import Options, Style, guard_table, to_dot, to_mermaid, to_svg
from hsm.text import for_markdown
from states.deciding import CONSULTS_MODEL
from states.task import LOCKED, GoalMachine

STYLES = {
    CONSULTS_MODEL: Style(fill="#ede9fe", stroke="#7c3aed"),
    LOCKED: Style(fill="#fef3c7", stroke="#d97706"),
}
"""The colour of each tag."""

BOOKKEEPING = frozenset(
    {
        "GoalChanged",
        "count_try",
        "fail_goal",
        "finish_goal",
        "give_up",
        "record_decision",
        "record_result",
        "reset_tries",
    }
)
"""Actions and events that nearly every machine has. `--diff` still lists a change to them."""

OVERVIEW = "overview"

_PLAIN = Options(styles=STYLES, omit=BOOKKEEPING)
_OVERVIEW_CAPTION = (
    "What the character does. `choosing` leads to a goal's machine, and interrupts lead back. "
    "[agent](#agent) shows what runs beside it."
)

# After the goals, in the page's order. Each is drawn from the outermost state of that name.
_OTHER_MACHINES = {
    "deciding": "The only way to the model. The rules answer whenever it is absent, late or wrong.",
    "pace": "A tick every 10 s, or after a trigger three that are 2 s apart.",
    "connection": "Gets into the world, and back into it after any close that we did not ask for.",
    "trying": "One attempt to log in and enter the world.",
    "choosing": "The short-circuit guards. The first that holds wins, and the model comes last.",
    "agent": "The regions that run side by side. The operator's pause outlasts a lost connection.",
    "vitals": "Eats when hurt, whatever else is going on.",
    "arriving": "Waits for the server to say what the character has.",
    "recovering": "Walks back to the gravestone and empties it.",
    "dead": "Waits to respawn, and finds out where.",
    "walking": "Every journey, `travelling` and `fleeing` too, is this series of legs.",
    "gathering": "Works one resource until it is used up.",
    "processing": "Makes one batch from what is in the bag.",
    "looting": "Picks up whatever is worth having around a spot. `gleaning` is the same machine.",
    "accepting": "Every request, from `reading` to `arming`, ends on its effect or is sent again.",
}

_NOTICE = "Generated from the chart by `hyperbot diagram --update`. Do not edit."
_STAMP = "<!-- drawn from DOT "
_INTRODUCTION = f"""\
# Diagrams

{_NOTICE}

| Sign | Meaning |
|---|---|
| `Event [guard] / action` | A transition. Without an event, it fires as soon as its guard holds. |
| `1.`, `2.` | The order in which transitions that compete are tried. |
| `after 3 s since Event` | A deadline, which that event restarts. |
| `↻ Event` inside a state | The state is left and entered again. Without `↻`, it just stays. |
| `done`, `failed`, `finished` | It has reached that final state, or (`finished`) any of them. |
| `inner: Event` | A transition of the state `inner`, which is folded away. |
| Amber, «locked» | The state holds the action lock. |
| Violet, «model» | The state calls the model. |
| Thick or double border | A final state. |
| `name …` | A folded machine. `hyperbot diagram name` opens it. |
| Dashed box | A parallel region, a state that is drawn elsewhere, or any state of its parent. |
"""


@attrs.frozen
class View:
    """One diagram: `to_mermaid(view.state, **view.options)` draws it, as do its kin."""

    state: State[Any]
    caption: str = ""
    options: Options = attrs.field(factory=_PLAIN.copy)


def views(chart: Chart[Any]) -> dict[str, View]:
    """The diagrams of an agent's chart, by name. Goal machines of your own get one each."""
    named = by_name(chart)
    found = {OVERVIEW: _view(named["activity"], _OVERVIEW_CAPTION, ["arriving"], actions=False)}
    for goal in chart.states:
        if isinstance(goal, GoalMachine):
            found[goal.name] = _view(goal, for_markdown(goal.doc or ""), _OTHER_MACHINES)
    for name, caption in _OTHER_MACHINES.items():
        found[name] = _view(named[name], caption, _OTHER_MACHINES)
    found["connection"] = _view(
        named["connection"],
        _OTHER_MACHINES["connection"],
        ["trying", "online"],
        actions=False,
        inline=[named["offline"]],
    )
    found["agent"] = _view(chart.root, _OTHER_MACHINES["agent"], ["pace", "vitals", "activity"])
    return found


def by_name(chart: Chart[Any]) -> dict[str, State[Any]]:
    """The outermost state of each name, and of those the first."""
    outside_in = sorted(chart.states, key=lambda state: len(list(state.lineage())))
    return {state.name: state for state in reversed(outside_in)}


def _view(
    top: State[Any], caption: str, folded: Collection[str], /, **more: Unpack[Options]
) -> View:
    fold = [state for state in top.subtree() if state.name in folded]
    return View(top, caption, _PLAIN | Options(fold=fold) | more)


def page(chart: Chart[Any]) -> str:
    """Every diagram, with the table of its guards, as Markdown."""
    found = views(chart)
    contents = " · ".join(f"[{name}](#{name})" for name in found) + "\n"
    return "\n".join([_INTRODUCTION, contents, *starmap(section, found.items())])


def section(name: str, view: View) -> str:
    """A heading, the diagram and the table of its guards, as Markdown."""
    parts = [
        f"## {for_markdown(name)}\n",
        view.caption and f"{view.caption}\n",
        fenced("mermaid", to_mermaid(view.state, **view.options)),
        guard_table(view.state, **view.options),
    ]
    return "\n".join(filter(None, parts))


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text}```\n"


def stale_files(chart: Chart[Any], folder: Path) -> list[Path]:
    """The generated files in `folder` that are missing, or that show some other chart."""
    readme, picture = folder / "README.md", folder / "overview.svg"
    is_fresh = {
        readme: _text_of(readme) == page(chart),
        picture: _text_of(picture).endswith(_stamp(chart)),
    }
    return [path for path, fresh in is_fresh.items() if not fresh]


def update(chart: Chart[Any], folder: Path) -> list[Path]:
    """Rewrites the stale files in `folder`, and says which they were. Spares anyone else's."""
    stale, overview = stale_files(chart, folder), views(chart)[OVERVIEW]
    for path in stale:
        if (text := _text_of(path)) and _NOTICE not in text and _STAMP not in text:
            raise FileExistsError(f"{path} was not generated by this command; move it away first")
    folder.mkdir(exist_ok=True)
    for path in stale:
        is_svg = path.suffix == ".svg"
        text = to_svg(overview.state, **overview.options) + _stamp(chart) if is_svg else page(chart)
        path.write_bytes(text.encode())
    return stale


def _stamp(chart: Chart[Any]) -> str:
    """An SVG's layout depends on the machine's fonts, so it is judged by the DOT behind it."""
    overview = views(chart)[OVERVIEW]
    source = to_dot(overview.state, **overview.options)
    return f"{_STAMP}{hashlib.sha256(source.encode()).hexdigest()} -->\n"


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
