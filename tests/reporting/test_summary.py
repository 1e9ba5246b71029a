"""The table for a paper, a study's [report], and what a reader is told first."""

import csv
import io
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from lxml import html
from rich.console import Console
from scipy import stats

import kovec
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import Presentation, check_report
from kovec.analysis.ranking import best_overall
from kovec.analysis.summary import Summary
from kovec.api.looking import headings
from kovec.api.results import heat_map
from kovec.corpus.statistics import Losses
from kovec.errors import KovecError, did_you_mean
from kovec.reporting.figures import style
from kovec.reporting.page import render_page
from kovec.reporting.sentences import answer_sentences
from kovec.reporting.summary_table import SummaryTable
from kovec.reporting.table_formats import to_csv, to_latex, to_markdown
from kovec.reporting.tables import report_tables
from kovec.reporting.terminal.summary import print_summary
from kovec.reporting.wording import Wording
from tests.analysis.synthetic import (
    cross,
    make_results,
    similarity_outcome,
    similarity_set,
    write_folder,
)
from tests.reporting.awkward import NAME
from tests.reporting.test_figures import draw

say = Wording("en")


def study(grid, sets=None, **report):
    return make_results(grid, sets, analysis={"report": report})


def rows_of(results):
    lines = to_markdown(SummaryTable(Summary(results), say).shown()).splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("|")]


def test_a_cell_is_the_mean_and_deviation_of_its_seeds_and_the_possible_bests_are_bold():
    results = study(cross(model=["cbow", "skipgram"], seed=[1, 2, 3]))
    ratings = results.sets["pairs"].ratings
    scores = [stats.pearsonr(run.outcomes["pairs"]["cosines"], ratings)[0] for run in results.runs]
    cbow, skipgram = ((np.mean(s), np.std(s, ddof=1)) for s in (scores[:3], scores[3:]))
    header, _, first, second = rows_of(results)
    assert header[:4] == ["Setting", "pairs Pearson r", "questions accuracy", "Dim."]
    assert first[:2] == ["skipgram", "**{:.3f}** ± {:.3f}".format(*skipgram)]
    assert second[:2] == ["cbow", "{:.3f} ± {:.3f}".format(*cbow)]
    assert "mean of 3 seeds" in SummaryTable(Summary(results), say).shown().caption


def test_one_seed_gives_intervals_and_a_floor_that_wins_is_still_not_the_best():
    reference = {"label": "Theirs", "evalset": "pairs", "metric": "pearson", "value": 0.7}
    results = make_results(
        cross(model=["random", "cbow", "skipgram"]),
        quality=lambda settings: {"random": 0.9, "cbow": 0.3, "skipgram": 0.6}[settings["model"]],
        analysis={"references": [reference]},
    )
    summary, rows = Summary(results), rows_of(results)[2:]
    assert [row[0] for row in rows] == ["skipgram", "cbow", "random", "Theirs"]
    assert ["**" in row[1] for row in rows] == [True, False, False, False]
    best = summary.rankings[0].places[0].score
    assert rows[0][1].endswith(rf"\[{best.low:.3f}, {best.high:.3f}\]")
    answer = " ".join(answer_sentences(summary, say))
    assert "The best setting is “skipgram”" in answer
    assert "beaten by a floor, which needs no trained vectors: random" in answer


def test_the_ranking_metric_decides_what_is_best_everywhere(tmp_path):
    evaluation = similarity_set()
    ratings = np.array(evaluation.ratings)
    # One is in perfect order but far from a line, and the other near a line but noisy.
    cosines = np.exp(ratings) / 1e6, (ratings + np.random.default_rng(0).normal(0, 1, 300)) / 20
    for metric, window in (("pearson", 5), ("spearman", 2)):
        results = study(cross(window=[2, 5]), {"pairs": evaluation}, rank_by=metric)
        for run, own in zip(results.runs, cosines, strict=True):
            run.outcomes["pairs"] = similarity_outcome(own)
        folder = write_folder(results, tmp_path / metric)
        first = kovec.ranking(folder).iloc[0]
        assert (first.metric, first.window) == (metric, window)
        assert best_overall(Evidence(results)).settings["window"] == window
        assert f"window {window}”" in answer_sentences(Summary(results), say)[0]
        assert set(kovec.effects(folder).metric) == {metric}


