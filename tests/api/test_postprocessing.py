"""Settings that share one training: pooling, centring, removing components and reducing."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA

import kovec
from kovec import KovecError
from kovec.encoders.embedding import Embedding
from kovec.encoders.postprocessing import post_process
from kovec.encoders.subwords import NgramScheme, Subwords

RANDOM = np.random.default_rng(0)
VECTORS = (RANDOM.standard_normal((300, 10)) * np.geomspace(3, 0.3, 10) + 2).astype(np.float32)
WORDS = [f"w{number}" for number in range(300)]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


@pytest.mark.parametrize(("top", "size"), [(0, 0), (2, 0), (0, 4), (2, 4), (2, 8)])
def test_it_agrees_with_scikit_learn_and_a_word_of_zeros_stays_unknown(top, size):
    padded = Embedding([*WORDS, "zeros"], np.pad(VECTORS, ((0, 1), (0, 0))))
    result = post_process(padded, top, size)
    expected = PCA().fit_transform(unit(VECTORS))[:, top:][:, : size or None]
    ours = result.vectors[:-1]
    assert ours.shape == (300, size or 10)
    assert np.allclose(ours @ ours.T, expected @ expected.T, atol=1e-4)
    assert result.row("zeros") is None


@pytest.mark.parametrize(("top", "size"), [(0, 0), (1, 5)])
def test_a_composed_word_moves_as_a_known_one_does(top, size):
    scheme = NgramScheme("syllable", 3, 3, 300)
    subwords = Subwords(scheme, np.arange(300), VECTORS)
    result = post_process(Embedding(WORDS, VECTORS, subwords), top, size)
    # Each of these has one n-gram, whose vector is that of a word.
    syllables = [chr(0xAC00 + number) for number in range(50)]
    known = result.vectors[[scheme.buckets_of(one)[0] for one in syllables]]
    composed = np.array(list(map(result.subwords.compose, syllables)))
    assert (unit(known) * unit(composed)).sum(axis=1).mean() > 0.95


def test_the_axes_share_one_training_and_record_their_dimensions(run, cache):
    scores = run(evalsets=["task.csv"], pooling=["mean", "whitened"], reduce_to=[0, 3])
    assert len(list(cache.glob("vectors/*/vectors.npy"))) == 1
    cells = scores.drop_duplicates("run")
    assert len(cells) == 4
    for cell in cells.itertuples():
        folder = Path("out/runs", cell.run)
        model, record = kovec.load(folder), json.loads((folder / "record.json").read_bytes())
        assert model.pooling == cell.pooling
        assert len(model.encode("사과")) == record["dimensions"] == (cell.reduce_to or 8)


def test_outside_vectors_have_the_same_axes(run):
    run(evalsets=["pairs.csv"], centre=True, remove_top=1, reduce_to=3, pooling="mean")
    trained = kovec.load("out")
    run(evalsets=["pairs.csv"])
    kovec.export("out", "plain.bin")
    block = {"path": "plain.bin", "remove_top": 1, "reduce_to": 3, "pooling": "mean"}
    kovec.run({"evalsets": ["pairs.csv"], "vectors": [block]}, "outside")
    text = "사과를 찾는다"
    assert kovec.load("outside").encode(text) == pytest.approx(trained.encode(text), abs=1e-5)


def test_saving_and_exporting_keep_it_for_unknown_words_too(run):
    run(evalsets=["pairs.csv"], model="fasttext", buckets=500, remove_top=1, reduce_to=4)
    ours = kovec.load("out").vocabulary
    copies = [kovec.load(kovec.export("out", kind, kind), kind) for kind in ("gensim", "fasttext")]
    for copy in [*copies, kovec.load(kovec.load("out").save("saved"))]:
        theirs = copy.vocabulary
        assert theirs.vectors.shape == (len(ours.words), 4)
        assert np.allclose(theirs.vectors, ours.vectors, atol=1e-4)
        assert np.allclose(*(one.subwords.compose("사과나무") for one in (ours, theirs)), atol=1e-5)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"reduce_to": 9}, "reduce_to: 9 is more than the 8 dimensions"),
        ({"reduce_to": 7, "remove_top": 2}, "more than the 6 dimensions that remove_top leaves"),
        ({"remove_top": 8}, "remove_top: 8 would leave none"),
        ({"model": "ppmi", "centre": True}, "for dense vectors"),
        ({"pooling": "max"}, "pooling"),
    ],
)
def test_what_cannot_be_done_is_refused_before_training(run, cache, grid, message):
    with pytest.raises(KovecError, match=message):
        run(evalsets=["pairs.csv"], **grid)
    assert not list(cache.glob("vectors/*"))


def test_too_few_words_are_refused():
    with pytest.raises(KovecError, match="would leave nothing of 3 words"):
        post_process(Embedding(WORDS[:3], VECTORS[:3]), remove_top=2)
