"""A slow model's encodings in the cache, text by text, so that none is computed twice."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kovec.cache import CacheEntry
from kovec.errors import KovecError
from kovec.progress import Stages, progress_bar

_FILE = "encodings.sqlite"
_CREATE = "CREATE TABLE IF NOT EXISTS encodings (text PRIMARY KEY, row, seconds)"
_FIND = "SELECT row, seconds FROM encodings WHERE text = ?"
# An interrupted run loses no more than so many texts.
_TEXTS_AT_ONCE = 256

T = TypeVar("T")

_is_on = ContextVar("encodings are cached", default=True)
_on_reuse: ContextVar[Callable[[float], None] | None] = ContextVar("on reuse", default=None)
_stages: ContextVar[Stages | None] = ContextVar("stages of encoding", default=None)


def uncached() -> AbstractContextManager[None]:
    """For timing a model, and not its cache."""
    return _holding(_is_on, False)


def charging(add: Callable[[float], None]) -> AbstractContextManager[None]:
    """`add` is given the seconds that rows from the cache took when they were computed."""
    return _holding(_on_reuse, add)


def reporting_to(stages: Stages) -> AbstractContextManager[None]:
    """Each long encoding is the next of these stages."""
    return _holding(_stages, stages)


@contextmanager
def _holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def cached_rows(
    key: str, texts: list[str], compute: Callable[[list[str]], NDArray[np.float32]], title: str
) -> NDArray[np.float32]:
    """`compute(texts)`. The key stands for all that a row depends on, besides its text."""
    if not _is_on.get():
        return compute(texts)
    entry, rows, spared = CacheEntry("texts", key), {}, 0.0
    digests = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts}
    with _database(entry) as database:
        for text, digest in digests.items():
            for row, seconds in database.execute(_FIND, [digest]):
                rows[text], spared = row, spared + seconds
    if add := _on_reuse.get():
        add(spared)
    # Texts of one length share a batch.
    missing = sorted(digests.keys() - rows.keys(), key=lambda text: (len(text), text))
    done, total = 0, sum(len(text) + 1 for text in missing)
    is_long, stages = len(missing) > _TEXTS_AT_ONCE, _stages.get()
    stage = stages.next() if stages and is_long else None
    with progress_bar(title, shown=is_long) as advance:
        for start in range(0, len(missing), _TEXTS_AT_ONCE):
            block, started = missing[start : start + _TEXTS_AT_ONCE], time.perf_counter()
            rows.update(zip(block, (row.tobytes() for row in compute(block)), strict=True))
            each = (time.perf_counter() - started) / len(block)
            with _database(entry) as database:
                made = [(digests[text], rows[text], each) for text in block]
                database.executemany("INSERT OR IGNORE INTO encodings VALUES (?, ?, ?)", made)
            done += sum(len(text) + 1 for text in block)
            advance(done / total)
            if stage:
                stage(done / total)
    joined = bytearray().join(map(rows.__getitem__, texts))
    return np.frombuffer(joined, np.float32).reshape(len(texts), -1)


@contextmanager
def _database(entry: CacheEntry) -> Iterator[sqlite3.Connection]:
    with entry.lock().acquire(blocking=True):
        if not entry.exists():
            with entry.build() as folder:
                (folder / _FILE).touch()
        try:
            with closing(sqlite3.connect(entry.path / _FILE)) as database, database:
                database.execute(_CREATE)
                yield database
        except sqlite3.DatabaseError as error:
            raise KovecError(
                f"the cached encodings in {entry.path} cannot be used ({error}). If the disk is "
                "not full, delete that folder"
            ) from error
