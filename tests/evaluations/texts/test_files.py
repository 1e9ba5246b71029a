import gzip
import json

import pytest

from kovec.corpus.settings import CorpusSettings
from kovec.errors import KovecError
from kovec.evaluations.base import Scoring
from kovec.evaluations.loading import load_set
from kovec.evaluations.source import listed_sets
from kovec.evaluations.texts import pair_files
from kovec.store.folder import OutputFolder
from tests.evaluations.texts.made_up import (
    PAIRS,
    QUESTIONS,
    THINGS,
    write_beir,
    write_lines,
    write_records,
)

ODD_PAIRS = [("#주말 나들이를 갔다.", '"좋다"고 그가 말했다.', 1.5), *PAIRS]
WORD_PAIRS = [(first, THINGS[n - 1], n) for n, first in enumerate(THINGS)]


def read(path):
    return load_set(str(path))


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ((), (0, 1, 2)),
        ((), (2, 0, 1)),
        (("sentence1", "sentence2", "score"), (0, 1, 2)),
        (("label", "text_a", "text_b"), (2, 0, 1)),
        (("문장 1", "문장 2", "유사도"), (0, 1, 2)),
        (("원문", "바꾼 글", "평균"), (0, 1, 2)),
    ],
)
def test_sentence_pairs_are_read_however_they_are_laid_out(tmp_path, header, order):
    rows = [[pair[at] for at in order] for pair in ODD_PAIRS]
    evaluation = read(write_lines(tmp_path / "pairs.tsv", [["# 설명"], header, *rows]))
    assert evaluation.item_noun == "rated sentence pairs"
    assert evaluation.words == [pair[:2] for pair in ODD_PAIRS]
    assert evaluation.ratings == [pair[2] for pair in ODD_PAIRS]


def test_sentence_pairs_in_klues_json(tmp_path):
    records = [
        {"sentence1": a, "sentence2": b, "labels": {"label": rating, "binary-label": 1}}
        for a, b, rating in PAIRS
    ]
    assert read(write_records(tmp_path / "p.jsonl", records)).ratings == [p[2] for p in PAIRS]


@pytest.mark.parametrize(
    ("rows", "noun"),
    [
        (WORD_PAIRS, "rated pairs"),
        ([("text1", "text2", "score"), *WORD_PAIRS], "rated pairs"),
        ([(f"큰 {a}나무", f"작은 {b} 그림", n) for a, b, n in WORD_PAIRS], "rated pairs"),
        ([(*pair, "뜻이 조금 다르다.", "다시 볼 것 같다.") for pair in WORD_PAIRS], "rated pairs"),
        ([("word1", "word2", "score"), *PAIRS], "rated pairs"),
        ([("sentence1", "sentence2", "score"), *WORD_PAIRS], "rated sentence pairs"),
        ([(f"{a} 좋아요", f"{b} 없다", n) for a, b, n in WORD_PAIRS], "rated sentence pairs"),
        ([("질문", "답변"), *QUESTIONS], "queries"),
        (
            [
                ("question", "text", "label"),
                *((f"왜 {n} 인가", f"글 {n} 이다", n % 2) for n in range(99)),
            ],
            "labelled test texts",
        ),
    ],
)
def test_kinds_are_told_apart(tmp_path, rows, noun):
    assert read(write_lines(tmp_path / "set.tsv", rows)).item_noun == noun


def test_a_kind_can_be_named_after_the_path(tmp_path):
    path = write_lines(tmp_path / "set.tsv", WORD_PAIRS)
    assert read(f"{path}:sentences").item_noun == "rated sentence pairs"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*PAIRS, ("비가 많이 온다.", "", 1)], "line 21: expected two sentences and a rating"),
        ([*PAIRS, (*PAIRS[0][:2], "높음")], "line 21: expected two sentences and a rating"),
        ([("sentence1", "sentence2"), *QUESTIONS], "two sentences and one rating"),
        ([("sentence1", "sentence2", "score"), *((*q, "") for q in QUESTIONS)], "score is empty"),
        ([("query", "passage"), *QUESTIONS, ("무엇?", "")], "line 12: the passage is missing"),
        ([("query", "passage", "score"), ("", "글", 1)], "line 2: the query is missing"),
        ([("query", "passage", "score"), ("왜", "글", "")], "line 2: the relevance must be"),
        ([("query", "passage", "score"), ("왜", "글", 1), ("왜", "글", 0)], "another relevance"),
        ([("query", "passage"), QUESTIONS[0]], "at least 2 passages"),
        ([("query", "doc"), ("왜", 1), ("언제", 2)], "not their ids"),
        ([("query", "passage", "context"), ("왜", "가", "나")], "may each hold the passage"),
        (
            [("query", "passage", "맞음"), *((*q, n % 2) for n, q in enumerate(QUESTIONS))],
            "맞음 may say which passages are relevant",
        ),
    ],
)
def test_a_damaged_table_names_its_fault(tmp_path, rows, message):
    with pytest.raises(KovecError, match=message):
        read(write_lines(tmp_path / "set.tsv", rows))


def test_too_many_pairs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pair_files, "MOST_PAIRS", 5)
    with pytest.raises(KovecError, match="the most is 5 pairs"):
        read(write_lines(tmp_path / "set.tsv", PAIRS))


