import csv
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from lxml import html

import kovec
import kovec.reporting
from kovec.errors import KovecError
from kovec.reporting.escaping import file_stems, for_latex, for_markdown
from kovec.reporting.figures.catalogue import report_figures
from kovec.reporting.write import write_report
from tests.analysis import synthetic
from tests.analysis.synthetic import cross, make_results, write_folder
from tests.reporting.awkward import NAME, NOTE

STEM = "x-b-red-한"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def page_of(folder):
    return html.fromstring((folder / "report.html").read_text(encoding="utf-8"))


def test_scores_csv_has_the_fixed_columns_and_then_what_varies(awkward_report):
    fixed = "run model engine vector_size window min_count seed evalset metric value low high"
    expected = f"{fixed} items covered train_seconds epochs vocabulary lookup note machine"
    header, *rows = rows_of(awkward_report / "scores.csv")
    assert header == expected.split()
    assert len(rows) == 2 * 9


def test_no_cell_of_any_csv_is_a_formula(awkward_report):
    cells = {
        cell for path in awkward_report.rglob("*.csv") for row in rows_of(path) for cell in row
    }
    assert {f"'{NAME}", "'-오답"} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]


def test_the_page_keeps_names_as_text_and_needs_no_other_file(awkward_report):
    page = page_of(awkward_report)
    assert (page.get("lang"), page.findtext(".//h1")) == ("ko", NAME)
    assert not page.xpath("//b")
    assert f"Killed by {NAME}" in page.text_content()
    assert len(page.xpath("//img")) == len(list(awkward_report.glob("figures/*.svg"))) == 6
    assert all(link.startswith(("data:", "#")) for _, _, link, _ in page.iterlinks())
    assert page.xpath("//h2/@id")[:3] == ["answer", "claims", "scores"]


@pytest.mark.parametrize("table", ["claims", "effects", f"ranking-{STEM}", f"methods-{STEM}"])
def test_a_note_stands_beside_every_figure_that_it_concerns(awkward_report, table):
    for suffix in ("csv", "md", "tex"):
        assert NOTE in (awkward_report / "tables" / f"{table}.{suffix}").read_text("utf-8")


def test_figures_come_in_three_formats(awkward_report):
    for suffix, magic in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        assert (awkward_report / f"figures/accuracy-{STEM}.{suffix}").read_bytes().startswith(magic)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile(awkward_results, tmp_path, no_figures):
    write_report(awkward_results, tmp_path)
    tables = "\n".join(path.read_text("utf-8") for path in tmp_path.glob("tables/*.tex"))
    # A plain LaTeX has no Hangul.
    body = re.sub("[가-힣]", "x", tables)
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}"
    (tmp_path / "all.tex").write_text(document + r"\end{document}", encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "all.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("escape", "text", "expected"),
    [
        (for_latex, r"[a]\b_$--", r"{[}a]\textbackslash{}b\_\$-{}-"),
        (for_latex, "a\n\n%", r"a  \%"),
        (for_markdown, "a|b\n<i>*", r"a\|b \<i\>\*"),
        (for_markdown, "_min_count_", r"\_min_count\_"),
    ],
)
def test_escaping(escape, text, expected):
    assert escape(text) == expected


def test_sets_with_like_names_get_different_files():
    assert list(file_stems(["A.csv", "a_csv", "a-csv-2", "?"]).values()) == [
        *("a-csv", "a-csv-2", "a-csv-2-2", "set")
    ]


def test_a_redraw_removes_its_own_stale_files_only(awkward_report, tmp_path, no_figures):
    out = shutil.copytree(awkward_report, tmp_path / "copy")
    (out / "figures/mine.png").touch()
    (out / "tables/ranking-mine.csv").touch()
    write_report(make_results([{}]), out)
    assert [path.name for path in out.glob("figures/*.png")] == ["mine.png"]
    assert (out / "tables/ranking-mine.csv").exists()
    assert not [*out.glob(f"tables/*{STEM}*"), *out.glob("tables/holes*")]


