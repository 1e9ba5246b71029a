"""How tokens become a text's vector."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy import sparse

import kovec
from kovec import KovecError
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Embedding, unit_rows
from kovec.encoders.pooling import Pooler, Pooling
from kovec.encoders.static import StaticEncoder
from kovec.encoders.subwords import NgramScheme, Subwords
from kovec.encoders.tokenized import TokenizedTexts
from kovec.evaluations.likeness import text_likeness
from kovec.evaluations.texts.floors import under

POOLINGS = get_args(Pooling)
AT_SPACES = CorpusSettings(tokenizer="pretokenized")
WORDS = [f"w{number}" for number in range(400)]
COUNTS = 40_000 // np.arange(1, 401)
RANDOM = np.random.default_rng(0)
# Off centre, and far wider along some axes than others, as trained vectors are.
VECTORS = (RANDOM.standard_normal((400, 24)) * np.geomspace(3, 0.2, 24) + 1).astype(np.float32)
TEXTS = [" ".join(RANDOM.choice([*WORDS, "1989", "?"], length)) for length in range(60)]


def encoder(pooling="whitened", vectors=VECTORS):
    embedding = Embedding(WORDS[: vectors.shape[0]], vectors, None, COUNTS[: vectors.shape[0]])
    return StaticEncoder(embedding, AT_SPACES, pooling=pooling)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def cosine(model, first, second):
    return float(np.dot(*unit(model.encode([first, second]))))


def test_each_pooling_follows_its_formula():
    shares = COUNTS / COUNTS.sum()
    weights = 3e-4 / (3e-4 + shares)
    mass, times = shares * weights / (shares @ weights), np.zeros(400)
    times[[0, 30, 399]] = 1, 4, 1
    direction = unit(mass @ VECTORS)
    centred = unit(VECTORS) - mass @ unit(VECTORS)
    values, axes = np.linalg.eigh(centred.T * mass @ centred)
    expected = {
        "mean": times @ VECTORS / 6,
        "sum": unit(np.sqrt(times) @ VECTORS),
        "sif": unit(times * weights @ (VECTORS - np.outer(VECTORS @ direction, direction))),
        "whitened": unit(np.sqrt(times) * weights @ unit(centred @ axes / values**0.5 @ axes.T)),
    }
    for pooling in POOLINGS:
        got = encoder(pooling).encode("w30 w0 w30 w399 w30 w30")
        assert got == pytest.approx(expected[pooling], abs=0.01), pooling


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize("vectors", [VECTORS, sparse.csr_array(VECTORS * (VECTORS > 1))])
def test_a_text_has_one_vector_however_it_is_reached(pooling, vectors, tmp_path, monkeypatch):
    model = encoder(pooling, vectors)
    together = model.encode(TEXTS)
    assert np.array_equal(together, model.text_vectors(TEXTS).vectors)
    assert np.array_equal(together, pickle.loads(pickle.dumps(model)).encode(TEXTS))
    singly = map(encoder(pooling, vectors).encode, reversed(TEXTS))
    assert np.array_equal(together[::-1], list(singly))

    model.save(tmp_path / "saved")
    monkeypatch.delattr(Pooler, "fit")
    monkeypatch.setattr("kovec.encoders.pooling._FLOATS_REMEMBERED", 2000)
    monkeypatch.setattr("kovec.encoders.tokenized._CHARACTERS_IN_A_BATCH", 2500)
    with ThreadPoolExecutor(3) as threads:
        for got in threads.map(kovec.load(tmp_path / "saved").encode, [TEXTS] * 3):
            assert np.array_equal(together, got)


def test_words_are_sorted_as_python_sorts_them_and_counted_in_that_order():
    letters, random = [*"aZé가힣😀\U0010fffd"], np.random.default_rng(1)
    words = ["".join(random.choice(letters, length)) for length in random.integers(1, 7, 300)]
    texts = [random.choice(words, length).tolist() for length in (0, 500, 1, 0, 40, 0)]
    tokenized = TokenizedTexts.of(list(map(" ".join, texts)), AT_SPACES).sorted()
    assert tokenized.words == sorted({word for text in texts for word in text})
    expected = [list(map(text.count, tokenized.words)) for text in texts]
    assert tokenized.counts.toarray().tolist() == expected
    assert tokenized.counts.has_canonical_format


def test_a_script_without_a_main_guard_encodes_on_all_cores(tmp_path):
    encoder().save(tmp_path / "saved")
    (tmp_path / "script.py").write_text(
        "import kovec, kovec.encoders.tokenized as tokenized\n"
        "print('started')\n"
        "model, texts = kovec.load('saved'), [f'w{n} w{n // 2}' for n in range(500)]\n"
        "alone = model.encode(texts)\n"
        "tokenized._CHARACTERS_IN_A_BATCH, tokenized.usable_cores = 500, lambda: 2\n"
        "print((model.encode(texts) == alone).all())\n"
    )
    ran = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert ran.stdout.split() == [b"started", b"True"], ran.stderr


@pytest.mark.parametrize("pooling", ["whitened", "sif", "sum"])
def test_numbers_and_unknown_names_help_to_match_and_punctuation_does_not(pooling):
    words = ["-에", "태어나다", "-었", "-다"]
    vectors = RANDOM.standard_normal((4, 200), np.float32)
    model = StaticEncoder(Embedding(words, vectors), CorpusSettings(), pooling=pooling)
    for name, same, other in [("1989", "１９８９", "1898"), ("CCTV", "cctv", "NASA")]:
        text = f"{name}에 태어났다"
        assert cosine(model, text, same) > 0.3 > cosine(model, text, other)
    assert cosine(model, "세종대왕", "세종대왕!") == pytest.approx(1)
    assert not model.encode(["", "?!", "..."]).any()
    assert "2 of 3 texts have no known token" in model.notes_on(["1989", "", "태어났다"])


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize(
    "vectors",
    [
        VECTORS[:1],
        VECTORS[:2],
        VECTORS[:25],
        VECTORS[:, :1],
        np.ones((50, 8), np.float32),
        np.tile(VECTORS[:, :3], 8),
        np.pad(VECTORS, ((0, 0), (0, 8))),
        np.vstack([VECTORS[:1], np.zeros_like(VECTORS[1:])]),
    ],
    ids=["one word", "two", "just enough", "a line", "alike", "rank 3", "padded", "zeros"],
)
def test_a_degenerate_vocabulary_still_gives_a_word_a_direction(pooling, vectors):
    assert encoder(pooling, vectors).encode("w0").any()


def test_whitening_keeps_the_likeness_of_a_few_words():
    vectors = RANDOM.standard_normal((12, 50), np.float32)
    vectors[1] = vectors[0] + vectors[1] / 5
    assert cosine(encoder(vectors=vectors), "w0", "w1") > 0.9


def test_whitening_does_not_blow_up_the_rounding_in_unused_dimensions():
    narrow = VECTORS[:, :4]
    turned = (narrow @ np.linalg.qr(RANDOM.standard_normal((24, 4)))[0].T).astype(np.float32)
    ours, theirs = (encoder(vectors=one).encode(WORDS[:50]) for one in (narrow, turned))
    assert ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=0.01)


def test_other_vectors_get_a_fit_of_their_own():
    model = encoder()
    model.encode("w1")
    other = replace(model, embedding=replace(model.embedding, vectors=VECTORS[::-1]))
    assert np.array_equal(other.encode(TEXTS), encoder(vectors=VECTORS[::-1]).encode(TEXTS))


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize("vectors", [VECTORS, sparse.csr_array(VECTORS)])
def test_headwords_lie_in_the_space_of_the_texts(pooling, vectors):
    likeness = text_likeness(encoder(pooling, vectors), ["w7", "unknown"], WORDS)
    assert likeness.known_queries.tolist() == [True, False]
    assert next(iter(likeness.rows(np.array([0]))))[7] == pytest.approx(1, abs=1e-5)


def test_the_projection_of_sparse_vectors_keeps_their_cosines():
    wide = sparse.random_array((20, 3000), density=0.3, dtype=np.float32, rng=0).tocsr()
    units, texts = unit_rows(wide)[0], unit(encoder("mean", wide).encode(WORDS[:20]))
    assert texts.shape == (20, 512)
    assert texts @ texts.T == pytest.approx((units @ units.T).toarray(), abs=0.15)


GRAMMAR = ["-다", "하다", "-의", "-었", "-에", "-을", "-는", "있다"]
NOUNS = [chr(0xAC00 + 11 * number) + "물건" for number in RANDOM.permutation(1000)]
BY_FREQUENCY = GRAMMAR + NOUNS


def shares_of(words):
    shares = Embedding(list(words), np.ones((len(words), 2), np.float32)).shares
    return dict(zip(words, shares, strict=True))


@pytest.mark.parametrize("words", [BY_FREQUENCY, [*map(str, RANDOM.permutation(99)), *NOUNS]])
def test_without_counts_a_words_rank_stands_in(words):
    shares = list(shares_of(words).values())
    assert (np.diff(shares) < 0).all()
    assert shares[499] / shares[999] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    "words", [sorted(BY_FREQUENCY), BY_FREQUENCY[::-1], RANDOM.permutation(BY_FREQUENCY).tolist()]
)
def test_out_of_frequency_order_only_the_commonest_words_are_ranked(words):
    shares = shares_of(words)
    (of_nouns,) = {shares[noun] for noun in NOUNS}
    assert min(shares[word] for word in GRAMMAR) > 100 * of_nouns


def test_a_score_says_when_counts_were_guessed():
    uncounted = StaticEncoder(Embedding(WORDS, VECTORS), AT_SPACES)
    assert "Zipf" in uncounted.notes_on(["w1"])[0]
    assert replace(uncounted, pooling="mean").notes_on(["w1"]) == encoder().notes_on(["w1"]) == []


def test_an_unknown_pooling_is_refused():
    with pytest.raises(KovecError, match="pooling: 'max' is none of whitened"):
        encoder().configured({"pooling": "max"})


@pytest.mark.parametrize("pooling", ["whitened", "sif", "sum"])
def test_a_composed_word_matches_itself_far_better_than_its_lookalikes(pooling):
    vectors = np.random.default_rng(1).standard_normal((400, 200)).astype(np.float32)
    # With one bucket, every unknown word is composed to the same vector.
    ngrams = Subwords(NgramScheme("syllable", 2, 3, 1), np.array([0]), vectors[:1])
    model = StaticEncoder(Embedding(WORDS, vectors, ngrams, COUNTS), AT_SPACES, pooling=pooling)
    names = unit(model.encode([f"w{number}" for number in range(1000, 1030)]))
    assert (names @ names.T)[np.triu_indices(30, 1)].mean() == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"poolng": "sif"}, "did you mean pooling"),
        ({"layer": 1}, "it has lookup, pooling"),
        ({"lookup": "typo"}, "none of exact"),
    ],
)
def test_a_mistyped_setting_of_use_is_refused(settings, message):
    with pytest.raises(KovecError, match=message):
        encoder().configured(settings)


def test_a_transformers_mean_does_not_lower_the_floor():
    own = under([{"model": "cbow", "lookup": "exact", "pooling": "mean", "vector_size": 8}])
    pretrained = under([{"model": "hf:bert", "pooling": "mean"}])
    assert (own[-1]["pooling"], pretrained[-1]["pooling"]) == ("mean", "whitened")
