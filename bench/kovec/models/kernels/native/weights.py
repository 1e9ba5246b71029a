"""The weight matrices: laid out for the kernels, and saved between epochs."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from kovec.atomic import atomic_file
from kovec.corpus.encoded import EncodedCorpus
from kovec.models.kernels.native.emitter import LINE_FLOATS
from kovec.models.kernels.native.jit import SOURCE_DIGEST
from kovec.models.kernels.native.tiles import Matrix
from kovec.models.word2vec import NegativeSampling
from kovec.models.word_model import StaticModel

_FLOATS_AT_ONCE = 1 << 18
_LONGEST_HEADER = 1000


def padded_zeros(rows: int, size: int) -> Matrix:
    """Rows that start on a cache line and fill whole ones. Training keeps the padding zero."""
    width = -(-size // LINE_FLOATS) * LINE_FLOATS
    # On Linux NumPy asks for huge pages for a large array, which spares most TLB misses.
    memory = np.empty(rows * width + LINE_FLOATS, dtype=np.float32)
    memory.fill(0)
    start = -(memory.ctypes.data // memory.itemsize) % LINE_FLOATS
    return memory[start : start + rows * width].reshape(rows, width)


class Weights(NamedTuple):
    """`inputs` become the word vectors. `outputs` are what gensim calls syn1neg."""

    inputs: Matrix
    outputs: Matrix
    # For each place in a window, from left to right. There are none without position weights.
    positions: Matrix

    @classmethod
    def initial(cls, lengths: Sequence[int], settings: NegativeSampling) -> Self:
        """gensim's start for the seed: inputs even within ±1/size, and outputs zero."""
        size = settings.vector_size
        inputs, outputs, positions = (padded_zeros(length, size) for length in lengths)
        generator = np.random.default_rng(settings.seed)
        rows = max(_FLOATS_AT_ONCE // size, 1)
        for first in range(0, len(inputs), rows):
            block = inputs[first : first + rows, :size]
            block[:] = (generator.random(block.shape, dtype=np.float32) * 2 - 1) / size
        positions[:, :size] = 1
        return cls(inputs, outputs, positions)

    def first(self, lengths: Sequence[int]) -> Self:
        return type(self)(*(matrix[:length] for matrix, length in zip(self, lengths, strict=True)))


class Elapsed(NamedTuple):
    epochs: int = 0
    seconds: float = 0.0


class Checkpoint:
    """A line of JSON, then the matrices as they lie in memory, so that nothing is held twice."""

    def __init__(self, path: Path, corpus: EncodedCorpus, settings: NegativeSampling) -> None:
        self._path = path
        # A run may resume with other threads, but not with other code, text or settings.
        free = {"threads", *StaticModel.model_fields} - {"model"}
        run = SOURCE_DIGEST, settings.model_dump(exclude=free), len(corpus.offsets)
        self._run = hashlib.sha256(repr(run).encode() + corpus.counts.tobytes()).hexdigest()

    def save(self, weights: Weights, elapsed: Elapsed) -> None:
        with atomic_file(self._path) as staged, staged.open("wb") as file:
            file.write(json.dumps({"run": self._run, "elapsed": elapsed}).encode() + b"\n")
            for matrix in weights:
                file.write(matrix.data)

    def restore(self, weights: Weights) -> Elapsed:
        """Fill `weights`. A file that is absent, cut short or another run's leaves them alone."""
        if not self._path.exists():
            return Elapsed()
        with self._path.open("rb") as file:
            try:
                header = json.loads(file.readline(_LONGEST_HEADER))
                run, elapsed = header["run"], Elapsed(*header["elapsed"])
            except (ValueError, KeyError, TypeError):
                return Elapsed()
            size = file.tell() + sum(matrix.nbytes for matrix in weights)
            if run != self._run or self._path.stat().st_size != size:
                return Elapsed()
            for matrix in weights:
                file.readinto(matrix.data)
        return elapsed
