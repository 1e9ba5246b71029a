"""The published studies."""

from pathlib import Path

import pandas as pd
import pytest

from bench import api
from bench.grid.expansion import training_points
from bench.grid.study_file import load_study
from bench.store.results import load_results

PUBLISHED = sorted(path.parent for path in Path(__file__).parents[1].glob("results/*/study.json"))


@pytest.mark.parametrize("folder", PUBLISHED, ids=lambda folder: folder.name)
def test_a_published_study_is_whole_and_is_the_built_in_one(folder):
    study, results = load_study(folder.name)[0], load_results([folder])
    assert set(api.status(folder).state) == {"done"}
    assert list(results.sets) == [entry.path for entry in study.evalsets]
    assert results.analyses == [study.analysis()]
    for point in training_points(study):
        assert any(point.items() <= run.cell.settings.items() for run in results.runs)


@pytest.mark.parametrize("folder", PUBLISHED, ids=lambda folder: folder.name)
def test_the_published_scores_follow_from_the_stored_outcomes(folder):
    figures = ["value", "low", "high"]
    written = pd.read_csv(folder / "scores.csv")[figures]
    pd.testing.assert_frame_equal(api.scores(folder)[figures], written)
