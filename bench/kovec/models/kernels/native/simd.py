"""The vector instructions that the training loops are made of, written as LLVM IR.

Numba's own vectoriser handles one row at a time and cannot prefetch. These kernels work on a
tile, a few input rows against TILE_OUTPUTS output rows, so that a value loaded into a register
serves several products. A row is passed as its address and a group of rows as a tuple, whose
length is known when compiling: Python loops below are unrolled, and only `columns` is a loop at
run time.
"""

from collections.abc import Sequence
from itertools import combinations, product

from llvmlite import ir
from numba.core import cgutils

from kovec.models.kernels.native.emitter import (
    FLOAT,
    INT,
    MAX_EXP,
    SCORE_LANES,
    TILE_OUTPUTS,
    Emitter,
    Values,
    kernel,
)


@kernel
def update_and_score(
    emit: Emitter,
    scores: ir.Value,
    updated: Sequence[Values],
    scored: Sequence[Values],
    width: ir.Value,
    ahead: Values,
) -> None:
    """Update one tile, then score another, in a single pass. Either may have no rows.

    `updated` is (inputs, sinks, outputs), with errors[i, o] read from `scores`. For each input in
    turn, it adds errors[i, o] * outputs[o] to sinks[i] and errors[i, o] * inputs[i] to outputs[o].
    `scored` is (inputs, outputs). It overwrites scores[i, o] with inputs[i] . outputs[o].
    """
    inputs, sinks, outputs = updated
    scored_inputs, scored_outputs = scored
    zero = ir.VectorType(FLOAT, emit.lanes)(None)
    sums = [
        [cgutils.alloca_once_value(emit.ir, zero) for _ in scored_outputs] for _ in scored_inputs
    ]
    # One input's errors fit in registers. More are reloaded, which costs less than spilling.
    held = [emit.load_splat(scores, o) for o in range(len(outputs))] if len(inputs) == 1 else []
    with emit.columns(width, ahead) as columns:
        for column in columns:
            values = [emit.load(row, column) for row in inputs]
            changes = [zero] * len(inputs)
            for o, row in enumerate(outputs):
                output = emit.load(row, column)
                for i, value in enumerate(values):
                    error = held[o] if held else emit.load_splat(scores, i * SCORE_LANES + o)
                    changes[i] = emit.fma(error, output, changes[i])
                    output = emit.fma(error, value, output)
                emit.store(output, row, column)
            for change, row in zip(changes, sinks, strict=True):
                emit.add_to(row, column, change)

            values = [emit.load(row, column) for row in scored_inputs]
            for o, row in enumerate(scored_outputs):
                output = emit.load(row, column)
                for value, running in zip(values, sums, strict=True):
                    emit.ir.store(emit.fma(value, output, emit.ir.load(running[o])), running[o])
    for i, running in enumerate(sums):
        emit.store(emit.totals([emit.ir.load(cell) for cell in running]), scores, i * SCORE_LANES)


@kernel
def score_tile(
    emit: Emitter,
    scores: ir.Value,
    inputs: Values,
    outputs: Values,
    width: ir.Value,
    ahead: Values,
) -> None:
    """scores[i, o] = inputs[i] . outputs[o], for as many inputs a pass as the registers hold."""
    at_once = emit.lanes // 4
    starts = range(0, len(inputs), at_once)
    for turn, start in enumerate(starts):
        pairs = list(product(inputs[start : start + at_once], outputs))
        sink = emit.ir.add(scores, scores.type(4 * SCORE_LANES * start))
        emit.dot_products(sink, pairs, width, ahead[turn :: len(starts)])


