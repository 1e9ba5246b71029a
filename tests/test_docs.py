import re
from pathlib import Path

import nbclient
import nbformat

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


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_notebook_runs_in_jupyter(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", 4)
    offline = "import kovec.api.training; kovec.api.training._PUBLIC_SETS = ()"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(offline))
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [one for cell in notebook.cells for one in cell.get("outputs", [])]
    assert "image/png" in shown[-1].data
    assert not [one.text for one in shown if "Warning" in one.get("text", "")]
    assert (tmp_path / "my-model" / "README.md").is_file()
    assert (tmp_path / "windows.pdf").is_file()
