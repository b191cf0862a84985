"""Hyperscape's own dashboard: obeys its orders, and shows it goals, progress and reasons."""

import math
from collections.abc import Sequence

from hyperbot.orders import orders_for
from hyperbot.session import Session, Watcher
from hyperscape.packets import DashboardOrder, EntryApproved
from hyperscape.requests import GoalCard, ShowGoal, ShowThought
from machines import GOAL_NAMES, GoalError, parse_goal
from states import Command, Origin
from states.messages import (
    Cancel,
    Decided,
    Decider,
    GoalEnded,
    Outcome,
    Pause,
    Report,
    Resume,
    Trouble,
)

GOAL_INTERVAL = 1.0
PROGRESS_INTERVAL = 10.0
LONGEST_THOUGHT = 300

AVAILABLE = tuple(
    GoalCard(name, name, name.capitalize(), int(parse_goal(name)[0].priority))
    for name in GOAL_NAMES
    if name != "quest"  # which needs an id; `quests` does them all
)
_ACTIONS = {
    "stop": (Pause(), "paused by the dashboard"),
    "resume": (Resume(), "resumed by the dashboard"),
    "unlock": (Cancel(), "released from its orders by the dashboard"),
}


class Dashboard(Watcher):
    def on_attach(self, session: Session) -> None:
        self._session = session
        self._next_look = math.inf
        self._shown: GoalCard | None = None
        self._is_introduced = False
        self._thought = self._last_thought = ""

    def on_input(self, message: object | None, now: float, commands: Sequence[Command]) -> None:
        if type(message) is DashboardOrder:
            self._obey(message)
        elif type(message) is EntryApproved:
            # The server routes no order to a socket until it has shown a goal, even an empty one.
            self._is_introduced, self._next_look = False, now
        if now >= self._next_look and self._session.agent.online:
            self._show(now)

    def on_report(self, report: Report, now: float) -> None:
        match report:
            case Decided(Decider.GUARD, choice, "goal_unfinished" | "resource_repeats"):
                self._thought = self._thought or f"carrying on with {choice}"
            case Decided(Decider.GUARD, choice, guard):
                self._thought = f"{choice}: {guard.replace('_', ' ')}"
            case Decided(by, choice, reason):
                self._thought = f"{choice}, by the {by}: {reason}"
            case GoalEnded(goal, Outcome.SHELVED | Outcome.CANCELLED as outcome, reason):
                self._think(f"{goal} is {outcome}: {reason}")
        self._look_soon()

    def _obey(self, order: DashboardOrder) -> None:
        session = self._session
        self._look_soon()
        if order.action in _ACTIONS:
            message, thought = _ACTIONS[order.action]
            session.post(message)
            self._think(thought)
            return
        try:
            # The server clears its own paused flag with a new goal, so we do too.
            for each in (*orders_for(parse_goal(order.goal)), Resume()):
                session.post(each)
        except GoalError as error:
            session.report(Trouble(f"the dashboard's order is refused: {error}"))
            self._think(str(error))

    def _look_soon(self) -> None:
        if self._is_introduced:
            self._next_look = min(self._next_look, self._looked + GOAL_INTERVAL)

    def _show(self, now: float) -> None:
        self._looked, self._next_look = now, now + PROGRESS_INTERVAL
        card = self._card()
        if card != self._shown or not self._is_introduced:
            self._shown, self._is_introduced = card, True
            self._session.post(ShowGoal(self._session.agent.mind.world.me, card, AVAILABLE))
        if self._thought:
            self._think(self._thought)
            self._thought = ""

    def _think(self, text: str) -> None:
        agent = self._session.agent
        if text != self._last_thought and agent.online:
            self._last_thought = text
            self._session.post(ShowThought(agent.mind.world.me, text[:LONGEST_THOUGHT]))

    def _card(self) -> GoalCard | None:
        agent = self._session.agent
        pursuit, main = agent.goal, agent.mind.agenda.main
        if pursuit is None or agent.paused:
            return None
        goal = pursuit.goal
        served = (p.goal for p in agent.mind.agenda.stack[::-1] if p.origin is not Origin.STEP)
        done, target = pursuit.progress(agent.mind.world)
        return GoalCard(
            str(goal),
            next(served, goal).topic.partition(":")[0],
            str(goal) if main in (None, pursuit) else f"{goal}, for {main and main.goal}",
            int(goal.priority),
            progress=done,
            target=target or 0,
            ordered=bool(main and main.origin is Origin.ORDER),
            started=pursuit.started,
        )
