"""Seeded bootstrap weights. Models scored with the same weights are paired by construction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kovec.stats.intervals import Resampled

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Numbering = NDArray[np.intp]

RESAMPLES = 1000
SEED = 20190425
# The weight of what a resample leaves out. Not quite 0, so that a ratio stays defined where
# nothing was drawn, as in a tiny section.
LEFT_OUT = 1e-4
# A section with fewer pairs on either side of its questions hardly varies when resampled alone,
# so such sections form one stratum.
SMALLEST_STRATUM = 5
# How far an analogy set's weights are moved. So little leaves every metric linear in them.
NUDGE = 1e-5
# The most that a stratum's variance is raised for being measured from the stratum's own mean.
MOST_CORRECTION = 4
# More clusters than this are dealt at random into so many groups, and the groups are resampled.
# Groups of independent clusters are independent, so the variance is the same, at a fixed cost.
MOST_GROUPS = 2000


class Bootstrap(Protocol):
    """Weightings of a set's items. The first is the set as it stands; the rest are resamples."""

    def total(self, values: Floats) -> Floats:
        """The sum of the items' values under each weighting."""

    def matrix(self, among: Mask) -> Floats:
        """A row for each of these items, and a column for each weighting."""

    def support(self, among: Mask) -> tuple[Floats, int, int, int]:
        """These items' total weight, and their distinct items, units and degrees of freedom."""

    def replicates(self, scores: Floats) -> tuple[Floats, Floats]:
        """The `replicates` and `overlap` of a statistic, from its value under each weighting."""


@dataclass(frozen=True)
class Weights:
    """The weightings of the items that a metric is about. The others weigh nothing."""

    bootstrap: Bootstrap
    among: Mask

    def total(self, values: ArrayLike) -> Floats:
        return self.bootstrap.total(np.where(self.among, values, 0.0))

    def mean(self, values: ArrayLike) -> Floats:
        return self.total(values) / self.bootstrap.support(self.among)[0]

    def tally(self, kinds: NDArray[np.integer], count: int) -> Floats:
        """The weight of the items of each kind, with a row for each."""
        return np.array([self.total(kinds == kind) for kind in range(count)])

    def matrix(self) -> Floats:
        return self.bootstrap.matrix(self.among)

    def resampled(self, scores: Floats, parameters: int = 1) -> Resampled:
        _, distinct, units, dof = self.bootstrap.support(self.among)
        items, dof = int(self.among.sum()), max(1, dof + 1 - parameters)
        replicates, overlap = self.bootstrap.replicates(scores)
        return Resampled(float(scores[0]), replicates, items, distinct, units, dof, overlap)


def item_weights(items: int, resamples: int = RESAMPLES) -> Floats:
    """How often each independent item (a row) is drawn in each resample (a column)."""
    # One draw fewer than there are items, or the variance comes out (n - 1) / n too small.
    drawn = np.random.default_rng(SEED).integers(items, size=(max(1, items - 1), resamples))
    places = (drawn * resamples + np.arange(resamples)).ravel()
    counts = np.bincount(places, minlength=items * resamples).reshape(items, resamples)
    return np.maximum(counts, LEFT_OUT, dtype=np.float32).astype(np.float64)


def cluster_numbers(clusters: Sequence[int], items: int) -> Numbering:
    """Where no clusters are given, each item is one."""
    return np.array(clusters) if clusters else np.arange(items)


def count_distinct(numbers: Numbering) -> int:
    return int(np.count_nonzero(np.bincount(numbers)))


class ClusterBootstrap:
    """Resamples clusters of items. With `grouped`, it does so by at most MOST_GROUPS groups."""

    def __init__(self, clusters: Sequence[int], items: int, grouped: bool = True) -> None:
        self._cluster = self._group = cluster_numbers(clusters, items)
        groups = distinct = count_distinct(self._cluster)
        if grouped:
            groups = min(distinct, MOST_GROUPS)
            self._group = (np.random.default_rng(SEED).permutation(distinct) % groups)[
                self._cluster
            ]
        self._weights = np.column_stack([np.ones(groups), item_weights(groups)])

    def total(self, values: Floats) -> Floats:
        by_group = np.bincount(self._group, values, len(self._weights))
        return np.einsum("g,gr->r", by_group, self._weights)

    def matrix(self, among: Mask) -> Floats:
        return self._weights[self._group[among]]

    def support(self, among: Mask) -> tuple[Floats, int, int, int]:
        distinct, groups = count_distinct(self._cluster[among]), count_distinct(self._group[among])
        return self.total(among.astype(float)), distinct, distinct, max(1, groups - 1)

    def replicates(self, scores: Floats) -> tuple[Floats, Floats]:
        return scores[1:], np.zeros(0)


