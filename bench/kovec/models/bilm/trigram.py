"""A trigram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1999)."""

import numpy as np
from numpy.typing import NDArray

from kovec.models.bilm.text import Text

Ids = NDArray[np.int64]
Probabilities = NDArray[np.float64]

# Three ids must fit in one 64-bit number.
MOST_WORDS = 2_000_000
# Of the counts 0, 1, 2 and more, where a text is too small to estimate them.
_USUAL_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


class _Order:
    """The n-grams of one length, each as a number with a digit for each symbol."""

    def __init__(self, occurrences: Ids, symbols: int) -> None:
        self.ngrams, counts = np.unique(occurrences, return_counts=True)
        self._symbols = symbols
        discounts = _discounts(counts)[np.minimum(counts, 3)]
        self._contexts, context = np.unique(self.ngrams // symbols, return_inverse=True)
        totals = np.bincount(context, counts)
        self._own = (counts - discounts) / totals[context]
        self._left = np.bincount(context, discounts) / totals

    def interpolated(self, ngrams: Ids, lower: Probabilities | float) -> Probabilities:
        left = _looked_up(self._contexts, self._left, ngrams // self._symbols, 1.0)
        return _looked_up(self.ngrams, self._own, ngrams, 0.0) + left * lower


class Trigram:
    def __init__(self, text: Text) -> None:
        self._symbols = symbols = text.symbols
        ngrams = self._ngrams(text)
        opening = ngrams // symbols % symbols == text.boundary
        self._three = _Order(ngrams[~opening], symbols)
        # A shorter n-gram counts once for each word that it follows. Nothing comes before the
        # start of a sentence, so there it counts each time.
        self._two = _Order(np.append(self._three.ngrams, ngrams[opening]) % symbols**2, symbols)
        self._one = _Order(self._two.ngrams % symbols, symbols)

    def probabilities(self, ngrams: Ids) -> Probabilities:
        """Of each trigram's last symbol after its first two."""
        one = self._one.interpolated(ngrams % self._symbols, 1 / self._symbols)
        return self._three.interpolated(
            ngrams, self._two.interpolated(ngrams % self._symbols**2, one)
        )

    def perplexity(self, text: Text) -> float:
        return float(np.exp(-np.log(self.probabilities(self._ngrams(text))).mean()))

    def _ngrams(self, text: Text) -> Ids:
        stream = np.append(text.boundary, text.stream()).astype(np.int64)
        return (stream[:-2] * self._symbols + stream[1:-1]) * self._symbols + stream[2:]


def _discounts(counts: Ids) -> Probabilities:
    seen, times = np.bincount(np.minimum(counts, 5), minlength=5)[1:5], np.arange(1, 4)
    if seen.all():
        estimated = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if (estimated > 0).all():
            return np.append(0, estimated)
    return np.array(_USUAL_DISCOUNTS)


def _looked_up(keys: Ids, values: Probabilities, wanted: Ids, absent: float) -> Probabilities:
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], absent)
