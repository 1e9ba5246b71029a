"""A run's vectors in the cache."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.cache import CacheEntry
from bench.keys import KEY_LENGTH
from bench.store.records import RunRecord

_ROWS_AT_ONCE = 10_000


def vectors_digest(vectors: NDArray[np.float32]) -> str:
    digest = hashlib.sha256()
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        digest.update(vectors[start : start + _ROWS_AT_ONCE].tobytes())
    return digest.hexdigest()[:KEY_LENGTH]


def store_vectors(
    entry: CacheEntry, record: RunRecord, words: list[str], vectors: NDArray[np.float32]
) -> None:
    with entry.build() as folder:
        np.save(folder / "vectors.npy", vectors)
        (folder / "words.txt").write_text("\n".join(words), encoding="utf-8", newline="\n")
        (folder / "record.json").write_text(record.model_dump_json(), encoding="utf-8")


def stored_vectors(folder: Path) -> tuple[RunRecord, list[str], NDArray[np.float32]]:
    return (
        RunRecord.model_validate_json((folder / "record.json").read_bytes()),
        (folder / "words.txt").read_text("utf-8").split("\n"),
        np.load(folder / "vectors.npy", mmap_mode="r"),
    )
