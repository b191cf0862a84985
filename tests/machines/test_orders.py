import pytest

from hyperscape.requests import Harvest, Request, Stop
from machines import Agent, Bank, Explore, Fight, Gather, GoalError, Practise, Quest, parse_goal
from states import Goal, Priority, Settings
from states.messages import Cancel, Decided, Order, Pause, Resume
from tests.machines.game import TOOLS, Game


def test_queued_orders_run_in_turn_and_then_a_bot_without_autonomy_stands_by():
    game = Game("woodcutting:2", "banking", "exploration").play(300)
    assert game.ended("done") == ["woodcutting:2", "banking", "exploration"]
    assert game.agent.state == "standing_by"
    assert {decision.by for decision in game.sent(Decided)} == {"guard"}


def test_an_order_replaces_the_goal_at_once_even_under_the_lock():
    game = Game("woodcutting").until("rolling")
    game.order("fishing")
    assert game.ended("cancelled") == ["woodcutting"]
    assert "travelling" in game.agent.state


def test_an_order_is_still_interrupted_by_banking():
    game = Game().play(10)
    game.character.bag = TOOLS | {"logs": 19}
    game.order("woodcutting")
    game.until("banking")
    assert (game.agent.goal.goal, game.agent.previous_goal.goal) == (Bank(), Gather("woodcutting"))
    assert game.agent.goal.goal.priority == Priority.HIGH


def test_a_queued_order_does_not_wait_for_a_goal_that_the_bot_chose():
    game = Game(settings=Settings()).until("rolling")
    game.order("fishing", queue=True)
    assert game.agent.goal.goal == Gather("fishing")


def test_a_pause_cancels_the_walk_and_holds_until_the_resume():
    game = Game("fishing", settings=Settings()).until("moving")
    paused_at = game.now
    game.send(Pause())
    game.order("mining")
    assert game.play(120).sent(Request, since=paused_at) == [Stop()]
    game.send(Resume())
    game.until(lambda: game.score.xp["mining"])


def test_cancelling_a_ticket_takes_its_sub_goals_and_leaves_other_orders():
    game = Game()
    game.send(Order(Practise("cooking"), ticket=7))
    game.send(Order(Gather("mining"), queue=True, ticket=8))
    game.until("rolling").send(Cancel(7))
    assert game.ended("cancelled")[-1] == "cooking"
    assert [pursuit.ticket for pursuit in game.agent.mind.agenda.stack] == [8]


def test_memory_carries_goals_progress_pause_and_bank_to_another_agent():
    game = Game(Explore(places=5), "mining", bag=TOOLS | {"logs": 22})
    game.until(lambda: len(game.agent.mind.visited) == 2).send(Pause())
    successor = Agent()
    successor.handle(game.agent.memory(), 0.0)
    assert successor.memory() == game.agent.memory()
    assert successor.paused
    assert successor.goal.progress(successor.mind.world) == (2, 5)
    assert successor.mind.world.bank == {"logs": 22}


def test_exploration_ends_and_never_visits_a_place_twice():
    game = Game("exploration", "exploration")
    game.until(lambda: len(game.ended("done")) == 2)
    assert len(game.agent.mind.visited) == 24
    assert not game.sent(Harvest)


def test_a_goal_without_a_machine_is_refused():
    with pytest.raises(TypeError, match="no machine"):
        Agent().handle(Order(Goal()), 0.0)


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        (" Woodcutting : OAK ", Gather("woodcutting", "oak")),
        ("mining:15", Gather("mining", level=15)),
        ("mining:15:tin", Gather("mining", "tin", 15)),
        ("quest:fresh_catch", Quest("fresh_catch")),
        ("combat:goblin", Fight("goblin")),
        ("smelting:5", Practise("smelting", 5)),
    ],
)
def test_goals_are_read_as_typed_and_print_as_they_are_read(text, goal):
    assert parse_goal(text) == parse_goal(str(goal)) == (goal,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("woodcuting", "did you mean 'woodcutting'"),
        ("", "choose from woodcutting"),
        ("woodcutting:tin", "unknown kind of woodcutting 'tin'"),
        ("mining:100", "from 2 to 99"),
        ("quest", "give 'quests' for all"),
        ("quest:fishing", "unknown quest"),
        ("mining, fishing", "each goal by itself"),
        ("banking:3", "says more"),
    ],
)
def test_a_bad_goal_names_its_cause(text, cause):
    with pytest.raises(GoalError, match=cause):
        parse_goal(text)


def test_goals_rank_from_questing_down_to_exploration():
    names = "quest:fresh_catch", "banking", "combat", "mining", "cooking", "exploration"
    assert [parse_goal(name)[0].priority for name in names] == [10, 9, 5, 5, 5, 3]
