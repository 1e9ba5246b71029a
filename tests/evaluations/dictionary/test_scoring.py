from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from kovec.analysis.scores import score_rows, section_rows
from kovec.encoders.base import FunctionEncoder
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.encoders.subwords import NgramScheme, Subwords
from kovec.evaluations.dictionary.entries import Entry, without_headword
from kovec.evaluations.dictionary.sets import Categories, Definitions, Synonyms, _scaling_note
from kovec.evaluations.outcome import Outcome
from tests.evaluations.dictionary.invented import (
    ENTRIES,
    GLOSSES,
    KINDS,
    VECTORS,
    WORDS,
    encoder_of,
    headline,
    knowing,
)

SETS = {kind: kind.of_entries(ENTRIES, quotable=True) for kind in KINDS}
ENTRY = {entry.word: entry for entry in ENTRIES}
VECTOR = dict(zip(WORDS + GLOSSES, VECTORS.astype(float), strict=True))
each_kind = pytest.mark.parametrize("kind", KINDS)


def nearest_first(query, words):
    return sorted(words, key=lambda word: -query @ VECTOR[word] / np.linalg.norm(VECTOR[word]))


def plain_score(kind, words, known):
    """The manual's rules, one question at a time."""
    word, answer = words[0], words[1] if kind is Synonyms else words[0]
    if word not in known or answer not in known:
        return 0
    if kind is Categories:
        reach = 10 * (len(known) - 1) / (len(WORDS) - 1)
        nearest = nearest_first(VECTOR[word], known - {word})
        hits = [bool({*ENTRY[word].categories} & {*ENTRY[one].categories}) for one in nearest]
        return (sum(hits[: int(reach)]) + reach % 1 * hits[int(reach)]) / reach
    query = VECTOR[word] if kind is Synonyms else sum(map(VECTOR.get, words[1].split()))
    rivals = set(WORDS) - {word, *ENTRY[word].synonyms * (kind is Synonyms)}
    ahead = nearest_first(query, rivals & known | {answer}).index(answer)
    return 1 / (1 + ahead * len(rivals) / len(rivals & known))


@each_kind
@pytest.mark.parametrize("share", [1, 0.73])
def test_agrees_with_plain_numpy(kind, share, monkeypatch):
    monkeypatch.setattr("kovec.evaluations.likeness._BLOCK_FLOATS", 5000)
    kept = np.random.default_rng(4).random(len(WORDS)) < share
    evaluation, known = SETS[kind], set(np.array(WORDS)[kept].tolist())
    outcome = evaluation.outcome(knowing(kept))
    expected = np.array([plain_score(kind, words, known) for words in evaluation.words])
    assert outcome["score"] == pytest.approx(expected, abs=1e-6)
    assert 0.2 < expected.mean() < 0.9
    values = {row["metric"]: row["value"] for row in score_rows(evaluation, outcome)}
    assert values[evaluation.headline] == pytest.approx(expected.mean())
    covered = expected[outcome.covered].mean()
    assert values[f"{evaluation.headline}_covered"] == pytest.approx(covered)
    assert values["candidate_coverage"] == kept.mean()


def test_the_antonym_rate_agrees_with_plain_numpy():
    antonyms = [(one.word, other) for one in ENTRIES for other in one.antonyms]
    outranks = [
        nearest_first(VECTOR[word], [antonym, synonym])[0] == antonym
        for word, antonym in antonyms + [pair[::-1] for pair in antonyms]
        for synonym in ENTRY[word].synonyms
    ]
    assert 0 < np.mean(outranks) == SETS[Synonyms].outcome(encoder_of()).figures["antonym_rate"]


@each_kind
def test_dropping_words_at_random_never_raises_the_expected_score(kind):
    draw = np.random.default_rng(2).random
    means = [
        np.mean([headline(SETS[kind], knowing(draw(len(WORDS)) < share)) for _ in range(8)])
        for share in (1, 0.9, 0.6, 0.3, 0.1)
    ]
    assert means == sorted(means, reverse=True)


