"""How the vectors of a text's tokens become one vector. See docs/encoding.md."""

import hashlib
import threading
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat
from typing import Literal, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.encoders.embedding import Embedding, Vectors, row_lengths
from kovec.encoders.tokenized import TokenizedTexts

Pooling = Literal["whitened", "sif", "sum", "mean"]

# Stored scores do not name the default. So a change to it, or to what any pooling gives, must
# raise the version of every evaluation that encodes texts.
USUAL_POOLING: Pooling = "whitened"

# SIF's constant: a word with this share of all tokens has half the weight of a rare one.
_HALVING_SHARE = 3e-4
# Of a composed word's term, this share is its spelling's random vector. By its n-grams alone, a
# new name would match any name with the same syllables nearly as well as it matches itself.
_SPELLING_OF_COMPOSED = 0.9
_DRAWS = 20_000
# Of the mean variance. A fainter axis is likely to hold nothing but rounding errors.
_FAINTEST_AXIS = 1e-4
_ROUNDING = 1e-10
# So few that they stay in the processor's cache.
_ROWS_AT_ONCE = 400
_FLOATS_REMEMBERED = 1 << 26
_SPREAD = 8
_FITTED = ("length", "common", "whitening")


@dataclass(frozen=True, eq=False)
class Pooler:
    """A pooling, with what was fitted for it. It depends on the vocabulary, and on no text."""

    pooling: Pooling
    # The length of an unknown token's vector before its weight, where that is not 1.
    length: NDArray[np.float64] | None = None
    # What all texts share: for `sif` a direction, and for `whitened` a point.
    common: NDArray[np.float64] | None = None
    whitening: NDArray[np.float64] | None = None

    @classmethod
    def fit(
        cls,
        pooling: Pooling,
        embedding: Embedding,
        densely: Callable[[Vectors], NDArray[np.float32]],
    ) -> Self:
        if pooling == "mean" or not (embedding.lengths > 0).any():
            return cls(pooling)
        drawn, shares = _drawn_as_in_texts(embedding)
        vectors = densely(embedding.vectors[drawn])
        length = np.median(row_lengths(vectors), keepdims=True).astype(float)
        # Whitened, no more words than dimensions would all be equally far apart.
        can_fit = len(drawn) > vectors.shape[1] > 1
        if pooling == "whitened":
            return cls(pooling, None, *_whitening(vectors, shares)) if can_fit else cls(pooling)
        # The first component of texts' vectors is the mean that long texts tend to.
        mean = shares @ vectors
        direction = mean / (np.linalg.norm(mean) or 1) if pooling == "sif" and can_fit else None
        return cls(pooling, length, direction)

    def arrays(self) -> dict[str, NDArray[np.float64]]:
        fitted = {f"pooling_{name}": getattr(self, name) for name in _FITTED}
        return {name: array for name, array in fitted.items() if array is not None}

    @classmethod
    def restore(cls, pooling: Pooling, arrays: Mapping[str, NDArray[np.float64]]) -> Self:
        return cls(pooling, *(arrays.get(f"pooling_{name}") for name in _FITTED))

    def place(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """Word vectors, in the space where the texts are."""
        if self.common is None:
            return vectors / _lengths(vectors) if self.pooling == "whitened" else vectors
        # The last bits of a product depend on the rows beside it. In 64 bits they are rounded off.
        rows = vectors.astype(float)
        if self.whitening is None:
            rows -= np.outer(rows @ self.common, self.common)
        else:
            rows = (rows / _lengths(rows) - self.common) @ self.whitening
            rows /= _lengths(rows)
        return rows.astype(np.float32)

    def terms(
        self,
        words: Sequence[str],
        vectors: NDArray[np.float32],
        known: NDArray[np.bool_],
        listed: NDArray[np.bool_],
        shares: NDArray[np.float64],
    ) -> NDArray[np.float32]:
        """What each token adds to a text. `vectors` has zeros for those that are not `known`.

        A known token that the vocabulary has not `listed` was composed from its parts.
        """
        if self.pooling == "mean":
            return vectors
        terms = np.zeros_like(vectors)
        for block in np.array_split(np.flatnonzero(known), len(known) // _ROWS_AT_ONCE + 1):
            terms[block] = self.place(vectors[block])
        hashed = hashed_vectors(list(compress(words, (~listed).tolist())), vectors.shape[1])
        hashed[known[~listed]] *= _SPELLING_OF_COMPOSED**0.5
        terms[~listed] *= (1 - _SPELLING_OF_COMPOSED) ** 0.5
        terms[~listed] += hashed if self.length is None else hashed * self.length
        if self.pooling != "sum":
            terms *= sif_weights(shares).astype(np.float32)[:, None]
        return terms

    def pool(
        self,
        texts: TokenizedTexts,
        terms: NDArray[np.float32],
        rows: NDArray[np.int32] | None = None,
    ) -> NDArray[np.float32]:
        """`rows` are those of the texts' words in `terms`, where that holds others too.

        The words must be sorted, so that no sum depends on the texts before it.
        """
        if self.pooling == "mean":
            counts, terms = texts.counts, terms if rows is None else terms[rows]
            found = counts @ terms.any(axis=1).astype(np.float32)
            return counts @ terms / np.maximum(found, 1)[:, None]
        times, words, starts = texts.tally()
        weights = times if self.pooling == "sif" else np.sqrt(times)
        parts = weights, words if rows is None else rows.take(words), starts
        sums = scipy.sparse.csr_array(parts, (len(starts) - 1, len(terms))) @ terms
        sums /= _lengths(sums)
        return sums


class TermMemory:
    """Finding and whitening a word takes longer than tokenizing it, so it is done once."""

    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._terms = np.empty((0, size), np.float32)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self._terms.shape[1],)

    def of(
        self, words: list[str], make: Callable[[list[str]], NDArray[np.float32]]
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """A table of terms, and each word's row in it."""
        with self._lock:
            rows = np.fromiter(map(self._rows.get, words, repeat(-1)), np.int32, len(words))
            new = np.flatnonzero(rows < 0)
            if len(self._rows) + len(new) > len(self._terms):
                # Its pages take no memory until they are written.
                size = self._terms.shape[1]
                shape = max(_FLOATS_REMEMBERED // size, len(words)), size
                self._terms, self._rows, new = np.empty(shape, np.float32), {}, np.arange(len(rows))
            rows[new] = len(self._rows) + np.arange(len(new))
            for start in range(0, len(new), _ROWS_AT_ONCE):
                some = list(map(words.__getitem__, new[start : start + _ROWS_AT_ONCE].tolist()))
                first = len(self._rows)
                self._terms[first : first + len(some)] = make(some)
                self._rows.update(zip(some, count(first)))
            return self._terms, rows


def sif_weights(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return _HALVING_SHARE / (_HALVING_SHARE + shares)


def _lengths(rows: NDArray[np.floating]) -> NDArray[np.floating]:
    """As a column to divide by."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.where(lengths > 0, lengths, 1)[:, None]


def _drawn_as_in_texts(embedding: Embedding) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Rows at even steps through the words' weight in texts, and the share that each stands for."""
    # A word that the corpus lacks still counts a little, since such words may be all there are.
    shares = embedding.shares + 1e-12
    total = np.cumsum(shares * sif_weights(shares) * (embedding.lengths > 0))
    steps = (np.arange(_DRAWS) + 0.5) / _DRAWS * total[-1]
    rows, times = np.unique(np.searchsorted(total, steps), return_counts=True)
    return rows, times / _DRAWS


def _whitening(
    vectors: NDArray[np.float32], shares: NDArray[np.float64]
) -> tuple[NDArray[np.float64], ...]:
    """The unit vectors' centre, and the matrix that evens out their spread, if they have any."""
    units = vectors / _lengths(vectors)
    centre = shares @ units
    spread = (units - centre) * np.sqrt(shares)[:, None]
    values, axes = np.linalg.eigh(spread.T @ spread)
    if values.sum() < _ROUNDING:
        return ()
    # The fewer words there are to a dimension, the less their faintest axes can be trusted.
    values += values.mean() * max((len(values) / len(units)) ** 4, _FAINTEST_AXIS)
    # Turned back, the result does not depend on the signs that the solver gave the axes.
    return centre, axes / np.sqrt(values) @ axes.T


def hashed_vectors(tokens: list[str], size: int) -> NDArray[np.float32]:
    """A random unit vector from each token's spelling, and zeros for punctuation."""
    # A hash gives the same bits on any machine and in any version of NumPy.
    spellings = [unicodedata.normalize("NFKC", token).casefold() for token in tokens]
    width = -(-size // 8)
    hashed = b"".join(hashlib.shake_128(one.encode()).digest(width) for one in spellings)
    bits = np.unpackbits(np.frombuffer(hashed, np.uint8).reshape(-1, width), axis=1, count=size)
    lengths = np.fromiter(map(_has_meaning, tokens), np.float32) / np.float32(size**0.5)
    vectors = (2 * bits.view(np.int8) - 1).astype(np.float32)
    vectors *= lengths[:, None]
    return vectors


def random_projection(dimensions: int, size: int) -> "scipy.sparse.csr_array":
    """Each dimension goes, with random signs, to a few of `size`. That keeps cosines, roughly."""
    drawn = np.frombuffer(hashlib.shake_128().digest(2 * _SPREAD * dimensions), "<u2")
    signs = np.where(drawn // size % 2, np.float32(1), np.float32(-1))
    starts = np.arange(0, len(drawn) + 1, _SPREAD, dtype=np.int32)
    return scipy.sparse.csr_array((signs, drawn % size, starts), (dimensions, size))


def _has_meaning(token: str) -> bool:
    """Letters, digits and emoji have."""
    return token.isalnum() or any(c.isalnum() or unicodedata.category(c) == "So" for c in token)
