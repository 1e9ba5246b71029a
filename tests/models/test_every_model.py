import numpy as np
import pytest

from kovec.encoders.embedding import dense, unit_rows
from kovec.models.base import MODELS
from kovec.models.word_model import WordModel
from tests.models.corpora import corpus_from_text, train_model

# No two words share a syllable, so their spelling gives no topic away.
WORDS = [chr(0xAC00 + 137 * n) + chr(0xC000 + 101 * n) for n in range(40)]
DRAW = np.random.default_rng(0)
# A sentence draws mostly on one topic. GloVe needs the stray words: it does not fit zeros.
TOPICS = corpus_from_text(
    *(" ".join(DRAW.choice(WORDS + WORDS[n % 4 :: 4] * 12, 10)) for n in range(1200))
)
LEARNERS = [n for n, kind in MODELS.items() if issubclass(kind, WordModel) and not kind.is_floor]
SMALL = {"vector_size": 8, "buckets": 5000, "sample": 0}


def share_nearest_to_own_topic(embedding):
    units = dense(unit_rows(embedding.vectors)[0])
    topic = np.array([WORDS.index(word) % 4 for word in embedding.words])
    nearest = np.argmax(units @ units.T - 2 * np.eye(len(units)), axis=1)
    return np.mean(topic[nearest] == topic)


@pytest.mark.parametrize(
    "settings",
    [
        *({"model": model} for model in LEARNERS),
        {"model": "fasttext", "ngram_unit": "jamo"},
        {"model": "fasttext", "objective": "cbow"},
        {"model": "fasttext", "engine": "native-shared", "ngram_unit": "jamo"},
        {"model": "fasttext", "engine": "native-shared", "objective": "cbow"},
        {"model": "lsa", "term_weight": "counts"},
    ],
    ids=lambda settings: " ".join(settings.values()),
)
def test_planted_topics_are_found(settings):
    assert share_nearest_to_own_topic(train_model(TOPICS, **SMALL | settings)) == 1


def test_random_vectors_find_no_topics():
    assert share_nearest_to_own_topic(train_model(TOPICS, model="random", **SMALL)) < 0.5


@pytest.mark.parametrize("model", ["fasttext", "glove", "random"])
def test_the_seed_decides_the_vectors(model):
    first, again, other = (
        train_model(TOPICS, model=model, seed=seed, epochs=1, **SMALL).vectors for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize(("unit", "reaches"), [("syllable", False), ("jamo", True)])
def test_only_jamo_reach_a_word_with_another_last_consonant(unit, reaches):
    corpus = corpus_from_text(*["간 밥 물"] * 30)
    subwords = train_model(corpus, model="fasttext", ngram_unit=unit, **SMALL).subwords
    assert subwords.compose("간장") is not None
    assert (subwords.compose("갈") is not None) == reaches
