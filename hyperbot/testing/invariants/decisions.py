"""D1 and D2: when the model is asked, and what is done with its answer."""

from hyperbot.testing.invariants.banking import NEARLY_FULL
from hyperbot.testing.invariants.promise import EPSILON, Moment, Promise
from hyperscape.facts import QUESTS, TOOLS
from hyperscape.view.quests import NOT_STARTED
from machines import Agent
from states.messages import Answered, Ask, CancelAsk, Decided, Decider, Question, Tick


class QuestionPromise(Promise):
    """Knows the question in flight, from the commands alone."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.question: Question | None = None
        self.asked_at = 0.0

    def follow(self, command: object) -> None:
        if isinstance(command, Ask):
            self.question, self.asked_at = command.question, self.mind.now
        elif self.question and command == CancelAsk(self.question.id):
            self.question = None


class ModelIsLastResort(QuestionPromise):
    """The model is called only from `deciding`, when no guard fires, singly, and once a tick."""

    id = "D1"

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._has_ticked = True

    def on_step(self, moment: Moment) -> str | None:
        self._has_ticked |= moment.raises(Tick)
        objection = None
        for command in moment.sent:
            if isinstance(command, Ask):
                objection, self._has_ticked = objection or self._objection(moment), False
            self.follow(command)
        return objection and f"the model was called {objection}"

    def _objection(self, moment: Moment) -> str | None:
        agenda, world = self.mind.agenda, self.world
        may_run_errands = not world.grave and not any(map(self.mind.is_benched, self.mind.bench))
        is_at_peace = self.mind.now - world.blow.time > 10
        is_retry_due = any(not self.mind.is_benched(p.goal.topic) for p in agenda.shelf)
        objections = {
            f"from {self.agent.state}": not moment.is_in("deciding"),
            "with a call in flight": self.question,
            "twice between two ticks": not self._has_ticked,
            "while paused or dead": self.agent.paused or not world.alive,
            "with an order waiting": agenda.order or is_retry_due,
            "with a goal to go on with": agenda.stack or agenda.queue or agenda.plan,
            "with a bag to bank": may_run_errands and is_at_peace and world.bag.used >= NEARLY_FULL,
            "with a tool to fetch": may_run_errands and self._giver_has_missing_tool(),
        }
        return next((objection for objection, holds in objections.items() if holds), None)

    def _giver_has_missing_tool(self) -> bool:
        world = self.world
        held = {tool.kind for tool in TOOLS.values() if world.carries(tool.id)}
        givers = {npc.kind for npc in world.around.of_type("npc")}
        return any(
            item in TOOLS and TOOLS[item].kind not in held
            for quest in QUESTS.values()
            if quest.giver in givers and world.quests.status(quest.id) == NOT_STARTED
            for item in quest.grants
        )


class OnlyOffersAreTaken(QuestionPromise):
    """A late answer, or a goal that was not offered, is never acted on."""

    id = "D2"

    def on_step(self, moment: Moment) -> str | None:
        wrong = self._judge(moment.event, moment) if isinstance(moment.event, Answered) else None
        for command in moment.sent:
            self.follow(command)
        return wrong

    def _judge(self, answered: Answered, moment: Moment) -> str | None:
        question, agenda = self.question, self.mind.agenda
        is_overdue = self.mind.now - self.asked_at > self.mind.settings.answer_timeout + EPSILON
        if question is None or answered.question != question.id or is_overdue:
            return f"the late answer to question {answered.question} was acted on"
        ids = {offer.id for offer in question.offers}
        goals = [goal for offer in question.offers for goal in offer.goals]
        is_adopted = any(isinstance(c, Decided) and c.by is Decider.MODEL for c in moment.sent)
        taken = {*agenda.plan, *(answered.answer.plan if is_adopted else ())}
        strays = [*sorted(taken - ids), *(p.goal for p in agenda.queue if p.goal not in goals)]
        return f"{strays[0]!r} was taken up, and had not been offered" if strays else None
