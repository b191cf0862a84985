"""Fills a new world from its layout."""

from collections import Counter

from hyperscape.facts import MOBS, QUESTS, RESOURCES
from hyperscape.sim import combat, gathering, mobs
from hyperscape.sim.accounts import Character, Stack
from hyperscape.sim.agenda import UPKEEP, Script
from hyperscape.sim.entities import Fixture, Mob, Node
from hyperscape.sim.layout import NPCS, SPAWN, STATIONS, Site
from hyperscape.sim.player import Player
from hyperscape.sim.terrain import distance
from hyperscape.sim.wire import vector
from hyperscape.sim.world import World

WorldMap = dict[str, list[dict[str, object]]]


def populate(world: World) -> WorldMap:
    """Gives the world map, whose ids are not those of the entities."""
    atlas: WorldMap = {key: [] for key in ("towns", "pois", "resources", "stations", "npcs")}
    numbers: Counter[str] = Counter()
    for site in world.layout.sites:
        kind, (x, z) = site.kind, site.tile
        numbers[kind] += 1
        place = {"position": vector((x, 0, z)), "areaId": "central_haven"}
        if kind in MOBS:
            mobs.spawn(world, site, numbers[kind], combat.strike)
        elif kind in NPCS:
            _hire(world, site, numbers[kind])
            atlas["npcs"].append({"id": kind, "type": NPCS[kind][1], **place})
        elif kind in STATIONS:
            name = f"{kind}_spawn" if numbers[kind] == 1 else f"{kind}_{numbers[kind]}"
            world.add(
                Fixture(
                    id=f"station_{name}", name=STATIONS[kind], type=kind, tile=(x, z), kind=kind
                )
            )
            atlas["stations"].append({"id": name, "type": kind, **place})
        else:
            node = gathering.plant(world, kind, site.tile)
            if site.mapped and node.kind.skill != "fishing":
                family = "tree" if node.kind.skill == "woodcutting" else "ore"
                atlas["resources"].append({"type": family, "resourceId": kind, **place})
    gathering.stock_lake(world)
    world.ticks.start(combat.regenerate(world), UPKEEP)
    return atlas


def _hire(world: World, site: Site, number: int) -> None:
    name, role, services = NPCS[site.kind]
    extra: dict[str, object] = {"npcType": role, "npcId": site.kind, "services": services}
    if offered := [quest.id for quest in QUESTS.values() if quest.giver == site.kind]:
        extra["questIds"] = offered
    npc_id = f"npc_{site.kind}_{world.wall_time + number}"  # so it changes at every start
    world.add(
        Fixture(id=npc_id, name=name, type="npc", tile=site.tile, kind=site.kind, extra=extra)
    )


def add_competitors(world: World) -> None:
    for number in (1, 2, 3):
        character = Character(f"competitor{number}", f"Competitor {number}")
        rival = Player.of(character, world, character.id, link=None)
        rival.loading = False
        world.players[rival.id] = rival
        world.add(rival)
        world.ticks.start(_competing(rival), UPKEEP)


def _competing(rival: Player) -> Script:
    """Spells of work at something that a new character wants too, with rests between."""
    world, me = rival.world, rival.character
    prizes: list[Node | Mob] = [
        *(node for node in world.every(Node) if node.kind.level == 1 and node.kind.id in RESOURCES),
        *(mob for mob in world.every(Mob) if not mob.hostile),
    ]
    prizes = [prize for prize in prizes if distance(prize.tile, SPAWN) <= 40]
    while prizes:
        yield world.dice.randint(20, 200)
        prize = world.dice.choice(prizes)
        if rival.alive:
            me.slots = {0: Stack("bronze_hatchet"), 1: Stack("bronze_pickaxe")}
            me.health = rival.max_health
        for _ in range(world.dice.randint(3, 10)):
            if rival.alive and not rival.node and not rival.target:
                if isinstance(prize, Mob):
                    combat.attack(rival, prize)
                else:
                    gathering.approach(rival, prize, run=True)
            yield 25
        rival.stop_gathering()