@pytest.fixture
def beir(tmp_path):
    passages = {1: "사과 글", 2: "기차 글", 3: "바다 글", 4: "학교 글"}
    qrels = {1: {1: 2, 2: 1, 3: 0}, 2: {2: 1}, 3: {3: 0}}
    return write_beir(tmp_path / "b", passages, {1: "사과", 2: "기차", 3: "구름", 4: "시장"}, qrels)


def test_a_table_and_every_form_of_beirs_layout_are_one_set(tmp_path, beir, capsys):
    rows = [
        ("사과", "사과 글", 2),
        ("사과", "기차 글", 1),
        ("사과", "바다 글", 0),
        ("기차", "기차 글", 1),
    ]
    table = [("query", "passage", "relevance"), *rows, ("", "학교 글", "")]
    key = read(write_lines(tmp_path / "t.tsv", table)).key
    for path in (beir, beir / "corpus.jsonl", beir / "qrels/test.tsv"):
        assert read(path).key == key
    assert "1 of 3 queries have no relevant passage" in capsys.readouterr().err
    (beir / "qrels/test.tsv").unlink()
    write_lines(beir / "qrels/dev.txt", [(1, 0, 1, 2), (1, 0, 2, 1), (2, 0, 2, 1)], " ")
    (beir / "corpus.jsonl.gz").write_bytes(gzip.compress((beir / "corpus.jsonl").read_bytes()))
    (beir / "corpus.jsonl").unlink()
    assert read(beir).key == key


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("qrels/test.tsv", "2\t9\t1", "line 7: corpus.jsonl has no id '9'"),
        ("qrels/test.tsv", "9\t2\t1", "queries.jsonl has no id '9'"),
        ("qrels/test.tsv", "2\t1", "line 7: expected a query's id"),
        ("corpus.jsonl", '{"_id": "1", "text": "또"}', "line 5: an earlier line has the id"),
        ("corpus.jsonl", '{"_id": 5}', "line 5: expected an object"),
        ("queries.jsonl", '{"_id": 5, "te', "line 5: this is not valid JSON"),
    ],
)
def test_a_damaged_folder_names_its_fault(beir, file, line, message):
    with (beir / file).open("a", encoding="utf-8") as opened:
        opened.write(line + "\n")
    with pytest.raises(KovecError, match=message):
        read(beir)


def test_a_folder_is_only_ever_beirs(beir):
    with pytest.raises(KovecError, match="is a folder"):
        read(f"{beir}:similarity")
    with pytest.raises(KovecError, match=r"has no corpus\.jsonl"):
        read(beir.parent)


def test_lists_of_passages_in_json_and_articles(tmp_path):
    records = [
        {"query": "사과", "pos": ["가", "나"], "neg": ["다"], "title": "과일"},
        {"query": "배", "pos": ["라"], "neg": [], "title": "과일"},
        {"query": "기차", "pos": ["마"], "title": "탈것"},
    ]
    evaluation = read(write_records(tmp_path / "s.jsonl", records))
    assert evaluation.passages == list("가나라마다")
    assert (list(evaluation.judged.query), evaluation.clusters) == ([0, 0, 1, 2], [0, 0, 1])


def test_squads_layout(tmp_path):
    paragraphs = [{"context": text, "qas": [{"question": asked}]} for asked, text in QUESTIONS]
    paragraphs[0]["qas"].append({"question": "왜?", "is_impossible": True})
    articles = [{"paragraphs": paragraphs[:4]}, {"paragraphs": paragraphs[4:]}]
    (path := tmp_path / "squad.json").write_text(json.dumps({"data": articles}, indent=1))
    assert read(path).clusters == [0] * 4 + [1] * 6


def test_sets_count_the_items_that_they_share(tmp_path):
    swapped = [(second, first, rating) for first, second, rating in PAIRS[15:]]
    ours, theirs = (read(write_lines(tmp_path / "p.tsv", rows)) for rows in (PAIRS[:18], swapped))
    assert (ours.shared_items(theirs), ours.shared_items(ours)) == (3, 18)
    whole, dev, test = (load_set(f"wordsim-ko{part}") for part in ("", "-dev", "-test"))
    assert [dev.shared_items(other) for other in (whole, test, ours)] == [dev.items, 0, 0]


def test_the_named_sets(real_data, tmp_path):
    names = [name for name, one in listed_sets().items() if one.kind in ("sentences", "retrieval")]
    sets = {name: load_set(name) for name in names}
    out = OutputFolder(tmp_path / "out")
    for name, evaluation in sets.items():
        assert evaluation.items == listed_sets()[name].items
        out.write_evaluation(evaluation)
    assert not any("다" in path.read_text("utf-8") for path in out.path.glob("sets/*"))
    for name in ("korsts", "korquad"):
        assert sets[name].shared_items(sets[f"{name}-dev"]) == 0
    dev, test = sets["korquad-dev"], sets["korquad"]
    assert (dev.items + test.items, len(set(dev.clusters)), len(dev.passages)) == (5774, 28, 961)
    assert sorted(dev.passages) == sorted(test.passages)
    assert "Wikipedia" in dev.note
    bm25 = dev.score_baseline({"model": "bm25"}, CorpusSettings().for_texts(), Scoring())
    assert bm25["ndcg_at_10"].mean() == pytest.approx(0.95, abs=0.01)
