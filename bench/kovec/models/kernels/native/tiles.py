"""Tiles, the groups of rows that the kernels take, and the operations on whole rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kovec.models.kernels.native.emitter import TILE_OUTPUTS
from kovec.models.kernels.native.jit import inlined
from kovec.models.kernels.native.sampling import Steps
from kovec.models.kernels.native.simd import add_to_rows, mix_rows

Matrix = NDArray[np.float32]
Rows = tuple[int, ...]

# For `update_and_score`, when it is only to update.
NO_SCORE = ((), ())


@inlined
def row(matrix: Matrix, index: Any) -> int:
    return np.int64(matrix.ctypes.data) + index * matrix.strides[0]


@inlined
def six_rows(matrix: Matrix, words: NDArray[np.int32], start: int) -> Rows:
    """The rows of `words[start : start + 6]`. Past the end, the last one repeats."""
    last = len(words) - 1
    return (
        row(matrix, words[np.uint64(min(start, last))]),
        row(matrix, words[np.uint64(min(start + 1, last))]),
        row(matrix, words[np.uint64(min(start + 2, last))]),
        row(matrix, words[np.uint64(min(start + 3, last))]),
        row(matrix, words[np.uint64(min(start + 4, last))]),
        row(matrix, words[np.uint64(min(start + 5, last))]),
    )


@inlined
def coming_outputs(outputs: Matrix, steps: Steps, step: int, start: int) -> Rows:
    """A later step's tile, to prefetch. `step` may lie past the end."""
    return six_rows(outputs, steps.outputs[min(step, len(steps.outputs) - 1)], start)


@inlined
def coming_input(inputs: Matrix, steps: Steps, step: int, window: int) -> int:
    """The word about to enter the windows, to prefetch: the centre a window's length ahead."""
    return row(inputs, steps.outputs[min(step + window + 1, len(steps.outputs) - 1), 0])


@inlined
def cut_tile(words: NDArray[np.int32], start: int) -> tuple[int, int]:
    """How many outputs from `start` can be trained at once, and where the next tile starts.

    A tile ends before a repeated negative, which must see its first update, and before a
    negative equal to the target, which is skipped.
    """
    live = _distinct_run(words, start)
    following = start + live
    while following < len(words) and words[following] == words[0]:
        following += 1
    return live, following


@inlined
def _distinct_run(words: NDArray[np.int32], start: int) -> int:
    for length in range(1, TILE_OUTPUTS):
        if start + length == len(words):
            return length
        word = words[start + length]
        repeated = word == words[0]
        for earlier in range(length):
            repeated |= word == words[start + earlier]
        if repeated:
            return length
    return TILE_OUTPUTS


@inlined
def scale_row(sink: int, source: int, factor: float, width: int) -> None:
    mix_rows(sink, (source,), (np.float32(factor),), width, ())


@inlined
def sum_rows(
    sink: int, matrix: Matrix, words: NDArray[np.int32], scale: float, shares: Any, ahead: Rows
) -> None:
    """sink = scale * sum(shares[i] * matrix[words[i]]). With `shares` None, each is 1.

    Six rows a pass. Weighting the surplus ones by 0 costs less than a mispredicted branch.
    """
    for start in range(0, len(words), 6):
        left, factor = len(words) - start, np.float32(scale)
        factors = (
            np.float32(start > 0),
            factor * share_at(shares, start, 0, left),
            factor * share_at(shares, start, 1, left),
            factor * share_at(shares, start, 2, left),
            factor * share_at(shares, start, 3, left),
            factor * share_at(shares, start, 4, left),
            factor * share_at(shares, start, 5, left),
        )
        mix_rows(
            sink, prepend(sink, six_rows(matrix, words, start)), factors, matrix.shape[1], ahead
        )


@inlined
def share_at(shares: Any, start: int, number: int, left: int) -> np.float32:
    if shares is None:
        return np.float32(number < left)
    return shares[np.uint64(start + min(number, left - 1))] * np.float32(number < left)


@inlined
def add_to_each(matrix: Matrix, words: NDArray[np.int32], source: int, ahead: Rows) -> None:
    in_fours = len(words) // 4 * 4
    for start in range(0, in_fours, 4):
        add_to_rows(six_rows(matrix, words, start)[:4], source, matrix.shape[1], ahead)
    for word in words[in_fours:]:
        add_to_rows((row(matrix, word),), source, matrix.shape[1], ())


@inlined
def six_from(matrix: Matrix, first: int) -> Rows:
    start, step = row(matrix, first), matrix.strides[0]
    return (
        start,
        start + step,
        start + 2 * step,
        start + 3 * step,
        start + 4 * step,
        start + 5 * step,
    )


@inlined
def prepend(first: int, rows: Rows) -> Rows:
    return (first,) + rows  # noqa: RUF005 (Numba fails to compile the starred form)
