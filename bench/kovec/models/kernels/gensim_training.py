"""Feeding an encoded corpus to a gensim model, and checking that all of it was trained."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gensim import models
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from numpy.typing import NDArray

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.embedding import Embedding
from kovec.encoders.subwords import Subwords
from kovec.models.base import Workspace
from kovec.models.word2vec import FINAL_LEARNING_RATE, WARM_UP_EPOCHS, NegativeSampling
from kovec.progress import Progress, part_of

_UNITS_AT_ONCE = 1000
# Of the learning rate. At the whole of it, a start's words drift from those that the text lacks.
_RATE_OF_OLD_WORDS = 0.2


class Sentences:
    """The corpus as gensim takes it: lists of words, once for each epoch."""

    def __init__(
        self, corpus: EncodedCorpus, words: list[str], progress: Callable[[int], None]
    ) -> None:
        self._corpus = corpus
        self._words = np.array(words, dtype=object)
        self._progress = progress
        self._given = 0

    def __iter__(self) -> Iterator[list[str]]:
        offsets = self._corpus.offsets
        for first in range(0, len(offsets) - 1, _UNITS_AT_ONCE):
            bounds = offsets[first : first + _UNITS_AT_ONCE + 1]
            ids = self._corpus.ids[bounds[0] : bounds[-1]]
            kept = ids < len(self._words)
            words = self._words[ids[kept]].tolist()
            start = 0
            for end in np.cumsum(kept)[bounds[1:] - bounds[0] - 1].tolist():
                # gensim silently leaves a sentence untrained past this length.
                for cut in range(start, end, MAX_WORDS_IN_BATCH):
                    yield words[cut : min(cut + MAX_WORDS_IN_BATCH, end)]
                start = end
            self._given += len(words)
            self._progress(self._given)


def train(corpus: EncodedCorpus, settings: NegativeSampling, workspace: Workspace) -> Embedding:
    model, spelt = untrained_model(corpus, settings)
    _run(model, corpus, spelt, settings.epochs, workspace.progress)
    if model.wv.index_to_key != spelt:
        raise RuntimeError("gensim reordered the vocabulary")
    scheme, words = settings.scheme, settings.words(corpus)
    subwords = Subwords.trained_by(words, scheme, model.wv.vectors_ngrams) if scheme else None
    return Embedding(words, model.wv.vectors, subwords)


def train_from(
    corpus: EncodedCorpus,
    settings: NegativeSampling,
    workspace: Workspace,
    ids: NDArray[np.intp],
    first: NDArray[np.float32],
) -> NDArray[np.float32]:
    """The vectors of these words, which start as `first` unless that has zeros for them."""
    model, words = models.Word2Vec(**_arguments(settings)), [corpus.words[at] for at in ids]
    model.build_vocab_from_freq(dict(zip(words, corpus.counts[ids].tolist(), strict=True)))
    rows, known = np.array([model.wv.key_to_index[word] for word in words]), first.any(axis=1)
    model.wv.vectors[rows[known]] = first[known]
    # gensim scales each word's updates by this. A start has no output weights, so its vectors stand
    # still until some have been learned from them.
    model.wv.vectors_lockf = rates = np.ones(len(words), np.float32)
    rates[rows[known]], warm = 0, WARM_UP_EPOCHS / (WARM_UP_EPOCHS + settings.epochs)
    _run(model, corpus, corpus.words, WARM_UP_EPOCHS, part_of(workspace.progress, 0, warm))
    rates[rows[known]] = _RATE_OF_OLD_WORDS
    _run(model, corpus, corpus.words, settings.epochs, part_of(workspace.progress, warm, 1))
    return model.wv.vectors[rows]


def _run(
    model: models.Word2Vec, corpus: EncodedCorpus, words: list[str], epochs: int, progress: Progress
) -> None:
    """`words` spells the corpus's first ids. gensim passes over those that the model lacks."""
    tokens = int(corpus.counts[: len(words)].sum())
    expected, known = tokens * epochs, int(model.wv.expandos["count"].sum()) * epochs
    sentences = Sentences(corpus, words, lambda given: progress(given / expected))
    trained, read = model.train(sentences, total_words=tokens, epochs=epochs)
    # gensim only logs it when it has trained less than it was given.
    if read != expected or not trained or (model.sample == 0 and trained != known):
        raise RuntimeError(f"gensim read {read:,} and trained {trained:,} of {expected:,} tokens")


def untrained_model(
    corpus: EncodedCorpus, settings: NegativeSampling
) -> tuple[models.Word2Vec, list[str]]:
    """The model, and the corpus's words as it spells them."""
    words = settings.words(corpus)
    if scheme := settings.scheme:
        words = list(map(scheme.spell, words))
        model = models.FastText(
            min_n=scheme.min_n, max_n=scheme.max_n, bucket=scheme.buckets, **_arguments(settings)
        )
    else:
        model = models.Word2Vec(**_arguments(settings))
    model.build_vocab_from_freq(dict(zip(words, corpus.counts.tolist(), strict=False)))
    return model, words


def _arguments(settings: NegativeSampling) -> dict[str, Any]:
    """Those that Word2Vec and FastText share."""
    return {
        "sg": int(settings.objective == "skipgram"),
        "vector_size": settings.vector_size,
        "window": settings.window,
        "min_count": 1,
        "epochs": settings.epochs,
        "negative": settings.negative,
        "ns_exponent": settings.negative_exponent,
        "hs": int(settings.hierarchical_softmax),
        "sample": settings.sample,
        "alpha": settings.learning_rate,
        "min_alpha": FINAL_LEARNING_RATE,
        "seed": settings.seed,
        "workers": settings.threads,
        # The words are in order already, and gensim's sort would reverse ties.
        "sorted_vocab": 0,
    }
