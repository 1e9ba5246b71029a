"""Scores and paired differences on one set and metric, over items and over seeds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, stdev

import numpy as np

from bench.analysis.metrics import Mask, Meter, NoFigure
from bench.scoring.outcomes import UNCOVERED, Outcome, SetLayout
from bench.stats.estimates import Estimate
from bench.stats.intervals import Resampled, difference_estimate, weighted_sum
from bench.stats.seeds import Variance, pooled_variance, variance_of_mean

# One variant's outcomes: one for each seed.
Seeds = Sequence[Outcome]


@dataclass(frozen=True)
class Score:
    """A mean over seeds. The interval is over items and, where it is known, over seeds."""

    value: float
    low: float
    high: float
    covered: int
    seeds: int
    seed_sd: float | None


@dataclass(frozen=True)
class Difference:
    """First minus second. `items` and `seeds` are the fewest that any compared variant has."""

    first: float
    second: float
    estimate: Estimate
    items: int
    seeds: int

    def within(self, margin: float) -> bool:
        low, high = self.estimate.interval()
        return -margin < low and high < margin


class Comparer:
    def __init__(self, layout: SetLayout, metric: str, pool: Sequence[Seeds] = ()) -> None:
        """`pool` holds the variants from which the spread across seeds is estimated."""
        self._meter = Meter(layout)
        self._metric = metric
        self._scope = self._meter.scope(metric)
        self._pool = pool
        # An outcome is kept beside its figure, so that its id is never reused.
        self._measured: dict[tuple[int, bytes], tuple[Outcome, Resampled | NoFigure]] = {}

    def score(self, seeds: Seeds) -> Score | NoFigure:
        shared = _covered_by_all(seeds)
        parts = self._measure(seeds, shared)
        if isinstance(parts, NoFigure):
            return parts
        values = [part.value for part in parts]
        mean = replace(weighted_sum(parts, [1 / len(parts)] * len(parts)), value=fmean(values))
        spread = Variance(variance_of_mean(values, self._pooled), self._pooled.dof)
        low, high = self._meter.interval(mean, spread)
        sd = stdev(values) if len(values) > 1 else None
        return Score(mean.value, low, high, int((shared & self._scope).sum()), len(values), sd)

    def difference(self, pairs: Sequence[tuple[Seeds, Seeds]]) -> Difference | NoFigure:
        """The mean difference over pairs of variants, each on the items that both can be given."""
        parts: list[Resampled] = []
        weights: list[float] = []
        means: tuple[list[float], list[float]] = ([], [])
        # A variant that stands in several pairs brings the same seeds to each.
        seed_errors: dict[int, float] = defaultdict(float)
        for pair in pairs:
            shared = _covered_by_all([*pair[0], *pair[1]])
            for seeds, sign, side_means in zip(pair, (1, -1), means, strict=True):
                measured = self._measure(seeds, shared)
                if isinstance(measured, NoFigure):
                    return measured
                values = [part.value for part in measured]
                side_means.append(fmean(values))
                parts += measured
                weights += [sign / len(pairs) / len(seeds)] * len(seeds)
                error = variance_of_mean(values, self._pooled) ** 0.5
                seed_errors[id(seeds[0])] += sign * error / len(pairs)
        combined = weighted_sum(parts, weights)
        spread = Variance(sum(error**2 for error in seed_errors.values()), self._pooled.dof)
        return Difference(
            first=fmean(means[0]),
            second=fmean(means[1]),
            estimate=difference_estimate(combined, spread),
            items=combined.items,
            seeds=min(len(seeds) for pair in pairs for seeds in pair),
        )

    @cached_property
    def _pooled(self) -> Variance:
        measured = [
            self._measure(seeds, _covered_by_all(seeds)) for seeds in self._pool if len(seeds) > 1
        ]
        return pooled_variance(
            [part.value for part in parts] for parts in measured if not isinstance(parts, NoFigure)
        )

    def _measure(self, seeds: Seeds, shared: Mask) -> list[Resampled] | NoFigure:
        if not seeds:
            return NoFigure("no run has been scored")
        parts = []
        for outcome in seeds:
            # Where unknown words count as wrong, every model is given every item.
            given = shared if self._meter.skips_uncovered(self._metric) else outcome.covered
            key = (id(outcome), given.tobytes())
            if key not in self._measured:
                narrowed = replace(outcome, rarest=np.where(given, outcome.rarest, UNCOVERED))
                figure = self._meter.measure(narrowed, self._metric, self._scope)
                self._measured[key] = (outcome, figure)
            part = self._measured[key][1]
            if isinstance(part, NoFigure):
                return part
            parts.append(part)
        return parts


def _covered_by_all(outcomes: Seeds) -> Mask:
    return np.logical_and.reduce([outcome.covered for outcome in outcomes])
