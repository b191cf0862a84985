"""What a bot costs to run: decoding, a fleet's CPU and memory, the simulator, and starting up."""

from benchmarks.runtime import codec, fleet, waits


def measure(quick: bool = False) -> dict[str, object]:
    return codec.measure(quick) | fleet.measure(quick) | waits.measure(quick)
