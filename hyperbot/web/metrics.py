"""The bots' figures for Prometheus. They are read when asked for, and cost nothing until then."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from hsm.text import printable
from hyperbot.scorecard import Scorecard
from hyperbot.web.chronicle import REACTION_BOUNDS
from hyperbot.web.panels import Subject
from hyperscape.facts import SKILLS
from states.messages import Decider

_TOTALS: dict[str, tuple[str, Callable[[Scorecard, float], float]]] = {
    "model_calls": ("Calls to the model.", lambda card, now: card.calls),
    "model_tokens": ("Tokens that the model used.", lambda card, now: card.tokens),
    "stalls": ("Spells of five minutes without progress.", Scorecard.stalls),
    "reconnects": ("Logins after the first.", lambda card, now: max(0, card.logins - 1)),
    "deaths": ("Deaths.", lambda card, now: card.deaths),
}
_SPLIT: dict[str, tuple[str, str, Callable[[Scorecard, float], Mapping[str, float]]]] = {
    "state_seconds": ("Time in each activity.", "state", Scorecard.seconds),
    "decisions": (
        "Decisions, by who made them.",
        "source",
        lambda card, now: {by: card.decisions[by] for by in Decider},
    ),
    "xp": (
        "Experience gained.",
        "skill",
        lambda card, now: {skill: xp for skill, xp in card.xp.items() if skill in SKILLS},
    ),
}


class Figures(Collector):
    def __init__(self, subjects: Iterable[Subject]) -> None:
        self._bots = {printable(subject.session.name): subject for subject in subjects}

    def collect(self) -> Iterator[Metric]:
        online = GaugeMetricFamily("hyperbot_online", "Whether it is in the world.", labels=["bot"])
        for name, bot in self._bots.items():
            online.add_metric([name], bot.status.online)
        yield online
        for figure, (meaning, total) in _TOTALS.items():
            family = CounterMetricFamily(f"hyperbot_{figure}", meaning, labels=["bot"])
            for name, bot in self._bots.items():
                family.add_metric([name], total(bot.scorecard, bot.session.now))
            yield family
        for figure, (meaning, label, split) in _SPLIT.items():
            family = CounterMetricFamily(f"hyperbot_{figure}", meaning, labels=["bot", label])
            for name, bot in self._bots.items():
                for part, value in split(bot.scorecard, bot.session.now).items():
                    family.add_metric([name, part], value)
            yield family
        yield self._reaction_times()

    def _reaction_times(self) -> Metric:
        reactions = [bot.chronicle.reactions for bot in self._bots.values()]
        bounds = [*map(str, REACTION_BOUNDS), "+Inf"]
        counts = (sum(each.counts[bucket] for each in reactions) for bucket in range(len(bounds)))
        return HistogramMetricFamily(
            "hyperbot_reaction_seconds",
            "From an event's reaching the chart to the first command in answer, for all bots.",
            buckets=[*zip(bounds, accumulate(counts), strict=True)],
            sum_value=sum(each.total for each in reactions),
        )
