"""Word vectors in memory, whatever made them."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bench.errors import KovecError
from bench.subwords import NgramScheme, Subwords

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# A row for each word.
Vectors: TypeAlias = NDArray[np.float32] | sparse.csr_array


@dataclass(frozen=True)
class Embedding:
    words: list[str]
    vectors: Vectors
    subwords: Subwords | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def lengths(self) -> NDArray[np.float32]:
        return row_lengths(self.vectors)

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.vectors)

    def row(self, word: str) -> int | None:
        """A vector of zeros has no direction, so its word counts as unknown."""
        row = self.index.get(word)
        return row if row is not None and self.lengths[row] > 0 else None

    @classmethod
    def of(cls, keyed: "KeyedVectors | Embedding", subwords: bool = True) -> "Embedding":
        if isinstance(keyed, Embedding):
            return keyed
        words = list(map(str, keyed.index_to_key))
        vectors = keyed.vectors[: len(words)].astype(np.float32, copy=False)
        if not subwords or not getattr(keyed, "bucket", 0):
            return cls(words, vectors)
        in_jamo = 2 * sum(not unicodedata.is_normalized("NFC", word) for word in words) > len(words)
        scheme = NgramScheme(
            "jamo" if in_jamo else "syllable", keyed.min_n, keyed.max_n, keyed.bucket
        )
        return cls(words, vectors, Subwords.trained_by(words, scheme, keyed.vectors_ngrams))

    def keyed(self) -> "KeyedVectors":
        """As gensim holds vectors, without a copy."""
        from gensim.models import KeyedVectors

        if self.is_sparse:
            raise KovecError(
                "these vectors are sparse, with a dimension for each word, and gensim's formats "
                'hold only dense ones: use model = "ppmi-svd"'
            )
        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.index_to_key, keyed.key_to_index = self.words, self.index
        keyed.vectors, keyed.next_index = self.vectors, len(self.words)
        return keyed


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
    return sparse.csr_array((scaled, rows.indices, rows.indptr), rows.shape), lengths


def row_products(first: Vectors, second: Vectors) -> NDArray[np.float64]:
    """The dot product of each row with its counterpart."""
    return (first.astype(float) * second).sum(axis=1)


def dense(rows: Vectors) -> NDArray[np.float32]:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()