class PairBootstrap:
    """A multiplier bootstrap of word pairs within sections, for questions made of two pairs.

    In the first RESAMPLES weightings each pair is nudged up or down, and a question moves with
    both of its pairs. Its own noise is thereby counted twice. In the other weightings it moves
    alone, or with the questions of the same two pairs, which measures the `overlap` to take off.
    The result is the dyadic-robust variance.
    """

    def __init__(
        self, section: ArrayLike, first: ArrayLike, second: ArrayLike, clusters: Sequence[int] = ()
    ) -> None:
        self._cluster = cluster_numbers(clusters, np.size(section))
        # A question's copies move with the first of them, in whatever section they stand.
        original = np.unique(self._cluster, return_index=True)[1][self._cluster]
        self._first, self._second, couple = _number_units(
            np.asarray(first)[original], np.asarray(second)[original]
        )
        self._stratum = self._stratify(np.asarray(section)[original])
        self._sizes = np.bincount(self._stratum)
        two_units = self._first != self._second
        # Measured from its stratum's own mean, a variance is too small by the share of the
        # stratum's questions that have a pair in common with any one of them.
        of_unit = np.bincount(np.concatenate([self._first, self._second[two_units]]))
        linked = of_unit[self._first] + two_units * (
            of_unit[self._second] - np.bincount(couple)[couple]
        )
        apart = 1 - np.bincount(self._stratum, linked) / self._sizes**2
        reach = NUDGE / np.sqrt(np.maximum(apart, 1 / MOST_CORRECTION))[self._stratum]
        generator = np.random.default_rng(SEED)
        slot, sign = _deal(generator, len(of_unit), RESAMPLES - 2)
        own_slot, own_sign = _deal(generator, couple.max() + 1, RESAMPLES)
        self._slots = np.stack(
            [slot[self._first], slot[self._second], RESAMPLES + own_slot[couple]]
        )
        self._nudges = reach * np.stack(
            [sign[self._first], two_units * sign[self._second], two_units * own_sign[couple]]
        )
        self._of_strata = np.zeros((len(self._sizes), 2 * RESAMPLES))
        np.add.at(self._of_strata, (self._stratum, self._slots), self._nudges)
        # Every run is asked the same few selections: the set, its groups and its sections.
        self._support = lru_cache(maxsize=256)(self._find_support)

    def total(self, values: Floats) -> Floats:
        at = np.flatnonzero(values != 0)
        nudged = self._nudges.take(at, axis=1) * values[at]
        moved = np.bincount(self._slots.take(at, axis=1).ravel(), nudged.ravel(), 2 * RESAMPLES)
        # Centred, so that each stratum keeps its share of the set, as it does in the score itself.
        means = np.bincount(self._stratum[at], values[at], len(self._sizes)) / self._sizes
        moved = moved - np.einsum("s,sr->r", means[means != 0], self._of_strata[means != 0])
        # Each slot's nudges are a wave. Waves are orthogonal, so unlike random draws they add no
        # noise to the variance, and a Fourier transform sums them all at once.
        waves = np.fft.irfft(np.concatenate([[0], moved[: RESAMPLES - 2].view(complex), [0]]))
        waves *= np.sqrt(RESAMPLES * (RESAMPLES - 1) / 2)
        return values.sum() + np.concatenate([[0], waves, moved[RESAMPLES:]])

    def matrix(self, among: Mask) -> Floats:
        items = np.arange(len(among))
        return np.array([self.total((items == item).astype(float)) for item in items[among]])

    def support(self, among: Mask) -> tuple[Floats, int, int, int]:
        return self._support(among.tobytes())

    def replicates(self, scores: Floats) -> tuple[Floats, Floats]:
        moved = (scores[1:] - scores[0]) / NUDGE
        return scores[0] + moved[:RESAMPLES], moved[RESAMPLES:]

    def _find_support(self, selection: bytes) -> tuple[Floats, int, int, int]:
        asked = np.frombuffer(selection, dtype=bool)
        distinct = count_distinct(self._cluster[asked])
        two_units = asked & (self._first != self._second)
        uses = np.bincount(np.concatenate([self._first[asked], self._second[two_units]]))
        units = min(int(np.count_nonzero(uses)), distinct)
        # Kish's count, since a few pairs that stand in most questions carry most of the variance.
        effective = min(units, round(uses.sum() ** 2 / np.square(uses).sum()))
        dof = max(1, effective - count_distinct(self._stratum[asked]))
        return self.total(asked.astype(float)), distinct, units, dof

    def _stratify(self, section: Numbering) -> Numbering:
        stratum = section.copy()
        for number in np.unique(section):
            sides = self._first[section == number], self._second[section == number]
            if min(len(np.unique(side)) for side in sides) < SMALLEST_STRATUM:
                stratum[section == number] = -1
        return np.unique(stratum, return_inverse=True)[1]


cluster_bootstrap = lru_cache(maxsize=8)(ClusterBootstrap)


def _number_units(first: Numbering, second: Numbering) -> tuple[Numbering, Numbering, Numbering]:
    """Each question's two units, and the couple that they make in either order."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    _, one_of_each, couple = np.unique(
        low * (high.max() + 1) + high, return_index=True, return_inverse=True
    )
    # Two pairs that only ever stand with each other are one unit.
    partners = np.bincount(np.concatenate([low[one_of_each], high[one_of_each]]))
    alone = (partners[low] == 1) & (partners[high] == 1)
    both = np.concatenate([np.where(alone, low, first), np.where(alone, low, second)])
    numbers = np.unique(both, return_inverse=True)[1]
    return numbers[: len(first)], numbers[len(first) :], couple


def _deal(generator: np.random.Generator, units: int, slots: int) -> tuple[Numbering, Floats]:
    """A slot and a sign for each unit. The signs keep those that share a slot unrelated."""
    return generator.permutation(max(units, slots))[:units] % slots, generator.choice(
        [-1.0, 1.0], units
    )
