"""Quests. Every refusal is silent."""

from hyperscape.facts import LAMP, QUESTS, Quest, Stage
from hyperscape.sim.accounts import Character, Progress, QuestStatus
from hyperscape.sim.entities import Fixture
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Request


def status(character: Character, quest: str) -> QuestStatus:
    return character.quests[quest].status if quest in character.quests else "not_started"


def count(player: Player, deed: str, target: str, amount: int = 1) -> None:
    """Items count from acceptance and in any order, kills only during their own stage."""
    for quest_id, progress in player.character.quests.items():
        stages = QUESTS[quest_id].stages
        current = stages[progress.stage]
        counted = (current,) if deed == "kill" else stages
        if progress.status == "completed" or not any(
            stage.type == deed and stage.target == target for stage in counted
        ):
            continue
        key = "kills" if deed == "kill" else target
        progress.counts[key] = progress.counts.get(key, 0) + amount
        while progress.status == "in_progress" and _is_done(stages[progress.stage], progress):
            if progress.stage == len(stages) - 1:
                progress.status = "ready_to_complete"
            else:
                progress.stage += 1
        player.send(
            "questProgressed",
            questId=quest_id,
            stage=stages[progress.stage].id,
            progress=progress.counts,
            description=_describe(current),
        )


def _is_done(stage: Stage, progress: Progress) -> bool:
    return progress.counts.get("kills" if stage.type == "kill" else stage.target, 0) >= stage.count


def _describe(stage: Stage) -> str:
    return f"{stage.id.split('_')[0].title()} {stage.count} {stage.target.replace('_', ' ')}"


def _at_giver(player: Player, request: Request, expected: QuestStatus) -> Quest | None:
    quest = QUESTS.get(request.text("questId"))
    if quest is None or status(player.character, quest.id) != expected:
        return None
    givers = (npc for npc in player.world.every(Fixture) if npc.kind == quest.giver)
    player.expect_near(f"talking to {quest.giver}", *givers)
    return quest


def _accept(player: Player, request: Request) -> None:
    if quest := _at_giver(player, request, "not_started"):
        player.character.quests[quest.id] = Progress()
        for item in quest.grants:
            player.give(item)
        player.send("questStarted", questId=quest.id, questName=quest.name)


def _complete(player: Player, request: Request) -> None:
    if quest := _at_giver(player, request, "ready_to_complete"):
        player.character.quests[quest.id].status = "completed"
        player.give(LAMP)
        rewards = {"questPoints": 1, "items": [{"itemId": LAMP, "quantity": 1}], "xp": {}}
        player.send("questCompleted", questId=quest.id, questName=quest.name, rewards=rewards)


def _abandon(player: Player, request: Request) -> None:
    quest = request.text("questId")
    if status(player.character, quest) in ("in_progress", "ready_to_complete"):
        del player.character.quests[quest]
        player.violate("unfair", f"abandoning {quest}, which would grant its items again")


def _summary(player: Player, quest: Quest) -> dict[str, object]:
    state = status(player.character, quest.id)
    return {
        "id": quest.id,
        "name": quest.name,
        "status": state,
        "difficulty": "novice",
        "questPoints": 1,
    }


def _list(player: Player, _: Request) -> None:
    summaries = [_summary(player, quest) for quest in QUESTS.values()]
    points = sum(summary["status"] == "completed" for summary in summaries)
    player.send("questList", quests=summaries, questPoints=points)


def _detail(player: Player, request: Request) -> None:
    if (quest := QUESTS.get(request.text("questId"))) is None:
        return
    work = (
        {"id": s.id, "description": _describe(s), "type": s.type, "target": s.target}
        | {"count": s.count}
        for s in quest.stages
    )
    talk = {"description": f"Talk to {quest.giver}", "type": "dialogue"}
    progress = player.character.quests.get(quest.id)
    active = progress if progress and progress.status != "completed" else None
    player.send(
        "questDetail",
        **_summary(player, quest),
        description=f"A task from {quest.giver}.",
        currentStage=quest.stages[active.stage].id if active else "start",
        stageProgress=active.counts if active else {},
        stages=[{"id": "start", **talk}, *work, {"id": "return", **talk}],
    )


HANDLERS = {
    "questAccept": _accept,
    "questComplete": _complete,
    "questAbandon": _abandon,
    "getQuestList": _list,
    "getQuestDetail": _detail,
}
