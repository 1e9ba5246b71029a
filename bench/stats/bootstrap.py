"""Seeded bootstrap weights. Models scored with the same weights are paired by construction."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

RESAMPLES = 1000
SEED = 20190425
# The weight of what a resample leaves out. Not quite 0, so that a ratio stays defined where
# nothing was drawn: in a tiny set, or in a section whose questions all share one pair.
LEFT_OUT = 1e-4
# A smaller section hardly varies when resampled alone, so such sections form one stratum.
SMALLEST_STRATUM = 5
# How many weights (4 bytes each) are held at once.
BLOCK = 20_000_000


def item_weights(items: int, resamples: int = RESAMPLES) -> NDArray[np.float64]:
    """How often each independent item (a row) is drawn in each resample (a column)."""
    return _draw(np.random.default_rng(SEED), items, resamples).astype(np.float64)


class PairBootstrap:
    """Resamples word pairs within sections. A question weighs the product of its pairs' counts."""

    def __init__(
        self, section: ArrayLike, first: ArrayLike, second: ArrayLike, resamples: int = RESAMPLES
    ) -> None:
        self._first, self._second = _number_units(np.asarray(first), np.asarray(second))
        self._stratum = self._stratify(np.asarray(section))
        units = max(self._first.max(), self._second.max()) + 1
        self._counts = np.empty((units, resamples), np.float32)
        generator = np.random.default_rng(SEED)
        for stratum in range(self._stratum.max() + 1):
            members = self._units_of(self._stratum == stratum)
            self._counts[members] = _draw(generator, len(members), resamples)
        self._held = list(self._blocks()) if len(self._first) * resamples <= BLOCK else None

    def totals(self, selections: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The weight of each selection of questions (a row) in each resample (a column)."""
        chosen = sparse.csr_array(selections, dtype=np.float32)
        return np.hstack([chosen @ block for block in self._held or self._blocks()], dtype=float)

    def support(self, selection: NDArray[np.bool_]) -> tuple[int, int]:
        """How many independent units stand behind some questions, and their degrees of freedom."""
        units = min(len(self._units_of(selection)), int(selection.sum()))
        strata = int(np.count_nonzero(np.bincount(self._stratum[selection])))
        return units, max(1, units - strata)

    def _units_of(self, selection: NDArray[np.bool_]) -> NDArray[np.intp]:
        both = np.concatenate([self._first[selection], self._second[selection]])
        return np.flatnonzero(np.bincount(both))

    def _stratify(self, section: NDArray[np.intp]) -> NDArray[np.intp]:
        stratum = section.copy()
        for number in np.unique(section):
            if len(self._units_of(section == number)) < SMALLEST_STRATUM:
                stratum[section == number] = -1
        return np.unique(stratum, return_inverse=True)[1]

    def _blocks(self) -> Iterator[NDArray[np.float32]]:
        questions = len(self._first)
        membership = sparse.csr_array(
            (np.ones(questions, np.float32), (self._stratum, np.arange(questions)))
        )
        sizes = np.bincount(self._stratum).astype(np.float32)[:, None]
        two_units = self._first != self._second
        step = max(1, BLOCK // questions)
        for start in range(0, self._counts.shape[1], step):
            counts = self._counts[:, start : start + step]
            weights = counts[self._first]
            np.multiply(weights, counts[self._second], out=weights, where=two_units[:, None])
            # Each stratum keeps its share of the set, as it does in the score itself.
            weights *= (sizes / (membership @ weights))[self._stratum]
            yield weights


def _number_units(
    first: NDArray[np.intp], second: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    # A question whose pairs stand nowhere else is one independent item. Two counts for it would
    # triple its variance.
    uses = np.bincount(np.concatenate([first, second]))
    alone = (uses[first] == 1) & (uses[second] == 1)
    both = np.concatenate([first, np.where(alone, first, second)])
    numbers = np.unique(both, return_inverse=True)[1]
    return numbers[: len(first)], numbers[len(first) :]


def _draw(generator: np.random.Generator, units: int, resamples: int) -> NDArray[np.float32]:
    drawn = generator.integers(units, size=(units, resamples)) * resamples + np.arange(resamples)
    counts = np.bincount(drawn.ravel(), minlength=units * resamples).reshape(units, resamples)
    return np.maximum(counts, LEFT_OUT, dtype=np.float32)
