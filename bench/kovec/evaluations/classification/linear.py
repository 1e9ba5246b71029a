"""Logistic regression on the vectors of texts, and the baselines that use no vectors."""

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Vectors
from kovec.encoders.tokenized import TokenizedTexts
from kovec.errors import KovecError
from kovec.evaluations.classification.splits import Task

Labels = NDArray[np.int16]

# Raise it when a change gives other answers on the same tokens.
BASELINES_VERSION = 2
_INVERSE_PENALTIES = (0.1, 0.3, 1.0, 3.0, 10.0)
_INVERSE_PENALTIES_ON_VECTORS = (0.001, 0.01, 0.1, 1.0)
_DISCOUNT = 0.75


def classify_vectors(vectors: NDArray[np.float32], task: Task) -> Labels:
    from sklearn.preprocessing import StandardScaler

    # So that one penalty means the same for models whose vectors differ in length.
    scaler = StandardScaler().fit(vectors[task.train])
    return classify(scaler.transform(vectors), task, _INVERSE_PENALTIES_ON_VECTORS)


def classify(features: Vectors, task: Task, inverse_penalties: Sequence[float]) -> Labels:
    """The test texts' labels. Of equally good penalties, the first is taken."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=5000, warm_start=True)
    training, best = features[task.train], -1.0
    # scikit-learn 1.10 replaces C with its inverse, and is not made for Python 3.11.
    has_alpha = "alpha" in model.get_params()
    for inverse_penalty in inverse_penalties:
        penalty = {"alpha": 1 / inverse_penalty} if has_alpha else {"C": inverse_penalty}
        with warnings.catch_warnings(action="error", category=ConvergenceWarning):
            try:
                model.set_params(**penalty).fit(training, task.labels[task.train])
            except ConvergenceWarning as warning:
                raise KovecError("the logistic regression did not converge") from warning
        accuracy = model.score(features[task.validation], task.labels[task.validation])
        if accuracy > best:
            best, predicted = accuracy, model.predict(features[task.test])
    return predicted


def _majority(task: Task, texts: TokenizedTexts) -> Labels:
    return np.full_like(task.labels[task.test], np.bincount(task.labels[task.train]).argmax())


def _presence(task: Task, texts: TokenizedTexts) -> Labels:
    return classify(texts.counts.sign(), task, _INVERSE_PENALTIES)


def _bag_of_words(task: Task, texts: TokenizedTexts) -> Labels:
    return classify(texts.counts, task, _INVERSE_PENALTIES)


def _tfidf(task: Task, texts: TokenizedTexts) -> Labels:
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = texts.counts
    counts = counts[:, np.flatnonzero(counts[task.train].sum(axis=0))]
    weights = TfidfTransformer(sublinear_tf=True).fit(counts[task.train])
    return classify(weights.transform(counts), task, _INVERSE_PENALTIES)


def _bigram_models(task: Task, texts: TokenizedTexts) -> Labels:
    return bigram_log_probabilities(task, texts).argmax(axis=0).astype(np.int16)


def bigram_log_probabilities(task: Task, texts: TokenizedTexts) -> NDArray[np.float64]:
    """log P(class) + log P(text | class): a row for each class, a column for each test text.

    Each class has a bigram model with absolute discounting, interpolated with add-one unigrams.
    A word that no training text has is skipped, since it would only favour the smallest class.
    """
    edge = len(texts.words)  # Stands before and after each text.
    before = np.insert(texts.ids, texts.offsets[:-1], edge).astype(np.int64)
    word = np.insert(texts.ids, texts.offsets[1:], edge).astype(np.int64)
    text = np.repeat(np.arange(len(task.texts)), np.diff(texts.offsets) + 1)
    training = text < task.train.stop
    seen = np.bincount(word[training], minlength=edge + 1) > 0
    asked = (text >= task.test.start) & seen[word]
    bigrams, bigram = np.unique(before * (edge + 1) + word, return_inverse=True)
    priors = np.bincount(task.labels[task.train]) / task.train.stop
    rows = []
    for number, prior in enumerate(priors):
        own = training & (task.labels[text] == number)
        together = np.bincount(bigram[own], minlength=len(bigrams))
        contexts = np.bincount(before[own], minlength=edge + 1)[before[asked]]
        followers = np.bincount(bigrams[together > 0] // (edge + 1), minlength=edge + 1)
        alone = (np.bincount(word[own], minlength=edge + 1)[word[asked]] + 1) / (
            own.sum() + seen.sum()
        )
        kept = np.maximum(together[bigram[asked]] - _DISCOUNT, 0)
        mixed = (kept + _DISCOUNT * followers[before[asked]] * alone) / np.maximum(contexts, 1)
        logs = np.log(np.where(contexts > 0, mixed, alone))
        rows.append(np.log(prior) + np.bincount(text[asked] - task.test.start, logs))
    return np.array(rows)


BASELINES: dict[str, Callable[[Task, TokenizedTexts], Labels]] = {
    "majority": _majority,
    "one-hot": _presence,
    "bag-of-words": _bag_of_words,
    "tf-idf": _tfidf,
    "bigram-lm": _bigram_models,
}


def baseline_answers(
    name: str, task: Task, texts: TokenizedTexts, tokenizing: CorpusSettings
) -> Labels:
    """Each probe of a task is a set of its own, and they all have the same baselines."""
    answers = _answers_so_far(task.key, tokenizing)
    if name not in answers:
        answers[name] = BASELINES[name](task, texts)
    return answers[name]


@lru_cache(maxsize=8)
def _answers_so_far(task_key: str, tokenizing: CorpusSettings) -> dict[str, Labels]:
    return {}
