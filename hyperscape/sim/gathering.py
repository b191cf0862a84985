"""Woodcutting, mining and fishing."""

from math import dist

from hyperscape import facts
from hyperscape.facts import ITEMS, RESOURCES, TICK, TOOLS, Resource, Tool
from hyperscape.sim import agenda, quests
from hyperscape.sim.agenda import Script
from hyperscape.sim.entities import Node
from hyperscape.sim.movement import on_arrival, walk, wants_to_run
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Request
from hyperscape.sim.terrain import Tile, beside, distance, sides
from hyperscape.sim.wire import FACING, centre, packet, vector
from hyperscape.sim.world import World

_EMOTES = {"woodcutting": "chopping", "mining": "mining", "fishing": "fishing"}

# The lake's other spots need tackle that the simulator does not sell.
_OTHER_SPOTS = {
    f"fishing_spot_{way}": Resource(
        f"fishing_spot_{way}", f"{name} Fishing Spot", "fishing", "net", level, fish, 0, 0
    )
    for way, name, level, fish in (
        ("bait", "Bait", 5, "raw_sardine"),
        ("fly", "Lure", 20, "raw_trout"),
        ("harpoon", "Harpoon", 35, "raw_tuna"),
        ("cage", "Cage", 40, "raw_lobster"),
    )
}


def plant(world: World, kind_id: str, tile: Tile) -> Node:
    kind = RESOURCES.get(kind_id) or _OTHER_SPOTS[kind_id]
    prefix = "fish" if kind.skill == "fishing" else kind.id.split("_")[0]
    x, z = (n + 1 if n >= 0 else n for n in tile)  # the centre, rounded away from zero
    node = Node(id=f"{prefix}_{x}_{z}", name=kind.name, type="resource", tile=tile, kind=kind)
    world.entities[node.id] = node
    return node


def stock_lake(world: World) -> None:
    water = world.layout.water()
    shore = [t for t in water if not world.terrain.blocked.issuperset(sides(t))]
    vacant = shore
    for kind in world.layout.spots:
        if vacant:
            spot = plant(world, kind, world.dice.choice(vacant))
            vacant = [tile for tile in vacant if dist(tile, spot.tile) >= 8]
            world.ticks.start(_roam(world, spot, shore), agenda.RESOURCES)


def _roam(world: World, spot: Node, shore: list[Tile]) -> Script:
    while True:
        yield world.dice.randrange(200, 400)
        old = spot.tile
        options = [tile for tile in shore if dist(tile, old) >= 5 and distance(tile, old) <= 15]
        spot.tile = world.dice.choice(options or [old])
        for angler in list(spot.workers):
            _say(angler, "The fishing spot has moved!", "info")
            angler.stop_gathering()
        places = {"oldPosition": vector(centre(old)), "newPosition": vector(spot.position)}
        world.wire.to_all(packet("fishingSpotMoved", resourceId=spot.id, **places))


def _say(player: Player, text: str, type_: str) -> None:
    player.world.announce(text)
    player.tell(text, type_)


def _tool(player: Player, kind: Resource) -> Tool | None:
    """The best one carried, usable or not."""
    if kind.id in _OTHER_SPOTS:
        return None
    me = player.character
    carried = (*(stack.item for stack in me.slots.values()), *me.equipment.values())
    tools = [TOOLS[item] for item in carried if item in TOOLS]
    if fitting := [tool for tool in tools if tool.kind == kind.tool]:
        return max(fitting, key=lambda tool: tool.tier)
    if kind.tool == "hatchet" and any(tool.kind == "pickaxe" for tool in tools):
        return Tool("pickaxe", "pickaxe")  # the server only looks for "axe" in the id
    return None


def approach(player: Player, node: Node, *, run: bool) -> None:
    player.stop("approaching a resource")
    terrain, kind = player.world.terrain, node.kind
    shore = terrain.nearest_free(node.tile) if kind.skill == "fishing" else None
    if not node.available or (kind.skill == "fishing" and shore is None):
        return

    def arrived() -> bool:
        return player.tile == shore if shore else beside(player.tile, node.tile)

    def start() -> None:
        if node.available:
            player.begin("turning", agenda.once(lambda: _turn(player)), agenda.RESOURCES)
            _start(player, node)

    if arrived():
        start()
        return
    able = _tool(player, kind) and player.character.level(kind.skill) >= kind.level
    start_tile = player.tile
    path = (
        terrain.path_to(start_tile, shore) if shore else terrain.path_beside(start_tile, node.tile)
    )
    walk(player, path, run=run, arrival=_EMOTES[kind.skill] if able else "idle")
    on_arrival(player, "approaching a resource", arrived, start)


def _turn(player: Player) -> None:
    player.show_changes(q=FACING)
    player.world.touch(player)


def _interact(player: Player, request: Request) -> None:
    if node := player.world.find(request.text("resourceId"), Node):
        approach(player, node, run=wants_to_run(player, request))


def _gather_in_place(player: Player, request: Request) -> None:
    if node := player.world.find(request.text("resourceId"), Node):
        _start(player, node)
    else:
        player.tell(f"Resource not found: {request.text('resourceId')}", "error")


