"""Vectors that know nothing."""

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.encoded import EncodedCorpus
from kovec.models.base import CorpusSize, Cost, Seed, VectorSize, Workspace, matrix_bytes
from kovec.models.word_model import WordModel


class RandomVectors(WordModel):
    """Gaussian noise: the floor under every score."""

    is_floor = True

    vector_size: VectorSize = 100
    seed: Seed = 1

    def cost(self, corpus: CorpusSize) -> Cost:
        matrix = matrix_bytes(corpus.vocabulary, self.vector_size)
        return Cost(matrix * 2e-9, matrix, matrix)

    def train(self, corpus: EncodedCorpus, workspace: Workspace) -> NDArray[np.float32]:
        shape = (len(self.words(corpus)), self.vector_size)
        return np.random.default_rng(self.seed).standard_normal(shape, np.float32)
