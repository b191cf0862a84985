"""Hyperscape's own agent, written afresh from its policies, to play on the simulator.

- `ticker` is the agent before February 2026: a model call every 10 s, and one action after it.
- `documented` is the February agent as its documents describe it, which is better than it
  shipped: a lock on every walk and batch, three fast ticks after an arrival, a depletion, a new
  goal, a bank visit or a quest, banking at 25 slots, and no call for an errand, for a goal that
  has just been set or restored, or for gathering on.
- `planner` is the agent of May 2026. Its quests come first, and then its weighted desires. It
  banks at 28 slots, or at 26 between goals, and calls the model once for each new goal.
- `xp_planner` is the planner with the stand-in model choosing among its desires, since their
  weights favour variety and duels over XP. It competes for best baseline with the other three.

They have what their counterparts have:

- Goals: quests, woodcutting, mining, fishing, cooking, smelting, smithing and combat, each two
  levels long (one for the planner). Only the February agents train firemaking. Processing uses
  what is in the bag, as the goals' conditions require, and a fire takes one action.
- No goal or recommendation of theirs sells anything or buys a better tool, so they keep the
  bronze ones. The planner would buy a lost tool again, but here a gravestone returns them all.
- Left out, as they bring no XP: exploring, chatting, and picking up what goblins drop.
- When the model is asked for an action, it takes the one that the prompt recommends, and heeds
  the warning of a full bag.

Every doubt is settled in their favour:

- Goals end, banking starts by itself and keeps every tool, a full bag traps nobody, and all of
  them eat, flee, rub their lamps and fetch their gravestones.
- They always run, and walk on until they arrive. Stepping beside a tree and starting on it are
  one action. They take the resource that pays best, where Hyperscape's takes the nearest.
- They accept quests from afar, as Hyperscape's does and our bot does not. The February agents
  are offered every possible goal instead of five, and quests are not forced on them.
- The planner is woken as the documented agent is, where Hyperscape's has only its timer, and
  has no minimum locks, boredom or personality.
"""

from collections.abc import Mapping

from benchmarks.agent.baselines.actions import Features
from benchmarks.agent.baselines.policies import Baseline, February, Planner, XpPlanner

Design = tuple[type[Baseline], Features]

FEATURES = ("lock", "fast_ticks", "short_circuits")
_NONE = dict.fromkeys(FEATURES, False)

BASELINES: Mapping[str, Design] = {
    "ticker": (February, Features(**_NONE)),
    "documented": (February, Features()),
    "planner": (Planner, Features()),
    "xp_planner": (XpPlanner, Features()),
}
ABLATIONS: Mapping[str, Design] = {
    **{f"only_{name}": (February, Features(**_NONE | {name: True})) for name in FEATURES},
    **{f"without_{name}": (February, Features(**{name: False})) for name in FEATURES},
}
