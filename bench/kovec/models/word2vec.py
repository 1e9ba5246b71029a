"""word2vec, by gensim or by kovec's own kernels. See docs/engines.md."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.encoders.subwords import NgramScheme
from kovec.errors import KovecError
from kovec.models.base import (
    CorpusSize,
    Cost,
    Epochs,
    Input,
    LearningRate,
    Sample,
    Seed,
    Shape,
    Threads,
    VectorSize,
    Window,
    Workspace,
    matrix_bytes,
)
from kovec.models.continuing import check_size, continued
from kovec.models.word_model import WordModel

Objective = Literal["skipgram", "cbow"]
Engine = Literal["gensim", "native", "native-shared"]
PositionWeights = Annotated[bool, Field(description="learn a weight for each place in a window")]

# Where the linear decay of the learning rate ends, and the power of the counts that negatives
# are drawn by: gensim's values.
FINAL_LEARNING_RATE = 1e-4
NEGATIVE_EXPONENT = 0.75
# Before a start's vectors may move, the weights that predict from them learn for so many epochs.
WARM_UP_EPOCHS = 2

# Nanoseconds on one Zen 3 core for each update of a pair of rows: a fixed part, and a part for
# each dimension.
_NANOSECONDS = {"gensim": (220, 0.65), "native": (5, 0.3), "native-shared": (5, 0.145)}
# The share of Wikipedia's lemma tokens that subsampling keeps at 1e-3.
_KEPT = 0.66
# The nodes of the tree above a token, on average.
_DEPTH = 11


class NegativeSampling(WordModel):
    """What word2vec and fastText share."""

    if TYPE_CHECKING:
        # Each is a setting of some models, and fixed in the others.
        objective: Objective
        position_weights: bool

    vector_size: VectorSize = 100
    window: Window = 5
    epochs: Epochs = 5
    hierarchical_softmax: bool = Field(default=False, description="predict a path down a tree")
    negative: int = Field(
        default_factory=lambda given: 0 if given.get("hierarchical_softmax") else 5,
        ge=0,
        le=100,
        description="negative samples for each word",
    )
    negative_exponent: float = Field(
        default=NEGATIVE_EXPONENT, ge=-2, le=2, description="negatives are drawn by counts to this"
    )
    sample: Sample = 1e-3
    learning_rate: LearningRate = 0.025
    seed: Seed = 1
    threads: Threads = 1
    engine: Engine = Field(default="gensim", description="what trains it")

    @model_validator(mode="before")
    @classmethod
    def _no_exponent_without_negatives(cls, given: Any) -> Any:
        """So that it does not multiply the cells which it cannot change."""
        if given.get("hierarchical_softmax") and not given.get("negative"):
            return {name: value for name, value in given.items() if name != "negative_exponent"}
        return given

    @model_validator(mode="after")
    def _can_predict(self) -> Self:
        if not (self.negative or self.hierarchical_softmax):
            raise ValueError(
                "negative: with 0 nothing is learned, unless hierarchical_softmax = true"
            )
        if self.engine != "gensim" and self.hierarchical_softmax:
            raise ValueError(self._only_gensim("hierarchical_softmax"))
        if self.engine != "gensim" and self.negative_exponent != NEGATIVE_EXPONENT:
            raise ValueError(self._only_gensim("negative_exponent"))
        return self

    def _only_gensim(self, setting: str) -> str:
        return (
            f'{setting}: the engine {self.engine} lacks it, so set engine = "gensim" in its block'
        )

    @model_validator(mode="after")
    def _engine_has_position_weights(self) -> Self:
        if self.position_weights and self.objective != "cbow":
            raise ValueError('position_weights: only CBOW has them, so set objective = "cbow"')
        if self.position_weights and not self.in_lanes:
            raise ValueError(
                f"position_weights: the engine {self.engine} has none, so set "
                'engine = "native-shared"'
            )
        return self

    @property
    def scheme(self) -> NgramScheme | None:
        return None

    @property
    def outputs(self) -> int:
        """The matrices that it predicts with."""
        return bool(self.negative) + self.hierarchical_softmax

    @property
    def in_lanes(self) -> bool:
        return (self.objective, self.engine) == ("cbow", "native-shared")

    def training_seconds(self, corpus: CorpusSize, composing: float = 0) -> float:
        """`composing` is the further nanoseconds that a token takes for each dimension."""
        kept = min(1.0, _KEPT * (self.sample / 1e-3) ** 0.1) if self.sample else 1.0
        # A window averages window + 1 words.
        context = corpus.words_in_window(self.window + 1, kept)
        targets = self.negative + bool(self.negative) + _DEPTH * self.hierarchical_softmax
        if self.objective == "skipgram":
            updates = context * targets
        elif self.in_lanes:
            updates = (2.2 if self.position_weights else 1.2) * context + 0.7 * targets
        else:
            updates = 0.4 * context + 1.1 * targets
        fixed, per_dimension = _NANOSECONDS[self.engine]
        nanoseconds = updates * fixed + (updates * per_dimension + composing) * self.vector_size
        return corpus.tokens * kept * self.epochs * nanoseconds / 1e9

    def cost(self, corpus: CorpusSize) -> Cost:
        matrix = matrix_bytes(corpus.vocabulary, self.vector_size)
        # A checkpoint is two matrices, and the old one stands until the new one is whole.
        scratch = 0 if self.engine == "gensim" else 4 * matrix
        return Cost(self.training_seconds(corpus), (1 + self.outputs) * matrix, matrix, scratch)

    def train(self, corpus: EncodedCorpus, workspace: Workspace) -> Embedding:
        with workspace.stopwatch.paused():
            if self.engine == "gensim":
                from kovec.models.kernels.gensim_training import train
            else:
                from kovec.models.kernels.native.trainer import train
        return train(corpus, self, workspace)


class Word2Vec(NegativeSampling):
    """It has one vector for each word, so it can go on from any such vectors."""

    start: Input = Field(default="", description="vectors to go on training from")

    def fitted_to(self, inputs: Mapping[str, list[Shape]]) -> Self:
        for start in inputs.get("start", []):
            if self.engine != "gensim":
                raise KovecError(self._only_gensim("start"))
            check_size(start.label, start.dimensions or self.vector_size, self.vector_size)
        return self

    def training_seconds(self, corpus: CorpusSize, composing: float = 0) -> float:
        longer = 1 + bool(self.start) * WARM_UP_EPOCHS / self.epochs
        return super().training_seconds(corpus, composing) * longer

    def build(self, corpus: EncodedCorpus, workspace: Workspace) -> StaticEncoder:
        if not self.start:
            return super().build(corpus, workspace)
        with workspace.stopwatch.paused():
            from kovec.models.kernels.gensim_training import train_from
        train = partial(train_from, corpus, self, workspace)
        start = workspace.inputs["start"][0]
        return continued(start, corpus, self.min_count, self.vector_size, train)


class SkipGram(Word2Vec):
    """word2vec that predicts each context word from the centre word."""

    objective: ClassVar[Objective] = "skipgram"  # type: ignore[misc]
    position_weights: ClassVar[bool] = False  # type: ignore[misc]


class Cbow(Word2Vec):
    """word2vec that predicts the centre word from the mean of its context."""

    objective: ClassVar[Objective] = "cbow"  # type: ignore[misc]
    position_weights: PositionWeights = False

    @property
    def version(self) -> int:  # type: ignore[override]
        return 2 if self.in_lanes else 1
