"""A thread's own copies of the most used rows, which it merges into the shared ones.

A row that two cores write in turn travels between their caches, and that can take longer than the
arithmetic. So every thread but the first trains its own copy of such a row, and now and then adds
what the copy has learnt to the shared row. The copies lie after the shared rows in the same matrix.
A job is renumbered to use them, and the training loops know nothing of them.

Threads that cannot see each other's updates all make the same correction, and overshoot. A row's
lag measures that risk: the uses that other threads have made since its merge, times their rate.
"""

import numpy as np
from numpy.typing import NDArray

from kovec.models.base import matrix_bytes
from kovec.models.kernels.native.jit import compiled
from kovec.models.kernels.native.ngrams import Parts
from kovec.models.kernels.native.simd import mix_rows
from kovec.models.kernels.native.tiles import Matrix, row
from kovec.models.kernels.native.weights import padded_zeros
from kovec.models.word2vec import NegativeSampling

Floats = NDArray[np.float64]

# A copy is merged after the job that takes its lag past this: four uses at CBOW's rate of 0.05. At
# eight times as much, scores fall with two threads and collapse with eight.
MERGING_LAG = 0.2
# The commonest rows pass this lag within one job, and then only a part of their change is added.
SAFE_LAG = 0.5
# What a pair of skip-gram, and a window for a position weight, count for against a use in CBOW.
_PAIR, _POSITION = 1 / 4, 1 / 4000
# Of one matrix, with two threads.
_MOST_ROWS, _MOST_BYTES = 8192, 10_000_000
_PREFETCHED_AHEAD = 3


def uses_of_copied_rows(
    centres: Floats, parts: Parts, settings: NegativeSampling
) -> tuple[Floats, Floats, Floats]:
    """For each matrix of the weights, how often a job uses each of the rows that are worth a copy.

    `centres` says how often a job keeps each word. More threads must merge more often, so fewer
    rows are worth it.
    """
    most = min(_MOST_ROWS, _MOST_BYTES // matrix_bytes(1, settings.vector_size))
    most //= max(settings.threads - 1, 1) ** 2
    words = centres * (_PAIR * (settings.window + 1) if settings.objective == "skipgram" else 1)
    inputs: Floats = words
    if settings.scheme:
        inputs = np.bincount(parts.rows, np.repeat(words, np.diff(parts.starts))).astype(float)
    positions = np.full(2 * settings.window * settings.position_weights, _POSITION * words.sum())
    return inputs[:most].copy(), words[:most].copy(), positions


class Copies:
    """One thread's copies of the first `len(uses)` rows of a matrix. Thread 0 has none."""

    def __init__(self, matrix: Matrix, uses: Floats, thread: int, threads: int) -> None:
        count = len(uses) if thread else 0
        self._first = len(matrix) - thread * count if thread else 0
        # The rows that this thread trains.
        self.rows = matrix[self._first : self._first + len(uses)]
        self._shared, self._originals = matrix[:count], padded_zeros(count, matrix.shape[1])
        self.rows[:count] = self._originals[:] = self._shared
        self._unseen, self._lags = uses[:count] * (threads - 1), np.zeros(count)
        self._threads = threads

    def renumber(self, rows: NDArray[np.int32]) -> None:
        """Point `rows` at the copies, in place. Doing it twice does no harm."""
        if len(self._shared):
            _renumber(rows.reshape(-1), len(self._shared), self._first)

    def after_job(self, rate: np.float32) -> None:
        self._lags += self._unseen * rate
        self.merge(MERGING_LAG)

    def merge(self, least_lag: float = 0) -> None:
        if len(self._shared):
            due = np.flatnonzero(self._lags > least_lag)
            _merge(self._shared, self.rows, self._originals, self._lags, due, 1 / self._threads)


@compiled
def _renumber(rows: NDArray[np.int32], count: int, first: int) -> None:
    for i in range(len(rows)):
        rows[i] += first * (rows[i] < count)


@compiled
def _merge(
    shared: Matrix,
    own: Matrix,
    originals: Matrix,
    lags: Floats,
    due: NDArray[np.intp],
    least_part: float,
) -> None:
    one, width = np.float32(1), shared.shape[1]
    for number, i in enumerate(due):
        coming = due[min(number + _PREFETCHED_AHEAD, len(due) - 1)]
        part = np.float32(min(max(SAFE_LAG / lags[i], least_part), 1))
        rows = row(shared, i), row(own, i), row(originals, i)
        mix_rows(rows[0], rows, (one, part, -part), width, (row(shared, coming),))
        mix_rows(rows[1], rows[:1], (one,), width, (row(own, coming),))
        mix_rows(rows[2], rows[1:2], (one,), width, (row(originals, coming),))
        lags[i] = 0
