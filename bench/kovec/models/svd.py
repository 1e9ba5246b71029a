"""Truncated SVDs. One is kept in the cache, so that it serves every smaller size."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import sparse

from kovec.cache import CacheEntry
from kovec.corpus.encoded import EncodedCorpus
from kovec.errors import KovecError
from kovec.keys import make_key
from kovec.models.base import (
    CorpusSize,
    Cost,
    Stopwatch,
    VectorSize,
    Workspace,
    matrix_bytes,
)
from kovec.models.counts import Ppmi
from kovec.models.word_model import WordModel

Exponent = Annotated[float, Field(ge=0, le=1, description="power of the singular values")]

_ARRAYS = ("left", "values", "right", "seconds")
# The settings that only say what is made of the decomposition.
_OF_THE_VECTORS = ("vector_size", "singular_exponent", "add_contexts")
# Of the time, roughly.
_MATRIX_SHARE = 0.1


class Decomposition(WordModel):
    vector_size: VectorSize = 100
    singular_exponent: Exponent = 0.5

    @abstractmethod
    def matrix(self, corpus: EncodedCorpus, workspace: Workspace) -> sparse.csr_array: ...

    @abstractmethod
    def pairs(self, corpus: CorpusSize) -> float:
        """How many non-zeros the matrix is likely to have."""

    def cost(self, corpus: CorpusSize) -> Cost:
        pairs, words, size = self.pairs(corpus), corpus.vocabulary, self.vector_size
        matrix = matrix_bytes(words, size)
        seconds = pairs * (5e-7 + size * 2e-9) + words * size**2 * 1.5e-9
        return Cost(seconds, pairs * 28 + 5 * matrix + words * 1500, pairs * 16 + 3 * matrix)

    @classmethod
    def leaders(cls, models: Sequence[Self]) -> list[Self]:
        rising = sorted(models, key=lambda model: model.vector_size)
        largest = {model._matrix_key(): model for model in rising}
        return [largest[model._matrix_key()] for model in models]

    def train(self, corpus: EncodedCorpus, workspace: Workspace) -> NDArray[np.float32]:
        key = make_key("svd", self.version, corpus.digest, self._matrix_key())
        entry = CacheEntry("matrices", key)
        waiting = "Waiting for another cell that is decomposing the same matrix"
        with workspace.stopwatch.paused(), entry.locked(waiting):
            if not entry.exists() or len(np.load(entry.path / "values.npy")) < self.vector_size:
                self._decompose(corpus, workspace, entry)
            left, values, right, seconds = (np.load(entry.path / f"{n}.npy", "r") for n in _ARRAYS)
        workspace.stopwatch.add(float(seconds[0]))
        kept = slice(self.vector_size)
        scaled = self._sides(left[:, kept], right[:, kept]) * values[kept] ** self.singular_exponent
        return np.ascontiguousarray(scaled, np.float32)

    def _sides(self, left: NDArray[np.float32], right: NDArray[np.float32]) -> NDArray[np.float32]:
        return left

    def _matrix_key(self) -> str:
        changed = self.changed_in_stages()[0]
        return make_key({name: changed[name] for name in changed if name not in _OF_THE_VECTORS})

    def _decompose(self, corpus: EncodedCorpus, workspace: Workspace, entry: CacheEntry) -> None:
        from kovec.models.kernels import lanczos

        lanczos.compile_kernel()
        workspace = replace(workspace, stopwatch=Stopwatch())
        matrix = self.matrix(corpus, workspace.part(0, _MATRIX_SHARE))
        if self.vector_size > (most := min(matrix.shape)):
            raise KovecError(
                f"vector_size: a matrix of {matrix.shape[0]:,} by {matrix.shape[1]:,} has only "
                f"{most:,} dimensions"
            )
        leader = workspace.leader if isinstance(workspace.leader, Decomposition) else self
        progress = workspace.part(_MATRIX_SHARE, 1).progress
        parts = lanczos.truncated_svd(matrix, min(leader.vector_size, most), progress)
        seconds = np.array([workspace.stopwatch.seconds])
        with entry.build() as folder:
            for name, array in zip(_ARRAYS, (*parts, seconds), strict=True):
                np.save(folder / f"{name}.npy", array)


class PpmiSvd(Decomposition, Ppmi):
    """The truncated SVD of ppmi."""

    add_contexts: bool = Field(default=False, description="add each word's vector as a context")

    matrix, pairs = Ppmi.matrix, Ppmi.pairs

    def _sides(self, left: NDArray[np.float32], right: NDArray[np.float32]) -> NDArray[np.float32]:
        return left + right if self.add_contexts else left


class Lsa(Decomposition):
    """The truncated SVD of words by documents."""

    singular_exponent: Exponent = 1.0
    term_weight: Literal["tfidf", "counts"] = "tfidf"

    def pairs(self, corpus: CorpusSize) -> float:
        return corpus.tokens / 2

    def matrix(self, corpus: EncodedCorpus, workspace: Workspace) -> sparse.csr_array:
        with workspace.stopwatch.paused():
            from kovec.models.kernels.matrices import term_documents
        return term_documents(corpus, self.min_count, tfidf=self.term_weight == "tfidf")
