"""For each part of the agent chart: scenarios to sweep, and walks for what a sweep leaves out."""

from typing import NamedTuple

from hyperbot.testing import (
    Give,
    Lose,
    Mishap,
    Reply,
    Scenario,
    Serve,
    ServeUntil,
    Stall,
    Start,
    Wait,
)
from hyperbot.testing.stand_in import ME
from hyperscape import packets as p
from hyperscape.tiles import Tile
from machines import Bank, Collect, Explore, Fight, Gather, Make, Memory, Purchase, Quest
from machines.exploration import RADIUS, SPACING
from states import Settings
from states.messages import Cancel, Disconnected, Order, Pause, Resume


class Part(NamedTuple):
    swept: list[Scenario]
    walks: dict[str, Scenario]


def scene(*script, **start):
    return Scenario(Start(**{"settings": Settings(autonomy=False)} | start), script)


def quest_is(status, *stages):
    return p.QuestDetailed("fresh_catch", status, "", {}, stages)


def quest_reads(*stages):
    """The server's next account of the quest is replaced by this one."""
    return ServeUntil("reading"), Lose(), quest_is("in_progress", *stages)


QUEST = Order(Quest("fresh_catch"))
CHOP = Order(Gather("woodcutting"))
KILL = Order(Fight("goblin", kills=1))
BUY = Order(Purchase("iron_hatchet"))
EXPLORE = Order(Explore(2))
IDLE = ServeUntil("standing_by")
BANNED = Disconnected("banned", 4003)
MODEL = Settings(has_chooser=True)
ARMED = {"bronze_shortsword": 1, "shrimp": 5}
READY = "ready_to_complete"
BARREN = {"absent": ("npc", "resource", "mob"), "tools": {}, "quests": "completed"}
TREES_RECEDE = [p.EntityModified(tree, Tile(150, 150)) for tree in ("tree", "other_tree")]
_SPAN = range(-RADIUS * SPACING, RADIUS * SPACING + 1, SPACING)
ALL_SEEN = Memory(visited=tuple(Tile(x, z) for x in _SPAN for z in _SPAN))

