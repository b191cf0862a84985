"""Where the character is, and whether it is on its way somewhere."""

from hyperscape.events import MovementComplete, MovementStarted, Stepped
from hyperscape.packets import MoveEnded, MoveStarted, MoveStepped
from hyperscape.tiles import Tile


class Motion:
    """Ends each path once: at its last step or at its end packet, whichever is not lost."""

    def __init__(self) -> None:
        self.tile = Tile(0, 0)
        self.path: MoveStarted | None = None
        self.requested: Tile | None = None
        self._sequence = 0

    @property
    def moving(self) -> bool:
        return self.path is not None or self.requested is not None

    def halt(self) -> None:
        self.path = self.requested = None

    def place(self, tile: Tile) -> None:
        """After a login or a teleport the server counts paths from the start again."""
        self.halt()
        self.tile, self._sequence = tile, 0

    def start(self, packet: MoveStarted) -> tuple[object, ...]:
        # A continuation is announced but never walked, and its number is then put on the last
        # steps of the path before it.
        if packet.continuation or packet.sequence == self._sequence:
            return ()
        self.tile, self.path, self._sequence = packet.start, packet, packet.sequence
        if packet.destination == self.requested:
            self.requested = None
        return (MovementStarted(packet.destination),)

    def advance(self, packet: MoveStepped | MoveEnded) -> tuple[object, ...]:
        if packet.sequence < self._sequence:
            return ()
        stepped = (Stepped(),) if packet.tile != self.tile else ()
        self.tile = packet.tile
        if self.path and (isinstance(packet, MoveEnded) or packet.tile == self.path.end):
            self.path = None
            return (*stepped, MovementComplete(packet.tile))
        return stepped