@kernel
def update_tile(
    emit: Emitter,
    errors: ir.Value,
    inputs: Values,
    sinks: Values,
    outputs: Values,
    width: ir.Value,
    ahead: Values,
) -> None:
    """sinks += errors @ outputs, and then outputs += errors.T @ inputs.

    A pass holds as many errors as the registers can, and prefetches its share of `ahead`.
    """

    def error(i: int, o: int) -> ir.Value:
        return emit.load_splat(errors, i * SCORE_LANES + o)

    def groups(rows: Values, size: int) -> list[range]:
        return [range(start, start + size) for start in range(0, len(rows), size)]

    to_sinks = groups(sinks, emit.lanes // 4)
    to_outputs = list(product(groups(outputs, 3 if emit.lanes == 16 else 2), groups(inputs, 6)))
    passes = len(to_sinks) + len(to_outputs)
    shares = (ahead[turn::passes] for turn in range(passes))
    for some in to_sinks:
        factors = [[error(i, o) for o in range(len(outputs))] for i in some]
        emit.add_mixtures([sinks[i] for i in some], outputs, factors, width, next(shares))
    for some, sources in to_outputs:
        factors = [[error(i, o) for i in sources] for o in some]
        rows = [inputs[i] for i in sources]
        emit.add_mixtures([outputs[o] for o in some], rows, factors, width, next(shares))


@kernel
def score_pairs(
    emit: Emitter, scores: ir.Value, inputs: Values, outputs: Values, width: ir.Value
) -> None:
    """scores[i] = inputs[i] . outputs[i], for six of each."""
    emit.dot_products(scores, list(zip(inputs, outputs, strict=True)), width, ())


@kernel
def scores_to_errors(
    emit: Emitter,
    scores: ir.Value,
    inputs: Values,
    positives: ir.Value,
    live: ir.Value,
    saturates: ir.Value,
    rate: ir.Value,
    width: ir.Value,
) -> None:
    """Turn the scores of up to four inputs into rate * (label - sigmoid).

    The label is 1 in the first `positives` lanes. The error is 0 past the first `live` lanes, and
    beyond ±MAX_EXP unless the sigmoid `saturates` there at 0 and 1. The inputs were scored at
    once, but are trained in turn: input j adds error * inputs[j] to an output, which raises a
    later input's score by error * (inputs[j] . inputs[i]).
    """
    pairs = list(combinations(range(len(inputs)), 2))
    if pairs:
        zero = ir.VectorType(FLOAT, emit.lanes)(None)
        sums = [cgutils.alloca_once_value(emit.ir, zero) for _ in range(TILE_OUTPUTS)]
        with emit.columns(width, ()) as columns:
            for column in columns:
                values = [emit.load(row, column) for row in inputs]
                for (j, i), cell in zip(pairs, sums, strict=False):
                    emit.ir.store(emit.fma(values[j], values[i], emit.ir.load(cell)), cell)
        overlaps = emit.totals([emit.ir.load(cell) for cell in sums])
    floats = ir.VectorType(FLOAT, SCORE_LANES)
    lanes = ir.VectorType(INT, SCORE_LANES)(list(range(SCORE_LANES)))
    is_positive, is_live = (
        emit.ir.icmp_signed("<", lanes, emit.splat(emit.ir.trunc(count, INT), SCORE_LANES))
        for count in (positives, live)
    )
    labels = emit.ir.uitofp(is_positive, floats)
    errors: list[ir.Value] = []
    for i in range(len(inputs)):
        score = emit.load(scores, i * SCORE_LANES, SCORE_LANES)
        for j, earlier in enumerate(errors):
            overlap = emit.shuffle(overlaps, overlaps, [pairs.index((j, i))] * SCORE_LANES)
            score = emit.fma(earlier, overlap, score)
        in_range = emit.ir.fcmp_ordered("<", emit.ir.fmul(score, score), floats(MAX_EXP**2))
        limit = emit.ir.uitofp(emit.ir.fcmp_ordered(">", score, floats(None)), floats)
        beyond = emit.ir.select(saturates, limit, labels)
        miss = emit.ir.fsub(labels, emit.ir.select(in_range, emit.sigmoid(score), beyond))
        error = emit.ir.fmul(miss, emit.splat(rate, SCORE_LANES))
        errors.append(emit.ir.select(is_live, error, floats(None)))
        emit.store(errors[i], scores, i * SCORE_LANES)


@kernel
def mix_rows(
    emit: Emitter, sink: ir.Value, rows: Values, factors: Values, width: ir.Value, ahead: Values
) -> None:
    """sink = sum(factors[i] * rows[i]). `sink` may be one of the rows."""
    splats = [emit.splat(factor, emit.lanes) for factor in factors]
    with emit.columns(width, ahead) as columns:
        for column in columns:
            total = emit.ir.fmul(splats[0], emit.load(rows[0], column))
            for factor, row in zip(splats[1:], rows[1:], strict=True):
                total = emit.fma(factor, emit.load(row, column), total)
            emit.store(total, sink, column)


@kernel
def add_to_rows(
    emit: Emitter, sinks: Values, row: ir.Value, width: ir.Value, ahead: Values
) -> None:
    """Add `row` to each of `sinks`, twice to one that occurs twice."""
    with emit.columns(width, ahead) as columns:
        for column in columns:
            value = emit.load(row, column)
            for sink in sinks:
                emit.add_to(sink, column, value)


@kernel
def add_products(
    emit: Emitter,
    sink: ir.Value,
    rows: Values,
    weights: Values,
    factors: Values,
    width: ir.Value,
) -> None:
    """sink += sum(factors[i] * weights[i] * rows[i]), column by column."""
    splats = [emit.splat(factor, emit.lanes) for factor in factors]
    with emit.columns(width, ()) as columns:
        for column in columns:
            total = emit.load(sink, column)
            for factor, row, weight in zip(splats, rows, weights, strict=True):
                weighted = emit.ir.fmul(emit.load(row, column), emit.load(weight, column))
                total = emit.fma(factor, weighted, total)
            emit.store(total, sink, column)


@kernel
def correct_product(
    emit: Emitter,
    row: ir.Value,
    weight: ir.Value,
    correction: ir.Value,
    rate: ir.Value,
    width: ir.Value,
) -> None:
    """At once, row += correction * weight and weight += rate * correction * row."""
    rates = emit.splat(rate, emit.lanes)
    with emit.columns(width, ()) as columns:
        for column in columns:
            value, factor, change = (emit.load(one, column) for one in (row, weight, correction))
            emit.store(emit.fma(change, factor, value), row, column)
            emit.store(emit.fma(emit.ir.fmul(rates, change), value, factor), weight, column)
