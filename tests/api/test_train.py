import tomllib

import numpy as np
import pandas as pd
import pytest

import kovec
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.sources import find_sources
from kovec.study import recipe

TOPICS = [
    ["사과", "포도", "수박", "딸기", "참외", "자두"],
    ["버스", "기차", "택시", "트럭", "지하철", "자전거"],
]
VERBS = ["시장에서 사서 맛있게 먹었다", "타고 CCTV 아래 도로를 달렸다"]
DRAW = np.random.default_rng(0)
TEXTS = [f"{' '.join(DRAW.choice(TOPICS[n % 2], 3))} {VERBS[n % 2]}." for n in range(300)]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path, without_workers):
    monkeypatch.setattr("kovec.api.training._PUBLIC_SETS", ())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "내 글.txt").write_text("\n".join(TEXTS), "utf-8")


def study_in(folder):
    return tomllib.loads((folder / "study.toml").read_text("utf-8"))


def test_a_tiny_text_gives_a_model_a_card_and_a_study_that_repeats_it(
    tmp_path, capsys, without_workers, monkeypatch
):
    model = kovec.train("내 글.txt", "made", minutes=5)
    assert "only the commonest words" in capsys.readouterr().err
    assert set(kovec.neighbors("made", "사과").word[:3]) < set(TOPICS[0])
    assert "CCTV" in model.vocabulary.index
    card = (tmp_path / "made" / "README.md").read_text("utf-8")
    assert "내 글.txt, which has" in card
    assert "| wordsim-ko |" in card
    assert study_in(tmp_path / "made")["corpus"] == {
        "sources": ["../내 글.txt"],
        "keep_latin": True,
    }
    assert not [one for one in (tmp_path / "made").iterdir() if bytes(tmp_path) in one.read_bytes()]

    monkeypatch.setenv("KOVEC_CACHE", str(tmp_path / "another"))
    monkeypatch.setattr("kovec.api.studies.write_report", lambda *arguments: None)
    kovec.run("made/study.toml", "again")
    assert (kovec.load("again").encode(TEXTS[:4]) == kovec.load("made").encode(TEXTS[:4])).all()


def test_a_second_run_trains_nothing_again(tmp_path, without_workers, monkeypatch):
    (tmp_path / "texts").mkdir()
    (tmp_path / "내 글.txt").rename(tmp_path / "texts" / "a.txt")
    monkeypatch.chdir(tmp_path / "texts")
    first = kovec.train(".", "made", minutes=5)
    without_workers.clear()
    monkeypatch.setattr("kovec.api.training.fit_to_time", None)
    second = kovec.train(".", "made", minutes=5)
    assert {work for work, _ in without_workers} == {"score"}
    assert (first.encode(TEXTS[:4]) == second.encode(TEXTS[:4])).all()


def test_a_set_steers_the_weights_and_the_card_says_so(tmp_path):
    words = [*TOPICS[0], *TOPICS[1]]
    rated = [(a, b, DRAW.random()) for at, a in enumerate(words) for b in words[:at]]
    pairs = pd.DataFrame(rated, columns=["word1", "word2", "score"])

    def pearson(model):
        return kovec.score(model, pairs).value[0]

    plain = kovec.train(pd.Series(TEXTS), "plain", vector_size=12)
    steered = kovec.train(pd.Series(TEXTS), "steered", evalsets=pairs, vector_size=12)
    assert steered.encode(TEXTS[:1]).shape == (1, 12)
    assert pearson(steered) > pearson(plain)
    assert any("weight" in one for one in study_in(tmp_path / "steered")["grid"][0]["members"])
    assert "a little too high" in (tmp_path / "steered" / "README.md").read_text("utf-8")


def test_a_budget_that_cannot_be_met_is_said_first(tmp_path, capsys):
    kovec.train("내 글.txt", "made", minutes=0.001)
    assert capsys.readouterr().err.startswith("This text needs at least")
    members = study_in(tmp_path / "made")["grid"][0]["members"]
    assert {member.get("epochs", 1) for member in members} == {1}


@pytest.mark.parametrize("name", ["README.md", "study.toml", "model.safetensors"])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(kovec.KovecError, match=name):
        kovec.train("내 글.txt", ".")
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"minutes": 0}, "above 0"),
        ({"minutes": float("nan")}, "above 0"),
        ({"minutes": "10"}, "a number"),
        ({"sources": "없는폴더"}, "no file"),
        ({"sources": []}, "no texts"),
        ({"sources": pd.DataFrame({"text": TEXTS})}, "one column"),
        ({"evalsets": "missing.csv"}, "neither a test set"),
        ({"tokens": ["lemma", "surface"]}, "one value"),
        ({"token": "lemma"}, "did you mean tokens"),
        ({"vector_size": 0}, "vector_size"),
    ],
)
def test_a_mistake_is_refused_before_any_work(given, message, tmp_path, cache):
    with pytest.raises(kovec.KovecError, match=message):
        kovec.train(**{"sources": "내 글.txt", "out": "made"} | given)
    assert not (tmp_path / "made").exists()
    assert not list(cache.glob("corpora/*"))


@pytest.mark.parametrize("cores", [1, 2, 3, 16])
def test_the_recipe_fills_the_time_and_keeps_within_it(cores, monkeypatch):
    corpus = CorpusRecipe(find_sources(["내 글.txt"]), CorpusSettings())
    monkeypatch.setattr(recipe, "_TOKENS_FOR_A_THREAD", 1)
    monkeypatch.setattr(recipe, "_timed", lambda model, _: recipe._Timing(1, 40 / model.threads))
    monkeypatch.setattr(recipe.time, "monotonic", lambda: 0)
    short, long = (recipe.fit_to_time(corpus, end, cores, 1, False) for end in (170, 1e6))
    assert 90 < short.seconds <= 170
    assert sum(member.get("threads", 1) for member in long.members) == max(cores, 4)
    assert long.seconds < 1e5
    assert long.members[1]["epochs"] > short.members[1]["epochs"]
    assert len(short.members) == 3 + (cores == 16)
