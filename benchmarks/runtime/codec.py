"""Our decoder beside msgpackr-python, the other Python reader of msgpackr's records.

The distinct inbound frames of the recordings are dealt into rounds, so ours meets each frame once.
Frames that the peer cannot read are left out, and both must give the same values for the rest.
"""

import importlib
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.peers import install_python
from benchmarks.runtime.figures import summary
from hyperscape.codec import decode, encode
from hyperscape.traces import read_trace

PEER = "msgpackr-python==0.1.6"
TRACES = Path(__file__).parents[3] / "shared" / "traces"
ROUNDS = 9


def measure(quick: bool = False) -> dict[str, object]:
    install_python(PEER)
    peer = importlib.import_module("msgpackr")
    unpacker = peer.Unpacker()

    def theirs(frame: bytes) -> object:
        unpacker.records.clear()  # shapes last for one frame
        return unpacker.unpack(frame)

    recorded = _recorded_frames()
    frames = list(dict.fromkeys(recorded or generated_frames(3500)))
    random.Random(0).shuffle(frames)
    offered = frames[:2000] if quick else frames
    frames = [frame for frame in offered if _can_read(theirs, frame)]

    rounds = [frames[start::ROUNDS] for start in range(ROUNDS)]
    rates = [(_rate(decode, batch), _rate(theirs, batch)) for batch in rounds]
    for frame in frames:
        if list(decode(frame)) != _without(peer.UNDEFINED, theirs(frame)):
            raise RuntimeError(f"the decoders disagree on {frame.hex()}")

    return {
        **summary("codec_vs_msgpackr_python", [ours / peers for ours, peers in rates]),
        "codec_frames_per_second": round(statistics.median(rate for rate, _ in rates)),
        "msgpackr_python_frames_per_second": round(statistics.median(rate for _, rate in rates)),
        "codec_input": "recorded" if recorded else "generated",
        "codec_frames": len(frames),
        "codec_frames_left_out": len(offered) - len(frames),
    }


def _rate(read: Callable[[bytes], object], frames: list[bytes]) -> float:
    start = time.process_time()
    for frame in frames:
        read(frame)
    return len(frames) / (time.process_time() - start)


def _can_read(read: Callable[[bytes], object], frame: bytes) -> bool:
    try:
        read(frame)
    except ValueError:
        return False
    return True


def _without(undefined: object, value: object) -> object:
    if isinstance(value, dict):
        return {key: _without(undefined, v) for key, v in value.items() if v is not undefined}
    if isinstance(value, list):
        return [_without(undefined, item) for item in value]
    return None if value is undefined else value


def _recorded_frames() -> list[bytes]:
    frames = (frame for path in sorted(TRACES.glob("*/*.jsonl.gz")) for frame in read_trace(path))
    return [frame.content for frame in frames if frame.direction == "in"]


def generated_frames(moves: int) -> list[bytes]:
    """Mobs that wander, which is most of what a real server sends."""
    dice = random.Random(0)
    frames = []
    for sequence in range(moves):
        x, y, z = dice.randint(-30, 30), dice.uniform(20, 30), dice.randint(-30, 30)
        mob, tile, position = (
            f"default_goblin_{sequence % 5}",
            {"x": x, "z": z},
            [x + 0.5, y, z + 0.5],
        )
        move = {"id": mob, "moveSeq": sequence, "isMob": True, "emote": "walk"}
        state = {
            "id": mob,
            "type": "mob",
            "name": "Goblin",
            "position": dict(zip("xyz", position, strict=True)),
            "rotation": [0, dice.random(), 0, dice.random()],
            "scale": {"x": 1, "y": 1, "z": 1},
            "visible": True,
            "networkVersion": sequence,
            "maxHealth": 5,
            "mobType": "goblin",
            "level": 2,
            "currentHealth": 5,
            "aiState": "wander",
            "targetPlayerId": None,
            "p": position,
        }
        frames += [
            encode(147, {**move, "startTile": tile, "path": [tile, tile], "destinationTile": tile}),
            encode(146, {**move, "tile": tile, "worldPos": position, "tickNumber": 3 * sequence}),
            encode(148, {**move, "tile": tile, "worldPos": position}),
            encode(5, {"id": mob, "changes": state}),
        ]
    return frames
