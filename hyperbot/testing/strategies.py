"""Hypothesis strategies for what can happen to an agent. For time, see `hsm.testing.waits`."""

from hypothesis import strategies as st

from hyperbot.testing.moves import (
    QUEST_STATUSES,
    STARTER_TOOLS,
    Give,
    Lose,
    Mishap,
    Repeat,
    Reply,
    Start,
)
from hyperbot.testing.stand_in import ME, TOWN
from hyperscape import packets as p
from hyperscape.facts import BAG_SIZE, LAMP, QUESTS, SKILLS, STORES
from hyperscape.tiles import Tile
from machines import GOAL_NAMES, Collect, Fight, Gather, Make, Purchase, parse_goal
from states import Goal, Settings
from states.messages import Cancel, Disconnected, Hurry, Order, Pause, Resume

_one_of = st.sampled_from
_mostly = _one_of([True, True, False])
_small = st.integers(0, 4)
_statuses = _one_of(QUEST_STATUSES)
_quests = _one_of([*QUESTS, "unheard_of"])
_ids = _one_of([ME, *(entity.id for entity in TOWN), "nobody"])
_movers = _one_of([ME, "stranger"])
_tiles = _one_of([entity.tile for entity in TOWN]) | st.builds(Tile, _small, st.integers(-400, 400))
_MATERIALS = ("logs", "raw_shrimp", "shrimp", "copper_ore", "tin_ore", "bronze_bar")
_GEAR = (*STARTER_TOOLS, "iron_hatchet", "rune_pickaxe", "bronze_scimitar")
_items = _one_of([*_MATERIALS, *_GEAR, LAMP, "coins", "unheard_of"])
_stacks = st.lists(st.builds(p.Stack, _items, _small, _small), max_size=BAG_SIZE).map(tuple)
_characters = st.builds(p.Character, _movers, st.just("Someone"))
_counters = st.dictionaries(_one_of([*_MATERIALS, "kills"]), st.integers(0, 20), max_size=3)
_stages = st.builds(
    p.Stage,
    st.just("stage"),
    _one_of(["gather", "interact", "kill", "dialogue"]),
    _items | _one_of(["goblin", "fire"]),
    _small,
)
_entities = _one_of(TOWN) | st.builds(
    p.Entity,
    _ids,
    _one_of(["item", "headstone", "mob", "resource", "npc", "bank"]),
    _tiles,
    _one_of([ME, "coins", "logs", "goblin", "tree_normal", "unheard_of"]),
    depleted=st.booleans(),
    health=_small,
)


def goals() -> st.SearchStrategy[Goal]:
    """Every kind of goal that comes with the bot."""
    names = (*(name for name in GOAL_NAMES if name != "quest"), "woodcutting:oak", "mining:2")
    return _one_of(
        [
            *(goal for name in names for goal in parse_goal(name)),
            Collect((("logs", 3),)),
            Make("bronze_dagger", 1),
            Make("shrimp", 2),
            Purchase("iron_hatchet"),
            Fight("goblin", kills=1),
            Gather("mining", "runite"),
        ]
    )


def starts() -> st.SearchStrategy[Start]:
    """Characters rich and poor, in towns with and without what they need."""
    stock = st.dictionaries(_items.filter("coins".__ne__), _one_of([1, 5, 17]), max_size=3)
    kinds = _one_of(["bank", "npc", "resource", "mob", "range", "tree_normal"])
    return st.builds(
        Start,
        settings=st.builds(
            Settings,
            has_chooser=_mostly,
            autonomy=_mostly,
            tick=_one_of([10.0, 10.0, 4.5]),
            fast_tick=_one_of([2.0, 2.0, 0.7, 6.0]),
        ),
        tools=_one_of([STARTER_TOOLS, STARTER_TOOLS, {}, {"bronze_hatchet": 1}]),
        bag=_one_of([{}, {"logs": 17}]) | stock,
        bank=stock,
        coins=_one_of([0, 500]),
        level=_one_of([1, 20]),
        health=_one_of([10, 10, 4]),
        quests=_statuses,
        absent=st.just(()) | st.lists(kinds, max_size=2).map(tuple),
        is_new=st.booleans(),
    )


