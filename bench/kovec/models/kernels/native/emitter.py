"""Writing vector code as LLVM IR, which names no instruction set: LLVM lowers it for each CPU."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE_FLOATS = 16  # a 64-byte cache line; rows start on one and fill a whole number of them
TILE_OUTPUTS = 6  # a target and the usual five negatives
SCORE_LANES = 8  # floats that a tile's scores take: TILE_OUTPUTS, rounded up to a vector
MAX_EXP = 6.0  # word2vec learns nothing from a score this far from zero

FLOAT, INT = ir.FloatType(), ir.IntType(32)
Values = Sequence[ir.Value]


class Emitter:
    """An IR builder with the few vector operations that the kernels share."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        self.ir = builder
        cpu_features = context.codegen().magic_tuple()[2]
        # Eight lanes leave 16 usable registers on both AVX2 and NEON, which tiles are sized for.
        self.lanes = 16 if "+avx512f" in cpu_features else 8

    def _pointer(self, address: ir.Value, column: ir.Value | int, kind: ir.Type) -> ir.Value:
        index = INT(column) if isinstance(column, int) else column
        element = self.ir.gep(self.ir.inttoptr(address, FLOAT.as_pointer()), [index])
        return self.ir.bitcast(element, kind.as_pointer())

    def _call(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, kind, name), arguments)

    def load(self, row: ir.Value, column: ir.Value | int, lanes: int = 0) -> ir.Value:
        vector = ir.VectorType(FLOAT, lanes or self.lanes)
        return self.ir.load(self._pointer(row, column, vector), align=4)

    def store(self, value: ir.Value, row: ir.Value, column: ir.Value | int) -> None:
        self.ir.store(value, self._pointer(row, column, value.type), align=4)

    def add_to(self, row: ir.Value, column: ir.Value, value: ir.Value) -> None:
        self.store(self.ir.fadd(self.load(row, column), value), row, column)

    def shuffle(self, a: ir.Value, b: ir.Value, picks: Sequence[int]) -> ir.Value:
        return self.ir.shuffle_vector(a, b, ir.VectorType(INT, len(picks))(list(picks)))

    def splat(self, scalar: ir.Value, lanes: int) -> ir.Value:
        vector = self.ir.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, INT(0))
        return self.shuffle(vector, vector, [0] * lanes)

    def load_splat(self, row: ir.Value, column: int) -> ir.Value:
        return self.splat(self.ir.load(self._pointer(row, column, FLOAT)), self.lanes)

    def fma(self, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        return self._call(f"llvm.fmuladd.v{a.type.count}f32", a.type, a, b, c)

    @contextmanager
    def columns(self, width: ir.Value, ahead: Values) -> Iterator[list[ir.Value]]:
        """Loop over a row's cache lines, yielding the columns at which a line's vectors start.

        Each turn prefetches one line of the rows `ahead`. Asking for whole rows at once would
        fill the CPU's queue of misses and stall the arithmetic. They are fetched for writing, which
        spares a second trip to another core's cache.
        """
        index = width.type
        with cgutils.for_range_slice(self.ir, index(0), width, index(LINE_FLOATS)) as (line, _):
            for row in ahead:
                pointer = self._pointer(row, line, ir.IntType(8))
                to_write, keep_close, data = INT(1), INT(3), INT(1)
                self._call("llvm.prefetch.p0", ir.VoidType(), pointer, to_write, keep_close, data)
            yield [self.ir.add(line, index(lane)) for lane in range(0, LINE_FLOATS, self.lanes)]

    def dot_products(
        self,
        sink: ir.Value,
        pairs: Sequence[tuple[ir.Value, ir.Value]],
        width: ir.Value,
        ahead: Values,
    ) -> None:
        """Store each six pairs' products in SCORE_LANES floats. A row is loaded once for all."""
        zero = ir.VectorType(FLOAT, self.lanes)(None)
        sums = [cgutils.alloca_once_value(self.ir, zero) for _ in pairs]
        # All of a second row's products come together. With six such rows held at once, the sums
        # would not fit in 16 registers.
        order = sorted(range(len(pairs)), key=lambda number: number % TILE_OUTPUTS)
        with self.columns(width, ahead) as columns:
            for column in columns:
                load = cache(partial(self.load, column=column))
                for number in order:
                    (a, b), cell = pairs[number], sums[number]
                    self.ir.store(self.fma(load(a), load(b), self.ir.load(cell)), cell)
        for group, start in enumerate(range(0, len(sums), TILE_OUTPUTS)):
            six = [self.ir.load(cell) for cell in sums[start : start + TILE_OUTPUTS]]
            self.store(self.totals(six), sink, group * SCORE_LANES)

    def add_mixtures(
        self,
        sinks: Values,
        rows: Values,
        factors: Sequence[Values],
        width: ir.Value,
        ahead: Values,
    ) -> None:
        """sinks[s] += sum(factors[s][r] * rows[r]), twice to a sink that occurs twice."""
        with self.columns(width, ahead) as columns:
            for column in columns:
                totals = [self.ir.fmul(own[0], self.load(rows[0], column)) for own in factors]
                for r, row in enumerate(rows[1:], 1):
                    value = self.load(row, column)
                    totals = [
                        self.fma(own[r], value, total)
                        for own, total in zip(factors, totals, strict=True)
                    ]
                for sink, total in zip(sinks, totals, strict=True):
                    self.add_to(sink, column, total)

    def totals(self, vectors: Values) -> ir.Value:
        """Sum each of six vectors into a lane of one, in a tree that shares the shuffles."""

        def fold(a: ir.Value, b: ir.Value, picks: Sequence[int], gap: int) -> ir.Value:
            partners = [pick + gap for pick in picks]
            return self.ir.fadd(self.shuffle(a, b, picks), self.shuffle(a, b, partners))

        if self.lanes == 16:
            vectors = [fold(vector, vector, range(8), 8) for vector in vectors]
        evens = [0, 2, 8, 10, 4, 6, 12, 14]
        a, b, c = (fold(vectors[i], vectors[i + 1], evens, 1) for i in (0, 2, 4))
        return fold(fold(a, b, evens, 1), fold(c, c, evens, 1), [0, 1, 2, 3, 8, 9, 10, 11], 4)

    def sigmoid(self, score: ir.Value) -> ir.Value:
        """What gensim's table gives for scores inside ±MAX_EXP, to 1e-6, without a gather.

        The table has 1,000 steps but is indexed at 83 a unit, which shifts the curve a little.
        The sigmoid itself is 1/2 + tanh(x/2)/2, by Lambert's continued fraction.
        """
        floats = score.type
        index = self.fma(score, floats(83.0), floats(83 * MAX_EXP))
        index = self._call(f"llvm.floor.v{floats.count}f32", floats, index)
        x = self.fma(index, floats(2 * MAX_EXP / 1000), floats(-MAX_EXP))
        square = self.ir.fmul(x, x)

        def polynomial(*coefficients: float) -> ir.Value:
            value = x.type(coefficients[0])
            for coefficient in coefficients[1:]:
                value = self.fma(value, square, x.type(coefficient))
            return value

        above = self.ir.fmul(x, polynomial(1 / 256, 378 / 64, 17325 / 16, 135135 / 4))
        below = polynomial(28 / 64, 3150 / 16, 62370 / 4, 135135.0)
        return self.ir.fadd(self.ir.fdiv(above, below), x.type(0.5))


def kernel(emit: Callable[..., None]) -> Any:
    """Make `emit(emitter, *values)` callable from compiled code. Tuples arrive as lists."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Values) -> None:
        def unpack(kind: Any, value: ir.Value) -> Any:
            if not hasattr(kind, "types"):
                return value
            return list(map(unpack, kind.types, cgutils.unpack_tuple(builder, value, len(kind))))

        emit(Emitter(context, builder), *map(unpack, signature.args, values))

    @wraps(emit)
    def declare(_typing_context: Any, *kinds: Any) -> Any:
        return types.void(*kinds), generate

    return intrinsic(declare)