def test_workers_save_the_same_figures(awkward_results, awkward_report, tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.reporting.write._WORTH_WORKERS", 1)
    monkeypatch.setattr("kovec.reporting.write.usable_cores", lambda: 2)
    monkeypatch.setattr(
        "kovec.reporting.write.report_figures", lambda *of: report_figures(*of)[1:3]
    )
    write_report(awkward_results, tmp_path, "ko")
    saved = list(tmp_path.glob("figures/*.p*"))
    assert len(saved) == 4
    for path in saved:
        assert path.read_bytes() == (awkward_report / "figures" / path.name).read_bytes()


def test_a_fault_in_drawing_loses_no_score(tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.reporting.write.report_figures", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_report(make_results([{}]), tmp_path)
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 11


def test_a_study_in_which_everything_failed_still_has_a_report(tmp_path):
    results = make_results(cross(window=[5, 10]))
    for run in results.runs:
        synthetic.fail(run)
    write_report(results, tmp_path)
    assert pd.read_csv(tmp_path / "scores.csv").empty
    assert "unfinished: 2 of 2" in page_of(tmp_path).text_content()


def test_one_finished_setting_is_not_recommended_as_the_cheapest(tmp_path, no_figures):
    results = make_results(cross(window=[5, 10]))
    write_report(results, tmp_path / "both")
    synthetic.fail(results.runs[1], None)
    write_report(results, tmp_path / "one")
    pages = [(tmp_path / name / "report.html").read_text("utf-8") for name in ("both", "one")]
    assert ["to train" in page for page in pages] == [True, False]


def test_many_sources_are_folded_under_one_label(tmp_path, no_figures):
    results = make_results([{}])
    (corpus,) = results.corpora.values()
    files = [corpus.sources[0].model_copy(update={"name": f"wiki_{n:02}"}) for n in range(50)]
    results.corpora[corpus.key] = corpus.model_copy(update={"sources": files})
    write_report(results, tmp_path)
    (folded,) = html.parse(tmp_path / "report.html").xpath("//dd/details[not(@open)]")
    assert (folded.findtext("summary"), len(folded.findall("div"))) == ("wiki_00 + 49 more", 50)
    assert pd.read_csv(tmp_path / "tables/corpus.csv").sources[0] == "wiki_00 + 49 more"


def test_a_missing_figure_is_blank_and_a_missing_setting_leaves_others_whole(tmp_path, no_figures):
    results = make_results([{"min_count": 899}, {"model": "glove", "window": None}])
    write_report(results, tmp_path)
    header, *rows = rows_of(tmp_path / "scores.csv")
    first, last = (dict(zip(header, row, strict=True)) for row in (rows[0], rows[-1]))
    assert (first["window"], first["value"], last["window"]) == ("10", "", "")
    assert first["note"] in page_of(tmp_path).text_content()


def test_merged_folders_need_a_folder_that_is_no_studys(tmp_path, no_figures):
    first, second = (
        write_folder(make_results(cross(window=windows)), tmp_path / name)
        for name, windows in {"a": [2, 5], "b": [5, 10]}.items()
    )
    for out, message in [(None, "--out"), (first, "report of its own")]:
        with pytest.raises(KovecError, match=message):
            kovec.report([first, second], out)
    for _ in ("written", "redrawn"):
        kovec.report([first, second], tmp_path / "both")
    merged = pd.read_csv(tmp_path / "both/scores.csv").query("metric == 'pearson'")
    assert merged["window"].tolist() == [2, 5, 10]


def test_an_unknown_language_is_refused(tmp_path):
    with pytest.raises(KovecError, match="lang"):
        write_report(make_results([{}]), tmp_path, "fr")


def test_every_phrase_has_the_same_fields_in_both_languages():
    catalogue = Path(kovec.reporting.__file__).with_name("phrases.toml").read_text("utf-8")
    for name, phrase in tomllib.loads(catalogue)["phrases"].items():
        english, korean = (set(re.findall(r"{.*?}", phrase[lang])) for lang in ("en", "ko"))
        assert english == korean, name
