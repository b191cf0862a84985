"""Which states and transitions some machines have been through."""

from collections.abc import Iterable

from hsm.chart import Chart
from hsm.plan import Step
from hsm.states import State
from hsm.text import printable
from hsm.transition import Transition


class Coverage[C]:
    """An observer. Give the same one to every machine of a test run.

    It reports on the whole chart, or on some `states` and the transitions that leave them.
    """

    def __init__(self, chart: Chart[C], states: Iterable[State[C]] | None = None) -> None:
        self.chart = chart
        self.states = chart.states if states is None else tuple(states)
        self.transitions = tuple(t for state in self.states for t in state.transitions)
        self._states: set[State[C]] = set()
        self._transitions: set[Transition[C]] = set()

    def __call__(self, step: Step[C], event: object) -> None:
        self._states.update(step.exited, step.active)
        self._transitions.update(step.transitions)

    @property
    def missed_states(self) -> list[State[C]]:
        return [state for state in self.states if state not in self._states]

    @property
    def missed_transitions(self) -> list[Transition[C]]:
        return [t for t in self.transitions if t not in self._transitions]

    def __repr__(self) -> str:
        return f"<Coverage of {str(self).splitlines()[0]}>"

    def __str__(self) -> str:
        states, transitions = len(self.states), len(self.transitions)
        above = self.states[0].parent  # its path would begin nearly every name

        def name(missed: object) -> str:
            return str(missed).replace(f"{above}.", "") if above and above.path else str(missed)

        lines = [
            f"{states - len(self.missed_states)} of {states} states, "
            f"{transitions - len(self.missed_transitions)} of {transitions} transitions",
            *(f"  {state.declared}: never entered {name(state)}" for state in self.missed_states),
            *(f"  {t.declared}: never took {name(t)}" for t in self.missed_transitions),
        ]
        return "\n".join(map(printable, lines))
