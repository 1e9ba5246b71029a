"""fastText, over syllables or jamo."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kovec.encoders.subwords import NgramScheme, NgramUnit
from kovec.models.base import AFTER_TRAINING, CorpusSize, Cost, matrix_bytes
from kovec.models.word2vec import NegativeSampling, Objective, PositionWeights

# For each unit: the lengths of its n-grams, how many times as long as word2vec gensim takes, and
# the nanoseconds that `native-shared` takes for each dimension of a token that it composes.
_LENGTHS = {"syllable": (1, 4), "jamo": (3, 5)}
_SLOWER = {"syllable": 1.6, "jamo": 1.8}
_COMPOSING = {"syllable": 4, "jamo": 7}

Length = Annotated[int, Field(ge=1, le=20, description="of an n-gram")]


class FastText(NegativeSampling):
    """word2vec in which a word is the mean of itself and its character n-grams."""

    engine: Literal["gensim", "native-shared"] = Field(
        default="gensim", description="what trains it"
    )
    objective: Objective = "skipgram"
    position_weights: PositionWeights = False
    ngram_unit: NgramUnit = "syllable"
    min_n: Length = Field(default_factory=lambda given: _LENGTHS[given["ngram_unit"]][0])
    max_n: Length = Field(default_factory=lambda given: _LENGTHS[given["ngram_unit"]][1])
    buckets: int = Field(
        default=2_000_000, ge=1, le=100_000_000, description="rows of the n-grams' hash table"
    )
    lookup: Annotated[Literal["subwords", "respelled", "exact", "morphemes"], AFTER_TRAINING] = (
        "subwords"  # type: ignore[assignment]
    )

    @model_validator(mode="after")
    def _lengths_rise(self) -> Self:
        if self.min_n > self.max_n:
            raise ValueError(f"min_n: {self.min_n} is above max_n, {self.max_n}")
        return self

    @property
    def scheme(self) -> NgramScheme:
        return NgramScheme(self.ngram_unit, self.min_n, self.max_n, self.buckets)

    def cost(self, corpus: CorpusSize) -> Cost:
        words, reached, table = (
            matrix_bytes(rows, self.vector_size)
            for rows in (corpus.vocabulary, min(self.buckets, 6 * corpus.vocabulary), self.buckets)
        )
        if self.engine == "gensim":
            seconds = self.training_seconds(corpus) * _SLOWER[self.ngram_unit]
            return Cost(seconds, (2 + self.outputs) * words + reached + table, words + reached)
        seconds = self.training_seconds(corpus, _COMPOSING[self.ngram_unit])
        # Its weights are a little over three rows for each word, and two checkpoints may stand.
        return Cost(seconds, 4 * words + reached, words + reached, 7 * words)
