import numpy as np
import pytest

import kovec
from kovec.encoders.embedding import Embedding
from kovec.errors import KovecError

# 왕비 lies nearer to the answer than 여왕, which lies nearer than 사과.
VECTORS = {
    "왕비": [0, 1, 1],
    "남자": [1, 0, 0],
    "여자": [0, 1, 0],
    "왕": [1, 0, 1],
    "여왕": [0.3, 1, 1],
    "사과": [1, 0.1, 0],
}
STATIC = Embedding(list(VECTORS), np.array(list(VECTORS.values()), np.float32))


def function(texts):
    return [VECTORS.get(text, [0, 0, 0]) for text in texts]


@pytest.fixture
def questions(tmp_path):
    (path := tmp_path / "royal.txt").write_text(": royal\n남자 여자 왕 여왕\n", "utf-8")
    return path


def first_row(model, entry):
    return kovec.score(model, entry).iloc[0]


@pytest.mark.parametrize("model", [STATIC, function])
@pytest.mark.parametrize(
    ("words", "accuracy"), [("사과", 1), ("사과\t9\n왕비\t3\n", 0), (",1,사과\n,2,왕비\n", 0)]
)
def test_every_model_searches_among_the_stated_words(questions, model, words, accuracy):
    (listed := questions.with_name("words.txt")).write_text(words, "utf-8")
    row = first_row(model, {"path": questions, "candidates": listed})
    assert (row["evalset"], row["value"]) == ("royal.txt among words.txt", accuracy)
    assert "searched among" in row["note"]


def test_without_a_list_no_model_is_given_fewer_rivals(questions):
    assert first_row(STATIC, questions)["value"] == 0
    assert first_row(STATIC, f"{questions}:own")["value"] == 1
    blank = first_row(function, questions)
    assert np.isnan(blank["value"])
    assert "State the candidates" in blank["note"]


def test_candidates_that_a_model_lacks_are_counted(questions):
    (listed := questions.with_name("words.txt")).write_text("사과\n배\n감\n", "utf-8")
    assert (
        "lacks 2 of the 7" in first_row(STATIC, {"path": questions, "candidates": listed})["note"]
    )


def test_a_list_is_only_for_analogies_and_must_exist():
    with pytest.raises(KovecError, match="candidates is not a key for a set of rated pairs"):
        kovec.score(STATIC, {"path": "wordsim-ko", "candidates": "own"})
    with pytest.raises(KovecError, match="did you mean krdict"):
        kovec.score(STATIC, {"path": "analogy-ko", "candidates": "krdic"})
