"""What a bot costs to run: decoding, a fleet's CPU and memory, the simulator, and starting up."""


def measure(quick: bool = False) -> dict[str, object]:
    from benchmarks.runtime import codec, fleet, waits  # not before: see `processes.Cost`

    return codec.measure(quick) | fleet.measure(quick) | waits.measure(quick)
