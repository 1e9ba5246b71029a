"""Training that starts from earlier vectors: what may be a start, and what becomes of its words."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.embedding import Embedding, dense
from kovec.encoders.static import StaticEncoder
from kovec.encoders.vocabulary import plain_vocabulary
from kovec.errors import KovecError
from kovec.models.base import Given

Rows = NDArray[np.float32]
# From some of the corpus's ids and a row for each, which is zeros for a new word, to their vectors.
Trainer = Callable[[NDArray[np.intp], Rows], Rows]

# About the length of word2vec's vectors, which its learning rate suits. Others are scaled to it.
_USUAL_LENGTH = 3.0


def check_size(label: str, dimensions: int, size: int) -> None:
    if dimensions != size:
        raise KovecError(
            f"start: {label} has {dimensions:,} dimensions and vector_size is {size:,}, so set "
            f"vector_size = {dimensions}"
        )


def continued(
    start: Given, corpus: EncodedCorpus, min_count: int, size: int, train: Trainer
) -> StaticEncoder:
    """It has every word of the start, and the corpus's other words that `min_count` keeps."""
    old = _start_words(start, corpus)
    check_size(start.label, old.vectors.shape[1], size)
    rows = np.array([old.index.get(word, -1) for word in corpus.words])
    known = (rows >= 0) & (old.lengths[rows] > 0)
    if not known.any():
        raise KovecError(f"start: {start.label} has no word in common with the corpus")
    # A word that has a vector learns from every use, however few.
    ids = np.flatnonzero(known | (corpus.counts >= min_count))
    scale = _USUAL_LENGTH / np.average(old.lengths[rows[known]], weights=corpus.counts[known])
    first = np.where(known[ids, None], dense(old.vectors)[rows[ids]] * np.float32(scale), 0)
    trained = train(ids, first) / np.float32(scale)
    if not np.isfinite(trained).all():
        raise KovecError("training diverged: lower learning_rate")

    new = ids[rows[ids] < 0]
    rows[new] = len(old.words) + np.arange(len(new))
    words = [*old.words, *(corpus.words[at] for at in new)]
    vectors = np.pad(dense(old.vectors), ((0, len(new)), (0, 0)))
    vectors[rows[ids]] = trained
    whole = Embedding(words, vectors)
    if old.counts is not None:
        counts = np.pad(old.counts, (0, len(new)))
        counts[rows[ids]] += corpus.counts[ids]
        order = np.argsort(-counts, kind="stable")
        whole = Embedding([words[at] for at in order], vectors[order], counts=counts[order])
    encoder = StaticEncoder.trained(whole, corpus.settings)
    return replace(encoder, owes=tuple(start.encoder.pretrained))


def _start_words(start: Given, corpus: EncodedCorpus) -> Embedding:
    """Its vectors, spelt as the corpus's tokens are."""
    encoder = start.encoder
    if not isinstance(encoder, StaticEncoder) or encoder.embedding.is_sparse:
        raise KovecError(f"start: {start.label} has no dense vector for each word to go on from")
    if corpus.settings.tokenizer == "pretokenized":
        return encoder.embedding
    own = encoder.tokenizing
    stated = own.tokens if own and own.tokenizer != "pretokenized" else None
    embedding, form, _ = plain_vocabulary(encoder.embedding, stated)
    if form != (wanted := corpus.settings.tokens):
        guessed = f', or if that is wrong, give it as start = {{path = ..., tokens = "{wanted}"}}'
        raise KovecError(
            f"start: {start.label} {'has' if stated else 'seems to have'} {form} tokens and the "
            f'corpus has {wanted} tokens, so set tokens = "{form}"{"" if stated else guessed}'
        )
    return embedding