MACHINES = {
    "questing": Part(
        [scene(QUEST), scene(QUEST, quests=READY)],
        {
            "no stage can be done": scene(QUEST, *quest_reads()),
            "the work is never counted": scene(
                QUEST, *quest_reads(p.Stage("catch", "gather", "raw_shrimp", 1)) * 3
            ),
            "only the details say that it began": scene(
                QUEST, ServeUntil("accepting"), quest_is("in_progress"), Stall()
            ),
            "only the details say that it ended": scene(
                QUEST, ServeUntil("handing_in"), quest_is("completed"), Stall(), quests=READY
            ),
        },
    ),
    "banking": Part([scene(Order(Bank()), bag={"logs": 1})], {}),
    "skilling": Part(
        [
            scene(Order(Collect((("copper_ore", 2),)))),
            scene(Order(Make("shrimp", 1)), bag={"raw_shrimp": 5}),
        ],
        {
            "the level is too low": scene(Order(Make("iron_bar", 1)), IDLE, Serve(10)),
            "the inputs come first": scene(Order(Make("shrimp", 1)), ServeUntil("banking")),
            "the trees are only on the map": scene(CHOP, Serve(30), absent=("tree_normal",)),
            "one tree's logs will do": scene(
                Order(Collect((("logs", 20),), casual=True)), IDLE, Serve(10)
            ),
            "a nearer tree comes into sight": scene(
                IDLE,
                *TREES_RECEDE,
                CHOP,
                ServeUntil("travelling"),
                p.EntitiesAdded((p.Entity("sapling", "resource", Tile(2, 2), "tree_normal"),)),
            ),
            "a better tree grows back": scene(
                Order(Collect((("logs", 20), ("oak_logs", 20)))),
                ServeUntil("rolling"),
                p.ResourceChanged("oak", depleted=True),
                *TREES_RECEDE,
                p.SkillsListed({"woodcutting": 1_000_000}),
                p.ResourceChanged("oak", depleted=False),
            ),
            "a fire makes us step aside": scene(
                Order(Make("fire", 1)),
                ServeUntil("settling"),
                p.MoveStarted(ME, 1, Tile(0, 0), Tile(1, 0), Tile(1, 0)),
                p.MoveEnded(ME, 1, Tile(1, 0)),
                bag={"logs": 1},
            ),
        },
    ),
    "combat": Part(
        [
            scene(KILL, bag=ARMED),
            scene(KILL, ServeUntil("arming"), p.EntityModified("goblin", health=0), bag=ARMED),
        ],
        {
            "a quest grants a sword": scene(KILL, ServeUntil("questing")),
            "we are too weak": scene(KILL, ServeUntil("banking"), health=2, quests="completed"),
            "the weapon turns out to be beyond us": scene(
                KILL,
                ServeUntil("arming"),
                p.SkillsListed({"attack": 0}),
                Stall(),
                bag={"steel_scimitar": 1},
                level=20,
            ),
        },
    ),
    "exploration": Part([scene(EXPLORE)], {"all is seen": scene(ALL_SEEN, EXPLORE, IDLE)}),
    "shopping": Part(
        [scene(BUY, coins=500), scene(BUY, bag={"logs": 19})],
        {
            "nothing earns coins": scene(BUY, IDLE, **BARREN),
            "the goods fetch too little": scene(
                BUY, ServeUntil("opening"), Give("logs", -19), Serve(5), bag={"logs": 19}
            ),
            "we have it already": scene(BUY, IDLE, bag={"iron_hatchet": 1}),
            "it is not in stock": scene(
                BUY, ServeUntil("opening"), p.StoreListed("general_store", {}), coins=500
            ),
            "it turns up meanwhile": scene(
                BUY, ServeUntil("opening"), Give("iron_hatchet"), IDLE, coins=500
            ),
        },
    ),
    "recovering": Part([scene(IDLE, Mishap.DEATH)], {}),
    "deciding": Part(
        [scene(settings=MODEL)],
        {
            "no model": scene(Serve(10), settings=Settings()),
            "no budget": scene(Serve(10), settings=Settings(has_chooser=True, calls_per_hour=0)),
            "one offer": scene(ServeUntil("exploration"), settings=MODEL, **BARREN),
            "no offer": scene(ALL_SEEN, IDLE, settings=MODEL, **BARREN),
        },
    ),
}

AROUND_THEM = Part(
    [scene(IDLE, Mishap.MAULING, is_new=True), scene(IDLE, Mishap.DEATH)],
    {
        "it was paused when it stopped": scene(Memory(paused=True), IDLE, Resume()),
        "it remembers": scene(Memory()),
        "a ban is lifted": scene(BANNED, Resume(), IDLE, BANNED),
        "no server answers": scene(Disconnected("refused")),
        "no such character": scene(Serve(), settings=Settings(character="nobody")),
        "entry is refused": scene(Serve(), p.EntryRejected("already logged in")),
        "it logs in dead": scene(
            Serve(), p.HealthReported(0, 10, False), ServeUntil("dead"), health=0
        ),
        "it is hurt": scene(IDLE, Mishap.WOUND, Mishap.WOUND, Wait(5), bag={"shrimp": 5}),
        "it is attacked while paused": scene(IDLE, Mishap.AMBUSH, Pause(), bag=ARMED),
        "a shelved order interrupts": scene(
            Order(Make("iron_bar", 1)),
            IDLE,
            p.EntityModified("goblin", health=0),
            Order(Fight("goblin"), queue=True),
            ServeUntil("resting"),
            Wait(30),
            bag=ARMED,
        ),
        "a plan goes on": scene(ServeUntil("asking"), Reply.PLAN, Cancel(ticket=0), settings=MODEL),
        "it goes shopping": scene(BUY, ServeUntil("shopping")),
        "it goes questing": scene(QUEST, ServeUntil("questing")),
        "it goes exploring": scene(EXPLORE, ServeUntil("exploration")),
        "it fells a tree, and another": scene(CHOP, Serve(40)),
    },
)