def ranks_of(evaluation, encoder):
    return evaluation.item_columns(evaluation.outcome(encoder))["rank"]


def test_dropping_the_words_that_are_never_asked_gains_nothing():
    kept = np.arange(len(WORDS)) < 120
    outcome = SETS[Synonyms].outcome(knowing(kept))
    assert outcome.covered.all()
    ranks = ranks_of(SETS[Synonyms], knowing(kept))
    assert ranks.min() == 1
    assert np.mean(1 / ranks) > headline(SETS[Synonyms], encoder_of())
    assert outcome["score"] == pytest.approx(0.5 / ranks, rel=0.02)
    assert "scaled by 0.500" in outcome.note
    assert not _scaling_note(outcome, 0.9999)


@each_kind
def test_a_tie_is_never_a_win(kind):
    lengths = np.random.default_rng(0).uniform(0.5, 2, (len(VECTORS), 1))
    outcome = SETS[kind].outcome(encoder_of(np.float32(lengths * VECTORS[0])))
    last = {Synonyms: 1 / 238, Categories: 0, Definitions: 1 / 240}[kind]
    assert outcome["score"] == pytest.approx(last)


@each_kind
def test_vectors_of_zeros_get_a_reason_and_no_figure(kind):
    row = score_rows(SETS[kind], SETS[kind].outcome(encoder_of(VECTORS * 0)))[0]
    assert row["value"] is None
    assert row["note"].startswith("only 0 of")


def test_a_respelled_word_ties_with_its_homograph():
    entries = [Entry("잡수다", ["먹다"]), Entry("먹"), Entry("바다")]
    vectors = Embedding(["잡수", "먹", "바다"], np.float32([[1, 0], [1, 0.1], [0, 1]]))
    surface = replace(encoder_of().tokenizing, tokenizer="mecab-ko", tokens="surface")
    evaluation = Synonyms.of_entries(entries)
    ranks = ranks_of(evaluation, StaticEncoder(vectors, surface))
    assert dict(zip(evaluation.words, ranks, strict=True))["잡수다", "먹다"] == 2


def test_composed_words_are_answers_and_rivals_alike():
    scheme = NgramScheme("syllable", 2, 3, 50)
    ngrams = Subwords.trained_by(WORDS, scheme, VECTORS[:50])
    partial = StaticEncoder(Embedding(WORDS[::2], VECTORS[:240:2], ngrams), encoder_of().tokenizing)
    whole = [ngrams.compose(word) if at % 2 else VECTORS[at] for at, word in enumerate(WORDS)]
    outcome = SETS[Synonyms].outcome(partial)
    assert "composed words: 120 of 240" in outcome.note
    assert outcome["score"] == pytest.approx(
        SETS[Synonyms].outcome(encoder_of(np.float32(whole), WORDS))["score"]
    )


@each_kind
def test_a_function_scores_as_its_vectors_do(kind):
    function = FunctionEncoder(lambda texts: [sum(map(VECTOR.get, t.split())) for t in texts])
    assert headline(SETS[kind], function) == pytest.approx(headline(SETS[kind], encoder_of()))


@each_kind
def test_sparse_vectors_score_as_dense_ones_do(kind):
    # For texts they are projected at random, which moves the cosines a little.
    expected = pytest.approx(headline(SETS[kind], encoder_of()), abs=0.03 * (kind is Definitions))
    assert headline(SETS[kind], encoder_of(sparse.csr_array(VECTORS))) == expected


def test_words_with_one_definition_are_no_rivals():
    entries = [Entry(word, definition=text) for word, text in zip("abc", "xxy", strict=True)]
    vectors = np.float32([[1, 0], [1, 0.1], [0, 1], [1, 0], [0, 1]])
    ranks = ranks_of(Definitions.of_entries(entries), encoder_of(vectors, list("abcxy")))
    assert ranks.tolist() == [1, 1, 1]


