from hyperbot.llm import model_chooser
from states.messages import Answer
from tests.hyperbot.llm.figures import BROKEN, picks_best, play
from tests.hyperbot.llm.providers import OpenAI, plan, question


def test_free_play_takes_at_most_six_calls_an_hour():
    assert 1 <= play(picks_best, seed=0, hours=1).calls <= 6


def test_a_broken_endpoint_is_tried_again_in_virtual_time_and_costs_little(server):
    server.replies = BROKEN
    score = play(model_chooser("openai/broken", url=server.url), seed=0, hours=0.5)
    assert 2 <= len(server.received) == score.calls <= 12
    assert score.decisions["model"] == 0
    assert score.xp.total() >= 0.9 * play(None, seed=0, hours=0.5).xp.total()


async def test_one_bots_failure_spares_the_fleet_until_the_model_is_back(server):
    server.replies = [OpenAI().fails(503, "Loading model"), OpenAI().says(plan("fishing"))]
    choose = model_chooser("llamacpp/small", url=server.url)
    await choose(question(0))
    problem = f"127.0.0.1:{server.server_port} gave an error (HTTP 503)"
    spared = Answer((), f"the model is left alone for now: {problem}", calls=0)
    assert {await choose(question(second)) for second in range(60)} == {spared}
    assert (await choose(question(90))).plan == ("fishing",)
    assert len(server.received) == 2
