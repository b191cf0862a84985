"""What mobs do: idle, wander, chase, go home and come back from the dead."""

from collections.abc import Callable

from hyperscape.facts import MOBS, TICK
from hyperscape.sim import agenda
from hyperscape.sim.agenda import Script
from hyperscape.sim.entities import Mob
from hyperscape.sim.layout import Site
from hyperscape.sim.movement import PLACE, STEP, start_stencil
from hyperscape.sim.player import Player
from hyperscape.sim.terrain import Tile, beside, distance, sides, sign
from hyperscape.sim.wire import BLANK, stencil
from hyperscape.sim.world import World

Strike = Callable[[Mob, Player], None]

_STARTS = {steps: start_stencil(steps, isMob=True, tilesPerTick=2) for steps in (1, 2)}
_STEP = stencil("entityTileUpdate", **STEP, isMob=True)
_END = stencil("tileMovementEnd", **PLACE, moveSeq=BLANK, isMob=True, emote="idle")
_SIGHT = 4


def spawn(world: World, site: Site, number: int, strike: Strike) -> None:
    kind = MOBS[site.kind]
    mob = Mob(
        id=f"default_goblin_{number}" if kind.id == "goblin" else f"gdd_{kind.id}_{number}",
        name=kind.id.title(),
        type="mob",
        tile=site.tile,
        kind=kind,
        health=kind.health,
        den=site.tile,
        home=site.tile,
        hostile=site.hostile,
    )
    world.entities[mob.id] = mob
    rouse(world, mob, strike)


def rouse(world: World, mob: Mob, strike: Strike) -> None:
    """Has the mob think again, since its health or its target changed."""
    if mob.life:
        mob.life.live = False
    mob.life = world.ticks.start(_living(world, mob, strike), agenda.MOBS)


def _living(world: World, mob: Mob, strike: Strike) -> Script:
    if not mob.health:
        yield mob.kind.respawn_ticks + world.dice.randint(0, 8)
        mob.tile = mob.home = _somewhere(world, mob.den, mob.kind.wander)
        mob.health = mob.kind.health
    while True:
        if mob.target:
            yield from _hunting(world, mob, mob.target, strike)
            mob.target = None
            _become(world, mob, "return")
            yield from _strolling(world, mob, mob.home)
        _become(world, mob, "idle")
        yield from _waiting(world, mob, int(world.dice.uniform(3, 8) / TICK) + 1)
        if not mob.target:
            _become(world, mob, "wander")
            yield 1
            yield from _strolling(world, mob, _somewhere(world, mob.home, mob.kind.wander))


def _become(world: World, mob: Mob, state: str) -> None:
    if mob.state != state:
        mob.state = state
        world.touch(mob)


def _somewhere(world: World, centre: Tile, radius: int) -> Tile:
    roll, width = world.dice.randrange, 2 * radius + 1
    tile = centre[0] - radius + roll(width), centre[1] - radius + roll(width)
    reachable = tile not in world.terrain.blocked and _open_line(world, centre, tile)
    return tile if reachable else centre


def _open_line(world: World, tile: Tile, goal: Tile) -> bool:
    """Keeps a penned mob in its pen. Only walls are worth the check."""
    while world.layout.walls and tile != goal:
        tile = tile[0] + sign(goal[0] - tile[0]), tile[1] + sign(goal[1] - tile[1])
        if tile in world.layout.walls:
            return False
    return True


def _waiting(world: World, mob: Mob, ticks: int) -> Script:
    if not mob.hostile:
        yield ticks
        return
    for _ in range(ticks):
        yield 1
        seen = [
            player
            for player in world.players.values()
            if distance(player.tile, mob.tile) <= _SIGHT and _is_prey(mob, player)
        ]
        if seen:
            mob.target = world.dice.choice(seen)
            return


def _is_prey(mob: Mob, player: Player) -> bool:
    within_leash = distance(player.tile, mob.home) <= mob.kind.leash + 1
    return within_leash and player.alive and player.present and not player.loading


def _hop(world: World, tile: Tile, goal: Tile) -> list[Tile]:
    """Up to two steps straight at the goal, pausing beside it. Mobs find no way round things."""
    can_step = world.terrain.can_step
    path: list[Tile] = []
    while tile != goal and len(path) < 2 and not (path and beside(tile, goal)):
        dx, dz = sign(goal[0] - tile[0]), sign(goal[1] - tile[1])
        if not can_step(tile, dx, dz):
            if dx and can_step(tile, dx, 0):
                dz = 0
            elif dz and can_step(tile, 0, dz):
                dx = 0
            else:
                break
        tile = tile[0] + dx, tile[1] + dz
        path.append(tile)
    return path


def _set_off(world: World, mob: Mob, path: list[Tile], goal: Tile) -> None:
    mob.move_seq += 1
    if world.wire.audience(mob.tile):
        steps = path[0] if len(path) == 1 else path[0] + path[1]
        frame = _STARTS[len(path)](mob.id, *mob.tile, *steps, False, *goal, mob.move_seq, "walk")
        world.wire.to_nearby(mob.tile, frame)


def _land(world: World, mob: Mob, tile: Tile) -> None:
    x, z = mob.tile = tile
    if world.wire.audience(tile):
        place = mob.id, x, z, x + 0.5, z + 0.5
        world.wire.to_nearby(tile, _STEP(*place, "walk", world.ticks.now, mob.move_seq))
        world.wire.to_nearby(tile, _END(*place, mob.move_seq))


def _strolling(world: World, mob: Mob, goal: Tile) -> Script:
    while path := _hop(world, mob.tile, goal):
        _set_off(world, mob, path, goal)
        yield 1
        _land(world, mob, path[-1])


def _hunting(world: World, mob: Mob, prey: Player, strike: Strike) -> Script:
    while _is_prey(mob, prey):
        if not beside(mob.tile, prey.tile):
            _become(world, mob, "chase")
            free = [side for side in sides(prey.tile) if side not in world.terrain.blocked]
            goal = min(free, key=lambda side: distance(side, mob.tile), default=mob.tile)
            if path := _hop(world, mob.tile, goal):
                _set_off(world, mob, path, goal)
                _land(world, mob, path[-1])
        if beside(mob.tile, prey.tile):
            _become(world, mob, "attack")
            if world.ticks.now >= mob.next_swing:
                mob.next_swing = world.ticks.now + mob.kind.fighter.weapon.speed
                strike(mob, prey)
        yield 1
