"""Functions, gensim's vectors and DataFrames in place of files."""

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from scipy import sparse

import kovec
from kovec import KovecError


@pytest.fixture
def keyed(cases):
    return KeyedVectors.load_word2vec_format(str(cases / "plain.vec"))


@pytest.fixture
def pairs(cases):
    return pd.read_csv(cases / "pairs.csv", names=["word1", "word2", "score"])


def test_every_kind_of_model_and_set_gives_the_files_score(cases, keyed, pairs):
    expected = kovec.score(cases / "plain.vec", cases / "pairs.csv")[["value", "low", "covered"]]
    functions = [
        lambda texts: keyed[texts],
        lambda texts: keyed[texts].tolist(),
        lambda texts: sparse.csr_array(keyed[texts]),
    ]
    unnamed = pairs.set_axis(range(pairs.shape[1]), axis=1)
    for model in (keyed, kovec.load(keyed), *functions):
        for evalset in (pairs, [unnamed], {"data": pairs, "name": "mine"}):
            scores = kovec.score(model, evalset)
            assert scores[expected.columns].to_numpy() == pytest.approx(expected.to_numpy())


def test_a_function_gets_a_blank_with_the_reason_on_analogies(keyed, pairs):
    scores = kovec.score(lambda texts: keyed[texts], [pairs, "analogy-ko"])
    blank = scores[scores.evalset == "analogy-ko"]
    assert blank.value.isna().all()
    assert blank.note.str.contains("needs a vocabulary").all()
    assert scores[scores.evalset == "table"].value.notna().all()


def test_a_function_is_compared_with_word_vectors(keyed, pairs):
    found = kovec.compare_vectors(keyed, lambda texts: keyed[texts], [pairs, "analogy-ko"])
    differences = found.differences.set_index("evalset")
    assert differences.difference["table"].tolist() == pytest.approx([0, 0], abs=1e-6)
    blank = differences.loc[["analogy-ko"]]
    assert blank.difference.isna().all()
    assert blank.note.str.contains("needs a vocabulary").all()


def test_a_function_learns_a_task_from_a_dataframe():
    texts = [f"{word} {number}" for word in ("좋다", "싫다") for number in range(50)]
    task = pd.DataFrame({"text": texts, "label": [text[0] for text in texts]})
    scores = kovec.score(lambda texts: [["좋" in text, 1] for text in texts], task)
    assert scores.set_index("metric").value["accuracy"] == 1


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda texts: np.ones((1, 3)), "a row for each text"),
        (lambda texts: np.ones(len(texts)), "a row for each text"),
        (lambda texts: None, "a row for each text"),
        (lambda texts: texts, "rows of numbers"),
        (lambda texts: np.full((len(texts), 2), np.nan), "NaN"),
    ],
)
def test_a_function_that_gives_no_rows_is_an_error(pairs, function, message):
    with pytest.raises(KovecError, match=message):
        kovec.score(function, pairs)


def test_a_function_has_neighbours_only_among_candidates_and_no_lookup(keyed, pairs, tmp_path):
    word, *others = keyed.index_to_key[:4]
    (tmp_path / "words.txt").write_text("\n".join(others), "utf-8")
    found = kovec.neighbors(lambda texts: keyed[texts], word, candidates=tmp_path / "words.txt")
    assert list(found.word) == sorted(others, key=lambda other: keyed.distance(word, other))
    with pytest.raises(KovecError, match="for word vectors"):
        kovec.score(np.ones_like, pairs, lookup="exact")
