"""The encoded corpus: token ids that every trainer and worker shares."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.settings import CorpusSettings

IDS_FILE = "ids.int32"
OFFSETS_FILE = "offsets.int64"
DOCUMENTS_FILE = "documents.int64"
COUNTS_FILE = "counts.npy"
WORDS_FILE = "words.txt"
LEXICON_FILE = "lexicon.json"


def with_lexicon(settings: CorpusSettings, folder: Path) -> CorpusSettings:
    """With what the tokenizer of the corpus in this folder was given, and learnt."""
    path = folder / LEXICON_FILE
    return settings.knowing(**json.loads(path.read_bytes())) if path.is_file() else settings


@dataclass(frozen=True)
class EncodedCorpus:
    """Ids run in order of falling frequency, so each min_count keeps a prefix of `words`.

    Unit `i` (a sentence or a paragraph) is `ids[offsets[i]:offsets[i + 1]]`. No unit is empty,
    and a unit may be of any length. `documents` bounds the documents in the same way.
    """

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]
    words: list[str]
    documents: NDArray[np.int64]
    settings: CorpusSettings = field(default_factory=CorpusSettings)

    @classmethod
    def open(cls, folder: Path, settings: CorpusSettings) -> Self:
        return cls(
            ids=np.memmap(folder / IDS_FILE, dtype=np.int32, mode="r"),
            offsets=np.memmap(folder / OFFSETS_FILE, dtype=np.int64, mode="r"),
            counts=np.load(folder / COUNTS_FILE),
            words=(folder / WORDS_FILE).read_text(encoding="utf-8").split("\n"),
            documents=np.memmap(folder / DOCUMENTS_FILE, dtype=np.int64, mode="r"),
            settings=with_lexicon(settings, folder),
        )

    @cached_property
    def digest(self) -> str:
        """Of the tokens and their bounds, as a key for what is counted from them."""
        parts = [
            hashlib.sha256(part.data).digest() for part in (self.ids, self.offsets, self.documents)
        ]
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def units(self) -> Iterator[NDArray[np.int32]]:
        """The ids of each sentence, or of each paragraph."""
        return (self.ids[start:end] for start, end in pairwise(self.offsets))

    def vocabulary_size(self, min_count: int) -> int:
        return int(np.count_nonzero(self.counts >= min_count))
