"""CBOW in lanes: the one loop of `native-shared` for word2vec, fastText and position weights.

A job's windows are dealt into LANES runs, which lie far apart in the text. A round takes the next
window of each lane, and those share one draw of negatives, so that scoring is a small product of
matrices. Windows of one sentence must not share a draw: that halves the accuracy on analogies.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kovec.models.kernels.native.emitter import SCORE_LANES, TILE_OUTPUTS
from kovec.models.kernels.native.jit import compiled, inlined
from kovec.models.kernels.native.ngrams import (
    Composer,
    close_lane,
    composes,
    parts_of,
    slide,
    slot_of,
)
from kovec.models.kernels.native.sampling import Windows, context_token, span
from kovec.models.kernels.native.simd import (
    add_products,
    correct_product,
    mix_rows,
    score_pairs,
    score_tile,
    scores_to_errors,
    update_tile,
)
from kovec.models.kernels.native.tiles import (
    Matrix,
    Rows,
    add_to_each,
    row,
    scale_row,
    share_at,
    six_from,
    six_rows,
    sum_rows,
)
from kovec.models.kernels.native.weights import Weights, padded_zeros

LANES = 12
# Of the learning rate. Every window trains the position weights, so they take smaller steps.
POSITION_RATE = 0.1
_MOST_PREFETCHED = 256
# So many of the commonest rows stay in the cache anyway.
_CACHED_ROWS = 64


class Round(NamedTuple):
    """One thread's scratch space, with a row for each lane."""

    # The rows of each window's context words, how many they are, and their weights in its mean.
    contexts: NDArray[np.int32]
    lengths: NDArray[np.int64]
    shares: Matrix
    # The position weight of each window's first word.
    first_positions: NDArray[np.int64]
    targets: NDArray[np.int32]
    means: Matrix
    corrections: Matrix
    errors: Matrix
    # The addresses of rows that the next round needs, to prefetch.
    coming: NDArray[np.int64]

    @classmethod
    def of(cls, window: int, size: int) -> Self:
        return cls(
            contexts=np.zeros((LANES, 2 * window), np.int32),
            lengths=np.zeros(LANES, np.int64),
            shares=np.ones((LANES, 2 * window), np.float32),
            first_positions=np.zeros(LANES, np.int64),
            targets=np.zeros(LANES, np.int32),
            means=padded_zeros(LANES, size),
            corrections=padded_zeros(LANES, size),
            errors=np.zeros((LANES, SCORE_LANES), np.float32),
            coming=np.zeros(_MOST_PREFETCHED, np.int64),
        )


