"""What each baseline does with a tick."""

from collections.abc import Iterable

from attrs import frozen

from benchmarks.agent import model
from benchmarks.agent.baselines import goals
from benchmarks.agent.baselines.actions import SERVER_APPROACH, Actor, Features
from benchmarks.agent.baselines.client import Script, Wait
from benchmarks.agent.baselines.goals import GATHERING, Fight, Gather, Goal, Process, Quest
from benchmarks.agent.meter import Meter
from hyperscape.facts import BAG_SIZE, QUESTS, TOOLS
from hyperscape.view.quests import COMPLETED, NOT_STARTED
from states.odds import UNDER_ATTACK_SECONDS
from states.places import sighted

FIRST_DECISION = 3.0
EAT_BELOW = 0.5
COMBAT_PERIOD = 1.0
REPETITION_WINDOW = 900.0

TOOL_QUESTS = tuple(q.id for q in QUESTS.values() if any(item in TOOLS for item in q.grants))


@frozen
class Offer:
    goal: Goal
    xp_per_hour: float


class Baseline(Actor):
    """The loop that all three share. `order` is an operator's goal, which never ends."""

    action_prompt = model.FEBRUARY_ACTION_PROMPT

    def __init__(
        self, features: Features, *, epoch: float, meter: Meter, order: Goal | None = None
    ) -> None:
        super().__init__(features, epoch=epoch, meter=meter)
        self.calls = self.tokens = 0
        self.goal = order

    def play(self) -> Script:
        self.next_tick = self.now + FIRST_DECISION
        while True:
            yield from self.await_tick()
            if not self.world.alive:
                continue
            if self.world.health < EAT_BELOW * self.world.max_health:
                self.eat()
            if self.goal and self.goal.is_over(self):
                self.goal = None
            yield from self.decide()

    def decide(self) -> Script:
        raise NotImplementedError

    def call_model(self, tokens: int | None = None) -> Script:
        self.calls += 1
        self.tokens += tokens or self.action_prompt
        yield Wait(model.THINKING_SECONDS)

    def in_combat(self) -> bool:
        attacker = self.world.around.get(self.world.blow.attacker)
        is_recent = self.now - self.world.blow.time < UNDER_ATTACK_SECONDS
        return is_recent and bool(attacker and attacker.health)

    def errand(self, quests: Iterable[str], *, bank_at: int) -> Script | None:
        """What comes before any goal: survival, the gravestone, tools and a full bag."""
        world = self.world
        if self.in_combat():
            return self.flee() if goals.is_weak(world) else None
        if stones := sighted(world, "headstone", world.me):
            return self.recover(stones[0])
        for quest in quests:
            if world.quests.status(quest) == NOT_STARTED:
                return self.accept(quest)
        return self.bank() if world.bag.used >= bank_at else None

    def open_quests(self) -> list[Goal]:
        statuses = ((quest, self.world.quests.status(quest)) for quest in QUESTS)
        return [Quest(q) for q, status in statuses if status not in (NOT_STARTED, COMPLETED)]

    def best_by_model(self, candidates: Iterable[Goal]) -> Goal:
        possible = (goal for goal in candidates if not goal.is_over(self))
        return model.choose(Offer(goal, 3600 * goal.xp_per_second(self)) for goal in possible).goal


class February(Baseline):
    """With no feature it is the ticker, and with all three the documented agent."""

    def decide(self) -> Script:
        short_circuits = self.features.short_circuits
        errand = self.errand(TOOL_QUESTS if self.goal else QUESTS, bank_at=25)
        # A goal that has just been set or restored is acted on at once.
        is_obvious = errand or not self.goal or self.last_action in ("", "bank", "set goal")
        if not (short_circuits and (is_obvious or (self.goal and self.goal.repeats(self)))):
            yield from self.call_model()
        if errand:
            yield from errand
            return
        if self.goal is None:
            yield from self.call_model(model.GOAL_PROMPT)
            self.goal, self.last_action = self.best_by_model(self._templates()), "set goal"
            self.hurry()
            if not short_circuits:
                return
        yield from self.goal.act(self)

    def _templates(self) -> list[Goal]:
        level, melee = self.world.level, goals.weakest_melee_skill(self.world)
        return [
            *(Gather(skill, level(skill) + 2) for skill in GATHERING),
            *(Process(skill, level(skill) + 2) for skill in ("firemaking", "cooking", "smithing")),
            Fight(melee, level(melee) + 2),
            *self.open_quests(),
        ]


class Planner(Baseline):
    """The agent of May 2026. Rules pick its goals, and each new goal costs one call."""

    action_prompt = model.MAY_ACTION_PROMPT
    gather_reach = SERVER_APPROACH
    food_to_keep = 10
    _history: tuple[tuple[float, str], ...] = ()

    def decide(self) -> Script:
        if self.in_combat():
            self.next_tick = min(self.next_tick, self.now + COMBAT_PERIOD)
        if errand := self.errand(TOOL_QUESTS, bank_at=BAG_SIZE if self.goal else 26):
            yield from errand
            return
        if self.goal is None:
            self.goal = next(iter(self.open_quests()), None) or self.pick(self._desires())
            self.hurry()
            yield from self.call_model()
        yield from self.goal.act(self)

    def pick(self, desires: dict[str, tuple[float, Goal]]) -> Goal:
        """The strongest desire, once those that were lately followed have been marked down."""
        self._history = tuple(h for h in self._history if self.now - h[0] < REPETITION_WINDOW)

        def strength(name: str) -> float:
            ages = (self.now - time for time, followed in self._history if followed == name)
            sated = sum(0.25 * (1 - age / REPETITION_WINDOW) for age in ages)
            return desires[name][0] * (1 - min(0.8, sated))

        name = max(desires, key=strength)
        self._history += ((self.now, name),)
        return desires[name][1]

    def _desires(self) -> dict[str, tuple[float, Goal]]:
        """Each weight is its base and its worth for duels, times the opportunity."""
        level, bag = self.world.level, self.world.bag
        melee, is_fed = goals.weakest_melee_skill(self.world), bag["shrimp"] >= self.food_to_keep
        gather = {skill: Gather(skill, level(skill) + 1) for skill in GATHERING}
        desires = {
            "woodcutting": (40 + 2, gather["woodcutting"]),
            "mining": (40 + 3, gather["mining"]),
            "fishing": (40 + 2 if is_fed else (50 + 12) * 1.5, gather["fishing"]),
            "cooking": (
                (35 + (3 if is_fed else 10)) * 1.8,
                Process("cooking", level("cooking") + 1),
            ),
            "smithing": (
                (38 + 5) * 1.6 * (bag.used > 20),
                Process("smithing", level("smithing") + 1),
            ),
            "combat": ((45 + 15) * 1.3 * is_fed, Fight(melee, level(melee) + 1)),
        }
        return {name: d for name, d in desires.items() if d[0] and not d[1].is_over(self)}


class XpPlanner(Planner):
    """The planner at its best for XP: the stand-in model picks among its desires."""

    food_to_keep = 0

    def pick(self, desires: dict[str, tuple[float, Goal]]) -> Goal:
        return self.best_by_model(goal for _, goal in desires.values())
