"""What the models that give each word one vector have in common."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.base import Encoder
from kovec.encoders.embedding import Embedding, Vectors
from kovec.encoders.pooling import USUAL_POOLING, Pooling
from kovec.encoders.postprocessing import check_dimensions
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.models.base import AFTER_TRAINING, Model, Workspace

RemoveTop = Annotated[int, Field(ge=0, le=10_000, description="principal components to take off")]
ReduceTo = Annotated[int, Field(ge=0, le=10_000, description="dimensions after PCA; 0 for all")]


class StaticModel(Model):
    """A model that gives a StaticEncoder, with the settings of how that is used."""

    lookup: Annotated[Literal["respelled", "exact", "morphemes"], AFTER_TRAINING] = Field(
        default="respelled", description="how a test's words are found"
    )
    pooling: Annotated[Pooling, AFTER_TRAINING] = Field(
        default=USUAL_POOLING, description="how a text's tokens become one vector"
    )
    centre: Annotated[bool, AFTER_TRAINING] = Field(
        default=False, description="whether the mean of the unit vectors is taken off"
    )
    remove_top: Annotated[RemoveTop, AFTER_TRAINING] = 0
    reduce_to: Annotated[ReduceTo, AFTER_TRAINING] = 0

    @model_validator(mode="after")
    def _leaves_dimensions(self) -> Self:
        if size := getattr(self, "vector_size", 0):
            try:
                check_dimensions(size, self.remove_top, self.reduce_to)
            except KovecError as error:
                raise ValueError(error) from None
        return self

    def configure(self, encoder: Encoder) -> Encoder:
        assert isinstance(encoder, StaticEncoder)
        return encoder.used_as(self.model_dump())


class WordModel(StaticModel):
    """A model that gives a vector to each word that min_count keeps."""

    min_count: int = Field(default=5, ge=1, description="rarer words get no vector")

    @abstractmethod
    def train(self, corpus: EncodedCorpus, workspace: Workspace) -> Vectors | Embedding:
        """A row for each of `self.words(corpus)`."""

    def words(self, corpus: EncodedCorpus) -> list[str]:
        return corpus.words[: corpus.vocabulary_size(self.min_count)]

    def build(self, corpus: EncodedCorpus, workspace: Workspace) -> StaticEncoder:
        trained, words = self.train(corpus, workspace), self.words(corpus)
        if not isinstance(trained, Embedding):
            trained = Embedding(words, trained.astype(np.float32, copy=False))
        if trained.vectors.ndim != 2 or trained.vectors.shape[0] != len(words):
            raise KovecError(f"it gave {trained.vectors.shape} numbers for {len(words):,} words")
        if not np.isfinite(trained.lengths).all():
            raise KovecError("training diverged: lower learning_rate")
        counted = replace(trained, counts=corpus.counts[: len(words)])
        return StaticEncoder.trained(counted, corpus.settings)
