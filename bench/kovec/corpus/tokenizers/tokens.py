"""Sentences as arrays of numbered tokens."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Stands where `hangul_only` dropped a token, until it is counted and phrases are joined.
GAP = ""


class Tokens(NamedTuple):
    """Sentences or texts end to end. `ids` index `words`, which stand as they first appear."""

    words: list[str]
    ids: NDArray[np.int32]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Iterable[list[str]]) -> "Tokens":
        numbering = Numbering()
        return numbering.tokens(list(map(numbering.packed, sentences)))

    @classmethod
    def used(
        cls, words: Sequence[str], ids: NDArray[np.int32], lengths: NDArray[np.int64]
    ) -> "Tokens":
        """With only those of the words that the ids name."""
        numbers, places = ids.astype(np.intp), np.arange(len(ids), dtype=np.int32)
        table = np.empty(len(words), np.int32)
        table[numbers[::-1]] = places[::-1]  # The last that is written, each word's first, stays.
        used = numbers[table[numbers] == places]
        table[used] = places[: len(used)]
        return cls(list(map(words.__getitem__, used.tolist())), table[numbers], lengths)

    def owners(self) -> NDArray[np.int64]:
        """The sentence of each token."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def only(self, kept: NDArray[np.bool_]) -> "Tokens":
        ends = self.lengths.cumsum()
        lost = np.diff(np.flatnonzero(~kept).searchsorted(ends), prepend=0)
        return Tokens(self.words, self.ids[kept], self.lengths - lost)

    def without_gaps(self) -> "Tokens":
        if GAP not in self.words:
            return self
        gap = self.words.index(GAP)
        words, ids, lengths = self.only(self.ids != gap)
        return Tokens(words[:gap] + words[gap + 1 :], ids - (ids > gap), lengths)

    def respelled(self, spell: Callable[[str], str]) -> "Tokens":
        numbers: dict[str, int] = defaultdict(count().__next__)
        new = np.fromiter(map(numbers.__getitem__, map(spell, self.words)), np.int32)
        return Tokens(list(numbers), new[self.ids], self.lengths)

    def lists(self) -> list[list[str]]:
        words = map(self.words.__getitem__, self.ids.tolist())
        return [list(islice(words, length)) for length in self.lengths.tolist()]


class Numbering(dict[str, bytes]):
    """Gives each new word the next number, packed in four bytes."""

    def __init__(self) -> None:
        self._words: list[str] = []

    def __missing__(self, word: str) -> bytes:
        packed = self[word] = len(self._words).to_bytes(4, "little")
        self._words.append(word)
        return packed

    def packed(self, words: Iterable[str]) -> bytes:
        return b"".join(map(self.__getitem__, words))

    def tokens(self, sentences: list[bytes]) -> Tokens:
        lengths = np.fromiter(map(len, sentences), np.int64) // 4
        return Tokens.used(self._words, np.frombuffer(b"".join(sentences), "<i4"), lengths)
