"""Variants in order of score: those that could be the best, and the cheapest as good."""

import math
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Literal

import numpy as np

from kovec.analysis.estimator import Difference, Score
from kovec.analysis.evidence import Evidence
from kovec.analysis.variants import TimingSetup, Variant
from kovec.evaluations.base import Evaluation
from kovec.evaluations.metrics import Blank
from kovec.stats.best import Entry, against_contenders
from kovec.stats.bootstrap import Floats
from kovec.stats.estimates import ALPHA, holm

# "tied" could be the best. "undecided" stands in its place on a set that is too small to tell.
# "ahead" is a baseline that beats the best, or a variant that does on the pairs that both cover.
Standing = Literal["best", "tied", "undecided", "below", "ahead", "low coverage", "not compared"]
# On similarity, a model that knows fewer of the pairs is no stand-in, however well it rates them.
LEAST_COVERAGE = 0.95
# The bootstrap is approximate: simulated at 0.05, it kept the true best only 94% of the time.
SUBSET_ALPHA = 0.04
# In independent units. A tiny set is too small to tell, and so is a small one that cannot rule out
# a variant that is a wide gap behind.
TINY_SET, SMALL_SET, WIDE_GAP = 20, 100, 0.2
# The merit of a variant without a figure, which is last.
NO_MERIT = (0, 0.0)


@dataclass(eq=False)
class RankedVariant:
    variant: Variant
    score: Score
    standing: Standing = "not compared"
    # This variant minus the best.
    gap: Difference | None = None
    p_adjusted: float | None = None
    equivalent: bool = False
    # What sets it against any other variant, unless it shares too few items with the best.
    entry: Entry | None = None

    @property
    def narrow(self) -> bool:
        """Its correlation is over far fewer pairs than another's, and perhaps easier ones."""
        return self.standing == "low coverage"

    @property
    def mark(self) -> str:
        """Its standing as people read it. A baseline that is tied could still not be the best."""
        tied_baseline = self.standing == "tied" and self.variant.is_floor
        return "tied baseline" if tied_baseline else self.standing

    @property
    def merit(self) -> tuple[int, float]:
        """What it is ranked by: whether its coverage is wide enough, and then its score."""
        return 1 if self.narrow else 2, self.score.value


@dataclass(frozen=True)
class Ranking:
    evalset: str
    # What the study calls the set.
    title: str
    evaluation: Evaluation
    metric: str
    margin: float
    places: list[RankedVariant]
    # Variants that were scored and gave no figure, and why.
    unplaced: list[tuple[Variant, str]]
    # The baselines and floors, best first. They take no place, but are set against the best.
    baselines: list[RankedVariant] = field(default_factory=list)
    blank_baselines: list[tuple[Variant, str]] = field(default_factory=list)

    @property
    def detectable(self) -> float | None:
        """The smallest true gap to the best that the set would show, for a typical rival."""
        gaps = [p.gap.estimate.detectable() for p in self.places if p.gap and not p.narrow]
        return median(gaps) if gaps else None

    @property
    def leader(self) -> Variant | None:
        """The one whose errors are shown: the best or, in a study of floors alone, their best."""
        scored = (place.variant for place in [*self.places, *self.baselines])
        return next((variant for variant in scored if not variant.is_baseline), None)

    @property
    def too_small(self) -> bool:
        return any(place.standing == "undecided" for place in self.places)

    @property
    def one_seed(self) -> bool:
        return any(place.score.one_seed for place in self.places)


def rank(evidence: Evidence, evalset: str, metric: str = "") -> Ranking:
    ranking = _by_score(evidence, evalset, metric)
    if ranking.places:
        _compare_with_best(evidence, ranking)
    # By the gap, since baselines that cover different pairs have scores that do not compare.
    ranking.baselines.sort(key=lambda place: -place.gap.estimate.value if place.gap else math.inf)
    return ranking


def best_overall(evidence: Evidence) -> Variant | None:
    return next(iter(overall_ranks([_by_score(evidence, n) for n in evidence.results.sets])), None)


def overall_ranks(rankings: list[Ranking]) -> dict[Variant, Floats]:
    """Each variant's rank on each set, with the lowest mean first.

    Equal scores share their ranks. Of equal means, the earlier set decides.
    """
    variants = list(dict.fromkeys(place.variant for one in rankings for place in one.places))
    by_set = []
    for ranking in rankings:
        merit = {place.variant: place.merit for place in ranking.places}
        merits = [merit.get(variant, NO_MERIT) for variant in variants]
        by_set.append([0.5 + sum((m > own) + (m == own) / 2 for m in merits) for own in merits])
    ranks = zip(variants, np.transpose(by_set), strict=True)
    return dict(sorted(ranks, key=lambda one: (one[1].sum(), *one[1])))


def _by_score(evidence: Evidence, evalset: str, metric: str = "") -> Ranking:
    evaluation, metric = evidence.results.sets[evalset], metric or evidence.headline(evalset)
    margin = evidence.margin(evalset, metric)
    ranking = Ranking(evalset, evidence.title(evalset), evaluation, metric, margin, [], [])
    for variant in [*evidence.variants, *evidence.baselines]:
        if not variant.outcomes(evalset):
            continue
        if isinstance(score := evidence.score(variant, evalset, metric), Blank):
            blank = ranking.blank_baselines if variant.is_floor else ranking.unplaced
            blank.append((variant, score.reason))
        else:
            scored = ranking.baselines if variant.is_floor else ranking.places
            scored.append(RankedVariant(variant, score))
    most = max((_covered_by_own_words(p.variant, evalset) for p in ranking.places), default=0)
    for place in ranking.places:
        if evaluation.metrics[metric].covered_only and place.score.covered < LEAST_COVERAGE * most:
            place.standing = "low coverage"
    for places in (ranking.places, ranking.baselines):
        places.sort(key=lambda place: place.merit, reverse=True)
    return ranking


