"""Variants in order of score, with those that cannot be told from the best."""

from dataclasses import dataclass, field
from typing import Literal

from bench.analysis.comparer import Difference, Score
from bench.analysis.evidence import Evidence
from bench.analysis.metrics import CORRELATIONS, NoFigure
from bench.analysis.variants import Variant
from bench.scoring.outcomes import Kind
from bench.stats.estimates import ALPHA, holm

# "ahead" is a baseline that beats the best, or a variant that does on the pairs that both cover.
Standing = Literal["best", "tied", "below", "ahead", "not compared"]
# On similarity, a model that knows fewer of the pairs is no stand-in, however well it rates them.
LEAST_COVERAGE = 0.95


@dataclass
class Place:
    variant: Variant
    score: Score
    standing: Standing = "not compared"
    # This variant minus the best.
    gap: Difference | None = None
    p_adjusted: float | None = None
    equivalent: bool = False
    # Its correlation is over far fewer pairs than another variant's, and perhaps easier ones.
    narrow: bool = False


@dataclass(frozen=True)
class Ranking:
    evalset: str
    kind: Kind
    metric: str
    margin: float
    places: list[Place]
    # Variants that were scored and gave no figure, and why.
    unplaced: list[tuple[Variant, str]]
    # A task's baselines, best first. They take no place, but are set against the best variant.
    baselines: list[Place] = field(default_factory=list)

    @property
    def ties(self) -> list[Place]:
        return [place for place in self.places if place.standing == "tied"]

    @property
    def one_seed(self) -> bool:
        return any(place.score.one_seed for place in self.places)


def rank(evidence: Evidence, evalset: str) -> Ranking:
    metric = evidence.headline(evalset)
    ranking = Ranking(
        evalset,
        evidence.results.sets[evalset].kind,
        metric,
        evidence.margin(evalset, metric),
        [],
        [],
    )
    for variant in evidence.variants:
        if variant.outcomes(evalset):
            score = evidence.score(variant, evalset, metric)
            if isinstance(score, NoFigure):
                ranking.unplaced.append((variant, score.reason))
            else:
                ranking.places.append(Place(variant, score))
    most = max((_covered_by_own_words(p.variant, evalset) for p in ranking.places), default=0)
    for place in ranking.places:
        place.narrow = metric in CORRELATIONS and place.score.covered < LEAST_COVERAGE * most
    ranking.places.sort(key=lambda place: (place.narrow, -place.score.value))
    for baseline in evidence.baselines:
        if not isinstance(score := evidence.score(baseline, evalset, metric), NoFigure):
            ranking.baselines.append(Place(baseline, score))
    ranking.baselines.sort(key=lambda place: -place.score.value)
    if ranking.places:
        best, *others = ranking.places
        best.standing, best.equivalent = "best", True
        # The scores chose the best, so any two variants might have been compared: all those pairs
        # are the family, and not only the pairs that the winner is in.
        _compare_with_best(evidence, ranking, others, len(ranking.places) * len(others) // 2)
        family = len(ranking.places) * len(ranking.baselines)
        _compare_with_best(evidence, ranking, ranking.baselines, family)
    return ranking


def _covered_by_own_words(variant: Variant, evalset: str) -> int:
    """Composing covers nearly any pair, which must not put every other model out of the running."""
    outcome = variant.outcomes(evalset)[0]
    return int((outcome.covered & (outcome.rarest < variant.vocabulary)).sum())


def _compare_with_best(
    evidence: Evidence, ranking: Ranking, others: list[Place], family: int
) -> None:
    best, compared = ranking.places[0], []
    for place in others:
        gap = evidence.difference([(place.variant, best.variant)], ranking.evalset, ranking.metric)
        if not isinstance(gap, NoFigure):
            compared.append((place, gap))
    adjusted = holm([gap.estimate.p_value for _, gap in compared], family)
    for (place, gap), p_adjusted in zip(compared, adjusted, strict=True):
        place.gap, place.p_adjusted = gap, p_adjusted
        if p_adjusted >= ALPHA:
            place.standing = "tied"
        else:
            place.standing = "below" if gap.estimate.value < 0 else "ahead"
        covers_enough = not place.narrow and gap.items >= LEAST_COVERAGE * best.score.covered
        place.equivalent = covers_enough and gap.within(ranking.margin)
