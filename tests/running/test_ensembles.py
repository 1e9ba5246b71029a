"""Ensembles in a study: their members as cells, and the vectors that come of them."""

import numpy as np
import pytest

import kovec
from kovec.cache import cache_entries
from kovec.errors import KovecError
from kovec.running.worker import Worker
from kovec.store.folder import OutputFolder
from kovec.store.results import load_results
from kovec.study.expansion import corpus_recipes, study_cells
from kovec.study.reading import load_study
from tests.running.studies import WORDS

pytestmark = pytest.mark.usefixtures("without_workers")

FIRST, SECOND = {"model": "random", "vector_size": 8}, {"model": "random", "vector_size": 5}


def study(*blocks, **top):
    corpus = {"sources": ["text.txt"], "tokenizer": "pretokenized"}
    return {"evalsets": ["pairs.csv"], "corpus": corpus, "grid": list(blocks), **top}


def ensemble(*members, **settings):
    return {"model": "ensemble", "members": list(members), **settings}


def write_vectors(path, words):
    rows = np.random.default_rng(0).standard_normal((len(words), 4)) + 1
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, rows, strict=True)]
    path.write_text("\n".join([f"{len(words)} 4", *lines]), "utf-8")


def stored_vectors():
    return {one.key for one in cache_entries() if one.shelf == "vectors" and one.exists()}


def test_members_are_trained_once_and_their_times_add_up(folder, capsys):
    both = ensemble(FIRST, SECOND | {"weight": 2}, vector_size=[13, 4])
    kovec.run(study(FIRST, both), "out")
    assert "4 to train" in capsys.readouterr().err
    member, whole, reduced = load_results([folder / "out"]).runs
    assert whole.cell.settings["members"] == "random(vector_size=8) + 2*random(vector_size=5)"
    assert whole.cell.inputs[0].run == member.cell.run
    assert [run.record.dimensions for run in (member, whole, reduced)] == [8, 13, 4]
    assert whole.record.train_seconds > member.record.train_seconds
    assert whole.record.model_bytes > reduced.record.model_bytes

    loaded = kovec.load(folder / "out/runs" / whole.cell.run)
    again = kovec.load(loaded.save(folder / "saved"))
    assert np.array_equal(again.encode(WORDS), loaded.encode(WORDS))
    exported = kovec.load(kovec.export(folder / "saved", folder / "joined.bin"))
    assert np.array_equal(exported.vocabulary.vectors, loaded.vocabulary.vectors)
    assert len(kovec.neighbors(folder / "saved", WORDS[0])) == 10


def test_members_follow_the_seeds_and_leave_with_keep_vectors_false(folder):
    write_vectors(folder / "other.vec", [*WORDS[:20], "새말"])
    before = stored_vectors()
    given = study(ensemble(FIRST | {"vector_size": 7}, "other.vec"), seeds=[1, 2])
    kovec.run(given | {"keep_vectors": False}, "out")
    runs = load_results([folder / "out"]).runs
    assert [run.cell.settings["seed"] for run in runs] == [1, 2]
    assert [run.cell.inputs[0].settings["seed"] for run in runs] == [1, 2]
    assert [run.cell.vocabulary for run in runs] == [len(WORDS) + 1] * 2
    assert stored_vectors() - before == {runs[0].cell.inputs[1].vectors_key}
    assert set(kovec.dry_run(given, "out").cells["state"]) == {"done"}


def test_an_ensemble_fails_with_its_member_and_then_resumes(folder, monkeypatch, without_workers):
    perform, given = Worker._perform, study(ensemble(FIRST, SECOND), keep_vectors=False)

    def failing(worker, job):
        return "no luck" if job.cell.record.settings["vector_size"] == 5 else perform(worker, job)

    monkeypatch.setattr(Worker, "_perform", failing)
    with pytest.raises(KovecError, match=r"random\(vector_size=5\) failed: no luck"):
        kovec.run(given, "out")
    monkeypatch.setattr(Worker, "_perform", perform)
    kovec.run(given, "out")
    assert [cell.settings["vector_size"] for _, cell in without_workers] == [8, 5, 13]
    assert not stored_vectors()


