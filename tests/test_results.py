"""The published studies."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import kovec
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import Expectations
from kovec.models.base import model_of
from kovec.store.results import load_results
from kovec.study.expansion import training_points
from kovec.study.reading import load_study

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"
PUBLISHED = sorted(path.parent.name for path in RESULTS.glob("*/study.json"))
SCORES_ONLY = sorted({path.parent.name for path in RESULTS.glob("*/study.toml")} - {*PUBLISHED})


def holds(settings, point):
    """A vocab_size is stored as the min_count that it gave."""
    settings = model_of(settings).settings() | settings  # Newer settings are at their defaults.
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


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_study_has_the_sets_and_claims_of_its_file(name):
    study, results = load_study(RESULTS / name / "study.toml")[0], load_results([RESULTS / name])
    assert list(results.sets) == [entry.label for entry in study.evalsets]
    assert Evidence(results).analyses == [Expectations(**study.analysis())]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_scores_follow_from_the_stored_outcomes(name):
    figures, scores = ["value", "low", "high"], kovec.scores(RESULTS / name)
    written = pd.read_csv(RESULTS / name / "scores.csv")
    pd.testing.assert_frame_equal(scores[figures], written[figures])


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


def test_the_manual_gives_the_verdicts_on_the_papers_claims():
    verdicts = list(kovec.claims(RESULTS / "paper").drop_duplicates("claim").verdict)
    # Each claim about scores is followed by its twin, and the three about time come last.
    on_scores = list(zip(verdicts[:-3:2], verdicts[1:-3:2], strict=True))
    timing = (RESULTS / "timing" / "tables" / "claims.md").read_text("utf-8")
    on_time = re.findall(r"\| (supported|contradicted|undecided) \|", timing)
    page = (ROOT / "docs" / "paper.md").read_text("utf-8").lower()
    rows = re.findall(r"\| \*\*(supported|contradicted|undecided)\*\* \|.+?\|(?: (\w+))?", page)
    assert rows == [*on_scores, *((verdict, "") for verdict in on_time)]
    counts = Counter(verdict for verdict, _ in rows)
    sentence = "{supported} are supported here, {contradicted} are contradicted and {undecided} "
    assert sentence.format_map(counts) in " ".join((ROOT / "README.md").read_text("utf-8").split())


def test_the_published_studies_stay_small():
    files = set(RESULTS.rglob("*"))
    for rule in (ROOT / ".gitignore").read_text().splitlines():
        kept, _, pattern = rule.partition("/results/")
        if pattern:
            files = (set.union if kept else set.difference)(files, RESULTS.glob(pattern))
    sizes = [path.stat().st_size for path in files if path.is_file()]
    assert len(sizes) < 500
    assert sum(sizes) < 25e6
