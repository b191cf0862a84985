"""The embedding API."""

import gc
import logging
import subprocess
import sys
import weakref
from inspect import ismodule
from pathlib import Path

import pytest
import trio

import hyperbot
from hyperbot import Answer, Bot, BotStopped, ConfigError, Outcome, Settings, Watcher
from hyperscape.codec import encode
from hyperscape.events import GatherRolled
from hyperscape.versions import TABLES
from machines import Bank, Explore, Gather, GoalError, parse_goal
from states import Goal, Priority
from states.messages import Decider, Tick

OBEDIENT = Settings(autonomy=False)
TOOLS = dict.fromkeys(
    ("bronze_hatchet", "bronze_pickaxe", "tinderbox", "small_fishing_net", "hammer"), 1
)


async def equipped(world, nursery, **options):
    world.server.character("Ada").bag = TOOLS
    return await nursery.start(Bot("Ada", **{"settings": OBEDIENT} | options).play, world.url)


def test_the_public_names_exist_are_documented_and_are_typed():
    public = (name for name in dir(hyperbot) if not name.startswith("_"))
    assert [name for name in public if not ismodule(getattr(hyperbot, name))] == hyperbot.__all__
    assert all(getattr(hyperbot, name) for name in hyperbot.__all__)
    assert not hasattr(hyperbot, "Driver")
    package = Path(hyperbot.__file__).parent
    page = (package.parent / "docs" / "embedding.md").read_text(encoding="utf-8")
    assert [name for name in hyperbot.__all__ if name not in page] == []
    assert (package / "py.typed").exists()


def test_importing_starts_nothing_and_help_needs_nothing_heavy():
    code = """
import logging, sys, threading, hyperbot.cli
assert not {"trio", "hsm", "rich", "attrs", "instructor"} & set(sys.modules)
from hyperbot import Bot
assert "instructor" not in sys.modules and threading.active_count() == 1
assert not logging.getLogger().handlers and not logging.getLogger("hyperbot").handlers
"""
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_it_has_started_once_it_knows_its_character(clock, world, nursery):
    status = (await equipped(world, nursery)).status
    assert (status.online, status.health, status.inventory) == (True, 10, TOOLS)


async def test_cancelling_its_task_ends_it_as_stopping_does(clock, world):
    bot = Bot("Ada")
    ticket = bot.order("woodcutting")
    with trio.move_on_after(10):
        await bot.play(world.url)
    with pytest.raises(BotStopped, match="before woodcutting had ended"):
        await ticket.outcome()
    await trio.sleep(1)
    assert (bot.status.online, world.server.character("Ada").link) == (False, None)


async def test_queued_orders_are_done_in_turn(clock, world, nursery):
    bot = await equipped(world, nursery)
    first, second = bot.order("woodcutting:2"), bot.order(Bank(), queue=True)
    assert bot.status.queue == (Bank(),)
    assert (await first.outcome()).outcome is Outcome.DONE
    assert not world.server.character("Ada").bank
    assert (await second.outcome()).outcome is Outcome.DONE
    assert bot.status.bank == world.server.character("Ada").bank != {}


async def test_a_ticket_for_several_goals_waits_for_the_last(clock, world, nursery):
    world.server.character("Ada").quests = {goal.id: "completed" for goal in parse_goal("quests")}
    ticket = (await equipped(world, nursery)).order("quests")
    assert (await ticket.outcome()).goal == ticket.goals[-1] != ticket.goals[0]


async def test_an_order_replaces_the_goal_and_a_cancellation_drops_it(clock, world, nursery):
    bot = await equipped(world, nursery)
    chopping, mining = bot.order("woodcutting"), bot.order("mining")
    assert (await chopping.outcome()).reason == "an order replaced it"
    bot.cancel(mining)
    assert (await mining.outcome()).outcome is Outcome.CANCELLED
    assert bot.status.goal is None


async def test_an_order_far_away_is_kept_all_the_way(clock, world, nursery):
    bot = await equipped(world, nursery)
    assert (await bot.order("fishing:2").outcome()).outcome is Outcome.DONE
    assert max(map(abs, bot.status.tile)) > 40


async def test_an_order_that_cannot_be_done_comes_back_shelved(clock, world, nursery):
    ending = await (await equipped(world, nursery)).order("combat:guard").outcome()
    assert ending.outcome is Outcome.SHELVED
    assert ending.reason


