"""How the agent's chart is drawn."""

from hsm.diagram import Style
from states.deciding import CONSULTS_MODEL
from states.task import LOCKED

STYLES = {
    CONSULTS_MODEL: Style(fill="#ede9fe", stroke="#7c3aed"),
    LOCKED: Style(fill="#fef3c7", stroke="#d97706"),
}
"""The colour of each tag. What is folded is declared in the chart, with `fold=True`."""
