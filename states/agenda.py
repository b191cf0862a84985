"""What the agent is doing, was doing and will do."""

from collections import deque

from attrs import Factory, define

from states.goal import Origin, Pursuit


@define
class Agenda:
    stack: list[Pursuit] = Factory(list)
    """The current goal is last; under it lie those that it interrupted or serves."""
    order: Pursuit | None = None
    """A new order that has yet to replace the stack."""
    queue: deque[Pursuit] = Factory(deque)
    shelf: list[Pursuit] = Factory(list)
    """Orders that failed, to be tried again when their bench time is up."""
    plan: deque[str] = Factory(deque)
    """Ids of the offers that the chooser wants next."""
    previous: Pursuit | None = None

    @property
    def current(self) -> Pursuit | None:
        return self.stack[-1] if self.stack else None

    @property
    def main(self) -> Pursuit | None:
        """The ordered or chosen goal that the present work is for."""
        mains = (p for p in reversed(self.stack) if p.origin in (Origin.ORDER, Origin.CHOICE))
        return next(mains, None)

    @property
    def on_errand(self) -> bool:
        return any(pursuit.origin is Origin.ERRAND for pursuit in self.stack)

    def drop_choices(self) -> list[Pursuit]:
        """Forget what the agent chose for itself and has not begun."""
        dropped = [pursuit for pursuit in self.queue if pursuit.origin is Origin.CHOICE]
        self.queue = deque(pursuit for pursuit in self.queue if pursuit not in dropped)
        self.plan.clear()
        return dropped
