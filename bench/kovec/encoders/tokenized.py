"""Texts as tokens, and those tokens with their vectors."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count, pairwise
from typing import Self

import numpy as np
import scipy
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from kovec.cache import CacheEntry
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.tokenizer import shared_tokenizer, tokenizer_key
from kovec.encoders.embedding import Vectors
from kovec.keys import make_key, texts_key
from kovec.processes import ordered_map, usable_cores
from kovec.progress import progress_bar
from kovec.text import normalise

_CHARACTERS_IN_A_BATCH = 250_000
# What a text costs beside its characters.
_CHARACTERS_FOR_A_TEXT = 10
# Starting workers takes as long as so many batches do.
_BATCHES_WITHOUT_WORKERS = 5


@dataclass(frozen=True)
class TokenizedTexts:
    """Text `i` is `ids[offsets[i]:offsets[i + 1]]`, which may be empty."""

    words: list[str]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def in_batches(
        cls, texts: Sequence[str], settings: CorpusSettings, sort: bool = False
    ) -> Iterator[Self]:
        """Each batch has its own words. Many texts are spread over all cores."""
        batches = list(_batches(texts))
        is_large = len(batches) > _BATCHES_WITHOUT_WORKERS and usable_cores() > 1
        made = (ordered_map if is_large else map)(partial(cls._of_batch, settings, sort), batches)
        with (
            progress_bar(f"Making {settings.tokens} tokens", shown=len(batches) > 1) as advance,
            # Between the caller's products, BLAS's idle threads would spin on the workers' cores.
            threadpool_limits(1, "blas") if is_large else nullcontext(),
        ):
            for done, batch in enumerate(made, 1):
                yield batch
                advance(done / len(batches))

    @classmethod
    def _of_batch(cls, settings: CorpusSettings, sort: bool, texts: Sequence[str]) -> Self:
        tokens = shared_tokenizer(settings).number_texts(list(map(normalise, texts)))
        batch = cls(tokens.words, tokens.ids, np.append(0, tokens.lengths.cumsum()))
        return batch.sorted() if sort else batch

    @classmethod
    def of(cls, texts: Sequence[str], settings: CorpusSettings) -> Self:
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids, lengths = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
        for batch in cls.in_batches(texts, settings):
            ids.append(np.fromiter(map(numbers.__getitem__, batch.words), np.int32)[batch.ids])
            lengths.append(np.diff(batch.offsets))
        return cls(list(numbers), np.concatenate(ids), np.concatenate(lengths).cumsum())

    @classmethod
    def cached(cls, texts: Sequence[str], settings: CorpusSettings) -> Self:
        """A test set's texts are tokenized once for each tokenizer and token form."""
        entry = CacheEntry("texts", make_key(texts_key(texts), tokenizer_key(settings)))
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
        order = _alphabetical_order(self.words)
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        words = list(map(self.words.__getitem__, order.tolist()))
        return type(self)(words, places.take(self.ids), self.offsets)

    @cached_property
    def counts(self) -> "scipy.sparse.csr_array":
        """A row for each text and a column for each word."""
        return scipy.sparse.csr_array(self.tally(), (len(self.offsets) - 1, len(self.words)))

    def tally(self) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
        """The counts, their columns, and where each row starts. SciPy sorts far more slowly."""
        firsts = np.arange(len(self.offsets)) << 32
        cells = firsts[:-1].repeat(self.offsets[1:] - self.offsets[:-1]) | self.ids
        cells, counts = np.unique(cells, return_counts=True)
        starts = cells.searchsorted(firsts)
        return counts.astype(np.float32), cells.astype(np.int32), starts.astype(np.int32)

    def having(self, words: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each text has any of these words."""
        return np.diff(np.append(0, words[self.ids].cumsum())[self.offsets]) > 0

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


def _alphabetical_order(words: list[str]) -> NDArray[np.intp]:
    """As `sorted` has it. Three characters fit in one number, and leave few words tied."""
    beginnings = np.array(words, "U3").view(np.int32).reshape(-1, 3) @ [1 << 42, 1 << 21, 1]
    order = beginnings.argsort()
    beginnings, is_tied = beginnings[order], np.zeros(len(words), bool)
    is_tied[1:] = beginnings[1:] == beginnings[:-1]
    is_tied[:-1] |= is_tied[1:]
    order[is_tied] = sorted(order[is_tied].tolist(), key=words.__getitem__)
    return order


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    work = np.cumsum(np.fromiter(map(len, texts), np.int64) + _CHARACTERS_FOR_A_TEXT)
    starts = np.flatnonzero(np.diff(work // _CHARACTERS_IN_A_BATCH, prepend=-1)).tolist()
    return (texts[start:stop] for start, stop in pairwise([*starts, len(texts)]))
