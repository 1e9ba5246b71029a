"""Starting, previewing and running a study."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from kovec.analysis.scores import score_frame
from kovec.analysis.selectors import Selector
from kovec.corpus.statistics import CorpusStatistics
from kovec.corpus.words.candidates import as_analysed, suggest_words
from kovec.errors import KovecError
from kovec.locations import cache_folder
from kovec.progress import counted, notice
from kovec.reporting.write import write_report
from kovec.running.pace import record_steps, report_step
from kovec.running.runner import Runner
from kovec.store.folder import OutputFolder
from kovec.store.results import Results, load_results
from kovec.study.expansion import corpus_recipes, study_cells, study_manifest, study_sets
from kovec.study.preview import Preview, preview
from kovec.study.reading import load_study
from kovec.study.schema import Study, listed
from kovec.study.share import Share
from kovec.study.template import template

# A file, a built-in name, or what a file would hold.
StudySource = str | Path | Mapping[str, Any]


class CellsFailed(KovecError):
    """Raised once the other cells have run and the report is written."""


def init(path: str | Path = "study.toml") -> Path:
    """Write a commented study file. An existing file is never overwritten."""
    path = Path(path)
    if path.exists():
        raise KovecError(f"{path} exists already: give another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(template(), encoding="utf-8")
    return path


def run(
    study: StudySource,
    out: str | Path | None = None,
    *,
    sources: Sequence[str | Path] = (),
    engine: str | None = None,
    threads: int | None = None,
    only: Sequence[Selector] = (),
    shard: tuple[int, int] | None = None,
    scheduler: str | None = None,
    lang: str = "en",
    on_report: Callable[[Results, Path], None] = lambda results, folder: None,
) -> pd.DataFrame:
    """Prepare, train, score and report, skipping what is done. Returns the rows of scores.csv."""
    spec, base = load_study(study, sources, engine, threads)
    folder, share = own_folder(spec, out), Share(listed(only), shard)
    sets = study_sets(spec, base)
    cells = study_cells(spec, base, sets, corpus_recipes(spec, base, folder), folder)
    manifest = study_manifest(spec, sets, cells)
    runner = Runner(folder.path, sets, spec.keep_vectors, scheduler)
    chosen = [job.cell for job in share.of(runner.jobs(cells))]
    runs = runner.run(chosen, on_start=lambda: folder.begin(manifest))
    notice("Writing the report")
    with folder.showing(manifest):
        started = time.perf_counter()
        results = load_results([folder.path])
        write_report(results, folder.path, lang)
    step = report_step(len(cells), len(sets)).took(time.perf_counter() - started)
    record_steps(cache_folder(), [step])
    on_report(results, folder.path)
    if failures := [one.failure for one in runs if one.failure]:
        causes = "; ".join(dict.fromkeys(failures))
        failed = f"{len(failures)} of {counted(len(cells), 'cell')} failed"
        raise CellsFailed(f"{failed} ({causes}). Run again to retry them")
    return score_frame(results)


def dry_run(
    study: StudySource,
    out: str | Path | None = None,
    *,
    sources: Sequence[str | Path] = (),
    engine: str | None = None,
    threads: int | None = None,
    only: Sequence[Selector] = (),
    shard: tuple[int, int] | None = None,
) -> Preview:
    """The cells, which of them are done, and the time, memory and disk that the rest need."""
    spec, base = load_study(study, sources, engine, threads)
    return preview(spec, base, own_folder(spec, out), Share(listed(only), shard))


def prepare(study: StudySource, *, sources: Sequence[str | Path] = ()) -> list[CorpusStatistics]:
    """Prepare a study's corpora and train nothing. Each has `candidates` for `user_words`."""
    spec, base = load_study(study, sources)
    recipes = corpus_recipes(spec, base, _output_folder(spec, None))
    corpora, suggest = [], cache(suggest_words)
    for recipe in recipes.values():
        statistics, paths = recipe.prepare(), tuple(source.path for source in recipe.sources)
        candidates = suggest(paths, as_analysed(recipe.settings))
        corpora.append(statistics.model_copy(update={"candidates": candidates}))
    return corpora


def _output_folder(study: Study, out: str | Path | None) -> OutputFolder:
    path = Path(out or Path("out", re.sub(r"[^\w-]+", "-", study.name)))
    return OutputFolder(path.expanduser().absolute())


def own_folder(study: Study, out: str | Path | None) -> OutputFolder:
    folder = _output_folder(study, out)
    folder.check_writable()
    folder.check_study(study.name)
    return folder
