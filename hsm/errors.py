"""What can go wrong, and where in the user's source it was declared."""

import sys
from types import FrameType

import attrs


@attrs.frozen
class Location:
    """The line that declared a state or a transition."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def declaring_line(constructed: object = None) -> Location:
    """The nearest caller outside this package and outside `constructed`'s own constructors."""

    def is_plumbing(frame: FrameType) -> bool:
        code = frame.f_code
        # `State[Context](...)` calls through typing's alias.
        if frame.f_globals.get("__name__") in ("hsm.states", "typing"):
            return True
        return code.co_name == "__init__" and frame.f_locals.get("self", frame) is constructed

    frame = sys._getframe(1)
    while is_plumbing(frame) and frame.f_back:
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno)


class ChartError(ValueError):
    """A chart is malformed. The message names the state and the line that declared it."""


class LoopError(RuntimeError):
    """A machine kept moving without any input. The message names the loop."""


class RestoreError(ValueError):
    """Saved data does not describe a machine of this chart."""
