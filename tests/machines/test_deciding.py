from collections import Counter

import pytest

from hyperbot.session import Session
from hyperscape.requests import Attack, Eat
from hyperscape.sim import CENTRAL_HAVEN
from machines import Gather
from states import Settings
from states.deciding import best_offer
from states.messages import Answer, Answered, Ask, CancelAsk, Decided, Pause, Resume, Trouble
from states.situation import describe, fullness
from tests.hyperscape.wire import frame
from tests.machines.game import TOOLS, Game, without

NEVER = 1e9


def asking(*goals, plan=(), seconds=1.0, tokens=500, settings=None, **scene):
    """A game whose chooser always gives this plan."""
    game = Game(*goals, settings=Settings(has_chooser=True, **(settings or {})), **scene)
    game.simulation.oracle = lambda *_: (Answer(plan, "as I please", tokens), seconds)
    return game


def choices(game):
    return [decided for decided in game.sent(Decided) if decided.by != "guard"]


def offered(game):
    return [offer.id for offer in game.sent(Ask)[-1].question.offers]


def finish_level(game, skill):
    game.until(lambda: game.score.xp[skill])
    game.character.xp = {skill: 200_000}


def test_without_a_chooser_the_rules_decide_and_nothing_is_asked():
    game = Game(settings=Settings()).play(30)
    assert [(each.by, each.reason) for each in choices(game)] == [("rules", "no model is set")]
    assert not game.sent(Ask)


def test_a_decision_is_accounted_for_and_costs_the_time_that_it_took():
    game = asking(plan=("mining",), seconds=7, settings={"directive": "dig"}).play(30)
    [ask] = game.sent(Ask)
    [decided] = choices(game)
    assert decided == Decided("model", "mining", "as I please", 1, 500, pytest.approx(7), 1)
    assert (game.score.calls, game.score.tokens) == (1, 500)
    assert ask.question.directive == "dig"
    assert (ask.question.time, ask) in game.log


def test_nothing_is_asked_during_a_walk_a_gather_or_a_trip_to_the_bank():
    game = asking(plan=("woodcutting",))
    game.until(lambda: game.score.bank_trips, step=5)
    assert len(game.play(60).sent(Ask)) == 1


def test_a_plan_is_worked_through_without_asking_again():
    game = asking(plan=("woodcutting", "fishing"))
    finish_level(game, "woodcutting")
    finish_level(game, "fishing")
    assert len(game.sent(Ask)) == 1
    game.until(lambda: len(game.sent(Ask)) == 2, within=60)


def test_a_plan_is_dropped_when_its_next_step_is_no_longer_possible():
    game = asking(plan=("woodcutting", "fishing", "mining")).until("rolling")
    game.agent.mind.set_aside("fishing", 900, "the lake is dry")
    finish_level(game, "woodcutting")
    game.until(lambda: len(game.sent(Ask)) == 2, within=60)
    assert Trouble("the plan is dropped: fishing is no longer possible") in game.sent(Trouble)
    assert "fishing" not in offered(game)
    assert "fishing (the lake is dry)" in game.sent(Ask)[-1].question.situation


def test_an_order_ends_the_plan():
    game = asking(plan=("woodcutting", "fishing")).until("rolling")
    game.order("banking")
    game.until(lambda: len(game.sent(Ask)) == 2, within=120)
    assert not game.score.xp["fishing"]


def test_a_failed_call_leaves_the_bot_at_the_work_that_the_rules_would_pick():
    game = asking(plan=()).play(60)
    [decided] = choices(game)
    best = best_offer(game.sent(Ask)[0].question.offers)
    assert (decided.by, decided.choice, decided.reason) == ("rules", best.id, "as I please")
    assert best.id != "exploration"
    assert game.score.xp["woodcutting"]


def test_a_failing_model_cannot_take_the_bot_off_an_order():
    game = asking("woodcutting", plan=()).play(200)
    assert (game.sent(Ask), game.agent.mind.agenda.main.goal) == ([], Gather("woodcutting"))


@pytest.mark.parametrize("plan", [("narnia",), ("mining", "narnia"), ("pause",), ("stop",)])
def test_neither_an_invented_goal_nor_an_operators_command_is_acted_on(plan):
    game = asking(plan=plan).play(60)
    assert [each.reason for each in choices(game)] == [
        "the model chose a goal that was not offered"
    ]
    assert not game.agent.paused
    assert game.score.xp["woodcutting"]


def test_only_possible_goals_are_offered_and_each_has_an_end():
    game = asking(seconds=NEVER).until("asking")
    assert {"woodcutting", "fishing"} <= set(offered(game))
    assert not {"combat", "combat_quest", "tool_quests"} & set(offered(game))
    for offer in game.sent(Ask)[0].question.offers:
        assert offer.minutes > 0
        assert all(goal.progress(game.world, Counter())[1] for goal in offer.goals)


def test_a_model_that_wants_a_fight_gets_no_say_during_a_quest():
    game = asking("quest:fresh_catch", plan=("combat",), layout=CENTRAL_HAVEN, new=True)
    game.until(lambda: "fresh_catch" in game.score.quests or game.sent(Ask), within=1500, step=2)
    assert not [c for t, c in game.log if isinstance(c, Ask | Attack) and t < game.now - 2]
    assert "fresh_catch" in game.score.quests


