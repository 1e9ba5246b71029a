"""Sparse vectors with a dimension for each word: window counts, raw or as positive PMI."""

from typing import Literal, Self

from pydantic import Field, model_validator
from scipy import sparse

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.postprocessing import SPARSE_REFUSAL
from kovec.models.base import CorpusSize, Cost, Sample, Window, Workspace
from kovec.models.word_model import WordModel

DistanceWeight = Literal["none", "linear", "harmonic"]


class Cooccurrence(WordModel):
    """How often two words share a window."""

    window: Window = 5
    sample: Sample = 0.0
    distance_weight: DistanceWeight = "none"

    @model_validator(mode="after")
    def _stays_sparse(self) -> Self:
        if (self.centre or self.remove_top or self.reduce_to) and not hasattr(self, "vector_size"):
            raise ValueError(SPARSE_REFUSAL)
        return self

    def pairs(self, corpus: CorpusSize) -> float:
        """How many distinct pairs of words share a window: a power law, fitted to Wikipedia."""
        seen = corpus.tokens * corpus.words_in_window(2 * self.window)
        return min(seen, 14 * seen**0.75)

    def cost(self, corpus: CorpusSize) -> Cost:
        pairs = self.pairs(corpus)
        return Cost(pairs * 5e-7, pairs * 20 + 3e8, pairs * 24)

    def matrix(self, corpus: EncodedCorpus, workspace: Workspace) -> sparse.csr_array:
        with workspace.stopwatch.paused():
            from kovec.models.kernels.counting import window_counts
            from kovec.models.kernels.matrices import weighted_counts

            counts = window_counts(corpus, self.window, workspace.progress)
        workspace.stopwatch.add(counts.seconds)
        return weighted_counts(counts, corpus, self)

    def train(self, corpus: EncodedCorpus, workspace: Workspace) -> sparse.csr_array:
        return self.matrix(corpus, workspace)


class Ppmi(Cooccurrence):
    """Window counts as positive pointwise mutual information."""

    sample: Sample = 1e-5
    distance_weight: DistanceWeight = "linear"
    context_smoothing: float = Field(
        default=0.75, gt=0, le=1, description="power of the contexts' counts"
    )
    shift: float = Field(default=1.0, ge=1, le=1000, description="its log is taken off each PMI")

    def matrix(self, corpus: EncodedCorpus, workspace: Workspace) -> sparse.csr_array:
        counts = super().matrix(corpus, workspace)
        from kovec.models.kernels.matrices import to_ppmi

        return to_ppmi(counts, self.context_smoothing, self.shift)
