"""The data that guards read and actions write. Control state lives in the chart alone."""

import math
from collections import Counter, deque
from random import Random

from attrs import Factory, define, field, frozen

from hyperscape import requests
from hyperscape.facts import Recipe, Resource
from hyperscape.requests import Request
from hyperscape.tiles import Tile
from hyperscape.view import WorldView
from states.agenda import Agenda
from states.bench import Bench
from states.goal import Goal, Offer, Pursuit
from states.messages import Ask, CancelAsk, Connect, Disconnect, Question, Report, Trouble
from states.settings import Settings

Command = Request | Connect | Disconnect | Ask | CancelAsk | Report

_REPLACES_A_WALK = (requests.Walk, requests.Stop, requests.Harvest, requests.Attack, requests.Cook)


@frozen
class Destination:
    tile: Tile
    reach: int = 1
    """How many steps away still counts as there."""


@define
class Trip:
    destination: Destination | None = None
    waypoint: Tile | None = None
    closest: float = math.inf
    setbacks: int = 0


@frozen
class Prospect:
    """A resource worth going to. Without an `entity`, we only know of its place."""

    resource: Resource
    tile: Tile
    entity: str | None
    wait: float
    xp_per_second: float
    rivals: int = 0
    """The other players who stand beside it."""

    def __str__(self) -> str:
        return self.entity or f"{self.resource.id} at {self.tile}"


@frozen
class Batch:
    """One request's worth of processing. It is over when only `spare` sets of inputs are left."""

    recipe: Recipe
    spare: int


@define
class Pace:
    next_tick: float = 0.0
    fast_left: int = 0
    ticks: int = 0


@define
class Call:
    """One question put to the chooser."""

    time: float
    question: Question
    tokens: int = 0


@frozen
class LastAction:
    name: str = "none"
    result: str = "none"


@define(eq=False)
class Mind:
    settings: Settings = Factory(Settings)
    world: WorldView = Factory(WorldView)
    agenda: Agenda = Factory(Agenda)
    bench: Bench = Factory(Bench)
    dice: Random = field()
    now: float = 0.0
    outbox: list[Command] = Factory(list)

    pace: Pace = Factory(Pace)
    trip: Trip = Factory(Trip)
    prospect: Prospect | None = None
    batch: Batch | None = None
    target: str = ""
    """The id of the mob being fought, or of the item being picked up."""
    tries: Counter[str] = Factory(Counter)
    last_action: LastAction = LastAction()
    problem: str = ""
    """Why the task that last failed did so."""
    visited: set[Tile] = Factory(set)
    """The survey points that exploration has been to."""

    logins: int = 0
    offers: tuple[Offer, ...] = ()
    decided_at_tick: int = -1
    questions: int = 0
    calls: deque[Call] = Factory(deque)
    """Those of the last hour."""

    @dice.default
    def _seeded(self) -> Random:
        return Random(f"{self.settings.seed} {self.settings.name}")

    @property
    def pursuit(self) -> Pursuit:
        """The current goal, for use inside its machine."""
        return self.agenda.stack[-1]

    def goal[G: Goal](self, goal_type: type[G]) -> G:
        """The current goal, which a machine knows to be of its own type."""
        goal = self.pursuit.goal
        assert isinstance(goal, goal_type)
        return goal

    def send(self, command: Command) -> None:
        if isinstance(command, _REPLACES_A_WALK):
            # The server runs a stop on its next tick, where it would kill what came after it.
            self.outbox[:] = [sent for sent in self.outbox if sent != requests.Stop()]
        if isinstance(command, Request):
            self.world.note(command)
        self.outbox.append(command)

    def is_benched(self, what: str) -> bool:
        return self.bench.holds(what, self.now)

    def set_aside(self, what: str, seconds: float, reason: str) -> None:
        seconds = self.bench.add(what, self.now, seconds, reason)
        self.send(Trouble(f"{what} is set aside for {seconds:.0f} s: {reason}"))
