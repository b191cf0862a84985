"""Asking the server for something, which it may ignore without a word."""

from collections.abc import Callable
from typing import Any

from states.mind import Mind
from states.task import LOCKED, Action, Guard, Task, blame
from states.tries import count_try, reset_tries, tries_left

PATIENCE = 3.0


def request(
    name: str,
    *,
    send: Action,
    reply: type | tuple[type, ...],
    about: Callable[[Mind, Any], bool] | None = None,
    until: Guard | None = None,
    patience: float = PATIENCE,
) -> Task:
    """Send, and end on the effect: a `reply` at which `until` holds. Silence means a retry.

    `about` tells our reply from a late one to an earlier request.
    """
    effect = tuple(guard for guard in (about, until) if guard)
    asking = Task(name, enter=reset_tries(name), tags={LOCKED}, fold=True)
    waiting = asking.state("waiting", enter=(count_try(name), send))

    waiting.on(reply, when=effect, to=asking.done)
    if until is not None:
        waiting.after(patience, when=until, to=asking.done)
    waiting.after(patience, when=tries_left(name), to=waiting)
    waiting.after(patience, do=blame(f"no answer while {name.replace('_', ' ')}"), to=asking.failed)
    return asking
