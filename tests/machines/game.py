"""A bot on the simulator, with a log of all that it does, for scenario tests."""

from hyperbot.scorecard import Scorecard
from hyperbot.session import Session, Watcher
from hyperbot.simulation import Simulation
from hyperscape.facts import xp_for_level
from hyperscape.sim import CENTRAL_HAVEN, SimServer
from machines import parse_goal
from states import Settings
from states.messages import GoalEnded, Order

TOOLS = dict.fromkeys(
    ("bronze_hatchet", "bronze_pickaxe", "tinderbox", "small_fishing_net", "hammer"), 1
)
TOOL_QUESTS = ("lumberjacks_first_lesson", "fresh_catch", "torvins_tools")
QUIET_TOWN = CENTRAL_HAVEN.without("goblin")


def levels(**skills):
    return {skill: xp_for_level(level) for skill, level in skills.items()}


def without(items, *unwanted):
    return {item: count for item, count in items.items() if item not in unwanted}


def first(count, name):
    """A packet filter that picks the first few of one name."""
    left = [count]

    def pick(packet, payload):
        left[0] -= packet == name
        return packet == name and left[0] >= 0

    return pick


class Game(Watcher):
    """Unless `new`, the character has done the tool quests. Other keywords set the scene."""

    def __init__(
        self,
        *goals,
        seed=0,
        layout=QUIET_TOWN,
        faults=False,
        nearby_copies=1,
        new=False,
        settings=None,
        **scene,
    ):
        self.server = SimServer(
            seed=seed, layout=layout, faults=faults, nearby_copies=nearby_copies
        )
        self.character = self.server.character("Hyperbot")
        veteran = {"bag": TOOLS, "quests": dict.fromkeys(TOOL_QUESTS, "completed")}
        for name, value in (({} if new else veteran) | scene).items():
            setattr(self.character, name, value)
        self.log = []
        self.score = Scorecard()
        self.session = Session(
            settings or Settings(autonomy=False, patient=True, seed=seed),
            epoch=self.server.epoch,
            watchers=[self, self.score],
        )
        self.agent = self.session.agent
        self.world = self.agent.mind.world
        self.simulation = Simulation(self.server)
        self.simulation.add(self.session)
        for goal in goals:
            self.order(goal, queue=True)
        if "bank" in scene:
            # The scene is set on a character that the bot creates, and knows to own nothing.
            self.until(lambda: self.world.characters, step=0.01)
            self.world.bank, self.world.bank_checked = None, False

    def on_input(self, message, now, commands):
        self.log += [(now, command) for command in commands]

    @property
    def now(self):
        return self.simulation.now

    def order(self, goal, *, queue=False):
        for each in parse_goal(goal) if isinstance(goal, str) else (goal,):
            self.send(Order(each, queue=queue))

    def send(self, message):
        self.simulation.send(self.session, message)

    def play(self, seconds):
        self.simulation.run(self.now + seconds)
        return self

    def until(self, condition, *, within=600, step=0.2):
        """Play until a condition holds, or the agent is in a state whose path holds this text."""
        holds = (lambda: condition in self.agent.state) if isinstance(condition, str) else condition
        deadline = self.now + within
        while not holds():
            assert self.now < deadline, f"still in {self.agent.state}: {self.log[-6:]}"
            self.play(step)
        return self

    def sent(self, *kinds, since=0.0):
        return [command for t, command in self.log if isinstance(command, kinds) and t >= since]

    def ended(self, outcome):
        return [str(end.goal) for end in self.sent(GoalEnded) if end.outcome == outcome]

    def has_tools(self):
        return all(self.character.bag.get(tool) for tool in TOOLS)
