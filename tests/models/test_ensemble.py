from dataclasses import replace

import numpy as np
import pytest

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.encoders.subwords import NgramScheme, Subwords
from kovec.errors import KovecError
from kovec.models.base import Given, Workspace
from kovec.models.ensemble import Ensemble
from tests.models.corpora import corpus_from_text

WORDS = [first + second for first in "가나라마바사" for second in "강산들물별"]


def member(words, size, seed, tokens="lemma"):
    vectors = np.random.default_rng(seed).standard_normal((len(words), size), np.float32) + 1
    return StaticEncoder(Embedding(list(words), vectors), CorpusSettings(tokens=tokens))


def joined(*members, weights=(1, 1), **settings):
    given = [Given(one, "it", weight) for one, weight in zip(members, weights, strict=True)]
    workspace = Workspace(inputs={"members": given})
    model = Ensemble(**settings)
    return model.configure(model.build(corpus_from_text("눈 비"), workspace))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def centred(encoder):
    units = unit(encoder.vocabulary.vectors)
    return unit(units - units.mean(axis=0))


def vector(encoder, word):
    found = encoder.look_up([[word]])
    return found.vectors(found.rows_of([[word]])[0])[0]


def test_a_cosine_is_the_weighted_mean_of_the_members(monkeypatch):
    monkeypatch.setattr("kovec.models.ensemble._WORDS_AT_ONCE", 7)
    first, second = member(WORDS, 6, 1), member(WORDS[::-1], 4, 2)
    rows = joined(first, second, weights=(3, 1)).vocabulary.vectors
    ours, theirs = centred(first), centred(second)[::-1]
    assert rows @ rows.T == pytest.approx((3 * ours @ ours.T + theirs @ theirs.T) / 4, abs=1e-5)


def test_a_reduction_keeps_the_first_principal_axes(monkeypatch):
    monkeypatch.setattr("kovec.models.ensemble._WORDS_AT_ONCE", 7)
    members = member(WORDS, 6, 1), member(WORDS, 4, 2)
    left, values, _ = np.linalg.svd(joined(*members).vocabulary.vectors, full_matrices=False)
    rows = joined(*members, vector_size=3).vocabulary.vectors
    assert np.abs(rows) == pytest.approx(np.abs(left[:, :3] * values[:3]), abs=1e-4)


def test_a_word_of_any_member_is_known_and_the_others_give_it_zeros():
    whole = joined(member(WORDS[:20], 6, 1), member(WORDS[15:], 4, 2))
    assert whole.vocabulary.words == WORDS
    assert list(vector(whole, WORDS[0]) != 0) == [True] * 6 + [False] * 4
    assert list(vector(whole, WORDS[-1]) != 0) == [False] * 6 + [True] * 4


@pytest.mark.parametrize(
    ("spellings", "form"),
    [(["먹", "는"], "surface"), (["먹/VV", "는/JX"], "lemma")],
    ids=["another token form", "tags"],
)
def test_a_member_finds_a_word_under_its_own_spelling(spellings, form):
    others = [word + "/NNG" * ("/" in spellings[0]) for word in WORDS[:9]]
    second = member([*spellings, *others], 4, 2, form)
    whole = joined(member(["먹다", "-는", *WORDS], 6, 1), second)
    rows = np.array([vector(whole, word)[6:] for word in ("먹다", "-는")])
    assert unit(rows) == pytest.approx(centred(second)[:2], abs=1e-5)


@pytest.mark.parametrize("size", [0, 29])
def test_an_unknown_word_is_composed_as_its_member_would(size):
    scheme = NgramScheme("syllable", 1, 3, 500)
    table = np.random.default_rng(3).standard_normal((500, 24), np.float32) + 0.5
    subwords = Subwords.trained_by(WORDS, scheme, table)
    rows = np.array(list(map(subwords.compose, WORDS)))
    composing = StaticEncoder(Embedding(WORDS, rows, subwords), CorpusSettings())
    whole = joined(member(WORDS, 6, 1), composing, vector_size=size)
    cosines = whole.vocabulary.vectors @ unit(vector(whole, "가강가"))
    own = unit(unit(subwords.compose("가강가")) - unit(rows).mean(axis=0))
    assert np.corrcoef(cosines, centred(composing) @ own)[0, 1] > 0.95
    assert not joined(member(WORDS, 6, 1), replace(composing, lookup="exact")).vocabulary.subwords


def test_members_without_a_common_word_are_refused():
    with pytest.raises(KovecError, match="no word in common"):
        joined(member(WORDS, 6, 1), member(["cat", "dog"], 4, 2))
