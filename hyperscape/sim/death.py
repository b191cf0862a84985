"""Dying, respawning and gravestones."""

from math import inf

from hyperscape.facts import TICK
from hyperscape.sim import quests
from hyperscape.sim.accounts import Stack
from hyperscape.sim.agenda import UPKEEP, once
from hyperscape.sim.entities import Gravestone
from hyperscape.sim.layout import SPAWN
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Request
from hyperscape.sim.wire import packet, vector
from hyperscape.sim.world import World

LOOT_TICKS = 6000
_RESPAWN_TICKS = 7
_GRAVE_TICKS = 1500


def die(player: Player) -> None:
    """Everything carried or worn is lost. Coins, the bank and quests are not."""
    me, world = player.character, player.world
    player.stop_everything()
    player.remains = [*me.slots.values(), *map(Stack, me.equipment.values())]
    me.slots, me.equipment = {}, {}
    world.wire.to_all(player.refreshed())  # the real server's tick ends while it saves the loss
    player.emote = "death"
    player.send_bag()
    place = vector(player.position)
    world.wire.to_all(packet("playerSetDead", playerId=player.id, isDead=True, deathPosition=place))
    player.show_changes(e="death")
    world.touch(player)
    player.begin("dying", once(lambda: respawn(player)), UPKEEP, after=_RESPAWN_TICKS)


def respawn(player: Player) -> None:
    if player.alive:
        return
    world, died_on, died_at = player.world, player.tile, vector(player.position)
    player.stop("dying")
    player.place(SPAWN)
    player.emote, player.move_seq, player.fought_at = "idle", 0, -inf
    player.heal(player.max_health)
    player.send("combatClearFaceTarget", playerId=player.id)
    town = {"spawnPosition": vector(player.position), "townName": "Central Haven"}
    world.wire.to_all(packet("playerRespawned", playerId=player.id, **town, deathLocation=died_at))
    world.wire.to_all(packet("playerSetDead", playerId=player.id, isDead=False))
    player.tell("You have respawned in Central Haven. Your items are where you died.")
    if player.remains:
        stone = Gravestone(
            id=f"gravestone_{player.id}_{world.wall_time}",
            name=f"{player.name}'s Gravestone",
            type="headstone",
            tile=died_on,
            owner=player.id,
            stacks=player.remains,
            despawn_time=world.wall_time + _GRAVE_TICKS * TICK * 1000,
        )
        player.remains = []
        erect(world, stone)
    player.show_equipment()
    world.touch(player)


def erect(world: World, stone: Gravestone) -> None:
    def crumble() -> None:
        world.remove(stone)
        for stack in stone.stacks:
            x, z = (coordinate + world.dice.randint(-1, 1) for coordinate in stone.tile)
            world.drop(stack, (x, z), ticks=LOOT_TICKS)

    world.add(stone)
    world.clock.later(max(0, stone.despawn_time - world.wall_time) / 1000, crumble)


def _loot(player: Player, request: Request) -> None:
    """What does not fit stays in the stone."""
    if request.text("event") != "corpse:loot_all_request":
        return
    world = player.world
    stone = world.find(request.nested("payload").text("corpseId"), Gravestone)
    if stone is None or stone.owner != player.id or not stone.stacks:
        return
    player.expect_near("looting a gravestone", stone)
    left = []
    for stack in stone.stacks:
        if player.character.fits(stack.item, stack.quantity):
            player.give(stack.item, stack.quantity)
            quests.count(player, "gather", stack.item, stack.quantity)
        else:
            left.append(stack)
    stone.stacks = left
    world.wire.to_all(stone.refreshed())
    if not left:
        world.clock.later(0.5, lambda: world.remove(stone))


def _ask_to_respawn(player: Player, _: Request) -> None:
    respawn(player)


HANDLERS = {"entityEvent": _loot, "requestRespawn": _ask_to_respawn}
