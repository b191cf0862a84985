"""The benchmarks measure what they claim to. Nothing here is timed."""

import sys
from functools import partial

import pytest
import trio
from trio_websocket import open_websocket_url

from benchmarks.runtime import codec, crowd, workloads
from benchmarks.runtime.figures import summary
from benchmarks.runtime.processes import run
from benchmarks.runtime.worlds import TWIN, Worlds
from hyperbot import Bot, Watcher
from hyperscape.codec import decode
from hyperscape.inbox import Inbox
from hyperscape.sim.wire import TABLE
from machines import agent_chart


class Ear(Watcher):
    def __init__(self):
        self.frames = []

    def on_frame(self, direction, frame, now):
        if direction == "in":
            self.frames.append(frame)


async def test_the_floor_gets_the_very_frames_that_a_bot_gets(nursery, autojump_clock):
    worlds, ear, discarded = Worlds(1), Ear(), []
    (listener,) = await nursery.start(partial(trio.serve_tcp, worlds.answer, 0, host="127.0.0.1"))
    url = f"ws://127.0.0.1:{listener.socket.getsockname()[1]}"

    async def twin(task_status):
        async with open_websocket_url(f"{url}/{TWIN}") as socket:
            task_status.started()
            while True:
                discarded.append(await socket.get_message())

    await nursery.start(twin)
    nursery.start_soon(Bot(watchers=[ear]).play, f"{url}/0")
    await worlds.play(15)
    await worlds.catch_up()
    await trio.sleep(1)
    assert worlds.entered == 1
    assert discarded == ear.frames
    assert worlds.frames == len(discarded) > 100


def test_generated_frames_are_distinct_packets_that_a_bot_would_read():
    frames = codec.generated_frames(50)
    assert len(set(frames)) == len(frames)
    inbox = Inbox(TABLE)
    for frame in frames:
        packet, _, oddity = inbox.read(frame)
        assert packet and not oddity, decode(frame)


def test_the_tenfold_chart_has_ten_times_the_states():
    ratio = len(workloads.tenfold_chart().states) / len(agent_chart().states)
    assert ratio == pytest.approx(10, abs=0.2)


def test_a_larger_crowd_sends_each_bot_more(monkeypatch):
    monkeypatch.setattr(crowd, "BOT_SECONDS", 0)
    few, many = crowd.figures(1), crowd.figures(6)
    assert many["frames_per_bot_second"] > few["frames_per_bot_second"] > 0


def test_a_command_that_fails_gives_no_figure():
    with pytest.raises(RuntimeError, match="out of order"):
        run(sys.executable, "-c", "raise SystemExit('out of ' + 'order')")


def test_a_figure_is_the_median_with_its_range():
    assert summary("x", [9.0, 1.2345, 2.0]) == {"x": 2.0, "x_spread": [1.23, 9.0]}
