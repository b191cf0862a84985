"""Statecharts with SCXML's semantics: typed, fast, and free of I/O and clocks.

`hsm.diagram` draws a chart, `hsm.check` examines it, and `hsm.testing` helps to test it.
"""

from hsm.callbacks import Action, Actions, Guard, Guards, active, tagged
from hsm.chart import Chart
from hsm.errors import ChartError, Location, LoopError, RestoreError
from hsm.machine import Machine, Observer
from hsm.plan import Answer, Step
from hsm.states import Final, History, Parallel, State, StateOptions
from hsm.transition import Done, Timer, Transition

__all__ = [
    "Action",
    "Actions",
    "Answer",
    "Chart",
    "ChartError",
    "Done",
    "Final",
    "Guard",
    "Guards",
    "History",
    "Location",
    "LoopError",
    "Machine",
    "Observer",
    "Parallel",
    "RestoreError",
    "State",
    "StateOptions",
    "Step",
    "Timer",
    "Transition",
    "active",
    "tagged",
]
