"""Tasks in a study: their baselines, storage and report."""

import shutil
from pathlib import Path

import pytest

import kovec
from kovec.store.results import load_results
from tests.evaluations.classification.toy import reviews, write_task
from tests.running.studies import WORDS, write_study

BASELINES = {"majority", "one-hot", "bag-of-words", "tf-idf", "bigram-lm"}


@pytest.fixture
def study(folder, without_workers):
    examples = [
        (t.replace("좋다", WORDS[0] * 2).replace("싫다", WORDS[1] * 2), n) for t, n in reviews(200)
    ]
    write_task(folder / "reviews.csv", [(text, f"=<{label}>") for text, label in examples])

    def write(*sets, grid="window = [2, 3]"):
        # The mean leaves out the unknown words that give the label away, so the baselines win.
        path = write_study(folder, f'{grid}\npooling = "mean"')
        listed = ", ".join(f'"{name}"' for name in sets)
        path.write_text(path.read_text("utf-8").replace('"questions.txt"', listed), "utf-8")
        return path

    return write


def test_baselines_are_computed_once_and_take_no_place(study, without_workers):
    rows = kovec.run(study("reviews.csv"), "out").query("evalset == 'reviews.csv'")
    assert set(rows.metric) == {"accuracy", "macro_f1", "token_coverage"}
    assert set(rows[rows.baseline].model) == BASELINES
    assert rows.note.str.contains("trained on reviews.csv, with 20% held out").all()
    ranking = kovec.ranking("out").query("evalset == 'reviews.csv'").set_index("model")
    assert ranking.loc["skipgram", "rank"].tolist() == [1, 2]
    assert ranking.loc["tf-idf", ["value", "standing"]].tolist() == [1, "ahead"]
    assert set(kovec.status("out").state) == {"done"}

    without_workers.clear()
    kovec.run(study("reviews.csv", grid="window = [2, 3, 4]"), "out")
    assert [cell.settings["window"] for _, cell in without_workers] == [4]


def test_one_run_of_a_baseline_serves_all_its_sets(study, folder, without_workers):
    write_task(folder / "other.csv", reviews(100))
    alone = kovec.run(study("other.csv"), "alone").query("baseline")
    kovec.run(study("reviews.csv"), "out")
    shutil.copytree("out", "first")
    both = kovec.run(study("reviews.csv", "other.csv"), "out").query("baseline")
    assert len(list(Path("out/runs").iterdir())) == 2 + len(BASELINES)
    assert both.query("evalset == 'other.csv'").value.tolist() == alone.value.tolist()
    assert set(kovec.status("out").state) == {"done"}
    columns = ["evalset", "model", "value", "seeds"]
    whole = kovec.ranking("out")[columns]
    for folders in (["first", "alone"], ["alone", "out"]):
        merged = kovec.ranking(folders)[columns]
        assert sorted(merged.to_numpy().tolist()) == sorted(whole.to_numpy().tolist())


def test_a_run_scores_and_compares_as_it_did_in_its_study(study):
    rows = kovec.run(study("reviews.csv"), "out").query("evalset == 'reviews.csv' and window == 2")
    assert (
        kovec.score(f"out/runs/{rows.run.iloc[0]}", "reviews.csv").value.tolist()
        == rows.value.tolist()
    )
    comparison = kovec.compare("out", "model=tf-idf", "window=2", ["reviews.csv"])
    gap = comparison.differences.set_index("metric").loc["accuracy"]
    assert (gap.difference, gap.verdict) == (pytest.approx(1 - rows.value.iloc[0]), "higher")
    assert len(comparison.flipped) == round(40 * gap.difference)


def test_an_edited_task_is_scored_again_without_training(study, folder, without_workers):
    kovec.run(study("reviews.csv"), "out")
    without_workers.clear()
    write_task(folder / "reviews.csv", reviews(100))
    rows = kovec.run(study("reviews.csv"), "out").query("evalset == 'reviews.csv'")
    assert set(rows["items"]) == {20}
    assert [work for work, _ in without_workers] == ["score"] * 7


def test_a_rough_dry_run_counts_the_probes(study, monkeypatch):
    monkeypatch.setattr("kovec.study.preview._MOST_TOKENS_PREPARED", 1)
    without, with_task = (kovec.dry_run(study(name)) for name in ("questions.txt", "reviews.csv"))
    assert "rough" in with_task.notes[0]
    assert (with_task.cells.seconds > without.cells.seconds).all()


def test_a_network_stands_beside_itself_on_random_vectors(study, without_workers, monkeypatch):
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    monkeypatch.setattr("kovec.evaluations.classification.training.STEPS_BETWEEN_CHECKS", (3, 3))
    rows = kovec.run(study("reviews.csv", "reviews.csv:dan"), "out").query("baseline")
    assert set(rows[rows.evalset == "reviews.csv"].model) == BASELINES
    assert set(rows[rows.evalset == "reviews.csv:dan"].model) == BASELINES | {"random-init"}
    assert len(without_workers) == 2 + 5 + 1
    (axes,) = kovec.figures("out")["probes-reviews-csv"].axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["pooled + logistic", "dan"]
    assert len(axes.lines) == 1 + 2 + 1

    # Its version is recorded, and outlasts a later scoring without it.
    kovec.run(study("reviews.csv:dan", "questions.txt"), "out")
    for run in load_results([Path("out")]).runs:
        assert run.record.versions["torch"].startswith(f"{torch.__version__} on ")


def test_the_report_has_the_baselines_and_keeps_labels_as_text(study, folder):
    kovec.run(
        study("reviews.csv", grid='model = ["cbow", "ppmi", "random"]\nwindow = [1, 2, 3]'), "out"
    )
    page = kovec.report("out").read_text("utf-8")
    assert "A baseline beats it" in page
    assert "=&lt;pos&gt;" in page
    tables = folder / "out" / "tables"
    assert all(name in (tables / "ranking-reviews-csv.md").read_text("utf-8") for name in BASELINES)
    assert "'=<pos>" in (tables / "errors-reviews-csv.csv").read_text("utf-8")
    assert kovec.predictions("out").variants.tolist() == [6]
    assert {"tasks.png", "prediction-reviews-csv.png"} < {
        p.name for p in folder.glob("out/figures/*")
    }
