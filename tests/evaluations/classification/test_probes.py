from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import kovec
from kovec.analysis.scores import score_rows
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.encoders.tokenized import TokenizedTexts
from kovec.evaluations.base import Scoring
from kovec.evaluations.classification import Classification
from kovec.evaluations.classification.linear import BASELINES, bigram_log_probabilities
from kovec.evaluations.classification.splits import Task
from tests.evaluations.classification.toy import FILLERS, encode, reviews, task_of, write_task

TASK = task_of(reviews())[0]
AT_SPACES = CorpusSettings(tokenizer="pretokenized")
WORDS = [*FILLERS, "싫다", "좋다"]
TELLING = np.eye(len(WORDS), dtype=np.float32)


def accuracy(outcome, task=TASK):
    return np.mean(outcome["predicted"] == task.labels[task.test])


def probed(embedding, task=TASK, **use):
    encoder = StaticEncoder(embedding, AT_SPACES, "exact", **use)
    return Classification.of_task(task).outcome(encoder)


def score_baseline(name, task):
    return Classification.of_task(task).score_baseline({"model": name}, AT_SPACES, Scoring())


def test_the_probes_of_a_task_share_one_fit_of_each_baseline(monkeypatch):
    # No other test has these classes, so none meets the answers that are kept for them.
    first = replace(TASK, classes=["one", "other"])
    fitted, second = [], replace(first, labels=1 - first.labels)

    def answer_rightly(task, texts):
        fitted.append(task)
        return task.labels[task.test]

    monkeypatch.setitem(BASELINES, "tf-idf", answer_rightly)
    for probe, task in [("", first), ("", second), ("lstm", replace(first)), ("cnn", second)]:
        evaluation = Classification.of_task(task, probe)
        outcome = evaluation.score_baseline({"model": "tf-idf"}, AT_SPACES, Scoring())
        assert accuracy(outcome, task) == 1
    assert fitted == [first, second]


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("vectors", [TELLING, TELLING * 1e-4, sparse.csr_array(TELLING)])
def test_the_probe_reads_what_the_vectors_tell_apart(vectors):
    outcome = probed(Embedding(WORDS, vectors))
    assert accuracy(outcome) > 0.97
    assert outcome.figures["token_coverage"] == 1


def test_the_probe_cannot_read_what_the_vectors_confuse():
    assert accuracy(probed(Embedding(WORDS, TELLING[[*range(31), 30]]))) < 0.65


def test_the_mean_leaves_unknown_words_out_and_counts_them():
    outcome = probed(Embedding(["좋다"], np.ones((1, 3), np.float32)), pooling="mean")
    assert accuracy(outcome) == 1
    assert outcome.covered.sum() == 40
    assert outcome.figures["token_coverage"] == 40 / len(" ".join(TASK.texts[TASK.test]).split())


def test_the_test_labels_play_no_part():
    labels = TASK.labels.copy()
    labels[TASK.test] = 1 - labels[TASK.test]
    flipped = replace(TASK, labels=labels)
    noisy = Embedding(WORDS, np.random.default_rng(0).standard_normal((32, 6), np.float32))
    assert np.array_equal(probed(noisy, flipped)["predicted"], probed(noisy)["predicted"])
    for name in BASELINES:
        ours, theirs = (score_baseline(name, task)["predicted"] for task in (TASK, flipped))
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("name", BASELINES)
def test_only_the_language_models_see_word_order(name):
    by_word = accuracy(score_baseline(name, TASK))
    task = task_of(reviews(by_order=True))[0]
    by_order = accuracy(score_baseline(name, task), task)
    assert by_word == 0.5 if name == "majority" else by_word > 0.95
    assert by_order > 0.95 if name == "bigram-lm" else by_order < 0.65


def test_a_bigram_probability_worked_by_hand():
    texts = ["a b", "a", "b", "a b new"]
    task = Task(
        texts, np.int16([0, 0, 1, 0]), ["x", "y"], slice(0, 3), slice(3, 3), slice(3, 4), ""
    )
    # Class x has a twice, b once and the end twice: with one added, 3, 2 and 3 of 8.
    a_first = (2 - 0.75 + 0.75 * 1 * 3 / 8) / 2
    b_after_a = (1 - 0.75 + 0.75 * 2 * 2 / 8) / 2
    end_after_an_unknown_word = 3 / 8
    expected = 2 / 3 * a_first * b_after_a * end_after_an_unknown_word
    assert np.exp(bigram_log_probabilities(task, encode(texts))[0, 0]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("form", "tokens"),
    [("lemma", "TV -가 좋다 -다 !"), ("surface", "TV 가 좋 다 !"), ("content", "TV 좋다 !")],
)
def test_texts_take_the_vectors_token_form_once(form, tokens, monkeypatch):
    given = ["TV가 좋다!", ""]
    texts = TokenizedTexts.cached(given, CorpusSettings(tokens=form).for_texts())
    assert " ".join(texts.words[number] for number in texts.ids) == tokens
    assert np.diff(texts.offsets).tolist() == [len(tokens.split()), 0]
    monkeypatch.delattr(TokenizedTexts, "of")
    again = TokenizedTexts.cached(given, CorpusSettings(tokens=form, unit="paragraph").for_texts())
    assert again.words == texts.words


def test_vectors_that_know_none_of_the_words_get_no_figure():
    outcome = probed(Embedding(["english"], np.ones((1, 3), np.float32)))
    accuracy_row = score_rows(Classification.of_task(TASK), outcome)[0]
    assert accuracy_row["value"] is None
    assert accuracy_row["note"].startswith("only 0 of 80 items are covered")


def test_every_token_with_a_vector_is_kept_and_the_others_are_counted(cases):
    vectors, task = kovec.load_vectors(cases / "latin.vec"), cases / "latin-task.csv"
    assert kovec.score(vectors, task).value.tolist() == [1, 1, 1]
    without_latin = Embedding(vectors.index_to_key[:-2], vectors.vectors[:-2])
    assert kovec.score(without_latin.keyed(), task).value.tolist()[-1] == 0.75


def test_texts_that_are_the_vectors_tokens_already_are_not_analysed_again(tmp_path):
    path = write_task(tmp_path / "task.csv", reviews())
    scores = kovec.score(Embedding(WORDS, TELLING).keyed(), path)
    assert scores.value.tolist()[-1] == 1
    assert "split at spaces" in scores.note[0]
