"""Which states and transitions some machines have been through."""

from typing import Generic

from hsm.callbacks import C
from hsm.chart import Chart
from hsm.plan import Step
from hsm.states import State
from hsm.text import printable
from hsm.transition import Transition


class Coverage(Generic[C]):
    """An observer. Give the same one to every machine of a test run."""

    def __init__(self, chart: Chart[C]) -> None:
        self.chart = chart
        self._states: set[State[C]] = set()
        self._transitions: set[Transition[C]] = set()

    def __call__(self, step: Step[C], event: object) -> None:
        self._states.update(step.exited, step.active)
        self._transitions.update(step.transitions)

    @property
    def missed_states(self) -> list[State[C]]:
        return [state for state in self.chart.states if state not in self._states]

    @property
    def missed_transitions(self) -> list[Transition[C]]:
        return [t for t in self.chart.transitions if t not in self._transitions]

    def __str__(self) -> str:
        lines = [
            f"{len(self._states)} of {len(self.chart.states)} states, "
            f"{len(self._transitions)} of {len(self.chart.transitions)} transitions",
            *(f"  {state.declared}: never entered {state}" for state in self.missed_states),
            *(f"  {t.declared}: never took {t}" for t in self.missed_transitions),
        ]
        return "\n".join(map(printable, lines))