def test_a_study_names_and_chooses_its_rows_and_columns():
    results = study(
        cross(model=["cbow", "skipgram"], window=[2, 5]),
        names={"cbow": "CBOW", "model=skipgram,window=5": "Ours", "questions": "KATS"},
        rows=["cbow", "model=skipgram,window=5"],
        columns=["questions", {"evalset": "pairs", "metric": "spearman"}],
    )
    header, _, *rows = rows_of(results)
    assert header == ["Setting", "KATS accuracy", "pairs Spearman r", "Dim."]
    assert [row[0] for row in rows] == ["CBOW, window 2", "CBOW, window 5", "Ours"]
    tables = report_tables(Summary(results), say)
    assert "3 of the 4 settings" in tables["summary"].shown.caption
    assert "| Ours |" in to_markdown(tables["ranking-questions"].shown)
    assert draw(results, "ranking").axes[1].get_title("left") == "KATS"
    ticks = draw(results, "heat").axes[0].get_yticklabels()
    assert "CBOW" in [tick.get_text() for tick in ticks]


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"rank_by": "spearmen"}, "did you mean spearman"),
        ({"rank_by": "ndcg_at_10"}, "'ndcg_at_10' is unknown; choose from"),
        ({"rows": ["window=7"]}, "no row has the settings window=7; window can be 2, 5"),
        ({"names": {"pears": "x"}}, "did you mean pairs"),
        ({"names": {"pairs": "questions"}}, "would name two test sets"),
        ({"columns": [{"evalset": "pairs", "metric": "accuracy"}]}, "choose from pearson"),
        ({"heat_maps": ["window", "window"]}, "two different settings"),
    ],
)
def test_a_report_that_names_what_the_study_lacks_is_refused(report, message):
    results = study(cross(window=[2, 5]))
    sets = [one.model_copy(update={"name": name}) for name, one in results.sets.items()]
    with pytest.raises(KovecError, match=message):
        check_report(Presentation(**report), [run.cell for run in results.runs], sets)


def test_every_table_of_settings_has_the_dimensions_and_marks_what_is_pretrained():
    results = study(cross(window=[2, 5]))
    facts = {"dimensions": 900, "pretrained": ["hf:teacher"], "model_bytes": 470_000_000}
    for run, own in zip(results.runs, ({"texts_per_second": 9000}, facts), strict=True):
        run.record = run.record.model_copy(update={"texts_per_second": 40} | own)
    tables = report_tables(Summary(results), say)
    for name in ("summary", "ranking-pairs", "overall", "methods-questions", "runs"):
        text = to_markdown(tables[name].shown)
        assert re.search(r"window 5† .*\| 900 \|", text), name
        assert re.search(r"window 2 .*\| 300 \|", text), name
        assert "pretrained model (hf:teacher)" in text
    assert next(row for row in rows_of(results) if "†" in row[0])[-2:] == ["40", "470"]
    figure = draw(results, "speed")
    points = {text.get_text(): text.xy[0] for text in figure.axes[0].texts}
    assert points == pytest.approx({"A": 40, "B": 9000})
    assert "A  skipgram, window 5† (900\xa0d), 470 MB" in [one.get_text() for one in figure.texts]


def test_a_record_from_before_a_setting_existed_has_its_default():
    results = study(cross(seed=[1, 2]))
    old, new = results.runs
    new.cell = new.cell.model_copy(update={"settings": new.cell.settings | {"keep_latin": False}})
    del old.cell.settings["lookup"]
    evidence = Evidence(results)
    assert (len(evidence.variants), evidence.axes) == (1, [])
    new.cell.settings["lookup"] = "morphemes"
    assert Evidence(results).axes == ["lookup"]


