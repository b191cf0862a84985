"""A server whose packet list has a name that we have never seen, so that later ids shift."""

import json

import pytest

from hyperscape.codec import decode, encode
from hyperscape.sim import SimServer
from hyperscape.versions import TABLES

KNOWN = TABLES["60a03f49"].names
NAMES = [*KNOWN[:50], "wave", "bow", "dance", *KNOWN[50:]]
LISTS = {
    "packets.ts": f"const names = [\n  // {len(NAMES)} of them\n{json.dumps(NAMES)[1:]};",
    "names.json": json.dumps(NAMES),
}


def renumbered(frame, old, new):
    packet_id, payload = decode(frame)
    return encode(new.index(old[packet_id]), payload)


class NewerServer(SimServer):
    heard = 0

    def receive(self, link, frame, now):
        self.heard += 1
        super().receive(link, renumbered(frame, NAMES, KNOWN), now)

    def advance(self, now):
        return [
            (link, renumbered(it, KNOWN, NAMES) if isinstance(it, bytes) else it)
            for link, it in super().advance(now)
        ]


def test_it_is_refused_before_anything_is_sent(cli, hosted):
    hosted.new_server = NewerServer
    result = cli("play", hosted.url)
    assert (result.exit_code, hosted.server.heard) == (1, 0)
    assert "--packets FILE" in result.stderr


@pytest.mark.parametrize("file", LISTS)
def test_its_own_list_lets_the_bot_play_and_inspect_read(cli, hosted, tmp_path, file):
    hosted.new_server = NewerServer
    (packets := tmp_path / file).write_text(LISTS[file])
    options, trace = ("--packets", packets, "--json"), tmp_path / "trace"
    played = cli("play", hosted.url, "--duration", "15s", "--record", trace, *options).json
    assert "bronze_hatchet" in played["inventory"]
    assert cli("inspect", trace, *options).json["inventory"] == played["inventory"]
    assert "--packets FILE" in cli("inspect", trace).stderr


def test_another_servers_list_is_refused_before_anything_is_sent(cli, hosted, tmp_path):
    hosted.new_server = NewerServer
    (packets := tmp_path / "old.json").write_text(json.dumps(KNOWN))
    result = cli("play", hosted.url, "--packets", packets)
    assert (result.exit_code, hosted.server.heard) == (1, 0)
    assert "is not old.json" in result.stderr
