"""How standings read in the terminal, the tables, the figures and the page."""

import io
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console

from kovec.analysis.summary import Summary
from kovec.evaluations.outcome import Outcome
from kovec.reporting.figures.catalogue import report_figures
from kovec.reporting.page import render_page
from kovec.reporting.table_formats import to_latex, to_markdown
from kovec.reporting.tables import report_tables
from kovec.reporting.terminal.rankings import print_rankings
from kovec.reporting.terminal.summary import print_summary
from kovec.reporting.wording import Wording
from kovec.store.records import CellRecord
from kovec.store.results import Run
from tests.analysis.synthetic import cross, make_results, similarity_outcome, similarity_set


def study(pairs):
    """Two cells that agree, and one that lacks half of the pairs."""
    results = make_results(cross(window=[2, 5, 10]), {"pairs": similarity_set(pairs)})
    cosines = results.runs[0].outcomes["pairs"]["cosines"]
    results.runs[1].outcomes["pairs"] = similarity_outcome(cosines)
    results.runs[2].outcomes["pairs"] = similarity_outcome(
        np.where(np.arange(pairs) % 2, cosines, np.nan)
    )
    return results


def printed(results):
    console = Console(file=io.StringIO(), width=200)
    print_rankings(Summary(results), console)
    print_summary(results, console)
    return console.file.getvalue()


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [("en", ["could be the best", "low coverage"]), ("ko", ["최고일 수 있음", "포함률 낮음"])],
)
def test_people_read_could_be_the_best_and_programs_read_tied(lang, phrases):
    summary, say = Summary(study(100)), Wording(lang)
    tables = report_tables(summary, say)
    table = tables["ranking-pairs"]
    assert table.frame["standing"].tolist() == ["best", "tied", "low coverage"]
    texts = [to_markdown(table.shown), to_latex(table.shown), render_page(summary, tables, [], say)]
    plans = {plan.name: plan for plan in report_figures(summary, say)}
    for name in ("ranking", "front", "pearson-pairs"):
        texts.append(" ".join(key.get_text() for key in plans[name].draw().legends[0].get_texts()))
    assert all(phrase in text for phrase in phrases for text in texts)


def test_the_terminal_marks_a_row_that_is_last_for_its_coverage():
    text = printed(study(100))
    assert "Of the other settings, 1 of 2 could also be the best." in text
    assert ["~", "skipgram,", "window", "10"] in [line.split()[:4] for line in text.splitlines()]
    assert "~ listed last" in text


def test_a_set_that_is_too_small_says_so_and_lists_no_ties():
    results = study(12)
    table = report_tables(Summary(results), Wording("en"))["ranking-pairs"]
    for text in (printed(results), to_markdown(table.shown)):
        assert "too small to tell which setting is the best" in text
        assert "could be the best" not in text


def every_text(results, lang="en"):
    summary, say = Summary(results), Wording(lang)
    tables = report_tables(summary, say)
    return tables, [printed(results), render_page(summary, tables, [], say)]


def test_the_overall_standing_and_each_sets_power_stand_in_tables_terminal_and_page():
    tables, texts = every_text(make_results(cross(model=["cbow", "skipgram"])))
    row = "| 1 | skipgram | 1.00 | 1.00 to 1.00 | best | 300 | bb145715 | 1 | 1 |"
    assert row in to_markdown(tables["overall"].shown)
    assert list(tables["overall"].frame)[-2:] == ["rank on pairs", "rank on questions"]
    for text in texts:
        assert "Best over all sets: skipgram, with a mean rank of 1.00" in text
        for gap in tables["power"].frame.set_index("evalset").detectable[["pairs", "questions"]]:
            assert f"differ by less than about {gap:.3f}." in text


def test_a_baseline_that_covers_the_easy_pairs_is_judged_on_them_and_shown_with_its_coverage():
    results = make_results([{}])
    ratings, easy = np.array(results.sets["pairs"].ratings) / 20, np.arange(300) < 120
    noise = np.random.default_rng(0).normal(0, 0.05, (3, 300))
    results.runs[0].outcomes["pairs"] = similarity_outcome(
        np.where(easy, ratings, 0.25 + 3 * noise[0])
    )
    blank = replace(Outcome.of(np.zeros(792)), blank="it has no vectors")
    for model, name, outcome in [
        ("thesaurus", "pairs", similarity_outcome(np.where(easy, ratings + noise[1], np.nan))),
        ("thesaurus", "questions", blank),
        ("spelling", "pairs", similarity_outcome(ratings + 2 * noise[2])),
    ]:
        cell = CellRecord(
            run=model + name, corpus="", settings={"model": model}, vocabulary=0, baseline_of=[name]
        )
        record = results.runs[0].record.model_copy(update={"train_seconds": None})
        results.baselines.append(Run(cell, record, None, {name: replace(outcome, seeded=False)}))
    tables, texts = every_text(results)
    best, spelling, thesaurus = tables["ranking-pairs"].frame.itertuples()
    assert thesaurus.value > spelling.value > best.value
    assert (spelling.standing, thesaurus.standing, thesaurus.covered) == ("ahead", "below", 120)
    assert tables["ranking-questions"].frame.note.iloc[-1] == "baseline; it has no vectors"
    assert tables["coverage"].frame.query("model == 'thesaurus'").share.tolist() == [0.4]
    for text in texts:
        assert "A baseline beats it: spelling" in text
        assert "thesaurus covers 120 of 300 items. On the 120 that it shares" in text
        assert f"it scores {thesaurus.value:.3f} against 1.000" in text
        assert "No figure for thesaurus: it has no vectors" in text
    plans = {plan.name: plan for plan in report_figures(Summary(results), Wording("en"))}
    assert [text.get_text() for text in plans["ranking"].draw().axes[0].texts] == ["40%"]