def test_two_versions_of_a_model_are_not_seeds_of_one_setting():
    results = study(cross(seed=[1, 2]))
    for version, run in enumerate(results.runs, 1):
        run.cell = run.cell.model_copy(update={"version": version})
    assert [variant.label for variant in Evidence(results).variants] == ["version=1", "version=2"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_names_stay_text_in_a_summary_that_runs_over_pages(tmp_path):
    sets = {NAME: similarity_set(30)}
    results = study(cross(window=range(1, 31)), sets, names={"window=1": "[a]\\b%_#{$}"})
    table = SummaryTable(Summary(results), say)
    assert next(csv.reader(io.StringIO(to_csv(table.frame()))))[1] == f"'{NAME} pearson"
    body = re.sub("[가-힣]", "x", to_latex(table.shown()))
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(preamble + body + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search("Overfull|too large", done.stdout)


def test_the_page_opens_with_the_answer_and_the_table_and_folds_the_rest():
    summary = Summary(study(cross(window=[2, 5])))
    page = html.fromstring(render_page(summary, report_tables(summary, say), [], say))
    assert page.find(".//p[@class='answer']").text.startswith("The best setting is")
    assert [one.get("class") for one in page.xpath("//table[not(ancestor::details)]")] == [
        "summary"
    ]
    assert not page.xpath("//details[@class='part'][@open]")


@pytest.mark.parametrize("seeds", [[1], [1, 2]])
def test_the_command_that_a_run_suggests_compares_the_two_best(tmp_path, seeds):
    results = study(cross(model=["cbow", "skipgram"], window=[2, 30], seed=seeds))
    folder, console = write_folder(results, tmp_path / "my study"), Console(file=io.StringIO())
    print_summary(results, console, [folder])
    _, command, first, second, _, place = shlex.split(console.file.getvalue().splitlines()[-1])
    compared = kovec.compare(place, first, second, "questions").differences.iloc[0]
    scores = {place.variant: place.score.value for place in Summary(results).rankings[1].places}
    assert command == "compare"
    assert [compared["first"], compared["second"]] == pytest.approx(list(scores.values())[:2])


def test_columns_of_neighbours_are_headed_by_what_tells_the_runs_apart(tmp_path):
    results = study(cross(window=[2, 5]))
    runs = [write_folder(results, tmp_path) / "runs" / run.cell.run[:5] for run in results.runs]
    assert headings([*runs, "a.vec"]) == ["skipgram\nwindow=2", "skipgram\nwindow=5", "a.vec"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("KAST", "kats"), ("ws353", "ws353-park"), ("window_size", "window"), ("korsts", None)],
)
def test_only_a_close_name_is_offered(typed, meant):
    hint = did_you_mean(typed, ["kats", "ws353-park", "window"])
    assert hint == (f"; did you mean {meant}?" if meant else "")


def test_a_heat_map_holds_the_other_settings_at_the_bests(tmp_path):
    results = study(cross(model=["cbow", "skipgram"], window=[2, 5, 30], vector_size=[50, 300]))
    folder = write_folder(results, tmp_path)
    scores = kovec.scores(folder).query("metric == 'pearson' and model == 'skipgram'")
    expected = scores.pivot(index="vector_size", columns="window", values="value").to_numpy()
    figure = heat_map(folder, "window", "vector_size")
    assert figure.axes[0].collections[0].get_array().tolist() == expected.tolist()
    assert figure.get_suptitle() == "skipgram"
    with pytest.raises(KovecError, match="did you mean window"):
        heat_map(folder, "windw", "model")


def test_no_axis_of_correlations_passes_one_and_the_front_names_its_settings():
    grid = cross(window=[2, 3, 4, 5, 6, 7], min_count=[1, 2])
    results = make_results(grid, {"pairs": similarity_set(30)}, lambda s: 0.3 + s["window"] / 10.1)
    front = draw(results, "front")
    assert all(axes.get_ylim()[1] <= 1 for axes in [*draw(results, "pearson").axes, *front.axes])
    assert draw(results, "ranking").axes[0].get_xlim()[1] <= 1
    assert front.texts[0].get_text().startswith("A  skipgram, window 2, min_count")


@pytest.mark.skipif(not shutil.which("pdffonts"), reason="needs Poppler")
def test_hangul_in_a_pdf_is_embedded_truetype_text(tmp_path):
    figure = draw(study([{}]), "vocabulary", "ko")
    before = style.render(figure, "svg")
    (path := tmp_path / "a.pdf").write_bytes(style.render(figure, "pdf"))
    fonts = subprocess.run(["pdffonts", path], capture_output=True, text=True, check=True)
    assert not fonts.stderr
    assert all("TrueType" in line for line in fonts.stdout.splitlines()[2:])
    assert "어휘 수" in subprocess.check_output(["pdftotext", path, "-"], text=True)
    assert style.render(figure, "svg") == before


def test_the_page_says_what_hangul_only_dropped():
    results = study([{}])
    (corpus,) = results.corpora.values()
    losses = Losses(tokens=120, share=0.12, latin=9, commonest=[("CCTV", 5), ("<5G>", 4)])
    results.corpora[corpus.key] = corpus.model_copy(update={"losses": losses})
    text = html.fromstring(render_page(Summary(results), {}, [], say)).text_content()
    assert "dropped 12.0% of the tokens" in text
    assert "are CCTV, <5G>. To keep them, set keep_latin" in text


def test_a_row_is_named_by_no_empty_level_and_no_setting_that_its_tokenizer_lacks():
    pieces = {"tokenizer": "sentencepiece", "tokens": None, "pieces": 8000}
    results = study([{"tokenizer": "mecab-ko", "start": ""}, pieces | {"start": "wiki"}])
    assert [say.row(variant) for variant in Evidence(results).variants] == [
        "skipgram, start none, tokenizer mecab-ko",
        "skipgram, start wiki, tokenizer sentencepiece",
    ]
