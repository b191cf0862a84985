"""How an agent behaves. Times are in seconds."""

from attrs import field, frozen, validators

ANSWER_MARGIN = 5.0
"""Seconds that the agent waits beyond the model's deadline, so that the chooser can say why."""

_positive = validators.gt(0.0)


@frozen(kw_only=True)
class Settings:
    name: str = "Hyperbot"
    character: str | None = None
    """The id of the character to play. Without it, one is found by name, or made."""
    seed: int = 0
    autonomy: bool = True
    """Whether it picks goals of its own when it has no orders."""
    tick: float = field(default=10.0, validator=_positive)
    fast_tick: float = field(default=2.0, validator=_positive)
    patient: bool = False
    """Keep trying even if the first login never succeeds. Later ones are always retried."""

    has_chooser: bool = False
    """Whether anything answers `Ask`. If not, the rules choose."""
    directive: str = ""
    answer_timeout: float = field(default=30.0, validator=_positive)
    calls_per_hour: int | None = 12
    tokens_per_hour: int | None = 12_000
