"""Word vectors as gensim holds and writes them."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, save_facebook_model
from numpy.typing import NDArray

from kovec.encoders.subwords import Subwords


class JamoKeyedVectors(FastTextKeyedVectors):
    """fastText over jamo, which takes its words in syllables all the same."""

    ngram_unit = "jamo"

    def get_vector(self, word: str, norm: bool = False) -> NDArray[np.float32]:
        known = word in self.key_to_index
        return super().get_vector(word if known else unicodedata.normalize("NFD", word), norm)


def keyed_vectors(
    words: list[str], vectors: NDArray[np.float32], subwords: Subwords | None
) -> KeyedVectors:
    size = vectors.shape[1]
    if subwords:
        scheme = subwords.scheme
        kind = JamoKeyedVectors if scheme.unit == "jamo" else FastTextKeyedVectors
        keyed = kind(size, scheme.min_n, scheme.max_n, scheme.buckets)
    else:
        keyed = KeyedVectors(size)
    keyed.index_to_key, keyed.key_to_index = words, {word: row for row, word in enumerate(words)}
    keyed.vectors, keyed.next_index = vectors, len(words)
    # gensim orders words by their counts, and warns where there are none.
    keyed.expandos["count"] = np.arange(len(words), 0, -1)
    if subwords:
        keyed.vectors_ngrams = np.zeros((scheme.buckets, size), np.float32)
        keyed.vectors_ngrams[subwords.buckets] = subwords.table()
        keyed.recalc_char_ngram_buckets()
        # gensim saves a word's own row, and on loading averages it with the word's n-grams.
        keyed.vectors_vocab = np.empty(vectors.shape, np.float32)
        for row, buckets in enumerate(keyed.buckets_word):
            ngrams = keyed.vectors_ngrams[buckets].sum(axis=0)
            keyed.vectors_vocab[row] = vectors[row] * (len(buckets) + 1) - ngrams
    return keyed


def save_fasttext(
    words: list[str], vectors: NDArray[np.float32], subwords: Subwords, path: Path
) -> None:
    """The format has no place for the n-grams' unit, so a model of jamo has its words in jamo."""
    as_spelt = replace(subwords, scheme=replace(subwords.scheme, unit="syllable"))
    model = FastText(vector_size=vectors.shape[1], min_count=1)
    model.wv = keyed_vectors(list(map(subwords.scheme.spell, words)), vectors, as_spelt)
    model.corpus_total_words = int(model.wv.expandos["count"].sum())
    model.syn1neg = np.zeros(vectors.shape, np.float32)  # A run does not keep its output layer.
    save_facebook_model(model, str(path))
