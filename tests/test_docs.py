import re
import shlex
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from kovec.cli.main import main
from kovec.processes import ONE_BLAS_THREAD

ROOT = Path(__file__).parents[1]


def test_the_api_example_runs(tmp_path, monkeypatch, without_workers):
    monkeypatch.chdir(tmp_path)
    # The demo's test covers the report, which takes most of the time.
    monkeypatch.setattr("kovec.api.studies.write_report", lambda *arguments, **options: None)
    names = {}
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    for cell in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(cell, names)
    accuracy = names["scores"].query("metric == 'accuracy'").set_index("vector_size")
    assert accuracy.value[32] > accuracy.value[2]
    assert names["rows"].shape == (2, 32)
    assert names["rows"].any(axis=1).tolist() == [True, False]
    by_letters = names["by_letters"].groupby("evalset").value.count()
    assert by_letters.to_dict() == {"table": 2, "analogy-ko": 0}
    assert not names["comparison"].differences.empty
    assert names["vectors"].vector_size == 32
    assert list(tmp_path.glob("*.pdf"))


def without_figures(text):
    """The words of some output, without the numbers and marks that another machine may change."""
    return re.findall(r"[^\W\d]+", re.sub(r"\b[0-9a-f]{8}\b", "", text))


def test_the_tutorial_runs_word_for_word(tmp_path, monkeypatch, capsys, without_workers):
    monkeypatch.chdir(tmp_path)
    page, printed = (ROOT / "docs" / "tutorial.md").read_text("utf-8"), {}
    # The block of `bash` installs kovec. Every other block is saved, run, or checked.
    for before, kind, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.DOTALL):
        named = re.search(r"`(\S+)`:\s*$", before)
        if kind in ("toml", "csv"):
            Path(named[1]).write_text(block, "utf-8")
        elif kind == "sh":
            for line in block.splitlines():
                command, _, file = line.partition(" > ")
                monkeypatch.setattr(sys, "argv", shlex.split(command))
                with pytest.raises(SystemExit) as exited:
                    main()
                assert (sys.argv[0], exited.value.code) == ("kovec", 0), line
                printed[sys.argv[1]] = last = capsys.readouterr().out
                if file:
                    Path(file).write_text(last, "utf-8")
        elif kind != "bash":
            real = Path(named[1]).read_text("utf-8") if named else last
            assert " ".join(without_figures(block)) in " ".join(without_figures(real))
    assert len(re.findall(r"\d\.\d{3} \w+", printed["neighbors"])) == 5
    assert "keeps cutting" in printed["prepare"]
    assert "undecided" in printed["compare"]
    assert [path for path in re.findall(r"`(out/\S+)`", page) if not Path(path).exists()] == []


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]
    links = [
        (page, page.parent / (path or page.name), anchor)
        for page in pages
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]+))?\)", prose_of(page))
    ]
    assert any(anchor for _, _, anchor in links)
    broken = [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


# No downloads. A worker takes seconds to start, so only one cell goes to one. That is enough to
# show that a notebook can start them.
BEFORE_THE_NOTEBOOK = """
from kovec.api import training
from kovec.reporting import write
from kovec.running.job import perform
from kovec.running.worker import Worker

training._PUBLIC_SETS = ()
write.ordered_map = map
in_a_worker = Worker._perform

def here_or_in_a_worker(worker, job):
    if job.cell.record.settings["model"] == "my-model":
        return in_a_worker(worker, job)
    perform(job, peak_memory=lambda: 1)
    return ""

Worker._perform = here_or_in_a_worker
"""


def test_the_notebook_runs_in_jupyter(tmp_path, monkeypatch):
    for name, value in ONE_BLAS_THREAD.items():
        monkeypatch.setenv(name, value)
    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(BEFORE_THE_NOTEBOOK))
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [one for cell in notebook.cells for one in cell.get("outputs", [])]
    assert "image/png" in shown[-1].data
    assert not [one.text for one in shown if "Warning" in one.get("text", "")]
    assert (tmp_path / "my-model" / "README.md").is_file()
    assert (tmp_path / "windows.pdf").is_file()
