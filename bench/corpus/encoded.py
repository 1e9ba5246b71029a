"""The encoded corpus: token ids that every trainer and worker shares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

IDS_FILE = "ids.int32"
OFFSETS_FILE = "offsets.int64"
COUNTS_FILE = "counts.npy"
WORDS_FILE = "words.txt"


@dataclass(frozen=True)
class EncodedCorpus:
    """Ids run in order of falling frequency, so each min_count keeps a prefix of `words`.

    Unit `i` (a sentence or a paragraph) is `ids[offsets[i]:offsets[i + 1]]`. No unit is empty,
    and a unit may be of any length.
    """

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]
    words: list[str]

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(
            ids=np.memmap(folder / IDS_FILE, dtype=np.int32, mode="r"),
            offsets=np.memmap(folder / OFFSETS_FILE, dtype=np.int64, mode="r"),
            counts=np.load(folder / COUNTS_FILE),
            words=(folder / WORDS_FILE).read_text(encoding="utf-8").split("\n"),
        )

    def vocabulary_size(self, min_count: int) -> int:
        return int(np.count_nonzero(self.counts >= min_count))
