"""How alike words are by any encoder, and the baselines that judge it without a corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import sparse

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import UNKNOWN, Encoder, FoundWords, TextVectors, Unsupported
from kovec.encoders.embedding import Embedding, Vectors, dense, row_products, unit_rows
from kovec.evaluations.base import Baseline, Evaluation, Item, Scoring
from kovec.evaluations.dictionary.entries import stem
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.thesaurus import THESAURI, Thesaurus
from kovec.stats.bootstrap import Mask

Similarities = NDArray[np.float32]

# Raise it when a change gives a baseline other outcomes.
_BASELINES_VERSION = 1
_BLOCK_FLOATS = 1 << 23


def pair_likeness(encoder: Encoder, pairs: Sequence[Item]) -> Outcome:
    """With each pair's similarity as `cosines`, which is NaN where a word is unknown."""
    cosines = np.full(len(pairs), np.nan, np.float32)
    if isinstance(encoder, Thesaurus):
        covered = np.array([all(map(encoder.knows, pair)) for pair in pairs])
        cosines[covered] = [encoder.of_pair(*pair) for pair in compress(pairs, covered)]
        return Outcome.of(covered, cosines=cosines)
    found = encoder.look_up(pairs)
    rows = found.rows_of(pairs)
    covered = (rows != UNKNOWN).all(axis=1)
    first, second = (unit_rows(found.vectors(side))[0] for side in rows[covered].T)
    # A word with itself is exactly 1, or rounding would decide how such pairs rank.
    same = rows[covered, 0] == rows[covered, 1]
    cosines[covered] = np.where(same, 1, row_products(first, second))
    return Outcome.of_words(found, rows, cosines=cosines)


@dataclass(frozen=True)
class Likeness:
    """Of some queries to the candidate words that an encoder knows."""

    known: Mask
    known_queries: Mask
    # For each of these known queries, a new array with a column for each known candidate.
    rows: Callable[[NDArray[np.intp]], Iterable[Similarities]]
    lookup: str = ""
    notes: Sequence[str] = ()

    def columns(self, candidates: Iterable[int]) -> list[int]:
        """Of those that are known."""
        return [self._column[one] for one in candidates if one in self._column]

    @cached_property
    def _column(self) -> dict[int, int]:
        return {one: column for column, one in enumerate(np.flatnonzero(self.known).tolist())}


def word_likeness(encoder: Encoder, words: Sequence[str]) -> Likeness:
    """The words are the candidates, and the queries too."""
    if isinstance(encoder, Thesaurus):
        known = np.array(list(map(encoder.knows, words)))
        similarities = encoder.against(list(filter(encoder.knows, words)))
        return Likeness(known, known, lambda queries: (similarities(words[at]) for at in queries))
    found, known, vectors = _word_vectors(encoder, words)
    rows, row_of = _products(vectors, vectors), np.cumsum(known) - 1
    return Likeness(known, known, lambda queries: rows(row_of[queries]), found.lookup, found.notes)


def text_likeness(encoder: Encoder, texts: Sequence[str], words: Sequence[str]) -> Likeness:
    found, known, vectors = _word_vectors(encoder, words)
    queries, tokens = encoder.text_vectors(texts)
    queries, lengths = unit_rows(queries)
    answerable, notes = lengths > 0, []
    if tokens:
        vectors, notes = unit_rows(tokens.place(vectors))[0], tokens.notes
        # Unknown tokens give a text a direction, but none that leads to a word.
        answerable &= tokens.texts.having(tokens.known)
    notes = list(dict.fromkeys([*found.notes, *notes]))
    return Likeness(known, answerable, _products(queries, vectors), found.lookup, notes)


def _word_vectors(encoder: Encoder, words: Sequence[str]) -> tuple[FoundWords, Mask, Vectors]:
    found = encoder.look_up([(word,) for word in words])
    rows = np.array([found.rows[word] for word in words])
    return found, rows != UNKNOWN, unit_rows(found.vectors(rows[rows != UNKNOWN]))[0]


def _products(
    queries: Vectors, candidates: Vectors
) -> Callable[[NDArray[np.intp]], Iterator[Similarities]]:
    step = _BLOCK_FLOATS // max(candidates.shape[0], 1)
    columns = candidates.T if isinstance(candidates, np.ndarray) else candidates.T.tocsr()

    def rows(asked: NDArray[np.intp]) -> Iterator[Similarities]:
        for start in range(0, len(asked), step):
            yield from dense(queries[asked[start : start + step]] @ columns)

    return rows


class Spelling(Encoder):
    """Knows only which syllables, and which pairs of adjacent ones, a word or a text has."""

    def embed(self, texts: list[str]) -> NoReturn:
        raise Unsupported("spelling is only for comparing words")

    def look_up(self, items: Sequence[Sequence[str]]) -> FoundWords:
        words = sorted({word for item in items for word in item})
        table = Embedding(words, self.text_vectors(words).vectors)
        return FoundWords(table, table.index)

    def text_vectors(self, texts: Sequence[str]) -> TextVectors:
        from sklearn.feature_extraction.text import HashingVectorizer

        hashing = HashingVectorizer(
            analyzer=_syllables, binary=True, alternate_sign=False, dtype=np.float32
        )
        rows: Any = sparse.csr_array(hashing.transform(texts))
        return TextVectors(rows)


def _syllables(text: str) -> list[str]:
    stems = [stem(word.strip(".,") or word) for word in text.lower().split()]
    return [one[at : at + n] for one in stems for n in (1, 2) for at in range(len(one) - n + 1)]


BASELINES: dict[str, Callable[[], Encoder]] = {"spelling": Spelling, **THESAURI}


class WordEvaluation(Evaluation):
    """A set of words. In a study with one of the dictionary's sets, it has all the BASELINES."""

    # Those that it has in any study. They must need no download.
    own_baselines: ClassVar[tuple[str, ...]] = ()

    beside_dictionary: bool = Field(default=False, exclude=True)

    def baselines(self, models: Sequence[Mapping[str, Any]]) -> list[Baseline]:
        names = BASELINES if self.beside_dictionary else self.own_baselines
        return [Baseline({"model": name}, f"likeness {_BASELINES_VERSION}") for name in names]

    def score_baseline(
        self, settings: Mapping[str, Any], tokenizing: CorpusSettings, scoring: Scoring
    ) -> Outcome:
        return self.outcome(BASELINES[settings["model"]](), scoring)
