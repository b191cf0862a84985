import pytest

from machines import Collect, Fight, Gather, Make, Practise, Purchase, Quest


@pytest.mark.parametrize(
    ("goal", "arguments", "cause"),
    [
        (Gather, ("whittling",), "whittling"),
        (Gather, ("woodcutting", "copper"), "woodcutting:copper"),
        (Gather, ("woodcutting", None, 500), "500"),
        (Collect, ((("logs", 1), ("cheese", 1)),), "cheese"),
        (Practise, ("juggling",), "juggling"),
        (Practise, ("cooking", -3), "-3"),
        (Make, ("cake", 1), "cake"),
        (Purchase, ("boat",), "boat"),
        (Quest, ("dragon_slayer",), "dragon_slayer"),
        (Fight, ("dragon",), "dragon"),
        (Fight, ("goblin", 100), "100"),
    ],
)
def test_a_goal_that_no_machine_could_pursue_cannot_be_made(goal, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        goal(*arguments)
