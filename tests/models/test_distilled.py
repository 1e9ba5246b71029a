from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import kovec
from kovec.encoders.embedding import row_products, unit_rows
from kovec.encoders.pretrained import PretrainedEncoder
from kovec.evaluations.held_out import held_out_texts
from kovec.models.distilled.fitting import fit_table
from kovec.models.distilled.sentences import pieces, without_copies
from tests import pretrained_models as tiny

PASSAGE = "바그너는 괴테의 파우스트를 처음 읽고 마음이 끌렸다. 그는 곡을 썼다."


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("그는 곡을 썼다.", False),
        ("그는  곡을썼다!", False),
        ("1839년에 바그너는 괴테의 《파우스트》를 처음 읽었다.", False),
        ("어제는 한 남자가 달린다 하고 적었다.", False),
        ("좋아요!", False),
        ("이 책이 정말 좋아요", True),
        ("괴테의 파우스트는 희곡이다.", True),
    ],
)
def test_copies_of_test_texts_are_left_out(sentence, is_kept):
    kept = without_copies(["눈이 온다.", sentence], [PASSAGE, "한 남자가 달린다.", "좋아요"])
    assert kept == ["눈이 온다.", *[sentence] * is_kept]


def test_the_named_sets_are_held_out_in_any_study(real_data):
    first_pair = (real_data / "sentences" / "sts-test.tsv").read_text("utf-8").splitlines()[1]
    assert first_pair.split("\t")[5] in held_out_texts([])


def test_pieces_keep_every_word():
    assert list(pieces("짧은 문장")) == ["짧은 문장"]
    assert " ".join(cut := list(pieces(PASSAGE * 3))) == PASSAGE * 3
    assert len(cut) == 3


def test_sentences_correct_what_the_teacher_says_of_words_alone():
    draw = np.random.default_rng(0)
    true, noise = draw.standard_normal((2, 60, 8), np.float32)
    true -= true.mean(axis=0)
    bags = sparse.csr_array((draw.random((4000, 60)) < 0.15).astype(np.float32))
    taught, unseen = bags[:3000], bags[3000:]
    table = fit_table(true + 2 * noise, np.ones(60, np.float32), taught, taught @ true)

    def agreement(rows):
        return row_products(unit_rows(unseen @ rows)[0], unit_rows(unseen @ true)[0]).mean()

    assert agreement(true + 2 * noise) < 0.6 < 0.9 < agreement(table)


@pytest.mark.usefixtures("without_workers")
def test_a_study_distils_without_its_test_sentences_and_keeps_the_mark(tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.evaluations.held_out._ALWAYS", ())
    words = ["눈", "비", "물", "왕", "여자", "남자", "한국", "서울", "일본", "도쿄", "학교", "밥"]
    draw = np.random.default_rng(0)
    texts = [" ".join(draw.choice(words, 6)) for _ in range(200)]
    pairs = pd.DataFrame({"sentence1": texts[:10], "sentence2": texts[10:20], "score": range(10)})
    teacher, asked, embed = tiny.static_model(tmp_path / "teacher"), set(), PretrainedEncoder.embed
    monkeypatch.setattr(
        PretrainedEncoder, "embed", lambda self, given: asked.update(given) or embed(self, given)
    )
    distilled = {"model": "distilled", "teacher": str(teacher)}
    grid = [distilled, {"model": "ensemble", "members": [distilled, "random"]}]
    scores = kovec.run({"corpus": texts, "grid": grid, "evalsets": [pairs]}, tmp_path / "out")
    assert asked.isdisjoint(texts[:20])
    assert len(asked.intersection(texts)) > 150
    for model in ("distilled", "ensemble"):
        run = tmp_path / "out" / "runs" / scores[scores["model"] == model]["run"].iloc[0]
        saved = kovec.load(kovec.load(run).save(tmp_path / model))
        assert saved.pretrained == kovec.load(teacher).pretrained


@pytest.mark.usefixtures("without_workers")
def test_the_training_time_includes_the_teachers_encodings_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.evaluations.held_out._ALWAYS", ())
    draw, words = np.random.default_rng(0), ["눈", "비", "물", "왕", "여자", "남자", "한국", "서울"]
    texts = [" ".join(draw.choice(words, 6)) for _ in range(100)]
    pairs = pd.DataFrame({"word1": words[:4], "word2": words[4:], "score": range(4)})
    grid = {
        "model": "distilled",
        "teacher": str(tiny.transformer(tmp_path / "teacher")),
        "min_count": 1,
    }
    study = {"corpus": texts, "evalsets": [pairs]}
    with monkeypatch.context() as slow:
        clock = SimpleNamespace(perf_counter=count(step=10_000).__next__)
        slow.setattr("kovec.encoders.cached.time", clock)
        kovec.run(study | {"grid": [grid]}, tmp_path / "first")
    again = kovec.run(study | {"grid": [grid | {"min_count": 2}]}, tmp_path / "again")
    assert again["train_seconds"].iloc[0] == pytest.approx(10_000, rel=0.05)
