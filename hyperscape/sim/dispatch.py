"""Takes a client's frame to its handler, past the rate limits."""

import html

from hyperscape.sim import (
    belongings,
    combat,
    counters,
    death,
    gathering,
    movement,
    processing,
    quests,
)
from hyperscape.sim.lobby import Link, Lobby, finish_loading
from hyperscape.sim.player import Player
from hyperscape.sim.requests import BANKING, TRADING, Malformed, Request
from hyperscape.sim.wire import Hangup, bare_packet, packet
from hyperscape.sim.world import World


def _chat(player: Player, request: Request) -> None:
    message = html.escape(request.text("message")[:255])
    said = request.fields | {"message": message, "userId": player.id, "userName": player.name}
    player.world.wire.to_all(packet("chatAdded", **said), but=player.link)


HANDLERS: dict[str, counters.Handler] = {
    **belongings.HANDLERS,
    **combat.HANDLERS,
    **counters.HANDLERS,
    **death.HANDLERS,
    **gathering.HANDLERS,
    **movement.HANDLERS,
    **processing.HANDLERS,
    **quests.HANDLERS,
    "chatAdded": _chat,
    "clientReady": lambda player, _: finish_loading(player),
}
_FOR_THE_DEAD = ("requestRespawn", "getQuestList", "getQuestDetail", "chatAdded")


def dispatch(
    world: World, lobby: Lobby, link: Link, name: str, payload: object, sent: float
) -> None:
    request, player = Request(payload), link.player
    offence = link.as_sent.breach(name, request, sent)
    if offence:
        world.violate(offence, player.name if player else "a client", name)
    try:
        if link.as_handled.breach(name, request, world.clock.now):
            if player and name in BANKING + TRADING:
                player.send("showToast", message="Please wait before trying again", type="error")
        elif link.account is None:
            if name == "authenticate":
                lobby.authenticate(link, request)
        elif name in lobby.handlers:
            lobby.handlers[name](link, link.account, request)
        elif name == "ping":
            world.wire.to(link.id, bare_packet("pong", payload))
        elif name == "syncGoal":
            link.goal = request.fields
        elif name == "syncAgentThought":
            link.thoughts.append(request.nested("thought").fields)
        elif player and player.present and name in (HANDLERS if player.alive else _FOR_THE_DEAD):
            HANDLERS[name](player, request)
    except Malformed as error:
        world.violate("malformed", player.name if player else "a client", f"{name}: {error}")
    except movement.Kicked:
        world.wire.to(link.id, bare_packet("kick", "Too many invalid moves"))
        lobby.hang_up(link, Hangup(4002, "Kicked"))
