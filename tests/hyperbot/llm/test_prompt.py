from collections import Counter

from attrs import evolve

from benchmarks.deciding import request_tokens
from hyperbot.llm import prompt
from hyperscape.sim import CENTRAL_HAVEN
from states import Settings
from states.mind import LastAction
from states.situation import describe
from tests.hyperbot.llm.providers import plan, question
from tests.machines.game import TOOLS, Game, levels

TRAINED = (
    *("attack", "strength", "constitution", "agility"),
    *("woodcutting", "mining", "fishing", "firemaking", "cooking", "smithing"),
)


def test_the_fixed_part_comes_first_then_the_directive_the_situation_and_the_offers():
    plain, _ = prompt(question())
    system, user = prompt(question(directive="fish,\n  and avoid fights"))
    assert system["content"] == plain["content"] + "\nDirective: fish, and avoid fights"
    assert user["content"].splitlines() == [
        "Position: (0, 0)",
        "Offers:",
        "fishing: to level 9, 27 min, 966 XP",
        "woodcutting: to level 19, 28 min, 3967 XP, unlocks oak tree",
    ]


def crowded_question():
    """Every offer at once, ten skills, a full bank, two failures and a directive."""
    directive = "become a master fisher, and avoid fights"
    game = Game(
        layout=CENTRAL_HAVEN,
        new=True,
        bag=TOOLS,
        xp=levels(**dict.fromkeys(TRAINED, 28)),
        coins=12345,
        settings=Settings(has_chooser=True, directive=directive),
    ).until("asking")
    [(_, asked)], mind = game.simulation.questions, game.agent.mind
    assert len(asked.offers) == 10
    mind.world.bank = Counter(bronze_pickaxe=1500, burnt_shrimp=1200, raw_shrimp=1100, logs=900)
    mind.last_action = LastAction("gathering", "failed: found no way there")
    mind.set_aside("the bank at (-120, 135)", 60, "the bank did not do as asked")
    mind.set_aside("tree_-120_135", 60, "it could not be reached or gave nothing")
    return evolve(asked, situation=describe(mind))


async def test_the_most_crowded_question_is_at_most_600_tokens_as_sent(api, server, choose):
    server.replies = [api.says(plan("fishing"))]
    await choose(crowded_question())
    assert request_tokens(server.received[0].body) <= 600
