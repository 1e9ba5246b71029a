"""A static table over kovec's tokens, fitted to a teacher. See docs/pretrained.md."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
import scipy
from numpy.typing import NDArray
from pydantic import Field

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.base import Encoder
from kovec.encoders.cached import charging
from kovec.encoders.embedding import Embedding
from kovec.encoders.pooling import Pooling, sif_weights
from kovec.encoders.postprocessing import check_dimensions
from kovec.encoders.static import StaticEncoder
from kovec.encoders.tokenized import TokenizedTexts
from kovec.errors import KovecError
from kovec.models.base import (
    AFTER_TRAINING,
    CorpusSize,
    Cost,
    Input,
    Shape,
    Workspace,
    matrix_bytes,
)
from kovec.models.distilled.sentences import pieces, sample_sentences, without_copies
from kovec.models.word_model import StaticModel
from kovec.progress import Progress, part_of

_FEWEST_TEXTS = 10
_TEXTS_AT_ONCE = 256


class Distilled(StaticModel):
    """Each word starts at the teacher's vector of it, and moves so that sums match sentences."""

    holds_out_texts = True

    teacher: Input = Field(
        default="hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="the model whose sentence vectors are matched",
    )
    sentences: int = Field(
        default=100_000, ge=_FEWEST_TEXTS, le=2_000_000, description="how many the teacher encodes"
    )
    min_count: int = Field(default=3, ge=1, description="rarer words get no vector")
    vector_size: int = Field(default=0, ge=0, description="0 for the teacher's, and no other")
    pooling: Annotated[Pooling, AFTER_TRAINING] = Field(
        default="sum", description="how a text's tokens become one vector"
    )

    def fitted_to(self, inputs: Mapping[str, list[Shape]]) -> Self:
        if not inputs.get("teacher"):
            raise KovecError('teacher: distilled needs one, such as "hf:NAME"')
        size = inputs["teacher"][0].dimensions
        if self.vector_size not in (0, size):
            raise KovecError(
                f"vector_size: distilled has its teacher's {size:,} dimensions. For fewer, give "
                "reduce_to"
            )
        if size:
            check_dimensions(size, self.remove_top, self.reduce_to)
        return self.model_copy(update={"vector_size": size})

    def cost(self, corpus: CorpusSize) -> Cost:
        """With a teacher of MiniLM's size."""
        texts = int(min(1.7 * self.sentences, corpus.tokens / 15))
        table, taught = (matrix_bytes(n, self.vector_size) for n in (corpus.vocabulary, texts))
        seconds = texts / 70 + corpus.vocabulary / 300 + corpus.tokens * 5e-7
        return Cost(seconds, 1.5e9 + 8 * table + 6 * taught, 2 * table + taught)

    def build(self, corpus: EncodedCorpus, workspace: Workspace) -> StaticEncoder:
        from kovec.models.distilled.fitting import fit_table

        teacher, progress = workspace.inputs["teacher"][0].encoder, workspace.progress
        words = corpus.words[: corpus.vocabulary_size(self.min_count)]
        texts = self._texts(corpus, workspace.part(0, 0.02))
        bags = _bags(TokenizedTexts.of(texts, corpus.settings.for_texts()), words)
        if len(covered := np.flatnonzero(np.diff(bags.indptr))) < _FEWEST_TEXTS:
            raise KovecError(
                f"distilled needs {_FEWEST_TEXTS} sentences with known words, and without the "
                f"texts of the test sets this corpus has {len(covered)}"
            )
        asked = [*map(_as_written, words), *(texts[at] for at in covered)]
        with charging(workspace.stopwatch.add):
            taught = _encoded(teacher, asked, part_of(progress, 0.02, 0.95))
        of_words, of_texts = taught[: len(words)], taught[len(words) :]
        embedding = Embedding(words, of_words, counts=corpus.counts[: len(words)])
        weights = sif_weights(embedding.shares).astype(np.float32)
        table = fit_table(of_words, weights, bags[covered], of_texts)
        encoder = StaticEncoder.trained(replace(embedding, vectors=table), corpus.settings)
        return replace(encoder, pooling="sum", owes=tuple(teacher.pretrained))

    def _texts(self, corpus: EncodedCorpus, workspace: Workspace) -> list[str]:
        sources, settings = workspace.sources, corpus.settings
        sample = sample_sentences(sources, settings, self.sentences, workspace.progress)
        kept = without_copies(sample, workspace.held_out)
        return list(dict.fromkeys(piece for sentence in kept for piece in pieces(sentence)))


def _as_written(token: str) -> str:
    return token.lstrip("-").replace("_", " ")


def _bags(tokens: TokenizedTexts, words: list[str]) -> "scipy.sparse.csr_array":
    """How the pooling `sum` weighs each word in each text. Other tokens are left out."""
    index = {word: column for column, word in enumerate(words)}
    columns = np.array([index.get(word, len(words)) for word in tokens.words], np.int32)
    counts = tokens.counts.sqrt()
    parts = counts.data, columns[counts.indices], counts.indptr
    return scipy.sparse.csr_array(parts, (counts.shape[0], len(words) + 1))[:, :-1]


def _encoded(teacher: Encoder, texts: list[str], progress: Progress) -> NDArray[np.float32]:
    """In blocks of like length, which a transformer encodes together."""
    lengths = np.array(list(map(len, texts))) + 1
    order = np.argsort(lengths, kind="stable")
    done, blocks = np.cumsum(lengths[order]) / lengths.sum(), []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        blocks.append(teacher.encode([texts[at] for at in order[start : start + _TEXTS_AT_ONCE]]))
        progress(done[start])
    return np.concatenate(blocks)[np.argsort(order)]
