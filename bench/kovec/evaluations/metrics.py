"""What every metric is, and the kinds that several evaluations use."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from kovec.evaluations.outcome import Outcome
from kovec.stats.bootstrap import Floats, Weights
from kovec.stats.estimates import Variance
from kovec.stats.intervals import (
    NO_SEEDS,
    Resampled,
    correlation_interval,
    fisher_z,
    share_interval,
)

if TYPE_CHECKING:
    from kovec.evaluations.base import Evaluation

# Cosines that differ by less are one number, rounded differently in 32 bits. A tie is never a win.
TIE = 1e-6


@dataclass(frozen=True)
class Blank:
    """In place of a figure that cannot be given."""

    reason: str


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    """A score where higher is better. The defaults suit one that lies between 0 and 1."""

    lowest: ClassVar[float] = 0
    # The fewest covered items that give a figure, and the degrees of freedom that it uses up.
    least_items: ClassVar[int] = 1
    parameters: ClassVar[int] = 1

    # Whether the items that an encoder does not cover are left out, rather than missed.
    covered_only: bool = False
    # With it, the metric is about one section, or one group of them, alone.
    group: str | None = None
    # The key of a study's [margins] that says what difference counts as none.
    margin: str = "accuracy"

    @abstractmethod
    def score(self, evaluation: "Evaluation", outcome: Outcome, weights: Weights) -> Floats | Blank:
        """The score under each of the weightings."""

    def interval(self, score: Resampled, seeds: Variance = NO_SEEDS) -> tuple[float, float]:
        return share_interval(score, seeds)

    def steadied(self, score: Resampled, seeds: Variance) -> tuple[Resampled, Variance]:
        """On a scale where the error is nearly normal, for setting many scores side by side."""
        return score, seeds


@dataclass(frozen=True)
class Mean(Metric):
    """The mean of a value from 0 to 1 that each item has, such as whether it was right."""

    # The name of one of the outcome's values, or a function of the evaluation and the outcome.
    of: str | Callable[[Any, Outcome], ArrayLike]

    def values(self, evaluation: "Evaluation", outcome: Outcome) -> Floats:
        given = outcome[self.of] if isinstance(self.of, str) else self.of(evaluation, outcome)
        return np.nan_to_num(np.asarray(given, float))

    def score(self, evaluation: "Evaluation", outcome: Outcome, weights: Weights) -> Floats:
        return weights.mean(self.values(evaluation, outcome))


@dataclass(frozen=True, kw_only=True)
class MeanScore(Mean):
    """Of how high the right answers rank. An item that is not covered scores 0."""

    of: str = "score"
    margin: str = "retrieval"

    def values(self, evaluation: "Evaluation", outcome: Outcome) -> Floats:
        return super().values(evaluation, outcome) * outcome.covered

    def interval(self, score: Resampled, seeds: Variance = NO_SEEDS) -> tuple[float, float]:
        # Scores between 0 and 1 vary far less than hits and misses, whose variance is the floor.
        return super().interval(replace(score, distinct=score.distinct**2), seeds)


@dataclass(frozen=True)
class Correlation(Metric):
    """Of the outcome's `cosines` with the evaluation's `ratings`."""

    lowest = -1
    least_items = 3
    parameters = 2

    correlate: Callable[[Floats, Floats, Floats], Floats]
    _: KW_ONLY
    covered_only: bool = True
    margin: str = "correlation"

    def score(self, evaluation: Any, outcome: Outcome, weights: Weights) -> Floats | Blank:
        cosines = outcome["cosines"][weights.among].astype(np.float64)
        ratings = np.asarray(evaluation.ratings)[weights.among]
        if not np.isfinite(cosines).all():
            return Blank("some covered pairs have no cosine")
        if np.ptp(cosines) < TIE:
            return Blank("all covered pairs have the same cosine")
        if np.ptp(ratings) == 0:
            return Blank("all covered pairs have the same rating")
        return self.correlate(cosines, ratings, weights.matrix())

    def interval(self, score: Resampled, seeds: Variance = NO_SEEDS) -> tuple[float, float]:
        return correlation_interval(score, seeds)

    def steadied(self, score: Resampled, seeds: Variance) -> tuple[Resampled, Variance]:
        return fisher_z(score, seeds)
