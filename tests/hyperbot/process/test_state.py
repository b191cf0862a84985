"""Credentials and memory on disk."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest
import trio
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hyperbot import Bot, LoginError, Settings, StateError, keeper
from hyperbot.config import ServerUrl
from hyperbot.records import converter
from hyperbot.simulation import Simulation
from hyperbot.storage import Folder
from hyperscape.sim import SimServer
from hyperscape.tiles import Tile
from machines import Bank, Explore, Fight, Gather, Memory, Quest
from machines.memory import RememberedGoal
from states import Origin

SERVER = ServerUrl.parse("ws://example.invalid/ws")


@pytest.fixture
def new_bot(tmp_path):
    return lambda **options: Bot(state_dir=tmp_path, settings=Settings(autonomy=False), **options)


async def played(bot, url, seconds=0):
    async with trio.open_nursery() as nursery:
        await nursery.start(bot.play, url)
        await trio.sleep(seconds)
        bot.stop()
    return bot


def only(folder, name):
    (path,) = (path for path in folder.rglob(name) if "archive" not in path.parent.name)
    return path


def stored(folder):
    return json.loads(only(folder, "memory.json").read_text())["data"]["memory"]


def orders(bot):
    memory = bot.session.agent.memory()
    held = (*memory.stack, memory.order, *memory.queue)
    return [(each.goal, each.tally) for each in held if each and each.origin == "order"]


async def test_the_same_goals_resume_and_other_goals_replace_them(clock, world, new_bot):
    goals = [Explore(9), "mining"]
    first = await played(new_bot(goals=goals), world.url, 60)
    assert orders(first)[0][1]["places"] > 0
    for again in (goals, []):
        assert orders(await played(new_bot(goals=again), world.url)) == orders(first)
    other = await played(new_bot(goals=["fishing"]), world.url)
    assert orders(other) == [(Gather("fishing"), {})]
    assert len(world.server.accounts()["accounts"]) == 1


async def test_a_stored_order_does_not_answer_for_a_later_runs_ticket(
    clock, world, new_bot, nursery
):
    first, second = new_bot(), new_bot()
    first.order("mining")
    await played(first, world.url)
    ticket = second.order(Explore(1))
    await nursery.start(second.play, world.url)
    assert (await ticket.outcome()).goal == Explore(1)


async def test_finished_goals_are_done_again_and_the_bank_is_remembered(clock, world, new_bot):
    world.server.character("Hyperbot").bag = {"logs": 3}
    assert not orders(await played(new_bot(goals=["banking"]), world.url, 40))
    again = await played(new_bot(goals=["banking"]), world.url)
    assert (orders(again), again.status.bank) == ([(Bank(), {})], {"logs": 3})


async def test_orders_are_on_disk_at_once_and_a_pause_survives(
    clock, world, new_bot, nursery, tmp_path
):
    bot = await nursery.start(new_bot().play, world.url)
    bot.order("mining")
    assert "mining" in str(stored(tmp_path))
    bot.pause()
    assert stored(tmp_path)["paused"]
    bot.stop()
    await trio.sleep(1)
    assert (await played(new_bot(), world.url)).status.paused
    assert not (await played(new_bot(goals=["fishing"]), world.url)).status.paused


async def test_progress_is_saved_as_it_changes_and_only_then(
    clock, world, new_bot, nursery, tmp_path, monkeypatch
):
    monkeypatch.setattr(keeper, "SAVE_INTERVAL", 0)
    bot = await nursery.start(new_bot().play, world.url)
    await bot.order(Explore(1)).outcome()
    await trio.sleep(1)
    assert len(stored(tmp_path)["visited"]) == 1
    only(tmp_path, "memory.json").unlink()
    await trio.sleep(30)
    assert not list(tmp_path.rglob("memory.json"))


async def test_the_guest_token_is_saved_before_the_login_is_over(
    clock, world, new_bot, nursery, tmp_path
):
    bot = new_bot()
    nursery.start_soon(bot.play, world.url)
    await trio.sleep(1)
    assert not bot.session.agent.mind.world.version
    assert bot.session.token in only(tmp_path, "credentials.json").read_text()
    for path in (path for path in tmp_path.rglob("*.json")):
        assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


async def test_a_stale_token_stops_the_bot_and_is_kept_until_archived(
    clock, world, new_bot, tmp_path
):
    await played(new_bot(), world.url)
    credentials = only(tmp_path, "credentials.json")
    stale = credentials.read_text().replace("simulated", "expired")
    credentials.write_text(stale)
    with pytest.raises(LoginError, match="did not accept the token"):
        await new_bot().play(world.url)
    assert credentials.read_text() == stale
    await played(new_bot(new_guest=True), world.url)
    assert credentials.read_text() != stale
    assert [p.read_text() for p in tmp_path.rglob("archive*/credentials.json")] == [stale]


def test_two_bots_cannot_share_one_state(new_bot):
    with new_bot().opened(SERVER):
        with pytest.raises(StateError, match="already running"):
            new_bot().opened(ServerUrl.parse("WS://Example.invalid:80/ws?x=1")).__enter__()
        with new_bot(name="Other").opened(SERVER):
            pass
    with new_bot().opened(SERVER):
        pass


@pytest.fixture
def memory_file(new_bot, tmp_path):
    with new_bot().opened(SERVER):
        return only(tmp_path, "lock").with_name("memory.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 2, "data": {}}', "newer"),
        (b'{"format": 1, "da', "not JSON"),
        (b"", "not JSON"),
        (b"\xff\xfe\xfa", "not JSON"),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        (b"[]", "not a file of hyperbot's"),
        (b'{"format": 1, "data": {"given": [{"type": "Patrol"}]}}', "no machine .* 'Patrol'"),
        (
            b'{"format": 1, "data": {"given": [{"type": "Gather", "fields": {"skill": "zz"}}]}}',
            "zz",
        ),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(new_bot, memory_file, content, cause):
    memory_file.write_bytes(content)
    with pytest.raises(StateError, match=f"memory.json.*{cause}"), new_bot().opened(SERVER):
        pass
    assert memory_file.read_bytes() == content


TOOLS = "bronze_hatchet bronze_pickaxe tinderbox small_fishing_net hammer"
GOALS = (Quest("fresh_catch"), Gather("woodcutting", "oak", 20), Fight("goblin"), Explore(2))
REMEMBERED = tuple(RememberedGoal(goal, Origin.ORDER, {"places": 1}) for goal in GOALS)
MEMORY = Memory(stack=REMEMBERED[:2], queue=REMEMBERED[2:], bank={"logs": 2}, visited=(Tile(1, 2),))
SOUND = json.dumps(converter(map(type, GOALS)).unstructure(keeper.Saved(MEMORY, GOALS)))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(SOUND.split('"')),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


def slots_in(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots_in(value[key])


@settings(suppress_health_check=list(HealthCheck))
@given(place=st.integers(0, 1000), value=JSON)
def test_any_stored_state_is_played_or_refused(new_bot, memory_file, place, value):
    stored = {"format": 1, "data": json.loads(SOUND)}
    slots = list(slots_in(stored))
    holder, key = slots[place % len(slots)]
    holder[key] = value
    memory_file.write_text(json.dumps(stored))
    bot, simulation = new_bot(), Simulation(SimServer())
    simulation.server.character("Hyperbot").bag = dict.fromkeys(TOOLS.split(), 1)
    with suppress(StateError), bot.opened(SERVER):
        session = bot.new_session(epoch=0, now=0)
        simulation.add(session)
        with bot.hosted(partial(simulation.send, session)):
            simulation.run(7)
            assert bot.status.online
    memory_file.with_name("credentials.json").unlink(missing_ok=True)


def test_a_kill_at_any_moment_of_a_write_leaves_the_old_file_or_the_new(tmp_path):
    folder, seen = Folder(tmp_path), set()
    folder.write("memory.json", "old")
    (tmp_path / "memory.json.new").write_text("what an earlier kill left")
    sys.setprofile(lambda *_: seen.add(folder.read("memory.json", str)))  # around every call
    try:
        folder.write("memory.json", "new")
    finally:
        sys.setprofile(None)
    assert seen == {"old", "new"}


async def test_a_failing_disk_is_reported_once_and_the_bot_plays_on(
    clock, world, new_bot, monkeypatch, caplog
):
    def write(*_, **__):
        raise StateError("no space left")

    monkeypatch.setattr(Folder, "write", write)
    bot = await played(new_bot(goals=["banking"]), world.url, 30)
    assert bot.scorecard.bank_trips == 1
    assert [record.getMessage() for record in caplog.records] == [
        "Hyperbot cannot save its state: no space left"
    ]


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGINT])
def test_a_run_resumes_however_it_was_ended(served, tmp_path, cli, death):
    arguments = ["play", served.url, "--goal", "mining", "--state-dir", tmp_path, "--json"]
    command = [sys.executable, "-m", "hyperbot", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"entered the world" in process.stderr.readline()
        assert "already running" in cli(*arguments).stderr
        process.send_signal(death)
        output, errors = process.communicate(timeout=20)
    if death != signal.SIGKILL:
        assert (process.returncode, json.loads(output)["logins"]) == (0, 1)
        assert b"Traceback" not in errors
    assert cli(*arguments, "--duration", "0.2s").exit_code == 0
    assert json.dumps(stored(tmp_path)).count('"mining"') == 1
    assert len(served.server.accounts()["accounts"]) == 1
