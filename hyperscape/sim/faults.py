"""The ways in which the simulator can be as bad as a real server."""

from attrs import fields, frozen


@frozen(kw_only=True)
class Faults:
    """Each is off unless named: `Faults(lost_packets=True)`."""

    slow_ticks: bool = False
    """Every few minutes, a spell of ticks up to 2 s long or a stall that bunches them.

    One stall in ten lasts 10 to 35 s.
    """
    lost_packets: bool = False
    """Broadcasts go missing as on the May server, nearly half the ends of moves among them."""
    repeated_packets: bool = False
    """One in twenty of the packets for those nearby comes in up to nine copies."""
    ignored_requests: bool = False
    """One request in fifty from a player in the world has no effect."""
    disconnects: bool = False
    """A link breaks about every half hour, and the server may take 15 s to notice."""
    restarts: bool = False
    """About every two hours the server is down for 20 to 60 s."""
    competitors: bool = False
    """Three other players work the same trees, rocks and goblins."""
    aggressive_mobs: bool = False
    """Two bandits on the edge of town attack on sight."""
    unreachable_targets: bool = False
    """A tempting tree, rock and goblin stand behind walls."""
    varied_layout: bool = False
    """The map is turned, mirrored and shuffled by the seed."""

    @classmethod
    def all(cls) -> Faults:
        return cls(**{field.name: True for field in fields(cls)})
