"""What a bot is doing at one moment."""

from attrs import frozen

from hyperscape.tiles import Tile
from machines import Agent
from states import Goal, LastAction


@frozen(kw_only=True)
class Status:
    state: str
    """Such as `banking.session.depositing` or `offline.backing_off`."""
    online: bool
    paused: bool
    locked: bool
    moving: bool
    last_action: LastAction
    goal: Goal | None
    progress: tuple[int, int | None] | None
    """How much of the goal is done, and of how much."""
    previous_goal: Goal | None
    """The goal that the current one interrupted, or else the last to end."""
    queue: tuple[Goal, ...]
    tile: Tile
    health: int
    levels: dict[str, int]
    inventory: dict[str, int]
    bank: dict[str, int] | None
    """As last seen; None until then."""

    @classmethod
    def of(cls, agent: Agent) -> Status:
        world, agenda = agent.mind.world, agent.mind.agenda
        current, previous = agent.goal, agent.previous_goal
        return cls(
            state=agent.state,
            online=agent.online,
            paused=agent.paused,
            locked=agent.locked,
            moving=agent.moving,
            last_action=agent.last_action,
            goal=current.goal if current else None,
            progress=current.progress(world) if current else None,
            previous_goal=previous.goal if previous else None,
            queue=tuple(pursuit.goal for pursuit in (agenda.order, *agenda.queue) if pursuit),
            tile=world.tile,
            health=world.health,
            levels={skill: world.level(skill) for skill in world.xp},
            inventory=dict(world.bag.counts),
            bank=None if world.bank is None else dict(world.bank),
        )
