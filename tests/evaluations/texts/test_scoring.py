import json

import bm25s
import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer

import kovec
from kovec.analysis.scores import score_rows
from kovec.cli.vectors import score
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import FunctionEncoder
from kovec.encoders.embedding import Embedding
from kovec.encoders.pooling import hashed_vectors
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.evaluations.base import Scoring
from kovec.evaluations.loading import load_set
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.texts import ranks
from kovec.evaluations.texts.retrieval import Retrieval
from tests.evaluations.texts.made_up import (
    PAIRS,
    QUESTIONS,
    by_letters,
    looking_up,
    values,
    write_beir,
    write_lines,
)

SPACED = CorpusSettings(tokenizer="pretokenized")
TREC_NAMES = {"ndcg_at_10": "ndcg_cut_10", "mrr": "recip_rank"} | {
    f"recall_at_{top}": f"recall_{top}" for top in (1, 10, 100)
}


def pair_table(pairs=PAIRS):
    return pd.DataFrame(pairs, columns=["sentence1", "sentence2", "score"])


def by_trec(qrels, run):
    each = pytrec_eval.RelevanceEvaluator(qrels, set(TREC_NAMES.values())).evaluate(run).values()
    return {ours: np.mean([one[theirs] for one in each]) for ours, theirs in TREC_NAMES.items()}


def test_pairs_agree_with_scipy_and_an_empty_vector_has_the_cosine_zero():
    draw = np.random.default_rng(0)
    vectors = {text: draw.normal(size=6) for pair in PAIRS for text in pair[:2]}
    cosines = np.array(
        [
            vectors[a] @ vectors[b] / np.linalg.norm(vectors[a]) / np.linalg.norm(vectors[b])
            for a, b, _ in PAIRS
        ]
    )
    vectors[PAIRS[0][0]], cosines[:2] = np.zeros(6), 0
    frame = kovec.score(looking_up(vectors), pair_table(), floors=False)
    ratings = pair_table().score
    expected = {"spearman": stats.spearmanr, "pearson": stats.pearsonr}
    assert values(frame) == pytest.approx({n: f(cosines, ratings)[0] for n, f in expected.items()})
    assert (frame.covered[0], frame["items"][0]) == (18, 20)
    assert "2 of 20 pairs" in frame.note[0]


@pytest.mark.parametrize("block", [7, 1000])
def test_graded_retrieval_agrees_with_trec_eval_in_any_blocks(tmp_path, monkeypatch, block):
    monkeypatch.setattr(ranks, "PASSAGES_AT_ONCE", block)
    monkeypatch.setattr(ranks, "_SCORES_AT_ONCE", 11 * min(block, 150))
    draw = np.random.default_rng(1)
    passages, queries = (
        {f"{k}{n}": f"{k}{n}" for n in range(c)} for k, c in (("d", 150), ("q", 20))
    )
    vectors = {name: draw.normal(size=4) for name in passages | queries}
    vectors = {name: row / np.linalg.norm(row) for name, row in vectors.items()}
    qrels = {
        query: {f"d{at}": int(draw.integers(4)) for at in draw.integers(150, size=n)} | {"d3": 1}
        for n, query in enumerate(queries)
    }
    run = {q: {p: float(vectors[q] @ vectors[p]) for p in passages} for q in queries}
    sizes = []

    def model(texts):
        sizes.append(len(texts))
        return looking_up(vectors)(texts)

    frame = kovec.score(model, write_beir(tmp_path / "b", passages, queries, qrels), floors=False)
    assert values(frame) == pytest.approx(by_trec(qrels, run), abs=1e-6)
    assert max(sizes[1:]) <= block
    assert sum(sizes) == 170


@pytest.mark.parametrize("size", [1, 769])
def test_a_constant_model_puts_the_right_passage_last(size):
    table = pd.DataFrame([(f"q{n}", f"p{n}") for n in range(30)], columns=["query", "passage"])
    frame = kovec.score(lambda texts: np.full((len(texts), size), 0.3), table, floors=False)
    assert (values(frame)["ndcg_at_10"], values(frame)["mrr"]) == pytest.approx((0, 1 / 30))


