"""Texts as tokens, and those tokens with their vectors."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from typing import Self

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.cache import CacheEntry
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.tokenizer import Tokens, shared_tokenizer, tokenizer_key
from kovec.encoders.embedding import Vectors
from kovec.keys import make_key
from kovec.processes import ordered_map
from kovec.progress import progress_bar

_TEXTS_IN_A_BATCH = 5000
# Starting workers takes as long as so many batches do.
_BATCHES_WITHOUT_WORKERS = 3


@dataclass(frozen=True)
class TokenizedTexts:
    """Text `i` is `ids[offsets[i]:offsets[i + 1]]`, which may be empty."""

    words: list[str]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[str], settings: CorpusSettings) -> Self:
        starts = range(0, len(texts), _TEXTS_IN_A_BATCH)
        batches = [texts[start : start + _TEXTS_IN_A_BATCH] for start in starts]
        spread = ordered_map if len(batches) > _BATCHES_WITHOUT_WORKERS else map
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids, lengths = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
        with progress_bar(f"Making {settings.tokens} tokens", shown=len(batches) > 1) as advance:
            for done, batch in enumerate(spread(partial(_tokenize, settings), batches), 1):
                ids.append(np.fromiter(map(numbers.__getitem__, batch.words), np.int32)[batch.ids])
                lengths.append(batch.lengths)
                advance(done / len(batches))
        return cls(list(numbers), np.concatenate(ids), np.concatenate(lengths).cumsum())

    @classmethod
    def cached(cls, texts: Sequence[str], settings: CorpusSettings) -> Self:
        """A test set's texts are tokenized once for each tokenizer and token form."""
        entry = CacheEntry("texts", make_key(texts, tokenizer_key(settings)))
        with entry.locked("Waiting for another kovec that is tokenizing these texts"):
            if not entry.exists():
                made = cls.of(texts, settings)
                with entry.build() as folder:
                    (folder / "words.json").write_text(json.dumps(made.words))
                    np.savez(folder / "tokens.npz", ids=made.ids, offsets=made.offsets)
            with np.load(entry.path / "tokens.npz") as arrays:
                return cls(json.loads((entry.path / "words.json").read_bytes()), **arrays)

    def sorted(self) -> Self:
        """With the words in order, so that no sum over a text depends on the texts before it."""
        order = np.argsort(np.array(self.words, object))
        ids = np.argsort(order).astype(np.int32)[self.ids]
        return type(self)([self.words[at] for at in order], ids, self.offsets)

    @cached_property
    def counts(self) -> "scipy.sparse.csr_array":
        """A row for each text and a column for each word."""
        parts = np.ones(len(self.ids), np.float32), self.ids, self.offsets.astype(np.int32)
        matrix = scipy.sparse.csr_array(parts, (len(self.offsets) - 1, len(self.words)), copy=True)
        matrix.sum_duplicates()
        return matrix

    def tokens(self, texts: slice) -> NDArray[np.int32]:
        return self.ids[self.offsets[texts.start] : self.offsets[texts.stop]]


@dataclass(frozen=True)
class TokenVectors:
    texts: TokenizedTexts
    # A row for each of the texts' words: zeros where it is not `known`.
    vectors: NDArray[np.float32]
    known: NDArray[np.bool_]
    # The policy that found them, and what must stand beside a score that rests on them.
    lookup: str = ""
    notes: list[str] = field(default_factory=list)
    # From a model that reads the context: a row for each of `texts.ids`, in place of its word's.
    in_context: NDArray[np.float16] | None = None
    # Takes vectors of words to the space of the texts' vectors, where that is another.
    place: Callable[[Vectors], Vectors] = lambda vectors: vectors


def _tokenize(settings: CorpusSettings, texts: Sequence[str]) -> Tokens:
    return shared_tokenizer(settings).number_texts(texts)
