"""B1 to B3: going to the bank, leaving it, and getting back to work."""

from collections import Counter
from collections.abc import Iterator

from hyperbot.testing.invariants.promise import Moment, Promise
from hyperscape import requests
from hyperscape.events import InventoryChanged
from hyperscape.facts import ITEMS, TOOLS, UNARMED, WEAPONS
from machines import Agent, Bank, Memory
from states import LOCKED, GoalMachine, Origin, Pursuit
from states.kit import EVERYDAY_FOOD, ROOM_TO_GATHER, can_use
from states.messages import GoalEnded, Outcome
from states.odds import UNDER_ATTACK_SECONDS

NEARLY_FULL = 25
"""The promise's own figure, so that a change to the guard's is noticed."""

_WORK = (requests.Harvest, requests.Stop, requests.Walk, requests.Attack, requests.Cook)


class FullBagGoesToBank(Promise):
    """Out of combat, gathering stops for banking on the event that fills slot 25.

    That is unless banking has just failed. Banking always frees room, so it cannot loop.
    """

    id = "B1"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._used = self.world.bag.used
        self._is_gathering = False
        self._must_stop: Pursuit | None = None

    def on_event(self, event: object) -> str | None:
        if isinstance(event, InventoryChanged):
            mind, before, self._used = self.mind, self._used, self.world.bag.used
            in_combat = mind.now - self.world.blow.time <= UNDER_ATTACK_SECONDS
            is_excused = in_combat or mind.is_benched(Bank().topic)
            if self._is_gathering and before < NEARLY_FULL <= self._used and not is_excused:
                self._must_stop = mind.agenda.current
        return None

    def on_step(self, moment: Moment) -> str | None:
        for command in moment.sent:
            if isinstance(command, _WORK):
                self._is_gathering = isinstance(command, requests.Harvest)
        if self._must_stop and self._has_turned_away(self._must_stop, moment):
            self._must_stop = None
        if _banking_succeeds(moment) and self.world.bag.used >= NEARLY_FULL:
            return f"banking ended with {self.world.bag.used} slots in use"
        return None

    def at_rest(self) -> str | None:
        pursuit, self._must_stop = self._must_stop, None
        return f"slot {NEARLY_FULL} is filled, and {pursuit.goal} goes on" if pursuit else None

    def _has_turned_away(self, pursuit: Pursuit, moment: Moment) -> bool:
        """To the bank or to what outranks it, or because this item was the goal's last."""
        current = self.mind.agenda.current
        is_errand = (
            current is not None and current is not pursuit and current.origin is Origin.ERRAND
        )
        return is_errand or pursuit.is_met(self.world) or moment.is_in("recovering", "fleeing")


class BankIsLeftInOrder(Promise):
    """Banking that succeeds leaves no kept item behind, and any way out of a bank closes it."""

    id = "B2"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._is_open = False

    def on_step(self, moment: Moment) -> str | None:
        for command in moment.sent:
            if isinstance(command, requests.OpenBank | requests.CloseBank):
                self._is_open = isinstance(command, requests.OpenBank)
        if self._is_open and (
            LOCKED not in moment.step.tags or any(isinstance(c, _WORK) for c in moment.sent)
        ):
            self._is_open = False
            if self.agent.online:
                return "the bank was left open"
        if _banking_succeeds(moment) and (item := next(self._left_behind(), None)):
            return f"banking ended with {item} left in the bank"
        return None

    def _left_behind(self) -> Iterator[str]:
        world, resumed = self.world, self.mind.agenda.current
        bank, carried = +(world.bank or Counter()), [*world.bag.counts, *world.worn.values()]
        tools = [TOOLS[item] for item in carried if item in TOOLS and can_use(world, TOOLS[item])]
        for tool in (TOOLS[item] for item in bank if item in TOOLS and can_use(world, TOOLS[item])):
            if not any(held.kind == tool.kind and held.tier >= tool.tier for held in tools):
                yield tool.id
        arms = [UNARMED, *(WEAPONS[i] for i in carried if i in WEAPONS)]
        for weapon in (WEAPONS[item] for item in bank if item in WEAPONS and item not in TOOLS):
            beats = (
                weapon.strength_bonus > a.strength_bonus and weapon.speed <= a.speed for a in arms
            )
            is_known = world.worn.get("weapon") in (None, *WEAPONS)
            if is_known and weapon.level <= world.level("attack") and all(beats):
                yield weapon.id
        wishes = Counter(resumed.goal.inputs(world, resumed.tally) if resumed else {})
        if foods := [ITEMS[item] for item in world.owned() if item in ITEMS and ITEMS[item].heals]:
            wishes |= Counter({max(foods, key=lambda food: food.heals).id: EVERYDAY_FOOD})
        if world.bag.used < NEARLY_FULL - 1 - ROOM_TO_GATHER:
            yield from (wishes - world.bag.counts) & bank


class InterruptedGoalResumes(Promise):
    """An interrupted goal resumes with its progress."""

    id = "B3"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._stack = list(self.mind.agenda.stack)
        self._progress: dict[Pursuit, Counter[str]] = {}
        """Of each goal on the stack, from when its machine was last left."""

    def on_step(self, moment: Moment) -> str | None:
        stack, step = self.mind.agenda.stack, moment.step
        if stack != self._stack:
            ended = [report.goal for report in moment.sent if isinstance(report, GoalEnded)]
            lost = [p.goal for p in self._stack if p not in stack and p.goal not in ended]
            self._stack = list(stack)
            self._progress = {p: tally for p, tally in self._progress.items() if p in stack}
            if lost and not isinstance(moment.event, Memory):
                return f"{lost[0]} was dropped without having ended"
        if any(isinstance(state, GoalMachine) for state in step.exited):
            self._progress = {p: p.tally.copy() for p in stack} | self._progress
        if stack and any(isinstance(state, GoalMachine) for state in step.entered):
            if lost_progress := self._progress.pop(stack[-1], Counter()) - stack[-1].tally:
                return f"{stack[-1].goal} resumed without its progress of {dict(lost_progress)}"
        elif stack and not self.agent.paused and step.leaves[-1].name in ("standing_by", "asking"):
            is_new = step.leaves[-1] in step.entered
            return f"{stack[-1].goal} was not resumed" if is_new else None
        return None


def _banking_succeeds(moment: Moment) -> bool:
    ended = (report for report in moment.sent if isinstance(report, GoalEnded))
    return any(isinstance(r.goal, Bank) and r.outcome is Outcome.DONE for r in ended)
