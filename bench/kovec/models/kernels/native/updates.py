"""The training loops that take planned steps, one at a time, and update the weights in place.

As in gensim, a context word's row of `inputs` predicts the centre word's row of `outputs`.
Names with `coming` or `ahead` only steer prefetching, and never change a result.
"""

import numpy as np

from kovec.models.kernels.native.jit import compiled, inlined
from kovec.models.kernels.native.ngrams import Composer, close_lane, rarest_parts, slide
from kovec.models.kernels.native.sampling import Steps, Windows, span
from kovec.models.kernels.native.simd import score_tile, scores_to_errors, update_and_score
from kovec.models.kernels.native.tiles import (
    NO_SCORE,
    Matrix,
    Rows,
    add_to_each,
    coming_input,
    coming_outputs,
    cut_tile,
    prepend,
    row,
    scale_row,
    six_rows,
    sum_rows,
)

# Rows of scratch space that a loop needs, each as wide as the weights and zero at first. The last
# two hold a block's errors, even at the smallest width.
SCRATCH_ROWS = 4
# Context words that `shared_skipgram` takes in one pass. Four fill the registers.
BLOCK = 4


@compiled
def skipgram(
    inputs: Matrix, outputs: Matrix, steps: Steps, rate: np.float32, scratch: Matrix, window: int
) -> None:
    """A step is one pair, with its own negatives.

    Each update is held back and made in the pass that scores the next pair. The result is the
    same, and the loads of one overlap the stores of the other.
    """
    count, width = len(steps.outputs), inputs.shape[1]
    copy, errors = row(scratch, 0), row(scratch, 2)
    scale_row(errors, errors, 0, width)
    held_back = ((copy,), (copy,), (copy, copy, copy, copy, copy, copy))
    for step in range(count):
        words = steps.outputs[step]
        hidden = context = row(inputs, steps.contexts[step])
        coming_context = row(inputs, steps.contexts[min(step + 3, count - 1)])
        start = 0
        while start < len(words):
            live, following = cut_tile(words, start)
            tile = six_rows(outputs, words, start)
            ahead = prepend(coming_context, coming_outputs(outputs, steps, step + 3, start))
            update_and_score(errors, held_back, ((hidden,), tile), width, ahead)
            scores_to_errors(errors, (hidden,), int(start == 0), live, False, rate, width)
            if start == 0 and following < len(words):
                # Every tile of a pair must see the context word as it was before the first.
                scale_row(copy, context, 1, width)
                hidden = copy
            held_back = ((hidden,), (context,), tile)
            start = following
    update_and_score(errors, held_back, NO_SCORE, width, ())


@compiled
def shared_skipgram(
    inputs: Matrix, outputs: Matrix, steps: Steps, rate: np.float32, scratch: Matrix, window: int
) -> None:
    """A step is a window, or part of a wide one, whose pairs share their negatives."""
    for step in range(len(steps.outputs)):
        newcomer = coming_input(inputs, steps, step, window)
        _shared_step(inputs, outputs, steps, step, rate, row(scratch, 2), newcomer)


@compiled
def subword_skipgram(
    inputs: Matrix,
    outputs: Matrix,
    steps: Steps,
    rate: np.float32,
    scratch: Matrix,
    windows: Windows,
    composer: Composer,
) -> None:
    """`shared_skipgram` on composed words. The contexts of `steps` are slots of the composer."""
    step = 0
    for number in range(len(windows.spans)):
        first, _, last = span(windows, number)
        slide(composer, inputs, windows, 0, number, rate)
        newcomer = rarest_parts(composer, inputs, last + 1)[0]
        window_end = steps.bounds[step] + last - first
        while step < len(steps.outputs) and steps.bounds[step] < window_end:
            _shared_step(composer.slots, outputs, steps, step, rate, row(scratch, 2), newcomer)
            step += 1
    close_lane(composer, inputs, windows, 0)


@inlined
def _shared_step(
    inputs: Matrix,
    outputs: Matrix,
    steps: Steps,
    step: int,
    rate: np.float32,
    errors: int,
    newcomer: int,
) -> None:
    words, width = steps.outputs[step], inputs.shape[1]
    contexts = steps.contexts[steps.bounds[step] : steps.bounds[step + 1]]
    start = 0
    while start < len(words):
        live, following = cut_tile(words, start)
        tile, label = six_rows(outputs, words, start), int(start == 0)
        ahead = prepend(newcomer, coming_outputs(outputs, steps, step + 1, start))
        for first in range(0, len(contexts), BLOCK):
            rows, left = six_rows(inputs, contexts, first), len(contexts) - first
            # A tuple's length is part of its type, so each branch is a kernel of its own.
            if left >= BLOCK:
                _train_block(rows[:4], tile, label, live, rate, errors, width, ahead)
            elif left == 3:
                _train_block(rows[:3], tile, label, live, rate, errors, width, ahead)
            elif left == 2:
                _train_block(rows[:2], tile, label, live, rate, errors, width, ahead)
            else:
                _train_block(rows[:1], tile, label, live, rate, errors, width, ahead)
        start = following


@inlined
def _train_block(
    contexts: Rows,
    tile: Rows,
    label: int,
    live: int,
    rate: np.float32,
    errors: int,
    width: int,
    ahead: Rows,
) -> None:
    score_tile(errors, contexts, tile, width, ())
    scores_to_errors(errors, contexts, label, live, False, rate, width)
    # Only this pass is long enough to hide the fetching of so many rows.
    update_and_score(errors, (contexts, contexts, tile), NO_SCORE, width, ahead)


@compiled
def cbow(
    inputs: Matrix, outputs: Matrix, steps: Steps, rate: np.float32, scratch: Matrix, window: int
) -> None:
    """A step is a window. Its mean predicts the centre, and each word gets the whole correction."""
    width = inputs.shape[1]
    mean, correction, errors = row(scratch, 0), row(scratch, 1), row(scratch, 2)
    for step in range(len(steps.outputs)):
        words = steps.outputs[step]
        contexts = steps.contexts[steps.bounds[step] : steps.bounds[step + 1]]
        sum_rows(mean, inputs, contexts, 1 / len(contexts), None, ())
        scale_row(correction, correction, 0, width)
        start = 0
        while start < len(words):
            live, following = cut_tile(words, start)
            tile = six_rows(outputs, words, start)
            ahead = coming_outputs(outputs, steps, step + 2, start)
            score_tile(errors, (mean,), tile, width, ahead[:3])
            scores_to_errors(errors, (mean,), int(start == 0), live, False, rate, width)
            update_and_score(errors, ((mean,), (correction,), tile), NO_SCORE, width, ahead[3:])
            start = following
        add_to_each(inputs, contexts, correction, (coming_input(inputs, steps, step, window),))
