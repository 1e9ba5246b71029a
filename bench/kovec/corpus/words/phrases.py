"""Collocations: gensim finds them, and arrays join them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from kovec.corpus.tokenizers.tokens import Tokens

if TYPE_CHECKING:
    from gensim.models.phrases import Phrases

MIN_COUNT = 5
# Of normalised PMI, which unlike gensim's default score means the same for a corpus of any size.
THRESHOLD = 0.6

# No phrase holds a particle, an ending, a number, a mark or the gap that a dropped token left.
_JOINABLE = re.compile(r"(?!-).*?[^\W\d_]")


def fit_phrases(batches: Iterable[Tokens]) -> "Phrases":
    from gensim.models.phrases import Phrases

    # A token may have an underscore in it, and none has a space.
    return Phrases(_runs(batches), MIN_COUNT, THRESHOLD, delimiter=" ", scoring="npmi")


def learn_phrases(batches: Iterable[Tokens]) -> str:
    """As `Lexicon.phrases`."""
    return "\n".join(sorted(fit_phrases(batches).export_phrases()))


def _runs(batches: Iterable[Tokens]) -> Iterator[list[str]]:
    for tokens in batches:
        joinable = set(filter(_JOINABLE.match, tokens.words))
        for sentence in tokens.lists():
            yield from (list(run) for kept, run in groupby(sentence, joinable.__contains__) if kept)


class Joiner:
    """Joins pairs from left to right, as gensim does."""

    def __init__(self, pairs: list[list[str]]) -> None:
        self._tokens = ["_".join(pair) for pair in pairs]
        words = dict.fromkeys(word for pair in pairs for word in pair)
        self._numbers = {word: number for number, word in enumerate(words, 1)}
        self._base = len(words) + 1
        codes = np.array([self._numbers[a] * self._base + self._numbers[b] for a, b in pairs])
        self._order = np.argsort(codes)
        self._codes = codes[self._order]

    def __call__(self, tokens: Tokens) -> Tokens:
        numbers = np.array([self._numbers.get(word, 0) for word in tokens.words], np.int64)
        codes = numbers[tokens.ids[:-1]] * self._base + numbers[tokens.ids[1:]]
        places = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        starts = np.flatnonzero((self._codes[places] == codes) & (np.diff(tokens.owners()) == 0))
        if not len(starts):
            return tokens
        # Of pairs that overlap, every other one is joined.
        first = np.maximum.accumulate(np.where(np.diff(starts, prepend=-2) > 1, starts, 0))
        starts = starts[(starts - first) % 2 == 0]
        used, joined = np.unique(self._order[places[starts]], return_inverse=True)
        ids, kept = tokens.ids.copy(), np.ones(len(tokens.ids), bool)
        ids[starts], kept[starts + 1] = len(tokens.words) + joined, False
        words = [*tokens.words, *map(self._tokens.__getitem__, used.tolist())]
        joined_tokens = Tokens(words, ids, tokens.lengths).only(kept)
        # A word of the user's may be spelled as a phrase is.
        return Tokens.used(*joined_tokens).respelled(str)
