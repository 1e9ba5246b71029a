"""Ranks each analogy's right answer among all the words, by every method in one pass.

A set has far fewer distinct words than questions. So each block of candidates is multiplied with
those words only, and a question's scores are sums of three rows of that product.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from kovec.encoders.base import UNKNOWN, FoundWords
from kovec.encoders.embedding import Embedding, Vectors, dense, row_products, unit_rows
from kovec.evaluations.analogy import METHODS
from kovec.evaluations.metrics import TIE

NO_RIVAL = np.iinfo(np.int32).max

# gensim's guard against dividing by zero in 3CosMul.
_EPSILON = np.float32(1e-6)
_BLOCK_FLOATS = 1 << 19


class Answers(NamedTuple):
    # A row for each of METHODS.
    ranks: NDArray[np.int32]
    first_rival: NDArray[np.int32]
    # The best candidate other than the right answer, where one beats it under 3CosAdd; else -1.
    best_rival: NDArray[np.int32]


def rank_answers(found: FoundWords, questions: NDArray[np.int32]) -> Answers:
    """`questions` holds the rows of a, b, c and d, for "a is to b as c is to d"."""
    words, rows = np.unique(questions, return_inverse=True)
    rows = rows.reshape(questions.shape)
    units, lengths = unit_rows(found.vectors(words))
    bars = _scores_to_beat(units, lengths, rows)
    best_scores = bars[:, 0].copy()
    answers = Answers(
        np.ones((len(METHODS), len(questions)), np.int32),
        np.full(len(questions), NO_RIVAL, np.int32),
        np.full(len(questions), -1, np.int32),
    )
    excluded, input_lengths = np.sort(questions, axis=1), lengths[rows]
    step = max(256, _BLOCK_FLOATS // max(len(words), 1))
    for start, block in found.candidates(step):
        candidates, candidate_lengths = unit_rows(block)
        cosines = np.ascontiguousarray(dense(units @ candidates.T))
        _count_rivals(
            cosines, candidate_lengths, start, rows, excluded, input_lengths, bars, best_scores,
            *answers,
        )  # fmt: skip
    return answers


def rank_among(found: FoundWords, questions: NDArray[np.int32]) -> Answers:
    """As `rank_answers`, with only the words that were looked up as candidates."""
    kept = np.array(sorted(set(found.rows.values()) - {UNKNOWN}), np.int32)
    table = FoundWords(Embedding(list(map(found.word, kept)), found.vectors(kept)), {})
    answers = rank_answers(table, np.searchsorted(kept, questions).astype(np.int32))
    beaten = answers.best_rival >= 0
    for rivals in (answers.first_rival, answers.best_rival):
        rivals[beaten] = kept[rivals[beaten]]
    return answers


def _scores_to_beat(
    units: Vectors, lengths: NDArray[np.float32], rows: NDArray[np.intp]
) -> NDArray[np.float32]:
    a, b, c = (row_products(units[rows[:, side]], units[rows[:, 3]]) for side in range(3))
    la, lb, lc, ld = lengths[rows].T
    scores = [
        b - a + c - TIE,
        (1 + b - TIE) * (1 + c - TIE) / (1 + a + 2 * _EPSILON + TIE),
        # -|b - a + c - x|², less the part that is the same for every x.
        ld * (2 * (lb * b - la * a + lc * c) - ld) - TIE * ld * (la + lb + lc + ld),
        c - TIE,
    ]
    return np.stack(scores, axis=1).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def _count_rivals(
    cosines: NDArray[np.float32],
    lengths: NDArray[np.float32],
    start: int,
    rows: NDArray[np.intp],
    excluded: NDArray[np.int32],
    input_lengths: NDArray[np.float32],
    bars: NDArray[np.float32],
    best_scores: NDArray[np.float32],
    ranks: NDArray[np.int32],
    first_rival: NDArray[np.int32],
    best_rival: NDArray[np.int32],
) -> None:
    one, two, width = np.float32(1), np.float32(2), cosines.shape[1]
    for q in range(len(rows)):
        la, lb, lc = input_lengths[q, 0], input_lengths[q, 1], input_lengths[q, 2]
        add_bar, mul_bar, distance_bar, nearest_bar = bars[q, 0], bars[q, 1], bars[q, 2], bars[q, 3]
        low = 0
        # The question's own four words cut the block into stretches without them.
        for cut in range(5):
            high = width if cut == 4 else min(excluded[q, cut] - start, width)
            if high > low:
                a = cosines[rows[q, 0], low:high]
                b = cosines[rows[q, 1], low:high]
                c = cosines[rows[q, 2], low:high]
                length, best = lengths[low:high], best_scores[q]
                add = mul = distance = nearest = better = np.int32(0)
                # The casts keep the counters at 32 bits, as wide as the floats, for SIMD.
                for j in range(len(a)):
                    score = b[j] - a[j] + c[j]
                    product = (one + b[j]) * (one + c[j])
                    raw = length[j] * (two * (lb * b[j] - la * a[j] + lc * c[j]) - length[j])
                    add = np.int32(add + (score >= add_bar))
                    better = np.int32(better + (score >= best))
                    mul = np.int32(mul + (product >= mul_bar * (one + a[j] + two * _EPSILON)))
                    distance = np.int32(distance + (raw >= distance_bar))
                    nearest = np.int32(nearest + (c[j] >= nearest_bar))
                ranks[0, q] += add
                ranks[1, q] += mul
                ranks[2, q] += distance
                ranks[3, q] += nearest
                for j in range(len(a) if better else 0):
                    score = b[j] - a[j] + c[j]
                    if score >= best_scores[q]:
                        best_scores[q], best_rival[q] = score, start + low + j
                        first_rival[q] = min(first_rival[q], start + low + j)
            low = max(low, high + 1)