def draws_for(windows: int, negative: int) -> NDArray[np.int32]:
    """Room for each round's negatives, after one unused column. They fill whole tiles."""
    return np.empty(
        (-(-windows // LANES), 1 + -(-negative // TILE_OUTPUTS) * TILE_OUTPUTS), np.int32
    )


@compiled
def cbow_in_lanes(
    weights: Weights,
    windows: Windows,
    draws: NDArray[np.int32],
    negative: int,
    rate: np.float32,
    now: Round,
    composer: Composer,
) -> None:
    """Lane `l` takes window `l * len(draws) + r` in round `r`."""
    # gensim's sigmoid saturates in fastText's CBOW, and nowhere else.
    saturates = composes(composer)
    table = composer.slots if composes(composer) else weights.inputs
    # Together, the negatives drawn weigh as much as the number that was asked for.
    negative_rate = np.float32(rate * negative / (draws.shape[1] - 1))
    # A last turn without windows makes the last corrections.
    for turn in range(len(draws) + 1):
        for lane in range(LANES):
            # Only now, since the next window has much the same words and finds them in the cache.
            _correct(table, weights.positions, lane, now)
            number = lane * len(draws) + turn if turn < len(draws) else len(windows.spans)
            if composes(composer) and number < len(windows.spans):
                slide(composer, weights.inputs, windows, lane, number, rate)
            _take_window(windows, number, lane, now, composer)
            _average(table, weights.positions, lane, now)
        if turn == len(draws):
            break
        coming = now.coming[: _list_coming(weights, windows, draws, turn + 1, now.coming, composer)]
        _train_targets(weights.outputs, rate, saturates, now)
        _train_negatives(weights.outputs, draws[turn, 1:], negative_rate, saturates, now, coming)
    for lane in range(LANES):
        close_lane(composer, weights.inputs, windows, lane)


@inlined
def _take_window(windows: Windows, number: int, lane: int, now: Round, composer: Composer) -> None:
    if number >= len(windows.spans):
        now.lengths[lane] = 0
        return
    first, centre, last = span(windows, number)
    now.lengths[lane], now.targets[lane] = last - first, windows.rows[centre]
    now.first_positions[lane] = first - centre + composer.window
    for i in range(last - first):
        token = context_token(first, centre, i)
        if composes(composer):
            # The mean is of all the words' rows, so a word with more n-grams weighs more.
            now.shares[lane, i] = composer.parts.sizes[token]
            now.contexts[lane, i] = slot_of(composer, windows, lane, token)
        else:
            now.contexts[lane, i] = windows.rows[token]


@inlined
def _average(table: Matrix, positions: Matrix, lane: int, now: Round) -> None:
    """A lane that has run out of windows gets zeros, which train nothing."""
    length, mean, width = now.lengths[lane], row(now.means, lane), table.shape[1]
    contexts, shares, total = now.contexts[lane, :length], now.shares[lane], np.float32(0)
    for i in range(length):
        total += shares[i]
    scale = np.float32(1) / total
    if length and not len(positions):
        sum_rows(mean, table, contexts, scale, shares, ())
        return
    scale_row(mean, mean, 0, width)
    for start in range(0, length, 3):
        first, left = now.first_positions[lane] + start, length - start
        last = first + left - 1
        weights = (
            row(positions, first),
            row(positions, min(first + 1, last)),
            row(positions, min(first + 2, last)),
        )
        factors = (
            scale * share_at(shares, start, 0, left),
            scale * share_at(shares, start, 1, left),
            scale * share_at(shares, start, 2, left),
        )
        add_products(mean, six_rows(table, contexts, start)[:3], weights, factors, width)


@inlined
def _train_targets(outputs: Matrix, rate: np.float32, saturates: bool, now: Round) -> None:
    """Each lane against its own centre word. This starts the corrections."""
    width, errors = outputs.shape[1], row(now.errors, 0)
    for first in range(0, LANES, 6):
        means = six_from(now.means, first)
        score_pairs(errors, means, six_rows(outputs, now.targets, first), width)
        scores_to_errors(errors, means[:1], 6, 6, saturates, rate, width)
        for lane in range(first, first + 6):
            target, error = row(outputs, now.targets[lane]), now.errors[0, lane - first]
            scale_row(row(now.corrections, lane), target, error, width)
            mix_rows(target, (target, row(now.means, lane)), (np.float32(1), error), width, ())


@inlined
def _train_negatives(
    outputs: Matrix,
    negatives: NDArray[np.int32],
    rate: np.float32,
    saturates: bool,
    now: Round,
    coming: NDArray[np.int64],
) -> None:
    """All lanes against one tile of negatives at a time."""
    width, errors = outputs.shape[1], row(now.errors, 0)
    means = six_from(now.means, 0) + six_from(now.means, 6)
    corrections = six_from(now.corrections, 0) + six_from(now.corrections, 6)
    for start in range(0, len(negatives), TILE_OUTPUTS):
        tile = six_rows(outputs, negatives, start)
        ahead = _six_coming(coming, 2 * start) + _six_coming(coming, 2 * start + 6)
        score_tile(errors, means, tile, width, ahead[:3])
        for lane in range(LANES):
            scores_to_errors(
                row(now.errors, lane), means[:1], 0, TILE_OUTPUTS, saturates, rate, width
            )
            for o in range(TILE_OUTPUTS):
                if negatives[start + o] == now.targets[lane]:
                    now.errors[lane, o] = 0
        update_tile(errors, means, corrections, tile, width, ahead[3:])


@inlined
def _correct(table: Matrix, positions: Matrix, lane: int, now: Round) -> None:
    """Each context word gets the whole correction, as in gensim."""
    contexts, correction = now.contexts[lane, : now.lengths[lane]], row(now.corrections, lane)
    if not len(positions):
        add_to_each(table, contexts, correction, ())
        return
    for i in range(len(contexts)):
        word, weight = row(table, contexts[i]), row(positions, now.first_positions[lane] + i)
        correct_product(word, weight, correction, np.float32(POSITION_RATE), table.shape[1])


@inlined
def _list_coming(
    weights: Weights,
    windows: Windows,
    draws: NDArray[np.int32],
    turn: int,
    coming: NDArray[np.int64],
    composer: Composer,
) -> int:
    """Fill `coming` for round `turn`, and count its rows."""
    count = 0
    for word in draws[min(turn, len(draws) - 1), 1:]:
        count = _append(coming, count, weights.outputs, word)
    for number in range(turn, len(windows.spans), len(draws)):
        _, centre, last = span(windows, number)
        count = _append(coming, count, weights.outputs, windows.rows[centre])
        if composes(composer):
            for token in range(composer.held[(number - turn) // len(draws), 1], last + 1):
                start, end = parts_of(composer, token)
                for part in composer.parts.rows[start:end]:
                    count = _append(coming, count, weights.inputs, part)
        else:
            newcomer = windows.rows[min(centre + composer.window, len(windows.rows) - 1)]
            count = _append(coming, count, weights.inputs, newcomer)
    return count


@inlined
def _append(coming: NDArray[np.int64], count: int, matrix: Matrix, index: int) -> int:
    coming[np.uint64(count)] = row(matrix, index)
    return min(count + (index >= _CACHED_ROWS), len(coming) - 1)


@inlined
def _six_coming(coming: NDArray[np.int64], start: int) -> Rows:
    """Past the end, the last one repeats."""
    last = max(len(coming) - 1, 0)
    return (
        coming[min(start, last)],
        coming[min(start + 1, last)],
        coming[min(start + 2, last)],
        coming[min(start + 3, last)],
        coming[min(start + 4, last)],
        coming[min(start + 5, last)],
    )