def test_a_word_is_on_one_side_in_all_three_sets_and_both_have_the_same_candidates():
    sides = {}
    for dev in (True, False):
        parts = [kind.of_entries(ENTRIES, dev) for kind in KINDS]
        assert [part.candidates for part in parts] == [WORDS] * 3
        sides[dev] = {word for part in parts for item in part.words for word in item} & {*WORDS}
    assert sorted([*sides[True], *sides[False]]) == WORDS
    assert 0.1 < len(sides[True]) / len(WORDS) < 0.3


def test_sections_overlap():
    entries = [
        Entry("가게", ["상점"], part_of_speech="nouns", band="beginner"),
        Entry("상점", ["상회"], part_of_speech="nouns", band="advanced"),
        Entry("상점", part_of_speech="nouns", band="intermediate"),
        Entry("상회", part_of_speech="nouns", band="ungraded"),
        Entry("먹다", ["들다"], part_of_speech="verbs", band="beginner"),
        Entry("들다", part_of_speech="verbs", band="beginner"),
    ]
    evaluation = Synonyms.of_entries(entries)
    rows = section_rows(evaluation, Outcome.of([True] * 6, score=np.ones(6)))
    assert [(row["section"], row["items"]) for row in rows] == [
        ("no shared syllable", 4),
        ("shared syllable", 2),
        ("nouns", 4),
        ("verbs", 2),
        ("beginner", 2),
        ("intermediate", 2),
        ("ungraded", 2),
    ]
    assert evaluation.scope("mrr_no_shared_syllable").sum() == 4


def test_a_chain_of_synonyms_is_not_one_cluster():
    chain = [Entry(WORDS[at], [WORDS[at + 1]]) for at in range(200)]
    assert len(set(Synonyms.of_entries(chain).clusters)) > 190
    assert len(set(SETS[Synonyms].clusters)) == 40


@pytest.mark.parametrize(("groups", "typical_rank"), [(40, 3), (40, 100), (80, 30)])
def test_intervals_cover_the_truth_where_a_groups_questions_go_together(groups, typical_rank):
    threes = [Entry(WORDS[at], WORDS[at - at % 3 : at]) for at in range(3 * groups)]
    evaluation, normal = Synonyms.of_entries(threes), np.random.default_rng(3).standard_normal

    def scores(shared, own):
        return 1 / np.ceil(typical_rank * np.exp(2.5 * shared + own))

    truth, metric, inside = scores(*normal((2, 10**6))).mean(), evaluation.metrics["mrr"], []
    for _ in range(400):
        drawn = scores(normal(groups)[evaluation.clusters], normal(evaluation.items))
        outcome = Outcome.of(drawn > 0, score=drawn)
        low, high = metric.interval(evaluation.measure(outcome, "mrr", outcome.covered))
        inside.append(low <= truth <= high)
    assert 0.93 <= np.mean(inside) < 0.995


@pytest.mark.parametrize(
    ("word", "definition", "asked"),
    [
        ("사과", "사과나무에 열리는 것. 사과는 둥글다.", "열리는 것. 둥글다."),
        ("배", "물에 뜨는 배를 이르거나 배우를 태우는 것.", "물에 뜨는 이르거나 배우를 태우는 것."),
        ("공부하다", "공부한 것을 다시 공부해서 익히다.", "것을 다시 익히다."),
        ("아름답다", "보기에 아름다운 데가 있다.", "보기에 데가 있다."),
        ("가다", "가게에 갔다가 집으로 간다.", "가게에 집으로"),
        ("모르다", "아무것도 몰라서 답하지 못하다.", "아무것도 답하지 못하다."),
        ("Cat", "A cat, in one category.", "A in one category."),
        ("인공 지능", "인공 지능은 생각하는 기계.", "생각하는 기계."),
    ],
)
def test_a_headword_leaves_its_own_definition(word, definition, asked):
    assert without_headword(definition, word) == asked
