"""Student's intervals and tests, Holm's correction, and the variance that seeds add."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

ALPHA = 0.05
# A difference counts as detectable if it would be found this often.
POWER = 0.8

Numbers = float | NDArray[np.float64]


@dataclass(frozen=True)
class Variance:
    """An estimated variance and its degrees of freedom: 0 where nothing is known."""

    value: float = 0.0
    dof: float = 0.0


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    dof: float
    # The part of the error's square that is due to seeds.
    seeds: Variance = Variance()

    @classmethod
    def of(cls, value: float, items: Variance, seeds: Variance) -> Self:
        total = add_seeds(items, seeds)
        return cls(value, math.sqrt(total.value), total.dof, seeds)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        reach = critical_value(self.dof, alpha) * self.error
        return self.value - reach, self.value + reach

    def minus(self, other: "Estimate") -> "Estimate":
        """For independent estimates, with Welch's degrees of freedom."""
        error = math.hypot(self.error, other.error)
        dof = error**4 / (self.error**4 / self.dof + other.error**4 / other.dof)
        return Estimate(self.value - other.value, error, dof)

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of 0."""
        return float(2 * special.stdtr(self.dof, -abs(self.value) / self.error))

    def p_beyond(self, margin: float) -> float:
        """Against a true value outside the margin. It is under alpha where `interval` is inside."""
        return min(1, 2 * float(special.stdtr(self.dof, (abs(self.value) - margin) / self.error)))

    def detectable(self, alpha: float = ALPHA) -> float:
        """The true value whose interval would exclude 0 with the probability POWER."""
        errors = critical_value(self.dof, alpha) + float(special.stdtrit(self.dof, POWER))
        return errors * self.error


def pooled_estimate(parts: Sequence[Estimate], sizes: ArrayLike, overlaps: ArrayLike) -> Estimate:
    """The mean of one effect on several sets, weighted by their sizes.

    `overlaps` has the correlation of the errors over items, for every two sets. The same runs
    are scored on each set, so their luck with seeds is taken to be the same on all.
    """
    if len(parts) == 1:
        return parts[0]
    values, errors, seeds = np.array([(one.value, one.error, one.seeds.value) for one in parts]).T
    weights = np.divide(sizes, np.sum(sizes))
    items = weights * np.sqrt(errors**2 - seeds)
    return Estimate.of(
        float(weights @ values),
        Variance(float(items @ np.asarray(overlaps) @ items), min(one.dof for one in parts)),
        Variance(float(weights @ np.sqrt(seeds)) ** 2, min(one.seeds.dof for one in parts)),
    )


def critical_value(dof: float, alpha: float = ALPHA) -> float:
    return float(special.stdtrit(dof, 1 - alpha / 2))


def mean_estimate(values: Sequence[float], least_error: float) -> Estimate:
    """The mean of two or more independent values."""
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return Estimate(float(np.mean(values)), max(error, least_error), len(values) - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values."""
    order = np.argsort(p_values)
    remaining = len(order) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * remaining)
    return np.minimum(adjusted, 1).tolist()


def pooled_variance(groups: Iterable[Sequence[float]]) -> Variance:
    """One run's variance across seeds, from every setting that has several."""
    repeated = [group for group in groups if len(group) > 1]
    dof = sum(len(group) - 1 for group in repeated)
    squares = sum(float(np.var(group)) * len(group) for group in repeated)
    return Variance(squares / dof, dof) if dof else Variance()


def variance_of_mean(scores: Sequence[float], pooled: Variance) -> float:
    """Two or three seeds often agree by luck, so no setting counts as steadier than the pool."""
    return max(pooled_variance([scores]).value, pooled.value) / len(scores)


def add_seeds(items: Variance, seeds: Variance) -> Variance:
    if not seeds.value:
        return items
    dof = dof_of_sum(items.value, items.dof, seeds.value, seeds.dof)
    return Variance(items.value + seeds.value, float(dof))


def dof_of_sum(items: Numbers, item_dof: Numbers, seeds: Numbers, seed_dof: float) -> Numbers:
    """Satterthwaite's degrees of freedom for a variance over items plus one over seeds."""
    seed_dof = max(1, seed_dof)
    # The plain formula trusts a spread that came out small by luck, and then grants the items'
    # many degrees of freedom. It is given the spread's upper quartile instead.
    cautious = seeds * seed_dof / special.chdtri(seed_dof, 0.75)
    return (items + cautious) ** 2 / (items**2 / item_dof + cautious**2 / seed_dof)
