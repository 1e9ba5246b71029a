"""What the models that give each word one vector have in common."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.base import Encoder
from kovec.encoders.embedding import Embedding, Vectors
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.models.base import AFTER_TRAINING, Model, Workspace


class WordModel(Model):
    """A model that gives a vector to each word that min_count keeps."""

    min_count: int = Field(default=5, ge=1, description="rarer words get no vector")
    lookup: Annotated[Literal["respelled", "exact", "morphemes"], AFTER_TRAINING] = Field(
        default="respelled", description="how a test's words are found"
    )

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
        return StaticEncoder.trained(trained, corpus.settings)

    def configure(self, encoder: Encoder) -> Encoder:
        assert isinstance(encoder, StaticEncoder)
        return replace(encoder, lookup=self.lookup)