def test_a_member_may_be_an_ensemble_or_have_other_sources(folder):
    (folder / "more.txt").write_text(f"{WORDS[0]} {WORDS[1]} 새말\n" * 9, "utf-8")
    inner = ensemble(FIRST, SECOND | {"sources": "more.txt"}, vector_size=3)
    kovec.run(study(ensemble(inner, FIRST), seeds=[4]), "out")
    assert kovec.load("out").vocabulary.vectors.shape == (len(WORDS) + 1, 11)
    (run,) = load_results([folder / "out"]).runs
    assert {cell.settings["seed"] for cell in run.cell.family} == {4}


def test_a_preview_counts_each_member_once_and_in_the_ensemble(folder):
    cells = kovec.dry_run(
        study(ensemble("cbow", "ppmi-svd"), {"model": "cbow"}, seeds=[1, 2])
    ).cells
    assert sorted(cells["model"]) == ["cbow", "cbow", "ensemble", "ensemble", "ppmi-svd"]
    seconds = cells.groupby("model")["seconds"].max()
    assert seconds["ensemble"] > max(seconds["cbow"], seconds["ppmi-svd"]) - 0.2


def test_a_member_takes_the_engine_and_threads_unless_it_has_its_own(folder):
    block = ensemble("cbow", {"model": "skipgram", "threads": 1}, "fasttext", min_count=7)
    cells = kovec.dry_run(study(block, engine="native", threads=2)).cells.set_index("model")
    assert cells["engine"].to_dict() == {
        **dict.fromkeys(["ensemble", "cbow", "skipgram"], "native"),
        "fasttext": "gensim",
    }
    assert cells["threads"].to_dict() == {"ensemble": 2, "cbow": 2, "skipgram": 1, "fasttext": 2}
    assert set(cells["min_count"]) == {7}


def test_a_members_file_counts_by_its_content(folder):
    runs = set()
    for words in (WORDS, WORDS[::-1]):
        write_vectors(folder / "other.vec", words)
        spec, base = load_study(study(ensemble(FIRST, "other.vec")))
        out = OutputFolder(folder / "out")
        (cell,) = study_cells(spec, base, [], corpus_recipes(spec, base, out), out)
        runs.add((cell.run, cell.record.lineage))
    assert len({run for run, _ in runs}) == len({lineage for _, lineage in runs}) == 2


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"model": "ensemble"}, "needs two or more"),
        (ensemble("cbow"), "needs two or more"),
        (ensemble("cbow", "skipgarm"), r"members\[2\]: there is no model named skipgarm.*skipgram"),
        (ensemble("cbow", "absent.vec"), "there is no file"),
        (ensemble("cbow", "ppmi"), "ppmi has a dimension for each word"),
        (ensemble("cbow", 3), "give a model's name, a path or a table"),
        (ensemble("cbow", {"window": 3}), "give its `model`"),
        (ensemble("cbow", {"model": "cbow", "windw": 3}), "windw: unknown key.*window"),
        (ensemble("cbow", {"model": "cbow", "window": [2, 3]}), "takes one value"),
        (ensemble("cbow", {"model": "cbow", "window": 0}), "window: should be greater"),
        (ensemble("cbow", {"model": "lsa", "window": 2}), "window does not apply to lsa"),
        (ensemble("cbow", {"model": "lsa", "threads": 2}), "threads does not apply to lsa"),
        (ensemble("cbow", {"model": "lsa", "weight": 0}), "weight: should be a number above 0"),
        (ensemble("cbow", {"model": "lsa", "weight": float("nan")}), "weight: should be"),
        (ensemble("cbow", "lsa", vector_size=201), "more than the 200 dimensions"),
        (ensemble("cbow", "lsa", lookup="subwords"), "needs a member that has"),
        (ensemble("cbow", lambda texts: np.ones((len(texts), 2))), "cannot be saved"),
    ],
)
def test_a_mistake_is_refused_before_anything_trains(folder, block, message):
    with pytest.raises(KovecError, match=message):
        kovec.dry_run(study(block))
