"""What a study's sets say together: one overall standing, and how well words foretell a task."""

from dataclasses import dataclass

import numpy as np

from kovec.analysis.naming import gist, notes_on
from kovec.analysis.ranking import NO_MERIT, RankedVariant, Ranking, Standing, overall_ranks
from kovec.analysis.variants import Variant
from kovec.stats.best import pairwise_tails
from kovec.stats.bootstrap import Floats
from kovec.stats.correlation import spearman
from kovec.stats.estimates import ALPHA, holm
from kovec.stats.intervals import rank_correlation_interval

LEAST_SETTINGS = 5


@dataclass(frozen=True)
class OverallPlace:
    variant: Variant
    # Its rank on each set.
    ranks: dict[str, float]
    # The mean of those, and the interval of the mean of its true ranks.
    mean_rank: float
    low: float
    high: float
    standing: Standing


def overall_standing(rankings: list[Ranking]) -> list[OverallPlace]:
    """Best first. It needs two sets and two variants, or it would say nothing new."""
    rankings = [ranking for ranking in rankings if ranking.places]
    ranks = overall_ranks(rankings)
    if len(rankings) < 2 or len(ranks) < 2:
        return []
    # Each is indexed by variant, rival and set.
    tests = [_tests(ranking, list(ranks)) for ranking in rankings]
    order, p_values = (np.stack(part, axis=-1) for part in zip(*tests, strict=True))
    shown = p_values == 0
    for own, of_variant in enumerate(p_values):
        tested = of_variant > 0
        shown[own][tested] = np.less(holm(of_variant[tested].tolist()), ALPHA)
    # A rival that is shown to be ahead or behind adds 1 or 0 to a rank, and any other may add
    # either. A variant is level with itself, as those without a figure are with each other.
    low, high = (0.5 + np.where(shown, (1 + order) / 2, end).sum(axis=1) for end in (0, 1))
    # How many ranks each variant is behind each rival at least. Where it lost to it, that is one.
    behind = np.maximum(low[:, None] - high, np.where(shown & (order > 0), 1, -np.inf))
    beaten = (behind.sum(axis=2) > 0).any(axis=1)
    unbeaten: Standing = "undecided" if all(one.too_small for one in rankings) else "tied"
    return [
        OverallPlace(
            variant,
            {ranking.evalset: float(rank) for ranking, rank in zip(rankings, own, strict=True)},
            float(own.mean()),
            float(low[at].mean()),
            float(high[at].mean()),
            "below" if beaten[at] else unbeaten if at else "best",
        )
        for at, (variant, own) in enumerate(ranks.items())
    ]


def _tests(ranking: Ranking, variants: list[Variant]) -> tuple[Floats, Floats]:
    """For each variant and rival: 1 where the rival is ahead, -1 where behind, and the p-value.

    That is 0 where the order is no matter of chance, since it goes by coverage or a blank.
    """
    places = {place.variant: place for place in ranking.places}
    merits = [places[variant].merit if variant in places else NO_MERIT for variant in variants]
    tier, score = (-np.sign(np.subtract.outer(one, one)) for one in np.transpose(merits))
    order, p_values = np.where(tier, tier, score), np.ones_like(score)
    entries = {
        at: entry
        for at, variant in enumerate(variants)
        if variant in places and (entry := places[variant].entry)
    }
    if entries:
        among, tails = np.ix_([*entries], [*entries]), pairwise_tails([*entries.values()])
        # On the side that the scores give, so that an interval always holds its own mean.
        two_sided = 2 * np.where(order[among] > 0, tails, tails.T)
        p_values[among] = np.where(order[among], two_sided.clip(np.finfo(float).tiny, 1), 1)
    blank = np.array([merit == NO_MERIT for merit in merits])
    p_values[(tier != 0) | blank | np.eye(len(variants), dtype=bool)] = 0
    return order, p_values


@dataclass(frozen=True)
class Prediction:
    words: Ranking
    task: Ranking
    # Each variant's place on the two sets.
    places: list[tuple[RankedVariant, RankedVariant]]
    # Spearman's correlation and its interval, or none and why.
    figures: tuple[float, float, float] | None
    note: str


def predictions(rankings: list[Ranking]) -> list[Prediction]:
    tasks = [ranking for ranking in rankings if not ranking.evaluation.of_words]
    return [
        _predict(words, task) for task in tasks for words in rankings if words.evaluation.of_words
    ]


def _predict(words: Ranking, task: Ranking) -> Prediction:
    on_task = {place.variant: place for place in task.places}
    places = [(place, on_task[place.variant]) for place in words.places if place.variant in on_task]
    if (count := len(places)) < LEAST_SETTINGS:
        reason = f"only {count} settings have both scores, and {LEAST_SETTINGS} are needed"
        return Prediction(words, task, places, None, reason)
    x, y = np.array([[place.score.value for place in pair] for pair in places]).T
    if not np.ptp(x) or not np.ptp(y):
        return Prediction(words, task, places, None, "all settings have the same score")
    # The settings are the units. The seeds of one setting are no further evidence.
    value = float(spearman(x, y, np.ones((count, 1)))[0])
    notes = map(gist, notes_on([place.variant for place, _ in places], words.evalset))
    return Prediction(
        words, task, places, (value, *rank_correlation_interval(value, count)), "; ".join(notes)
    )