def test_of_tied_passages_the_less_relevant_comes_first(tmp_path):
    folder = write_beir(
        tmp_path / "b", dict.fromkeys("abc", "가"), {"q": "가"}, {"q": {"a": 3, "b": 1}}
    )
    frame = kovec.score(by_letters, folder, floors=False)
    expected = (1 / np.log2(3) + 3 / 2) / (3 + 1 / np.log2(3))
    assert values(frame)["ndcg_at_10"] == pytest.approx(expected)


def test_a_query_with_an_empty_vector_is_a_counted_miss():
    vectors = {text: np.eye(10)[n] for n, pair in enumerate(QUESTIONS) for text in pair}
    vectors[QUESTIONS[0][0]] = np.zeros(10)
    table = pd.DataFrame(QUESTIONS, columns=["query", "passage"])
    frame = kovec.score(looking_up(vectors), table, floors=False)
    assert list(frame.value) == pytest.approx([0.9] * 5)
    assert "1 of 10 queries" in frame.note[0]


def test_queries_and_passages_get_their_own_prompts():
    class Prompted(FunctionEncoder):
        def encode_queries(self, texts):
            return self.encode([dict(QUESTIONS)[text] for text in texts])

        def notes_on(self, texts):
            return [f"{len(texts)} texts"]

    table = pd.DataFrame(QUESTIONS, columns=["query", "passage"])
    vectors = {passage: np.eye(10)[n] for n, (_, passage) in enumerate(QUESTIONS)}
    frame = kovec.score(Prompted(looking_up(vectors)), table, floors=False)
    assert (frame.value[0], frame.note[0]) == (1, "20 texts")


def spaced_collection(tmp_path):
    draw = np.random.default_rng(2)
    shares = 1 / np.arange(1, 201) / (1 / np.arange(1, 201)).sum()
    passages = [[f"w{n}" for n in draw.choice(200, 20 + at, p=shares)] for at in range(60)]
    queries = [[*draw.choice(one, 3), f"w{draw.integers(50)}"] for one in passages]
    rows = [(" ".join(q), " ".join(p)) for q, p in zip(queries, passages, strict=True)]
    path = write_lines(tmp_path / "search.tsv", [("query", "passage"), *rows])
    return load_set(str(path)), queries, passages, shares


def test_the_floors_agree_with_bm25s_and_scikit_learn(tmp_path, monkeypatch):
    monkeypatch.setattr(ranks, "PASSAGES_AT_ONCE", 25)
    evaluation, queries, passages, _ = spaced_collection(tmp_path)
    retriever = bm25s.BM25()
    retriever.index(passages, show_progress=False)
    tfidf = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit(passages)
    matches = {
        "bm25": np.array(list(map(retriever.get_scores, queries))),
        "tf-idf": (tfidf.transform(queries) @ tfidf.transform(passages).T).toarray(),
    }
    for name, scores in matches.items():
        outcome = evaluation.score_baseline({"model": name}, SPACED, Scoring())
        assert list(outcome["rank"]) == list((scores >= scores.diagonal()[:, None]).sum(axis=1))


@pytest.mark.parametrize("name", ["bm25", "tf-idf"])
def test_a_passage_that_shares_no_word_is_no_hit(tmp_path, name):
    path = write_lines(tmp_path / "s.tsv", [("query", "passage"), ("a", "a b"), ("z", "c d")])
    outcome = load_set(str(path)).score_baseline({"model": name}, SPACED, Scoring())
    assert list(outcome["ndcg_at_10"]) == [1, 0]


@pytest.mark.parametrize("pooling", ["mean", "sum", "sif", "whitened"])
def test_the_random_floor_is_what_random_vectors_score_under_that_pooling(tmp_path, pooling):
    evaluation, _, _, shares = spaced_collection(tmp_path)
    words = [f"w{n}" for n in range(200)]
    embedding = Embedding(words, hashed_vectors(words, 300), None, (shares * 1e5).astype(int))
    model = StaticEncoder(embedding, SPACED, pooling=pooling)
    floor = evaluation.floors(model, Scoring())["random-pooled"]
    assert floor["mrr"].mean() == pytest.approx(evaluation.outcome(model)["mrr"].mean(), abs=0.04)


