"""The four early quests. Each rewards one quest point and one lamp."""

from collections.abc import Mapping
from typing import Literal

from attrs import frozen


@frozen
class Stage:
    id: str
    type: Literal["gather", "interact", "kill"]
    target: str
    """An item, a recipe's product or a kind of mob."""
    count: int


@frozen
class Quest:
    id: str
    name: str
    giver: str
    """The `npcId` of whoever starts and ends it."""
    grants: tuple[str, ...]
    """Given on accepting, and lost if the bag has no room."""
    stages: tuple[Stage, ...]
    """The work, without the talks that open and close the server's list."""

    @property
    def needs_a_fight(self) -> bool:
        return any(stage.type == "kill" for stage in self.stages)


QUESTS: Mapping[str, Quest] = {
    quest.id: quest
    for quest in (
        Quest(
            "lumberjacks_first_lesson",
            "Lumberjack's First Lesson",
            "forester_wilma",
            ("bronze_hatchet", "tinderbox"),
            (Stage("chop_logs", "gather", "logs", 6), Stage("burn_logs", "interact", "fire", 6)),
        ),
        Quest(
            "fresh_catch",
            "Fresh Catch",
            "fisherman_pete",
            ("small_fishing_net",),
            (
                Stage("catch_shrimp", "gather", "raw_shrimp", 6),
                Stage("cook_shrimp", "interact", "shrimp", 6),
            ),
        ),
        Quest(
            "torvins_tools",
            "Torvin's Tools",
            "torvin",
            ("bronze_pickaxe", "hammer"),
            (
                Stage("mine_copper", "gather", "copper_ore", 4),
                Stage("mine_tin", "gather", "tin_ore", 4),
                Stage("smelt_bronze", "interact", "bronze_bar", 4),
                Stage("smith_sword", "interact", "bronze_shortsword", 1),
                Stage("smith_hatchet", "interact", "bronze_hatchet", 1),
                Stage("smith_pickaxe", "interact", "bronze_pickaxe", 1),
            ),
        ),
        Quest(
            "goblin_slayer",
            "Goblin Slayer",
            "captain_rowan",
            ("bronze_shortsword",),
            (Stage("kill_goblins", "kill", "goblin", 15),),
        ),
    )
}
