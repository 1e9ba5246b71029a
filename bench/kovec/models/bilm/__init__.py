"""A two-way LSTM language model in ELMo's manner (Peters et al. 2018). See docs/bilm.md."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.base import Encoder
from kovec.encoders.bilm import BilmEncoder, BilmPooling, Layer, check_layer, require_torch
from kovec.errors import KovecError
from kovec.models.base import (
    AFTER_TRAINING,
    CorpusSize,
    Cost,
    Epochs,
    LearningRate,
    Model,
    Seed,
    Threads,
    VectorSize,
    Workspace,
    matrix_bytes,
)

# On one Zen 5 core, for each token and epoch: a fixed part, and a part for each weight.
_MICROSECONDS, _MICROSECONDS_A_WEIGHT = 15, 4.5e-5
_TORCH_BYTES = 600_000_000
# The trigram sorts a few copies of the text.
_BYTES_A_TOKEN = 70


class Bilm(Model):
    """One LSTM stack predicts each token from those before it, and another from those after it."""

    vector_size: VectorSize = 384
    min_count: int = Field(default=5, ge=1, description="rarer words share one vector")
    layers: int = Field(default=2, ge=1, le=8, description="LSTMs in each direction")
    epochs: Epochs = 2
    learning_rate: LearningRate = 0.006
    dropout: float = Field(default=0.0, ge=0, le=0.9, description="share of each layer's inputs")
    seed: Seed = 1
    threads: Threads = 1
    layer: Annotated[Layer, AFTER_TRAINING] = Field(
        default="mean", description="whose states are the vectors; 0 is the tokens' own"
    )
    pooling: Annotated[BilmPooling, AFTER_TRAINING] = Field(
        default="whitened", description="how a text's states become one vector"
    )
    lookup: Annotated[Literal["respelled", "exact", "morphemes"], AFTER_TRAINING] = Field(
        default="respelled", description="how a test's words are found"
    )

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.vector_size % 2:
            raise ValueError(
                f"vector_size: bilm has two halves, so it must be even, not {self.vector_size}"
            )
        try:
            check_layer(self.layer, self.layers)
        except KovecError as error:
            raise ValueError(error) from None
        return self

    def fitted_to(self, inputs: object) -> Self:
        require_torch()
        return self

    def cost(self, corpus: CorpusSize) -> Cost:
        size = self.vector_size // 2
        network = size * size * (8 * self.layers + 1)
        each = _MICROSECONDS + _MICROSECONDS_A_WEIGHT * (network + 1024 * size)
        weights = matrix_bytes(corpus.vocabulary, size) + 8 * network
        memory = _TORCH_BYTES + 4 * weights + corpus.tokens * _BYTES_A_TOKEN
        # A checkpoint has Adam's two moments too, and two checkpoints may stand.
        return Cost(corpus.tokens * self.epochs * each / 1e6, memory, weights, 6 * weights)

    def build(self, corpus: EncodedCorpus, workspace: Workspace) -> BilmEncoder:
        require_torch()
        with workspace.stopwatch.paused():
            from kovec.models.bilm.building import build
        return build(corpus, self, workspace)

    def configure(self, encoder: Encoder) -> Encoder:
        return encoder.used_as(self.model_dump())
