"""Walking."""

from collections.abc import Callable
from functools import cache
from math import floor, isfinite

from hyperscape.facts import RUN_TILES_PER_TICK, WALK_TILES_PER_TICK
from hyperscape.sim.agenda import ARRIVALS, INPUT, STEPS, Script, once
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Malformed, Request
from hyperscape.sim.terrain import Path, Tile, distance
from hyperscape.sim.wire import BLANK, FACING, HEIGHT, stencil

TILE = {"x": BLANK, "z": BLANK}
PLACE = {"id": BLANK, "tile": TILE, "worldPos": (BLANK, HEIGHT, BLANK)}
STEP = {**PLACE, "quaternion": FACING, "emote": BLANK, "tickNumber": BLANK, "moveSeq": BLANK}

_STEP = stencil("entityTileUpdate", **STEP)
_END = stencil("tileMovementEnd", **PLACE, moveSeq=BLANK, emote=BLANK)
_MAX_MOVE = 200
_KICK_STRIKES = 150
_APPROACH_TICKS = 20


class Kicked(Exception):
    """The anti-cheat has had enough of this player."""


@cache
def start_stencil(steps: int, **extra: object) -> Callable[..., bytes]:
    route = {"startTile": TILE, "path": [TILE] * steps, "running": BLANK, "destinationTile": TILE}
    return stencil("tileMovementStart", id=BLANK, **route, moveSeq=BLANK, emote=BLANK, **extra)


def request_move(player: Player, request: Request) -> None:
    """It waits for the next tick, where only the last one counts."""
    if not player.engaged:
        player.stop_fighting()
    try:
        run = request.optional("runMode", bool)
        cancel = request.optional("cancel", bool)
        goal = _goal(request)
    except Malformed as error:
        _strike(player, 5, str(error))
        return
    if goal is None and run is None and not cancel:
        _strike(player, 1, "a move to nowhere")
    elif goal and distance(player.tile, goal) > _MAX_MOVE:
        _strike(player, 15, f"a move of more than {_MAX_MOVE} tiles")
    else:
        player.begin("moving", once(lambda: _move(player, goal, bool(run), bool(cancel))), INPUT)


def _goal(request: Request) -> Tile | None:
    if "targetTile" in request.fields:
        point = request.nested("targetTile")
    elif target := request.optional("target", list):
        point = Request(dict(zip("xyz", target, strict=False)))
    else:
        return None
    x, z = point.number("x"), point.number("z")
    if not (isfinite(x) and isfinite(z)):
        raise Malformed("the target is not finite")
    return floor(x), floor(z)


def _strike(player: Player, points: int, reason: str) -> None:
    now = player.world.ticks.now
    player.strikes = max(0, player.strikes - (now - player.struck_at) / 10) + points
    player.struck_at = now
    player.violate("anti_cheat", reason)
    if player.strikes >= _KICK_STRIKES:
        raise Kicked


def _move(player: Player, goal: Tile | None, run: bool, cancel: bool) -> None:
    player.stop_gathering()
    player.stop("smelting")
    if cancel:
        player.stop("walking")
        player.show_changes(p=player.position, v=(0, 0, 0), e="idle")
    elif goal is None or goal == player.tile:
        player.running = run
        player.show_changes(e="run" if run else "walk")
    elif path := player.world.terrain.path_to(player.tile, goal):
        if player.engaged:
            player.stop_fighting()
            player.show(c=True, ct=None)
        walk(player, path, run=run, goal=goal)


def walk(
    player: Player, path: Path, *, run: bool, goal: Tile | None = None, arrival: str = "idle"
) -> None:
    """Replaces any walk in progress, which then never reports its end."""
    if not path:
        return
    player.move_seq += 1
    player.running = run
    steps = (coordinate for tile in path for coordinate in tile)
    route = *player.tile, *steps, run, *(goal or path[-1])
    frame = start_stencil(len(path))(player.id, *route, player.move_seq, "run" if run else "walk")
    player.world.wire.to_nearby(player.tile, frame)
    player.begin("walking", _walking(player, path, arrival), STEPS)


def _walking(player: Player, path: Path, arrival: str) -> Script:
    world, done = player.world, 0
    while True:
        done = min(
            len(path), done + (RUN_TILES_PER_TICK if player.running else WALK_TILES_PER_TICK)
        )
        x, z = tile = path[done - 1]
        player.tiles_walked += abs(x - player.tile[0]) + abs(z - player.tile[1])
        player.place(tile)
        if player.tiles_walked >= 100:
            player.tiles_walked -= 100
            player.gain_xp("agility", 50)
        place = player.id, x, z, x + 0.5, z + 0.5
        pace = "run" if player.running else "walk"
        world.wire.to_nearby(tile, _STEP(*place, pace, world.ticks.now, player.move_seq))
        if done == len(path):
            break
        yield 1
    player.emote = arrival
    world.wire.to_nearby(tile, _END(*place, player.move_seq, arrival))
    player.show_changes(p=player.position, v=(0, 0, 0), e=arrival)


def on_arrival(
    player: Player, errand: str, arrived: Callable[[], bool], action: Callable[[], None]
) -> None:
    """Gives up silently after 20 ticks. As on the real server, a later move does not cancel it."""

    def watch() -> Script:
        for _ in range(_APPROACH_TICKS):
            if arrived():
                action()
                return
            yield 1

    player.begin(errand, watch(), ARRIVALS)


def wants_to_run(player: Player, request: Request) -> bool:
    run = request.optional("runMode", bool)
    return player.running if run is None else run


HANDLERS = {"moveRequest": request_move}