def packets() -> st.SearchStrategy[p.Packet]:
    """Any packet, about us, the things in town or things unheard of, true or not."""
    skills, xp = _one_of(SKILLS), _one_of([0, 100, 5_000, 200_000_000])
    worn = st.dictionaries(st.just("weapon"), _items)
    return st.one_of(
        st.builds(p.MoveEnded, _movers, _small, _tiles),
        st.builds(p.MoveStepped, _movers, _small, _tiles),
        st.builds(p.MoveStarted, _movers, _small, _tiles, _tiles, _tiles, st.booleans()),
        st.builds(p.Teleported, _ids, _tiles),
        st.builds(p.EntitiesAdded, st.tuples(_entities)),
        st.builds(p.EntityModified, _ids, st.none() | _tiles, health=st.none() | _small),
        st.builds(p.EntityRemoved, _ids),
        st.builds(p.ResourceChanged, _ids, st.booleans()),
        st.builds(p.SpotMoved, _ids, _tiles),
        st.builds(p.InventoryListed, _stacks, _small),
        st.builds(p.CoinsCounted, _one_of([0, 10_000])),
        st.builds(p.EquipmentListed, _movers, worn),
        st.builds(p.SkillsListed, st.dictionaries(skills, xp, max_size=2)),
        st.builds(p.XpDropped, skills, _small, xp, _tiles),
        st.builds(p.HealthReported, st.integers(0, 10), _one_of([10, 0, 99]), st.booleans()),
        st.builds(p.StyleChanged, _one_of(["defensive", "unheard_of"])),
        st.builds(p.DamageDealt, _ids, _movers, _small),
        st.builds(p.Notice, _one_of(p.Meaning), st.just("text")),
        st.builds(p.BankListed, _stacks),
        st.builds(p.StoreListed, _one_of([*STORES]), st.dictionaries(_items, xp, max_size=2)),
        st.builds(p.InterfaceClosed, _one_of(["bank", "store"]), st.just("too far")),
        st.builds(p.QuestsListed, st.dictionaries(_quests, _statuses, max_size=2)),
        st.builds(p.QuestDetailed, _quests, _statuses, st.just(""), _counters, st.tuples(_stages)),
        st.builds(p.QuestStarted, _quests),
        st.builds(p.QuestProgressed, _quests, st.just(""), _counters),
        st.builds(p.QuestCompleted, _quests),
        st.builds(p.DashboardOrder, _one_of(["goal", "stop"])),
        st.builds(p.Welcome, st.just("stand-in"), st.tuples(_characters)),
        st.builds(p.CharacterCreated, _characters),
        st.builds(p.EntryApproved, _movers),
        st.just(p.EntryRejected("already logged in")),
    )


def orders(goals: st.SearchStrategy[Goal]) -> st.SearchStrategy[object]:
    """Whatever an operator can say."""
    return st.one_of(
        st.builds(Order, goals, st.booleans(), _small),
        _one_of([Hurry(), Pause(), Resume(), Resume()]),
        st.builds(Cancel, st.none() | _small),
    )


def replies() -> st.SearchStrategy[Reply]:
    """The model's answers: good, late, invented and failed."""
    return _one_of(Reply)


def mishaps() -> st.SearchStrategy[object]:
    """Ambushes, deaths, depletions, and items that come and go."""
    gifts = st.builds(Give, _items, _one_of([1, -1, 5, 20, -BAG_SIZE]))
    return _mostly.flatmap(lambda is_mishap: _one_of(Mishap) if is_mishap else gifts)


def network_faults() -> st.SearchStrategy[object]:
    """Lost and repeated packets, and connections that end."""
    endings = [Disconnected("reset"), Disconnected("banned", 4003), p.LoginRefused("stale token")]
    return st.one_of(
        st.builds(Lose, _one_of([1, 2, 3, 10, 60])),
        st.builds(Repeat, st.integers(0, 20)),
        _one_of(endings),
    )
