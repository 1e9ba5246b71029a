"""The published studies."""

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

RESULTS = Path(__file__).parents[1] / "results"
PUBLISHED = sorted(path.parent for path in RESULTS.glob("*/study.json"))
# Of scores.csv as kovec 0.1.0 wrote it: a checksum of the rows' names, and a sum of their values.
RELEASED = {
    "best": (3132324922, 42.62277671),
    "corpus-size": (3044992840, 238.52289304),
    "families": (1637009135, 1272.97834031),
    "finalists": (3558554393, 76.10342792),
    "morphemes": (1620170352, 4540.64048649),
    "paper": (248721322, 5328.17493737),
    "paragraphs": (1629130468, 323.28922637),
    "probes": (2206078788, 1090.80423182),
    "search": (30658297, 1560.10607321),
    "timing": (3151216216, 23.30595999),
}


def holds(settings, point):
    """A vocab_size is stored as the min_count that it gave. Two defaults have changed since."""
    settings = model_of(settings).settings() | settings  # Newer settings are at their defaults.
    for name, now, then in [("lookup", "respelled", "exact"), ("pooling", "whitened", "mean")]:
        if (point[name], settings[name]) == (now, then):
            point = point | {name: then}
    unstored = ["vocab_size", "min_count"] if "vocab_size" in point else []
    unstored += [name for name, level in point.items() if level == ()]  # It names no input.
    return all(settings.get(name) == level for name, level in point.items() if name not in unstored)


@pytest.mark.parametrize("folder", PUBLISHED, ids=lambda folder: folder.name)
def test_a_published_study_is_its_study_files(folder):
    study, results = load_study(folder / "study.toml")[0], load_results([folder])
    assert set(kovec.status(folder).state) == {"done"}
    assert list(results.sets) == [entry.path for entry in study.evalsets]
    assert results.notes == study.notes
    assert Evidence(results).analyses == [Expectations(**study.analysis())]
    points, cells = training_points(study), [run.cell.settings for run in results.runs]
    assert len(cells) == len(points) * len(results.corpora)
    assert all(any(holds(cell, point) for cell in cells) for point in points)
    assert {cell["pooling"] for cell in cells} == {"mean"}


@pytest.mark.parametrize("folder", PUBLISHED, ids=lambda folder: folder.name)
def test_the_published_scores_follow_from_the_stored_outcomes_and_are_those_released(folder):
    figures, scores = ["value", "low", "high"], kovec.scores(folder)
    pd.testing.assert_frame_equal(scores[figures], pd.read_csv(folder / "scores.csv")[figures])
    names = zlib.crc32(" ".join(scores.run + scores.evalset + scores.metric).encode())
    total = scores.value.fillna(-1) @ np.sqrt(np.arange(1, len(scores) + 1))
    assert (names, total) == pytest.approx(RELEASED[folder.name], rel=0, abs=1e-6)
    assert OutputFolder(folder).manifest().format == 1


def test_best_is_the_winner_of_a_search_that_saw_no_test_set():
    def leaders(name):
        """The trials that keep up with the base cell on similarity, best on analogy first."""
        rows = pd.read_csv(RESULTS / name / "scores.csv", index_col="run")
        assert set(rows.evalset) == {"analogy-ko", "ws353-park-dev", "wordsim-ko-dev"}
        similarity = rows.query("evalset == 'ws353-park-dev' and metric == 'pearson'")
        (base,) = similarity.query("min_count == 1").value
        kept = similarity.index[similarity.value >= base - 0.03]
        order = rows.query("metric == 'accuracy'").value[kept].sort_values(ascending=False)
        cells = {run.cell.run: run.cell.settings for run in load_results([RESULTS / name]).runs}
        return [cells[run] for run in order.index], len(cells)

    (trials, tried), (finalists, confirmed) = leaders("search"), leaders("finalists")
    (best,) = training_points(load_study("best")[0])
    assert tried + confirmed <= 40
    assert holds(trials[0], best)
    assert holds(finalists[0], best)


def test_the_published_studies_stay_small():
    files = set(RESULTS.rglob("*"))
    for rule in (RESULTS.parent / ".gitignore").read_text().splitlines():
        kept, _, pattern = rule.partition("/results/")
        if pattern:
            files = (set.union if kept else set.difference)(files, RESULTS.glob(pattern))
    assert sum(path.stat().st_size for path in files if path.is_file()) < 25e6
