import io
import json
from itertools import pairwise

import numpy as np
import pytest
import typer
from gensim.models import KeyedVectors
from rich.console import Console
from scipy import stats
from typer.testing import CliRunner

import kovec
from kovec.analysis.summary import Summary
from kovec.cli.results import compare, report
from kovec.errors import KovecError
from kovec.reporting.terminal.summary import print_summary
from tests.analysis.synthetic import cross, make_results, similarity_set, write_folder
from tests.reporting.awkward import NAME, NOTE


def run(command, *arguments):
    app = typer.Typer()
    app.command()(command)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def summary_of(results, width=80):
    console = Console(file=io.StringIO(), width=width)
    print_summary(results, console)
    return console.file.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    results = make_results(cross(model=["skipgram", "cbow"], min_count=[1, 30]))
    return write_folder(results, tmp_path_factory.mktemp("study"))


def test_the_summary_fits_80_columns_without_cutting_a_figure():
    sets = {f"pairs-of-words-{n}": similarity_set(60, str(n)) for n in range(7)}
    results = make_results(cross(window=[2, 5], seed=[1, 2]), sets)
    text, summary = summary_of(results), Summary(results)
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text
    assert all(f"{p.score.value:.3f}" in text for one in summary.rankings for p in one.places)
    assert all(variant.run in text for variant in summary.best_first)


def test_the_summary_shows_notes_claims_and_holes_as_written(awkward_results):
    text = summary_of(awkward_results, 200)
    for expected in (
        "9,300,000 tokens",
        NOTE,
        f"undecided    {NAME} [one seed]",
        f"failed: epochs=3, seed=1: Killed by {NAME}",
        "not run: epochs=4",
        f"Note {NAME}",
    ):
        assert expected in text


def test_report_redraws_in_place(folder, no_figures):
    assert "pairs: pearson" in run(report, folder, "--lang", "ko")
    assert "최적 설정" in (folder / "report.html").read_text("utf-8")


def test_compare_prints_what_the_function_returns(folder):
    arguments = "model=skipgram", "model=cbow", "--in", folder, "--set", "questions"
    (row,) = kovec.compare(folder, *arguments[:2], "questions").differences.to_dict("records")
    assert json.loads(run(compare, *arguments, "--json"))["differences"] == [row]
    text = run(compare, *arguments)
    assert f"+{row['difference']:.3f} +{row['low']:.3f} to +{row['high']:.3f}" in text
    assert "one seed" in text


def test_compare_takes_run_folders_without_their_vectors(folder):
    first, second = sorted((folder / "runs").iterdir())[:2]
    found = json.loads(run(compare, first, second, "--json"))["differences"]
    expected = kovec.compare(folder, first.name, second.name).differences
    assert [row["p"] for row in found] == expected["p"].tolist()


def test_compare_scores_two_vector_files(tmp_path):
    rng = np.random.default_rng(0)
    words = [f"말{n}" for n in range(60)]
    good, noisy = KeyedVectors(8), KeyedVectors(8)
    good.add_vectors(words, rng.normal(size=(60, 8)))
    noisy.add_vectors(words[:50], good.vectors[:50] + rng.normal(size=(50, 8)))
    pairs = list(pairwise(words))
    lines = [f"{a},{b},{5 + 5 * good.similarity(a, b)}\n" for a, b in pairs]
    (tmp_path / "pairs.csv").write_text("".join(lines), encoding="utf-8")
    for name, vectors in {"good.txt": good, "noisy.txt": noisy}.items():
        vectors.save_word2vec_format(str(tmp_path / name))
    files = tmp_path / "good.txt", tmp_path / "noisy.txt", "--set", tmp_path / "pairs.csv"
    printed = json.loads(run(compare, *files, "--json"))
    cosines = ([side.similarity(a, b) for a, b in pairs[:49]] for side in (good, noisy))
    row = printed["differences"][0]
    assert row["difference"] == pytest.approx(1 - stats.pearsonr(*cosines).statistic, abs=1e-5)
    assert (row["items"], row["verdict"]) == (49, "higher")
    assert printed["flipped"][0]["words"].startswith("말")
    in_memory = kovec.compare_vectors(good, noisy, [tmp_path / "pairs.csv"]).differences
    assert in_memory["difference"][0] == pytest.approx(row["difference"], abs=1e-5)


def test_settings_without_a_folder_are_refused():
    with pytest.raises(KovecError, match="--in DIR"):
        run(compare, "model=cbow", "model=skipgram")


def test_the_public_frames_tell_one_story(folder):
    best = kovec.ranking(str(folder)).query("evalset == 'questions'").iloc[0]
    scores = kovec.scores(folder).query("metric == 'accuracy'").sort_values("value").iloc[-1]
    assert best[["value", "low", "high"]].tolist() == scores[["value", "low", "high"]].tolist()
    items, sections = kovec.items(folder), kovec.sections(folder)
    assert items[items["run"] == scores["run"]]["right"].mean() == best["value"]
    assert sections[sections["run"] == scores["run"]]["value"].mean() == pytest.approx(
        best["value"]
    )
    chosen = kovec.recommendations(folder).query("evalset == 'questions'").iloc[0]
    assert chosen["best_seconds"] == best["train_seconds"]
    assert kovec.effects(folder, each_pair=True)["pairs"].tolist() == [1] * 8
    assert len(kovec.shared_scores(folder)) == 8
    assert kovec.claims(folder).empty
    assert kovec.overall(folder).set_index(["model", "min_count"]).standing["skipgram", 1] == "best"
