"""One machine without the agent, for a bot that has a loop of its own. Here, on the simulator."""

from hsm import Chart, Machine
from hyperscape.connection import Connection
from hyperscape.packets import CharacterCreated, EntryApproved, Welcome
from hyperscape.requests import CreateCharacter, EnterWorld, Request
from hyperscape.sim import SimServer
from machines import Bank
from machines.banking import banking_machine
from states import Mind, Origin
from states.task import push


def main() -> None:
    server, mind = SimServer(), Mind()
    character = server.character("Cleo")
    character.bag = {"bronze_hatchet": 1, "logs": 24}
    link, connection = server.connect("guest", 0), Connection(token=None, epoch=server.epoch)
    banking: Machine[Mind] | None = None

    while not (banking and banking.finished):
        mind.now += 0.1
        if banking:
            banking.advance(mind.now)
        for _, frame in server.advance(mind.now):
            packet = connection.receive(frame, mind.now) if isinstance(frame, bytes) else None
            for event in mind.world.apply(packet, mind.now) if packet else ():
                match event:
                    case Welcome():
                        mind.send(CreateCharacter("Cleo"))
                    case CharacterCreated(created):
                        mind.send(EnterWorld(created.id))
                    case EntryApproved():
                        push(mind, Bank(), Origin.ORDER)
                        banking = Machine(Chart(banking_machine()), mind, now=mind.now)
                    case _ if banking:
                        banking.send(event)
        for command in mind.outbox:
            if isinstance(command, Request):
                connection.request(command, mind.now)
        mind.outbox.clear()
        for frame in connection.due(mind.now):
            server.receive(link, frame, mind.now)

    print(f"bag {dict(character.bag)}, bank {dict(character.bank)}")


if __name__ == "__main__":
    main()
