"""The character n-grams from which fastText builds the vector of a word that it never saw."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

NgramUnit = Literal["syllable", "jamo"]


@dataclass(frozen=True)
class NgramScheme:
    """How a word is cut into n-grams, and those are hashed into buckets."""

    unit: NgramUnit
    min_n: int
    max_n: int
    buckets: int

    def spell(self, word: str) -> str:
        # NFD has separate letters for a consonant that opens a syllable and one that closes it.
        return unicodedata.normalize("NFD", word) if self.unit == "jamo" else word

    def buckets_of(self, word: str) -> list[int]:
        from gensim.models.fasttext import ft_ngram_hashes

        return ft_ngram_hashes(self.spell(word), self.min_n, self.max_n, self.buckets)


@dataclass(frozen=True)
class Subwords:
    """The buckets that training reached. The others still hold their random start."""

    scheme: NgramScheme
    # Rising, with a row of `vectors` for each.
    buckets: NDArray[np.int64]
    vectors: NDArray[np.float32]
    # How each syllable was spelt in training, where that was in compatibility jamo.
    letters: dict[int, str] = field(default_factory=dict)
    # From `vectors` to the space of the words, where those were changed after training.
    projection: NDArray[np.float32] | None = None

    @classmethod
    def trained_by(
        cls, words: Iterable[str], scheme: NgramScheme, all_buckets: NDArray[np.float32]
    ) -> Self:
        reached = np.zeros(scheme.buckets, bool)
        for word in words:
            reached[scheme.buckets_of(word)] = True
        return cls(scheme, np.flatnonzero(reached), all_buckets[reached])

    def compose(self, word: str) -> NDArray[np.float32] | None:
        """The mean of the word's n-grams, with zeros for the untrained, unless all are so."""
        wanted = np.array(self.scheme.buckets_of(word.translate(self.letters)), np.int64)
        rows = np.searchsorted(self.buckets, wanted)
        known = rows < len(self.buckets)
        rows = rows[known][self.buckets[rows[known]] == wanted[known]]
        if not len(rows):
            return None
        mean = self.vectors[rows].sum(axis=0) / len(wanted)
        return mean if self.projection is None else mean @ self.projection

    def projected(self, matrix: NDArray[np.floating]) -> Self:
        """Composing `word` then gives `self.compose(word) @ matrix`. The table is not copied."""
        whole = matrix if self.projection is None else self.projection @ matrix
        return replace(self, projection=whole.astype(np.float32))

    def table(self) -> NDArray[np.float32]:
        """`vectors` in the space of the words."""
        return self.vectors if self.projection is None else self.vectors @ self.projection
