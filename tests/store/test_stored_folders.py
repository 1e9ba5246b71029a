"""Stored folders of each format. Every later version must open them, so none is made anew."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kovec
from kovec.evaluations.classification import Classification
from kovec.evaluations.outcome import Outcome
from kovec.store.folder import OutputFolder
from kovec.store.results import load_results
from tests.evaluations.classification.toy import reviews, write_task
from tests.running.studies import write_inputs

HERE = Path(__file__).parent
OLD_RUNS = ["2134dba3501cb52a", "c5c4ddf35a8f5771"]


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("kovec.reporting.write.report_figures", lambda *_: [])


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(HERE / "format-1", tmp_path / "out")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_format_1_opens_whole_and_stays_as_it_is(old):
    scores = kovec.scores(old)
    assert list(scores.run.unique()) == OLD_RUNS
    scores = scores.set_index(["window", "metric"]).value
    assert [scores[2, "pearson"], scores[3, "pearson"]] == pytest.approx([0.337998, 0.360944], 1e-5)
    assert scores[2, "accuracy"] == pytest.approx(1 / 30)
    assert len(kovec.items(old)) == 2 * (20 + 30)
    assert list(kovec.status(old).state) == ["done", "done", "failed"]
    assert list(kovec.claims(old).verdict) == ["undecided"]
    assert "killed by SIGKILL" in kovec.report(old).read_text("utf-8")
    assert contents(HERE / "format-1").items() <= contents(old).items()


@pytest.mark.parametrize("name", ["format-2", "format-3"])
def test_later_formats_open_whole_with_the_scores_that_they_were_written_with(name, tmp_path):
    folder = shutil.copytree(HERE / name, tmp_path / "out")
    columns = ["run", "evalset", "metric", "value", "items", "covered"]
    written = pd.read_csv(folder / "scores.csv", dtype={"run": str})[columns]
    kovec.report(folder)
    opened = pd.read_csv(folder / "scores.csv", dtype={"run": str})[columns]
    pd.testing.assert_frame_equal(written[columns[:3]].merge(opened), written)
    assert set(kovec.status(folder).state) == {"done"}
    for rows in (kovec.items(folder), kovec.compare(folder, "window=2", "window=3").differences):
        assert set(rows.evalset) == set(written.evalset)


def test_a_format_1_run_that_gains_a_set_keeps_its_old_outcomes_in_two_files(old):
    before, folder = kovec.items(old), OutputFolder(old)
    record = folder.record(OLD_RUNS[0])
    gained = Outcome.of([True, False], ranks=[3, 0])
    folder.write_run(record, folder.outcomes(record) | {"new": gained})
    pd.testing.assert_frame_equal(kovec.items(old), before)
    assert folder.outcomes(folder.record(OLD_RUNS[0]))["new"]["ranks"].tolist() == [3, 0]
    assert len(contents(old / "runs" / OLD_RUNS[0])) == 2


def test_running_again_in_a_format_1_folder_destroys_no_run(old, tmp_path, without_workers):
    before, files = kovec.scores(old), contents(old / "runs")
    write_inputs(tmp_path)
    study = {
        "name": "format 1",
        "evalsets": [tmp_path / "pairs.csv", tmp_path / "questions.txt"],
        "corpus": {"sources": tmp_path / "text.txt", "tokenizer": "pretokenized"},
        "grid": [{"vector_size": 8, "window": [2, 3], "sample": 0.0}],
    }
    new_runs = kovec.run(study, old).run.unique()
    assert files.items() <= contents(old / "runs").items()
    assert [len(contents(old / "runs" / run)) for run in new_runs] == [2, 2]
    (earlier,) = old.glob("earlier/*.json")
    pd.testing.assert_frame_equal(kovec.scores(earlier), before)
    assert OLD_RUNS[0] in kovec.report(earlier, tmp_path / "earlier").read_text("utf-8")
    gap = kovec.compare(earlier, *OLD_RUNS).differences.difference[0]
    assert gap == pytest.approx(0.337998 - 0.360944, abs=1e-5)


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_runs_from_before_pooling_was_a_setting_have_the_mean(name):
    results = load_results([HERE / name])
    finished = [run for run in results.runs if run.record]
    assert {run.cell.settings["pooling"] for run in results.runs} == {"mean"}
    assert {run.record.cell.settings["pooling"] for run in finished} == {"mean"}
    assert not any("pooling" in run.cell.settings for run in results.baselines)


@pytest.fixture
def run(tmp_path, monkeypatch, without_workers):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("kovec.api.studies.write_report", lambda results, out, lang: None)
    write_inputs(tmp_path)

    def run(out, evalset, seed=1):
        corpus = {"sources": "text.txt", "tokenizer": "pretokenized"}
        study = {"evalsets": [evalset], "corpus": corpus, "grid": [{"vector_size": 8}]}
        kovec.run(study | {"seeds": [seed]}, out)

    return run


def forget_pooling(folder):
    for path in [folder / "study.json", *folder.glob("runs/*/record.json")]:
        path.write_text(path.read_text("utf-8").replace('"pooling": "whitened",', ""), "utf-8")


def test_such_a_run_is_scored_on_a_task_again_when_its_study_is_run(
    run, monkeypatch, without_workers
):
    task = write_task(Path("task.csv"), reviews(100))
    with monkeypatch.context() as then:
        then.setattr(Classification, "version", 2)
        run("old", task)
    forget_pooling(Path("old"))
    without_workers.clear()
    run("old", task)
    assert [work for work, cell in without_workers if not cell.baseline_of] == ["score"]
    assert kovec.load("old").pooling == "whitened"


def test_such_a_run_is_neither_loaded_nor_pooled_as_a_whitened_one(run):
    run("old", "pairs.csv")
    forget_pooling(Path("old"))
    run("other-seed", "pairs.csv", seed=2)
    run("same-seed", "questions.txt")

    assert [kovec.load(out).pooling for out in ("old", "same-seed")] == ["mean", "whitened"]
    ranking = kovec.ranking(["old", "other-seed"])
    assert sorted(ranking.pooling) == ["mean", "whitened"]
    for order in (["old", "same-seed"], ["same-seed", "old"]):
        (merged,) = load_results(list(map(Path, order))).runs
        scored = merged.cell.settings["pooling"], *merged.outcomes
        assert scored in [("mean", "pairs.csv"), ("whitened", "questions.txt")]


def test_an_outcome_that_would_need_a_pickle_is_refused(old):
    folder, odd = OutputFolder(old), Outcome.of([True], answer=np.array([None]))
    with pytest.raises(kovec.KovecError, match="answer cannot be stored"):
        folder.write_run(folder.record(OLD_RUNS[0]), {"new": odd})
    assert contents(old) == contents(HERE / "format-1")


def test_a_set_whose_plug_in_is_gone_is_named(old):
    path = next(old.glob("sets/*.json"))
    stored = json.loads(path.read_bytes())
    stored["layout"]["kind"] = "riddles"
    path.write_text(json.dumps(stored))
    with pytest.raises(kovec.KovecError, match="the kind riddles, which no installed package"):
        kovec.scores(old)


def test_a_damaged_record_is_named(old):
    next(old.glob("runs/*/*.npz")).write_bytes(b"PK")
    with pytest.raises(kovec.KovecError, match=r"\.npz cannot be read"):
        kovec.scores(old)
    (old / "study.json").write_text("{")
    with pytest.raises(kovec.KovecError, match=r"study\.json is damaged"):
        kovec.scores(old)