def test_a_goal_is_refused_at_once_unless_it_is_exactly_known():
    with pytest.raises(GoalError, match="did you mean 'woodcutting'"):
        Bot().order("woodcut")
    with pytest.raises(ConfigError, match="no machine"):
        Bot().order(Goal())


@pytest.mark.parametrize("directive", ["x" * 501, "a\udcffb"])
def test_a_directive_that_is_too_long_or_not_text_is_refused(directive):
    Bot(settings=Settings(directive="two\nlines"), chooser=hanging)
    with pytest.raises(ConfigError, match="at most 500 printable"):
        Bot(settings=Settings(directive=directive), chooser=hanging)


async def test_a_call_that_an_order_cuts_short_is_counted(clock, world, nursery):
    bot = await equipped(world, nursery, settings=Settings(), chooser=hanging)
    await trio.sleep(15)
    assert bot.status.state == "deciding.asking"
    bot.order("mining")
    assert (bot.status.goal, bot.scorecard.calls) == (Gather("mining"), 1)


async def test_the_status_shows_the_lock_the_last_action_and_both_goals(clock, world, nursery):
    bot = await equipped(world, nursery)
    world.server.character("Ada").bag = TOOLS | {"logs": 19}
    bot.order("woodcutting")
    async for change in bot.transitions():
        if change.target == "banking.walking.leg.moving":
            break
    status = bot.status
    assert (status.locked, status.moving, status.goal.priority) == (True, True, Priority.HIGH)
    assert (status.goal, status.previous_goal) == (Bank(), Gather("woodcutting"))
    assert status.last_action.result != "none"


async def test_a_pause_ends_the_walk_and_lasts_until_resumed(clock, world, nursery):
    bot = await equipped(world, nursery, settings=Settings(), goals=["fishing"])
    character = world.server.character("Ada")
    await trio.sleep(4)
    assert bot.status.moving
    bot.pause()
    await trio.sleep(2)
    tile = character.tile
    await trio.sleep(30)
    assert (character.tile, bot.status.paused, bot.status.locked) == (tile, True, False)
    bot.resume()
    await trio.sleep(3)
    assert character.tile != tile


async def test_hurry_brings_fast_ticks(clock, world, nursery):
    ticks = []

    class Ticks(Watcher):
        def on_step(self, step, event, now):
            ticks.append(event)

    bot = await equipped(world, nursery)
    await trio.sleep(20)
    bot.watch(Ticks())
    bot.hurry()
    await trio.sleep(6.5)
    assert ticks.count(Tick()) == 3


async def test_a_slow_reader_loses_the_oldest_news_and_slows_nothing(clock, world, nursery):
    bot = await equipped(world, nursery)
    feed, forgotten = bot.transitions(buffer=3), weakref.ref(bot.decisions())
    await bot.order("woodcutting:2").outcome()
    last = bot.status.state
    bot.stop()
    changes = [change async for change in feed]
    assert (len(changes), changes[-1].target, forgotten()) == (3, last, None)
    assert feed.dropped > 5


async def test_stopping_wakes_those_who_wait_and_releases_everything(clock, world, nursery):
    tasks = len(nursery.child_tasks)
    bot = await equipped(world, nursery)
    ticket, session = bot.order("woodcutting"), weakref.ref(bot.session)
    bot.stop()
    with pytest.raises(BotStopped):
        await ticket.outcome()
    with pytest.raises(BotStopped):
        bot.pause()
    await trio.sleep(1)
    assert (len(nursery.child_tasks), world.server.character("Ada").link) == (tasks, None)
    del bot, ticket
    gc.collect()
    assert session() is None


async def test_a_watcher_may_give_orders(clock, world, nursery):
    class Restless(Watcher):
        def on_event(self, event, now):
            if isinstance(event, GatherRolled):
                bot.order(Explore(1))

    bot = await equipped(world, nursery, watchers=[Restless()])
    assert (await bot.order("woodcutting").outcome()).outcome is Outcome.CANCELLED
    assert (bot.status.goal, bot.scorecard.restarts) == (Explore(1), 0)


async def test_no_repr_shows_the_token(clock, world, nursery):
    inputs = []

    class Inputs(Watcher):
        def on_input(self, message, now, commands):
            inputs.append((message, commands))

    bot = await equipped(world, nursery, watchers=[Inputs()])
    session = bot.session
    shown = bot, bot.status, bot.settings, session, session.connection, session.agent.mind, inputs
    assert session.token not in repr(shown)