def _start(player: Player, node: Node) -> None:
    now, kind, name = player.world.clock.now, node.kind, node.name.lower()
    if now - player.gather_started < TICK - 1e-6:
        return
    player.gather_started = now
    if player.node is node:
        return
    player.stop_gathering()
    tool, level = _tool(player, kind), player.character.level(kind.skill)
    if not node.available:
        what = node.resource_type.replace("mining_rock", "ore").replace("_", " ")
        player.tell(f"This {what} is depleted. Please wait for it to respawn.")
    elif not _in_reach(player, node):
        player.tell(f"Move closer to the {name}.")
    elif level < kind.level:
        _refuse(player, f"You need level {kind.level} {kind.skill} to use this resource.")
    elif tool is None:
        needed = "a small fishing net" if kind.tool == "net" else f"a {kind.tool}"
        needed = "other tackle" if kind.id in _OTHER_SPOTS else needed
        _refuse(player, f"You need {needed} to harvest the {name}.")
    elif level < tool.level:
        _refuse(player, f"You need level {tool.level} {kind.skill} to use this {tool.kind}.")
    else:
        _begin(player, node, tool)


def _in_reach(player: Player, node: Node) -> bool:
    if node.kind.skill == "fishing":
        return dist(player.tile, node.tile) <= facts.FISHING_RANGE
    return beside(player.tile, node.tile)


def _refuse(player: Player, reason: str) -> None:
    player.show_emote("idle")
    _say(player, reason, "error")


def _begin(player: Player, node: Node, tool: Tool) -> None:
    kind = node.kind
    if tool.kind != kind.tool:
        player.violate("unfair", "cutting a tree with a pickaxe")
    player.node = node
    node.workers[player] = None
    player.show_emote(_EMOTES[kind.skill])
    swung = "axe" if kind.tool == "hatchet" else kind.tool
    text = f"You swing your {swung} at the {node.name.lower()}."
    text = "You attempt to catch some fish." if kind.skill == "fishing" else text
    _say(player, text, "info")
    player.world.wire.to_all(packet("showToast", playerId=player.id, message=text, type="info"))
    player.begin("gathering", _gathering(player, node, tool), agenda.RESOURCES, after=1)


def _gathering(player: Player, node: Node, tool: Tool) -> Script:
    kind, stand = node.kind, player.tile
    chance = facts.gather_chance(kind, player.character.level(kind.skill), tool)
    miss = f"You fail to gather from the {node.name.lower()}."
    while player.tile == stand and node.available:
        if not player.character.free_slots:
            # The server names the first of its possible yields, whatever our level.
            goods = ITEMS["raw_anchovies" if kind.skill == "fishing" else kind.item].name.lower()
            player.tell(f"Your inventory is too full to hold any more {goods}.", "warning")
            break
        if player.world.dice.random() < chance:
            _harvest(player, node)
        else:
            player.tell(miss)
        yield facts.roll_ticks(kind, tool)
    player.stop_gathering()


def _harvest(player: Player, node: Node) -> None:
    world, kind = player.world, node.kind
    item, xp = kind.item, kind.xp
    anchovies = facts.anchovy_share(player.character.level("fishing"))
    if kind.skill == "fishing" and world.dice.random() < anchovies:
        item, xp = "raw_anchovies", facts.ANCHOVY_XP
    player.give(item)
    quests.count(player, "gather", item)
    player.gain_xp(kind.skill, xp)
    world.announce(f"You receive 1x {ITEMS[item].name}.")
    player.tell(f"You get some {ITEMS[item].name.lower()}. (+{xp:g} {kind.skill} XP)", "success")
    if kind.lifetime_ticks and node.wear is None:
        node.wear = 0
        world.ticks.start(_wearing(node), agenda.RESOURCES)
    worn_out = node.wear is not None and node.wear >= kind.lifetime_ticks
    if worn_out or world.dice.random() < kind.depletion:
        deplete(world, node)


def _wearing(tree: Node) -> Script:
    """A timed tree wears while anyone cuts it, and otherwise recovers as fast."""
    while tree.wear is not None:
        wear = min(tree.kind.lifetime_ticks, tree.wear + (1 if tree.workers else -1))
        tree.wear = wear if wear > 0 else None
        yield 1


def deplete(world: World, node: Node) -> None:
    node.available, node.looks_depleted, node.wear = False, True, None
    which = {"resourceId": node.id, "position": vector(node.position)}
    world.wire.to_all(packet("resourceDepleted", **which))
    world.announce(f"The {node.name.lower()} is depleted.")
    world.wire.to_all(packet("resourceDepleted", **which, depleted=True))
    world.touch(node)
    for worker in list(node.workers):
        worker.stop_gathering()

    def look_whole() -> None:
        node.looks_depleted = False
        world.touch(node)

    def respawn() -> None:
        node.available = True
        world.wire.to_all(packet("resourceRespawned", **which))
        world.wire.to_all(packet("resourceRespawned", **which, depleted=False))

    world.ticks.later(node.listed_respawn_ticks, look_whole, agenda.RESOURCES)
    world.ticks.later(node.kind.respawn_ticks, respawn, agenda.RESOURCES)


HANDLERS = {"resourceInteract": _interact, "resourceGather": _gather_in_place}