def _covered_by_own_words(variant: Variant, evalset: str) -> int:
    """Composing covers nearly any pair, which must not put every other model out of the running."""
    outcome = variant.outcomes(evalset)[0]
    return int((outcome.covered & (outcome.rarest < variant.vocabulary)).sum())


def _compare_with_best(evidence: Evidence, ranking: Ranking) -> None:
    best = ranking.places[0]
    best.standing, best.equivalent = "best", True
    entries = {}
    for place in [*ranking.places, *ranking.baselines]:
        entry = evidence.entry(place.variant, best.variant, ranking.evalset, ranking.metric)
        if isinstance(entry, Entry):
            entries[place] = place.entry = entry
    others = list(entries)[1:]
    # These cannot be the best, so they rule nothing out, and may come out on either side of it.
    outsiders = [place for place in others if place.narrow or place.variant.is_floor]
    found = against_contenders(list(entries.values()), contenders=len(entries) - len(outsiders))
    tests = dict(zip(others, found, strict=True))
    of_outsiders = holm([tests[place].equals_first for place in outsiders])
    two_sided = dict(zip(outsiders, of_outsiders, strict=True))
    # Those that cover enough to be equivalent: the contenders, and apart from them the baselines.
    stand_ins: tuple[dict[RankedVariant, float], ...] = ({}, {})
    for place, p_values in tests.items():
        gap = evidence.difference([(place.variant, best.variant)], ranking.evalset, ranking.metric)
        assert isinstance(gap, Difference)
        place.gap = gap
        if not place.narrow and gap.items >= LEAST_COVERAGE * best.score.covered:
            stand_ins[place in outsiders][place] = gap.estimate.p_beyond(ranking.margin)
        place.p_adjusted, alpha = two_sided.get(place, p_values.equals_first), ALPHA
        ahead = place.p_adjusted < alpha and gap.estimate.value > 0
        if not ahead and place not in two_sided:
            place.p_adjusted, alpha = p_values.unbeaten, SUBSET_ALPHA
        if not place.narrow:
            place.standing = "ahead" if ahead else "below" if place.p_adjusted < alpha else "tied"
    # Among many candidates, one that is worse by the margin would pass by luck.
    for family in stand_ins:
        for place, p_adjusted in zip(family, holm(list(family.values())), strict=True):
            place.equivalent = p_adjusted < ALPHA
    _withdraw_empty_ties(others, entries[best].score.units)


def _withdraw_empty_ties(places: list[RankedVariant], units: int) -> None:
    """On a set that is too small, failing to rule a variant out says nothing about it."""
    ties = [place for place in places if place.standing == "tied"]
    wide = any(place.gap and abs(place.gap.estimate.value) >= WIDE_GAP for place in ties)
    if units < (SMALL_SET if wide else TINY_SET):
        for place in ties:
            place.standing = "undecided"


@dataclass(frozen=True)
class Recommendation:
    # None stands for all the sets at once.
    evalset: str | None
    setup: TimingSetup
    variant: Variant
    seconds: float
    # The time of the set's best variant, if that ran on the same setup.
    best_seconds: float | None
    one_seed: bool


@dataclass(frozen=True)
class TimedVariant:
    place: RankedVariant
    seconds: float
    # No variant on its setup is both as fast and better. This goes by the scores alone.
    on_front: bool


def costs(ranking: Ranking) -> dict[TimingSetup, list[TimedVariant]]:
    """The ranked variants on each setup, fastest first."""
    timed: dict[TimingSetup, list[tuple[float, RankedVariant]]] = {}
    for place in ranking.places:
        for setup, times in place.variant.timings.items():
            timed.setdefault(setup, []).append((fmean(times), place))
    return {setup: with_front(entries) for setup, entries in timed.items()}


def with_front(entries: list[tuple[float, RankedVariant]]) -> list[TimedVariant]:
    """Fastest first. The sort is stable, so of equal times the better variant comes first."""
    timed, highest = [], float("-inf")
    for seconds, place in sorted(entries, key=lambda entry: entry[0]):
        on_front = not place.narrow and place.score.value > highest
        timed.append(TimedVariant(place, seconds, on_front))
        highest = place.score.value if on_front else highest
    return timed


def recommend(rankings: list[Ranking]) -> list[Recommendation]:
    """For all sets together and then for each: on each setup, the cheapest equivalent model."""
    rankings = [ranking for ranking in rankings if ranking.places]
    together = _cheapest(rankings, None) if len(rankings) > 1 else []
    return together + [one for ranking in rankings for one in _cheapest([ranking], ranking.evalset)]


def _cheapest(rankings: list[Ranking], evalset: str | None) -> list[Recommendation]:
    equivalents = [
        {place.variant: place for place in ranking.places if place.equivalent}
        for ranking in rankings
    ]
    bests = [ranking.places[0] for ranking in rankings]
    found = []
    for setup, by_cost in costs(rankings[0]).items():
        for cost in by_cost:
            variant = cost.place.variant
            if all(variant in places for places in equivalents):
                involved = [*bests, *(places[variant] for places in equivalents)]
                one_seed = any(place.score.one_seed for place in involved)
                times = bests[0].variant.timings.get(setup) if evalset is not None else None
                best_seconds = fmean(times) if times else None
                found.append(
                    Recommendation(evalset, setup, variant, cost.seconds, best_seconds, one_seed)
                )
                break
    return found
