"""A run and its export score the same, on texts too if they are pooled without counts."""

import unicodedata
from functools import partial

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_model

import kovec


def assert_same(scores, stored):
    for column in ("metric", "lookup", "covered"):
        assert scores[column].tolist() == stored[column].tolist()
    assert scores.value.tolist() == pytest.approx(stored.value.tolist(), abs=1e-5, nan_ok=True)


@pytest.mark.parametrize(
    "corpus",
    [
        *({"tokens": form} for form in ("lemma", "surface", "content", "eojeol")),
        {"hangul_only": False},
    ],
)
def test_word_vectors(run, sets, corpus):
    stored = run(corpus, pooling="mean")
    assert set(stored.lookup) == {"respelled"}
    for source in ("out", kovec.export("out", "v.bin"), kovec.export("out", "v.txt")):
        assert_same(kovec.score(source, sets, pooling="mean"), stored)
    with pytest.raises(kovec.KovecError, match="has none"):
        kovec.export("out", "v.ft", "fasttext")


def test_a_file_lacks_the_counts_that_pooling_weighs_by_and_says_so(run, sets, capsys):
    stored = run()
    capsys.readouterr()
    scores = kovec.score(kovec.export("out", "v.bin"), sets)
    assert "v.bin leaves out the word counts" in capsys.readouterr().err
    assert_same(scores[scores.evalset != "task.csv"], stored[stored.evalset != "task.csv"])
    assert scores[scores.evalset == "task.csv"].note.str.contains("have no counts").all()
    assert_same(kovec.score(kovec.load("out").save("saved"), sets), stored)


@pytest.mark.parametrize("unit", ["syllable", "jamo"])
def test_fasttext_keeps_its_ngrams(run, sets, capsys, unit):
    stored = run(
        {"tokens": "surface"}, model="fasttext", buckets=5000, ngram_unit=unit, pooling="mean"
    )
    score = partial(kovec.score, evalsets=sets, pooling="mean")
    loaded = kovec.load_vectors("out")
    assert_same(score(loaded), stored)
    assert_same(score(kovec.export("out", "v.kv"), format="gensim"), stored)
    assert_same(score(kovec.export("out", "v.ft", "fasttext")), stored)
    assert "leaves out" not in capsys.readouterr().err

    own = kovec.load("out").vocabulary
    expected = np.array([own.vectors[own.index["사과"]], own.subwords.compose("사과나무")])
    words = ["사과", "사과나무"]
    spelt = [unicodedata.normalize("NFD" if unit == "jamo" else "NFC", word) for word in words]
    for vectors in (
        loaded[words],
        KeyedVectors.load("v.kv")[words],
        load_facebook_model("v.ft").wv[spelt],
    ):
        assert vectors == pytest.approx(expected, abs=1e-5)

    for name in ("v.bin", "v.txt"):
        kovec.export("out", name)
        assert f"{name} leaves out the n-grams" in capsys.readouterr().err
        assert KeyedVectors.load_word2vec_format(name, binary=name == "v.bin")["사과"].tolist() == (
            expected[0].tolist()
        )
