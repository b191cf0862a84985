"""What `hyperbot diagram` was asked to show, and what has changed in it since a revision."""

import attrs

from hsm.diagram import Change, Options, diff, outline
from hyperbot.chart_source import AGENT, SourceError, load, outline_at
from hyperbot.diagrams import OVERVIEW, View, by_name, fenced, section, views
from states.task import GoalMachine

_DIFF_SIGNS = {"added": "+", "removed": "-", "changed": "!"}


class Review:
    """`machine` is a diagram's name or `module:chart`. Raises SourceError if it cannot be had."""

    def __init__(self, machine: str | None, revision: str | None) -> None:
        name = machine or OVERVIEW
        reference = name if ":" in name else AGENT
        self._chart, state = load(reference)
        is_agent = state.name == "agent" and any(
            isinstance(each, GoalMachine) for each in state.subtree()
        )
        self._views = views(self._chart) if is_agent else {state.name: View(state)}
        if ":" not in name and name.lower() != OVERVIEW:
            self._views = {name.lower(): self._view_called(name.lower())}
        self.view = next(iter(self._views.values()))
        self._scope = state if len(self._views) > 1 else self.view.state
        self._earlier = None if revision is None else outline_at(revision, reference)

    def options(self, view: View) -> Options:
        """A view's options, with the changes marked."""
        return view.options | Options(since=self._earlier)

    def as_list(self) -> str:
        """The changes to the machine that was asked for, or to the whole chart, one a line."""
        lines = (f"{_DIFF_SIGNS[change.mark]} {change}\n" for change in self._changes())
        return "".join(lines) or "No state or transition has changed.\n"

    def as_markdown(self) -> str:
        """The list if there is a revision, the diagram, and the closest one to each change."""
        parts = [fenced("diff", self.as_list())] if self._earlier else []
        affected = {self._closest_view(change) for change in self._changes()}
        for name, view in self._views.items():
            if view is self.view or name in affected:
                parts.append(section(name, attrs.evolve(view, options=self.options(view))))
        return "\n".join(parts)

    def _view_called(self, name: str) -> View:
        if name in self._views:
            return self._views[name]
        if state := by_name(self._chart).get(name):
            return View(state)
        known = ", ".join(self._views)
        raise SourceError(f"no machine is called {name!r}; give MODULE:CHART, or: {known}")

    def _closest_view(self, change: Change) -> str | None:
        tops = {name: view.state.path for name, view in self._views.items()}
        around = (name for name, top in tops.items() if _is_within(change, top))
        return max(around, key=lambda name: len(tops[name]), default=None)

    def _changes(self) -> list[Change]:
        current, top = outline(self._chart), self._scope.path
        try:
            changes = diff(self._earlier or current, current)
        except ValueError as error:  # the revision's engine writes outlines in another format
            raise SourceError(f"the two revisions cannot be compared: {error}") from error
        return [change for change in changes if _is_within(change, top)]


def _is_within(change: Change, top: str) -> bool:
    return not top or f"{change.path}.".startswith(f"{top}.")