async def test_a_packet_of_an_unexpected_shape_is_counted_and_the_bot_plays_on(
    clock, world, nursery
):
    bot = await equipped(world, nursery)
    frame = encode(TABLES["60a03f49"].ids["equipmentUpdated"], {"equipment": [{"weapon": 7}]})
    skipped = bot.scorecard.skipped.total()
    bot.session.receive(frame, bot.session.now)
    assert bot.scorecard.skipped.total() == skipped + 1
    assert (await bot.order("woodcutting:2").outcome()).outcome is Outcome.DONE


async def test_chat_is_never_an_order(clock, world, nursery):
    bot = await equipped(world, nursery, goals=["woodcutting"])
    chat = {"from": "Dashboard", "body": "stop", "source": "dashboard", "stop": True}
    bot.session.receive(encode(TABLES["60a03f49"].ids["chatAdded"], chat), bot.session.now)
    assert not bot.status.paused
    bot.session.receive(encode(TABLES["60a03f49"].ids["goalOverride"], chat), bot.session.now)
    assert bot.status.paused


async def test_a_chooser_of_ones_own_picks_the_goal(clock, world, nursery):
    async def miner(question):
        return Answer([o.id for o in question.offers if "mining" in o.id][:1], question.directive)

    bot = Bot(chooser=miner, settings=Settings(directive="dig"))
    decisions = bot.decisions()
    await nursery.start(bot.play, world.url)
    decision = await anext(d async for d in decisions if d.by is not Decider.GUARD)
    assert (decision.by, decision.reason) == (Decider.MODEL, "dig")
    assert "mining" in decision.choice


async def raising(question):
    raise RuntimeError("no idea")


async def babbling(question):
    return Answer([["mining"]])


async def hanging(question):
    await trio.sleep_forever()


@pytest.mark.parametrize(
    ("chooser", "why"), [(raising, "RuntimeError"), (babbling, "TypeError"), (hanging, "in time")]
)
async def test_a_broken_chooser_leaves_the_choice_to_the_rules(
    clock, world, nursery, chooser, why, caplog
):
    bot = await equipped(world, nursery, settings=Settings(), chooser=chooser)
    async for decision in bot.decisions():
        if decision.by is Decider.RULES:
            break
    assert why in decision.reason
    assert bot.status.goal
    assert bot.scorecard.restarts == 0
    assert any(r.levelno == logging.ERROR for r in caplog.records) == (chooser is not hanging)


async def test_it_comes_back_after_the_server_restarts(clock, world, nursery):
    bot = await equipped(world, nursery, goals=["woodcutting"])
    world.server.restart(downtime=20)
    await trio.sleep(90)
    assert bot.scorecard.logins == 2
    assert bot.status.inventory["logs"]


async def test_the_dashboard_is_shown_goals_and_reasons_after_every_login(clock, world, nursery):
    bot, character = await equipped(world, nursery), world.server.character("Ada")
    await trio.sleep(1)
    assert character.goal["goal"] is None
    assert {"woodcutting", "quests"} <= {card["id"] for card in character.goal["availableGoals"]}
    bot.order("woodcutting:10")
    await trio.sleep(40)
    assert character.goal["goal"]["progress"] > 0
    assert "woodcutting:10" in character.thoughts[0]["content"]
    world.server.drop(character.link)
    await trio.sleep(20)
    assert character.goal["goal"]["type"] == "woodcutting"


async def test_the_dashboard_is_obeyed(clock, world, nursery):
    bot = await equipped(world, nursery, goals=["woodcutting"])

    async def after(**payload):
        world.server.dashboard("Ada", payload)
        await trio.sleep(2)
        return bot.status.goal, bot.status.paused

    assert await after(stop=True) == (Gather("woodcutting"), True)
    assert await after(resume=True) == (Gather("woodcutting"), False)
    await after(stop=True)
    assert await after(goalId="mining") == (Gather("mining"), False)
    assert await after(goalId="minin") == (Gather("mining"), False)
    assert await after(unlock=True) == (None, False)
    thoughts = str(world.server.character("Ada").thoughts)
    for words in ("paused", "resumed", "mining: new order", "unknown goal", "mining is cancelled"):
        assert words in thoughts
    await after(goalId="quest:lumberjacks_first_lesson")
    await anext(_ async for _ in bot.transitions() if bot.status.state.startswith("skilling"))
    await trio.sleep(2)
    card = world.server.character("Ada").goal["goal"]
    assert (card["type"], card["description"][:7]) == ("quest", "collect")