def test_texts_without_any_token_have_no_floor(tmp_path):
    path = write_lines(tmp_path / "s.tsv", [("sentence1", "sentence2", "score"), ("?", "!", 1)])
    outcome = load_set(str(path)).score_baseline({"model": "bm25"}, CorpusSettings(), Scoring())
    assert outcome.blank == "the texts have no tokens"


def test_the_command_keeps_one_row_for_each_metric(tmp_path, cases, capsys):
    path = write_lines(tmp_path / "pairs.tsv", PAIRS)
    score(cases / "plain.vec", sets=[str(path)], as_json=True, pooling="sif")
    rows = json.loads(capsys.readouterr().out)
    assert [row["metric"] for row in rows] == ["spearman", "pearson"]
    assert "texts have no known token" in rows[0]["note"]
    score(cases / "plain.vec", sets=[str(path)], pooling="sif")
    assert f"{rows[0]['floor_bm25']:.3f}" in capsys.readouterr().out.partition("Floors")[2]
    with pytest.raises(KovecError, match="pooling is no setting of this model"):
        kovec.score(by_letters, path, pooling="sif")


def test_floors_are_columns_of_the_models_own_rows(cases):
    frame = kovec.score(by_letters, [pair_table(), cases / "pairs.csv"]).set_index("evalset")
    floors = ["floor_tf_idf", "floor_bm25", "floor_random_pooled"]
    assert list(frame.metric) == ["spearman", "pearson", "pearson", "spearman"]
    assert (frame.loc["table", floors] > 0.5).all(axis=None)
    assert frame.loc["pairs.csv", floors].isna().all(axis=None)


def test_intervals_resample_articles():
    draw = np.random.default_rng(3)
    sizes = np.ceil(draw.lognormal(2.5, 0.9, 30)).astype(int)
    article = np.repeat(np.arange(30), sizes)
    evaluation = Retrieval(key="", items=len(article), clusters=article.tolist())
    held = []
    for _ in range(150):
        hits = draw.random(len(article)) < draw.beta(3, 2, 30)[article]
        outcome = Outcome.of(hits | True, **dict.fromkeys(Retrieval.metrics, hits))
        row = score_rows(evaluation, outcome)[0]
        held.append(row["low"] <= 0.6 <= row["high"])
    assert np.mean(held) >= 0.9


def test_a_study_has_floors_under_each_pooling_and_none_is_its_best(tmp_path, without_workers):
    text = write_lines(tmp_path / "text.txt", [pair[:1] for pair in PAIRS + QUESTIONS])
    sets = {"pairs": pair_table(), "search": pd.DataFrame(QUESTIONS, columns=["질문", "지문"])}
    study = {
        "corpus": {"sources": [str(text)]},
        "grid": [{"model": "cbow", "vector_size": 2, "min_count": 1, "pooling": ["mean", "sif"]}],
        "evalsets": [{"data": table, "name": name} for name, table in sets.items()],
    }
    scores = kovec.run(study, tmp_path / "out")
    floors = scores[scores.baseline & scores.metric.isin(["spearman", "ndcg_at_10"])]
    assert sorted(floors.model) == ["bm25"] * 2 + ["random-pooled"] * 4 + ["tf-idf"] * 2
    best = kovec.load(tmp_path / "out")
    alone = kovec.score(best, sets["search"]).iloc[0]
    same = floors[(floors.evalset == "search") & (floors.pooling == best.pooling)]
    assert alone.floor_random_pooled == pytest.approx(same.value.item())
    assert alone.value < alone.floor_bm25
    items = kovec.items(tmp_path / "out")
    assert f"{PAIRS[0][0]} | {PAIRS[0][1]}" in set(items.words)
