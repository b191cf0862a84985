"""What `hyperbot check` asks of a chart, beyond the checker's general rules."""

from hsm.check import has_deadline, never_entered_while
from states.deciding import CONSULTS_MODEL
from states.task import LOCKED

RULES = (has_deadline(LOCKED), never_entered_while(CONSULTS_MODEL, LOCKED))
"""Pass these to `hsm.check.check`. They hold the promises L3 and L2 without running anything."""
