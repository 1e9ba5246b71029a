"""An invented dictionary, with vectors that know something of it."""

import numpy as np

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.evaluations.dictionary.entries import Entry
from kovec.evaluations.dictionary.sets import Categories, Definitions, Synonyms

KINDS = [Synonyms, Categories, Definitions]
WORDS = [f"w{number:03}" for number in range(240)]
# Words that only definitions have.
GLOSSES = [f"g{number:03}" for number in range(240)]


def _entry(number):
    """The first 120 words are synonyms in threes, and every twenty words are a category."""
    group = WORDS[number - number % 3 :][:3] if number < 120 else []
    return Entry(
        WORDS[number],
        synonyms=[word for word in group if word != WORDS[number]],
        antonyms=[WORDS[number + 3]] if number % 6 == 0 else [],
        categories=[f"c{number // 20}", *["extra"] * (number % 25 == 0)],
        definition=f"{GLOSSES[number]} {GLOSSES[number - number % 3]}",
    )


ENTRIES = list(map(_entry, range(len(WORDS))))


def _vectors():
    normal, numbers = np.random.default_rng(0).standard_normal, np.arange(len(WORDS))
    words = normal((12, 16))[numbers // 20] + normal((80, 16))[numbers // 3] + normal((240, 16))
    return np.float32([*words, *(words + normal((240, 16)))])


VECTORS = _vectors()


def encoder_of(vectors=VECTORS, words=WORDS + GLOSSES):
    """With the plain mean, which a test can work out by hand."""
    embedding = Embedding(words, vectors)
    return StaticEncoder(embedding, CorpusSettings("pretokenized"), "exact", pooling="mean")


def knowing(kept):
    """The model with only these of WORDS."""
    rows = np.flatnonzero(np.append(kept, [True] * len(GLOSSES)))
    return encoder_of(VECTORS[rows], [(WORDS + GLOSSES)[row] for row in rows])


def headline(evaluation, encoder):
    return float(evaluation.merits(evaluation.outcome(encoder)).mean())
