"""Word vectors in memory, whatever made them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.encoders.frequencies import guessed_shares
from kovec.encoders.subwords import NgramScheme, NgramUnit, Subwords
from kovec.errors import KovecError

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from kovec.encoders.pooling import Pooler

# A row for each word. SciPy imports `sparse` on its first use, which dense vectors never make.
Vectors: TypeAlias = Union[NDArray[np.float32], "scipy.sparse.csr_array"]


@dataclass(frozen=True)
class Embedding:
    words: list[str]
    vectors: Vectors
    subwords: Subwords | None = None
    # How often each word stood in the corpus. Files of vectors do not tell.
    counts: NDArray[np.int64] | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def alphabet(self) -> set[str]:
        """The characters of the words, with each syllable as its jamo."""
        return set(unicodedata.normalize("NFD", "".join(set("".join(self.words)))))

    @cached_property
    def lengths(self) -> NDArray[np.float32]:
        return row_lengths(self.vectors)

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """Each word's share of the tokens of running text."""
        if self.counts is None:
            return guessed_shares(self.words, self.index)
        return self.counts / max(self.counts.sum(), 1)

    @cached_property
    def poolers(self) -> "dict[str, Pooler]":
        """Those fitted so far. Kept here, none outlives the vectors that it fits."""
        return {}

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.vectors, np.ndarray)

    def row(self, word: str) -> int | None:
        """A vector of zeros has no direction, so its word counts as unknown."""
        row = self.index.get(word)
        return row if row is not None and self.lengths[row] > 0 else None

    def first(self, words: int | None) -> "Embedding":
        if words is None or words >= len(self.words):
            return self
        counts = None if self.counts is None else self.counts[:words]
        return Embedding(self.words[:words], self.vectors[:words], self.subwords, counts)

    @classmethod
    def of(cls, keyed: "KeyedVectors", subwords: bool = True) -> "Embedding":
        words = list(map(str, keyed.index_to_key))
        vectors = keyed.vectors[: len(words)].astype(np.float32, copy=False)
        if not subwords or not getattr(keyed, "bucket", 0):
            return cls(composed(words), vectors)
        spelt = " ".join(words)
        in_jamo = len(re.findall("[\u1161-\u1175]", spelt)) > len(re.findall("[가-힣]", spelt))
        unit: NgramUnit = getattr(keyed, "ngram_unit", "jamo" if in_jamo else "syllable")
        scheme = NgramScheme(unit, keyed.min_n, keyed.max_n, keyed.bucket)
        ngrams = Subwords.trained_by(words, scheme, keyed.vectors_ngrams)
        return cls(composed(words), vectors, ngrams)

    def keyed(self) -> "KeyedVectors":
        """As gensim holds vectors, with the n-grams if there are any."""
        from kovec.encoders.files.gensim_formats import keyed_vectors

        return keyed_vectors(self.words, self.dense_vectors(), self.subwords)

    def dense_vectors(self) -> NDArray[np.float32]:
        if not isinstance(self.vectors, np.ndarray):
            raise KovecError(
                "these vectors are sparse, with a dimension for each word, and gensim's formats "
                'hold only dense ones: use model = "ppmi-svd"'
            )
        return self.vectors


def composed(words: list[str]) -> list[str]:
    """Each word in NFC, as test sets are, unless another word has that spelling already."""
    taken = set(words)
    for row, word in enumerate(words):
        if (spelling := unicodedata.normalize("NFC", word)) not in taken:
            words[row] = spelling
            taken.add(spelling)
    return words


def row_lengths(rows: Vectors) -> NDArray[np.float32]:
    if isinstance(rows, np.ndarray):
        return np.sqrt(np.einsum("ij,ij->i", rows, rows))
    filled = np.flatnonzero(np.diff(rows.indptr))
    squares = np.zeros(rows.shape[0])
    squares[filled] = np.add.reduceat(np.square(rows.data), rows.indptr[filled], dtype=float)
    return np.sqrt(squares).astype(np.float32)


def unit_rows(rows: Vectors) -> tuple[Vectors, NDArray[np.float32]]:
    """The rows at length 1, and their lengths before. A row of zeros stays."""
    lengths = row_lengths(rows)
    divisors: NDArray[np.float32] = np.where(lengths > 0, lengths, 1)
    if isinstance(rows, np.ndarray):
        return np.divide(rows, divisors[:, None]), lengths
    scaled = rows.data / np.repeat(divisors, np.diff(rows.indptr))
    return scipy.sparse.csr_array((scaled, rows.indices, rows.indptr), rows.shape), lengths


def row_products(first: Vectors, second: Vectors) -> NDArray[np.float64]:
    """The dot product of each row with its counterpart."""
    return (first.astype(float) * second).sum(axis=1)


def dense(rows: Vectors) -> NDArray[np.float32]:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()
