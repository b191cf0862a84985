import gc
import logging
from itertools import pairwise

import pytest
import trio

from hyperbot import Bot, LoginError, Outcome, Session, Settings, Watcher, supervisor
from hyperbot.config import ServerUrl
from hyperbot.fleet import Fleet, Member, SimulatedFleet
from hyperscape.events import Died, GatherRolled, Stepped
from hyperscape.packets import EntryApproved
from machines import Explore, Gather
from states import Goal, GoalMachine
from states.messages import Connect, Trouble
from tests.machines.game import TOOLS


class Saboteur(Watcher):
    def __init__(self, on, times=1):
        self.on, self.times = on, times

    def on_event(self, event, now):
        if isinstance(event, self.on) and self.times:
            self.times -= 1
            raise RuntimeError("planted")


class Diary(Watcher):
    def __init__(self):
        self.connects, self.trouble, self.crashes = [], [], []

    def on_crash(self, message, now):
        self.crashes.append(type(message))

    def on_input(self, message, now, commands):
        self.connects += [now] * commands.count(Connect())

    def on_report(self, report, now):
        if isinstance(report, Trouble):
            self.trouble.append(report.text)


class Dawdle(Goal):
    pass


def dawdling_machine():
    machine = GoalMachine("dawdling", Dawdle)
    machine.state("forever").on(Died, to=machine.done)
    return machine


def fleet_of(url, *bots, **options):
    return Fleet(
        [Member(bot, ServerUrl.parse(url)) for bot in bots], retry_refusals=True, **options
    )


async def test_a_crash_a_hang_and_a_refusal_leave_the_others_playing(
    clock, world, monkeypatch, caplog
):
    monkeypatch.setattr(supervisor, "HANG", 20)
    sound = [Bot(f"Sound{n}", goals=["woodcutting"]) for n in range(3)]
    diaries = [Diary(), Diary(), Diary()]
    crashing = Bot("Crash", goals=["woodcutting"], watchers=[Saboteur(GatherRolled), diaries[0]])
    hanging = Bot("Hang", goals=[Dawdle()], machines=[dawdling_machine], watchers=[diaries[1]])
    refused = Bot("Stale", token="an.expired.token", watchers=[diaries[2]])

    await fleet_of(world.url, refused, crashing, hanging, *sound).play(80)

    assert all(bot.scorecard.xp["woodcutting"] and not bot.scorecard.restarts for bot in sound)
    assert (crashing.scorecard.restarts, crashing.status.goal) == (1, Gather("woodcutting"))
    assert crashing.scorecard.xp["woodcutting"]
    for diary, cause in zip(diaries, ("RuntimeError", "no progress", "token"), strict=True):
        assert any("restarting" in text and cause in text for text in diary.trouble)
    assert [r.exc_info[1].args for r in caplog.records if r.levelno == logging.ERROR] == [
        ("planted",)
    ]


async def test_time_spent_standing_by_is_no_part_of_a_hang(clock, world, nursery, monkeypatch):
    monkeypatch.setattr(supervisor, "HANG", 40)
    world.server.character("Hyperbot").bag = TOOLS
    settings = Settings(autonomy=False)
    bot = await nursery.start(Bot(settings=settings, machines=[dawdling_machine]).play, world.url)
    assert (await bot.order("combat:guard").outcome()).outcome is Outcome.SHELVED
    await trio.sleep(50)
    bot.order(Dawdle())
    await trio.sleep(25)
    assert bot.scorecard.restarts == 0
    await trio.sleep(30)
    assert bot.scorecard.restarts == 1


async def test_a_restart_keeps_the_character_the_tally_and_the_ticket(clock, world, nursery):
    saboteur = Saboteur(Stepped, times=0)
    bot = await nursery.start(Bot(watchers=[saboteur]).play, world.url)
    ticket, queued = bot.order(Explore(3)), bot.order("mining", queue=True)
    me = bot.session.agent.mind.world.me
    await anext(_ async for _ in bot.transitions() if bot.status.progress == (1, 3))
    saboteur.times = 1
    await anext(_ async for _ in bot.reports() if bot.scorecard.restarts)
    assert (bot.status.state, bot.status.online) == ("offline.restarting", False)
    await trio.sleep(3)
    assert (bot.scorecard.restarts, bot.status.progress) == (1, (1, 3))
    bot.cancel(queued)
    assert (await queued.outcome()).outcome is Outcome.CANCELLED
    assert (await ticket.outcome()).outcome is Outcome.DONE
    assert bot.session.agent.mind.world.me == me


