"""A kind of set that no code here knows, and encoders that cannot do what a set needs."""

import io
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console

import kovec
from kovec.evaluations.base import EVALUATIONS, Section
from kovec.reporting.terminal.comparison import print_comparison
from kovec.reporting.terminal.summary import print_summary
from kovec.store.results import load_results
from tests.analysis import synthetic
from tests.analysis.synthetic import cross, make_results, rng_for

REASON = "it has no table of words"


class Riddles(kovec.Evaluation):
    metrics = {"wit": kovec.Mean("wit"), "speed": kovec.Mean("speed"), "luck": kovec.Mean("luck")}

    @classmethod
    def read(cls, source):
        sections = [Section(name="easy"), Section(name="hard")]
        return cls(key="riddles", items=200, sections=sections, section_of=[0, 1] * 100)

    def score(self, encoder, scoring):
        values = dict(zip(self.metrics, rng_for(encoder).random((3, 200)) ** encoder, strict=True))
        return replace(kovec.Outcome.of(np.ones(200), **values), figures={"giggles": 0.25})


def blank(evaluation):
    return replace(kovec.Outcome.of(np.zeros(evaluation.items)), blank=REASON)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Window 2 is blank on every set, and every setting is blank on one."""
    monkeypatch.setitem(EVALUATIONS._entries, "riddles", None)
    monkeypatch.setitem(EVALUATIONS._loaded, "riddles", Riddles)
    sets = {
        "pairs": synthetic.similarity_set(60),
        "questions": synthetic.analogy_set(2, 6),
        "texts": synthetic.task_set(200),
        "unanswered": synthetic.analogy_set(1, 6, "unanswered"),
    }
    grid = cross(window=[2, 5, 10], min_count=[1, 3]) + cross(window=[2, 5], tokens=["surface"])
    claim = {"text": "", "setting": "window", "levels": 5, "expect": "higher"}
    claims = [claim | {"evalset": "riddles", "metric": "wit", "against": n} for n in (2, 10)]
    results = make_results(grid, sets, analysis={"claims": claims})
    results.sets = sets | {"riddles": Riddles.read(None)}
    for run in results.runs:
        window = run.cell.settings["window"]
        run.outcomes["riddles"] = results.sets["riddles"].score(window, None)
        for name in results.sets if window == 2 else ["unanswered"]:
            run.outcomes[name] = blank(results.sets[name])
    return synthetic.write_folder(results, tmp_path)


def test_they_go_through_every_table_and_figure(folder, monkeypatch):
    monkeypatch.setattr("kovec.reporting.figures.style.finish", lambda figure: figure)
    assert {"wit-riddles", "sections-riddles", "prediction-texts"} <= set(kovec.figures(folder))
    monkeypatch.setattr("kovec.reporting.write.report_figures", lambda *_: [])
    assert REASON in kovec.report(folder).read_text("utf-8")
    for name in ("ranking", "methods", "errors"):
        assert (folder / "tables" / f"{name}-riddles.md").is_file()
    scores, ranking = kovec.scores(folder), kovec.ranking(folder)
    for rows in (scores, ranking, kovec.sections(folder)):
        blanks = (rows.window == 2) | (rows.evalset == "unanswered")
        assert rows.value.isna().equals(blanks)
        assert rows.note[blanks].str.startswith(REASON).all()
    assert set(scores.query("metric == 'giggles'").value) == {0.25}
    assert len(kovec.items(folder)) == 8 * (60 + 60 + 200 + 30 + 200)
    claims = kovec.claims(folder)
    assert (claims.verdict.tolist(), claims.note[0]) == (["undecided", "supported"], REASON)
    assert "unanswered" not in (folder / "tables" / "coverage.csv").read_text("utf-8")


def test_they_go_through_the_terminal_and_comparisons(folder):
    console = Console(file=io.StringIO(), width=200)
    print_summary(load_results([folder]), console)
    assert f"There is no score: {REASON}." in console.file.getvalue()
    with_blank = kovec.compare(folder, "window=5", "window=2")
    print_comparison(with_blank, console)
    assert with_blank.differences.note.str.startswith(REASON).all()
    assert set(with_blank.differences.verdict) == {"undecided"}
    for other in ("window=10,min_count=1", "window=10,min_count=3"):
        found = kovec.compare(folder, "window=5,min_count=1,tokens=lemma", other)
        assert found.differences.set_index("metric").verdict["wit"] == "higher"
        assert "riddles" in set(found.flipped.evalset)