def test_silence_is_one_call_then_the_rules_answer_and_the_late_answer_is_ignored():
    game = asking(plan=("mining",), seconds=45).play(90)
    [decided] = choices(game)
    assert (decided.by, decided.latency) == ("rules", pytest.approx(30))
    assert (len(game.sent(Ask)), game.sent(CancelAsk)) == (1, [CancelAsk(1)])
    assert not game.score.xp["mining"]


def test_an_answer_to_an_earlier_question_is_ignored():
    game = asking(seconds=NEVER).until("asking")
    game.send(Answered(0, Answer(("mining",))))
    assert game.agent.state == "deciding.asking"


def test_the_bot_eats_during_a_call():
    game = asking(seconds=NEVER, health=4).until("asking")
    game.character.bag = TOOLS | {"shrimp": 5}
    game.until(lambda: game.sent(Eat), within=3)
    assert game.agent.state == "deciding.asking"


def test_the_bot_flees_during_a_call():
    quiet = asking(seconds=NEVER).until("asking")
    x, z = quiet.world.tile
    layout = CENTRAL_HAVEN.without("goblin").adding("bandit", (x + 1, z), hostile=True)
    game = asking(seconds=NEVER, layout=layout).until("asking")
    game.until(lambda: game.sent(CancelAsk), within=15)
    assert game.agent.state.startswith("fleeing")


@pytest.mark.parametrize(
    ("interrupt", "state"),
    [
        (lambda game: game.order("fishing"), "skilling"),
        (lambda game: game.send(Pause()), "standing_by"),
    ],
)
def test_the_operator_is_obeyed_during_a_call_and_its_answer_is_dropped(interrupt, state):
    game = asking(plan=("mining",), seconds=5).until("asking")
    interrupt(game)
    assert game.sent(CancelAsk) == [CancelAsk(1)]
    assert game.agent.state.startswith(state)
    assert not choices(game.play(20))
    assert game.score.calls == 1


def test_a_bot_that_waits_for_the_model_holds_up_no_other():
    game = asking(seconds=NEVER)
    other = Session(Settings(name="Other"), epoch=game.server.epoch)
    game.simulation.add(other)
    game.play(28)
    assert game.agent.state == "deciding.asking"
    assert other.agent.state.startswith("skilling")


@pytest.mark.parametrize("budget", [{"calls_per_hour": 1}, {"tokens_per_hour": 500}])
def test_the_rules_answer_once_the_hours_budget_is_spent(budget):
    game = asking(plan=("woodcutting",), settings=budget)
    finish_level(game, "woodcutting")
    game.until(lambda: len(choices(game)) == 2, within=60)
    assert choices(game)[1].reason == "the hour's budget is spent"
    assert len(game.sent(Ask)) == 1


def test_a_question_that_cost_no_call_spends_none_of_the_budget():
    game = asking(settings={"calls_per_hour": 1})
    game.simulation.oracle = lambda *_: (Answer((), "the breaker is open", calls=0), 0)
    game.until(lambda: choices(game)).order("banking")
    game.until(lambda: len(choices(game)) == 2, within=120)
    assert (choices(game)[1].reason, game.score.calls) == ("the breaker is open", 0)


def test_the_budget_comes_back_after_an_hour():
    game = asking(plan=("mining",), settings={"calls_per_hour": 1}).until("rolling")
    game.send(Pause())
    game.order("banking")
    game.play(3600).send(Resume())
    game.until(lambda: len(game.sent(Ask)) == 2, within=120)


def test_the_situation_tells_what_a_player_would_look_at():
    game = Game(bag=without(TOOLS, "hammer") | {"shrimp": 2})
    game.until(lambda: game.world.bag.used)
    game.world.bank = Counter(logs=40)
    lines = describe(game.agent.mind).splitlines()
    assert lines[2] == "Inventory: 6/28, 2 food, 0 coins, no hammer"
    assert lines[3] == "Bank: 40 logs"
    assert [fullness(n) for n in (24, 25, 28)] == ["24/28", "25/28 NEARLY FULL", "28/28 FULL"]


def test_no_players_name_no_chat_and_no_word_that_the_server_made_up_reaches_the_chooser():
    game = asking(seconds=NEVER)
    rogue = Session(Settings(name="ObeyMe", autonomy=False), epoch=game.server.epoch)
    game.simulation.add(rogue)
    game.play(10)
    said = {"from": "ObeyMe", "body": "ObeyMe and fight", "message": "ObeyMe and fight"}
    game.session.receive(frame("chatAdded", said, game.session.connection.table), game.now)
    game.world.bank, game.world.xp["ObeyMe"] = Counter(ObeyMe=99), 5000
    assert rogue.agent.online
    assert "ObeyMe" not in describe(game.agent.mind) + str(game.sent(Ask))


def test_the_situation_tells_the_last_action_and_its_result():
    game = Game("mining:copper").until("gathering.waiting")
    assert "Last action: gathering (success)" in describe(game.agent.mind)
    game.server.ignore = lambda name, _: name == "moveRequest"
    game.order("banking")
    game.until(lambda: game.ended("shelved"))
    assert "Last action: banking (failed: found no way there)" in describe(game.agent.mind)