async def test_repeated_restarts_back_off_and_leak_nothing(clock, world, nursery, caplog):
    def census():
        gc.collect()
        sessions = sum(type(it) is Session and it.name == "Leaky" for it in gc.get_objects())
        return sessions, trio.lowlevel.current_statistics().tasks_living

    caplog.set_level(logging.CRITICAL, "hyperbot")  # pytest would keep each traceback
    diary = Diary()
    bot = Bot("Leaky", watchers=[Saboteur(EntryApproved, times=99), diary])
    before = census()
    nursery.start_soon(bot.play, world.url)
    await anext(_ async for _ in bot.reports() if bot.scorecard.restarts == 7)
    await trio.sleep(1)
    assert census() == (1, before[1] + 1)
    assert len(diary.trouble) == len(diary.connects) == 7
    assert diary.crashes == [EntryApproved] * 7
    gaps = [later - earlier for earlier, later in pairwise(diary.connects)]
    assert gaps[-1] > 32 > 8 > gaps[0]


async def test_logins_are_staggered(clock, world):
    diary = Diary()
    await fleet_of(world.url, *(Bot(f"Bot{n}", watchers=[diary]) for n in range(4))).play(3)
    assert diary.connects == pytest.approx([0, 0.5, 1, 1.5])


async def test_bots_retry_a_lost_server_ever_more_slowly_and_not_in_step(clock, world, nursery):
    diaries = [Diary(), Diary()]
    bots = [Bot(f"Bot{n}", watchers=[diary]) for n, diary in enumerate(diaries)]
    nursery.start_soon(fleet_of(world.url, *bots, stagger=0).play)
    await trio.sleep(10)
    world.server.restart(downtime=1000)
    await trio.sleep(300)
    first, second = (diary.connects[1:] for diary in diaries)
    assert 8 < len(first) < 25
    assert not set(first) & set(second)
    assert "disconnected" in diaries[0].trouble[-1]


async def test_a_held_bot_connects_only_once_it_is_resumed(clock, world, nursery):
    bots = Bot("Ada"), Bot("Ben")
    nursery.start_soon(fleet_of(world.url, *bots, held=True).play)
    await trio.sleep(60)
    assert not world.server.accounts()["accounts"]
    bots[1].resume()
    await trio.sleep(10)
    assert [bot.status.online for bot in bots] == [False, True]


async def test_a_held_bot_can_be_stopped_and_keeps_the_orders_that_it_was_given(
    clock, world, nursery, tmp_path
):
    held = Bot("Ada", goals=["mining:5"], state_dir=tmp_path)
    async with trio.open_nursery() as first_run:
        first_run.start_soon(fleet_of(world.url, held, held=True).play)
        await trio.sleep(1)
        held.order("fishing:3", queue=True)
        held.stop()
    again = await nursery.start(Bot("Ada", state_dir=tmp_path).play, world.url)
    agenda = again.session.agent.mind.agenda
    assert [str(p.goal) for p in (agenda.stack[0], *agenda.queue)] == ["mining:5", "fishing:3"]


async def test_simulated_bots_stop_one_by_one_and_then_play_returns():
    bots = Bot("Ada"), Bot("Ben")
    fleet = SimulatedFleet(bots)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(fleet.play, 3600)
        for bot in bots:
            await bot.order("woodcutting:2").outcome()
            bot.stop()
            async for _ in bot.reports():  # it ends when the bot has stopped
                pass
            assert not bot.status.online
    assert fleet.now < 1800


async def test_a_fleet_that_nobody_answers_gives_up(closed_port, clock):
    fleet = fleet_of(f"ws://127.0.0.1:{closed_port}/ws", Bot("Ada"), Bot("Ben"))
    with pytest.RaisesGroup(pytest.RaisesExc(LoginError, match="connection refused")):
        await fleet.play(60)


async def test_a_patient_bot_waits_for_the_server(clock, world, nursery):
    world.server.restart(downtime=40)
    bot = await nursery.start(Bot(settings=Settings(patient=True)).play, world.url)
    assert bot.status.online
    assert trio.current_time() > 40
