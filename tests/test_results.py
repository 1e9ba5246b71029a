"""The published studies."""

import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kovec
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import Expectations
from kovec.models.base import model_of
from kovec.store.folder import OutputFolder
from kovec.store.results import load_results
from kovec.study.expansion import training_points
from kovec.study.reading import load_study

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"
PUBLISHED = sorted(path.parent.name for path in RESULTS.glob("*/study.json"))
SCORES_ONLY = sorted({path.parent.name for path in RESULTS.glob("*/study.toml")} - {*PUBLISHED})
# Of scores.csv as kovec 0.1.0 wrote it: a checksum of the rows' names, and a sum of their values.
RELEASED = {"paper": (248721322, 5328.17493737)}


def holds(settings, point):
    """A vocab_size is stored as the min_count that it gave. Two defaults have changed since."""
    settings = model_of(settings).settings() | settings  # Newer settings are at their defaults.
    for name, now, then in [("lookup", "respelled", "exact"), ("pooling", "whitened", "mean")]:
        if (point[name], settings[name]) == (now, then):
            point = point | {name: then}
    unstored = ["vocab_size", "min_count"] if "vocab_size" in point else []
    # A model's inputs are stored by their labels, and its size may follow from theirs.
    unstored += [name for name, level in point.items() if isinstance(level, tuple)]
    unstored += ["vector_size"] * (point.get("vector_size") == 0)
    return all(settings.get(name) == level for name, level in point.items() if name not in unstored)


@pytest.mark.parametrize("name", sorted({*PUBLISHED} - {"search"}))
def test_a_published_study_has_the_cells_of_its_file(name):
    study, results = load_study(RESULTS / name / "study.toml")[0], load_results([RESULTS / name])
    assert set(kovec.status(RESULTS / name).state) == {"done"}
    assert results.notes == study.notes
    points, cells = training_points(study), [run.cell.settings for run in results.runs]
    assert len(cells) == len(set(map(repr, points))) * len(results.corpora) + len(study.vectors)
    for point in points:
        assert any(holds(cell, point) for cell in cells if cell["model"] == point["model"])


# The built-in `paper` has more sets and claims than its published run.
@pytest.mark.parametrize("name", sorted({*PUBLISHED} - {"paper"}))
def test_a_published_study_has_the_sets_and_claims_of_its_file(name):
    study, results = load_study(RESULTS / name / "study.toml")[0], load_results([RESULTS / name])
    assert list(results.sets) == [entry.label for entry in study.evalsets]
    assert Evidence(results).analyses == [Expectations(**study.analysis())]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_scores_follow_from_the_stored_outcomes_and_are_those_released(name):
    figures, scores = ["value", "low", "high"], kovec.scores(RESULTS / name)
    written = pd.read_csv(RESULTS / name / "scores.csv")
    pd.testing.assert_frame_equal(scores[figures], written[figures])
    if OutputFolder(RESULTS / name).manifest().format == 1:
        names = zlib.crc32(" ".join(scores.run + scores.evalset + scores.metric).encode())
        total = scores.value.fillna(-1) @ np.sqrt(np.arange(1, len(scores) + 1))
        assert (names, total) == pytest.approx(RELEASED[name], rel=0, abs=1e-6)


@pytest.mark.parametrize("name", SCORES_ONLY)
def test_a_study_without_its_runs_has_the_scores_of_its_file(name):
    study = load_study(RESULTS / name / "study.toml")[0]
    scores = pd.read_csv(RESULTS / name / "scores.csv")
    assert set(scores.evalset) == {entry.label for entry in study.evalsets}
    trained = scores.dropna(subset="train_seconds")[["model", "vector_size", "window", "seed"]]
    wanted = {tuple(point[column] for column in trained) for point in training_points(study)}
    assert set(trained.itertuples(index=False, name=None)) == wanted


def test_the_readme_gives_the_scores_of_the_study_best():
    scores = pd.read_csv(RESULTS / "best" / "scores.csv").query("not baseline")
    rows = re.findall(
        r"^\| .+? \| ([\d,]+) \| (.+) \|$", (ROOT / "README.md").read_text("utf-8"), re.M
    )
    columns = {
        "kats": "accuracy",
        "krdict-synonyms": "mrr",
        "korsts": "spearman",
        "korquad": "ndcg_at_10",
    }
    means = scores.groupby(["model", "vector_size", "evalset", "metric"]).value.mean()
    models = ["ensemble", "ensemble", "skipgram", "distilled"]
    for model, (size, shown) in zip(models, rows, strict=True):
        own = means[model, int(size.replace(",", ""))]
        assert re.findall(r"0\.\d+", shown) == [f"{own[key]:.3f}" for key in columns.items()]


def test_the_published_studies_stay_small():
    files = set(RESULTS.rglob("*"))
    for rule in (ROOT / ".gitignore").read_text().splitlines():
        kept, _, pattern = rule.partition("/results/")
        if pattern:
            files = (set.union if kept else set.difference)(files, RESULTS.glob(pattern))
    assert sum(path.stat().st_size for path in files if path.is_file()) < 25e6
