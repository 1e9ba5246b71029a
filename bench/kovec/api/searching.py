"""Searching ranges of settings within a budget."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from filelock import Timeout

from kovec.analysis.comparison import Comparison, compare_stored
from kovec.analysis.expectations import Expectations, Presentation
from kovec.api.studies import CellsFailed, StudySource, own_folder
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation
from kovec.keys import make_key
from kovec.locations import cache_folder
from kovec.progress import notice
from kovec.reporting.write import write_report
from kovec.running.baselines import baseline_cells
from kovec.running.cells import Cell
from kovec.running.pace import Pace, report_step
from kovec.running.runner import Runner
from kovec.store.folder import OutputFolder
from kovec.store.records import Manifest, SearchRecord, Setting
from kovec.store.results import Results, load_results
from kovec.study.expansion import study_manifest
from kovec.study.inputs import checked
from kovec.study.ranges import Budget
from kovec.study.reading import load_study
from kovec.study.schema import Study
from kovec.study.trials import Trials, search_sets

if TYPE_CHECKING:
    from kovec.running.search import Search

HELD_OUT = "held-out"


@dataclass(frozen=True)
class SearchResult:
    # The values that the winner took from the ranges. It has none if the start was not beaten.
    best: dict[str, Setting]
    # The winner's run, as `kovec.load` takes it.
    run: Path
    # A row for each trial: `trial`, its values, `state`, its last `share` and `gain`, and `run`.
    trials: pd.DataFrame
    # The winner less the starting setting on the held-out sets, where those two differ.
    comparison: Comparison | None
    # The output folders of the trials, and of the held-out scores.
    out: Path
    held_out: Path | None


def search(
    study: StudySource,
    out: str | Path | None = None,
    *,
    minutes: float | None = None,
    trials: int | None = None,
    sources: Sequence[str | Path] = (),
    engine: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    lang: str = "en",
) -> SearchResult:
    """Try the ranges of a study's [search], and score the winner on its held-out sets."""
    started = time.monotonic()
    spec, base = load_study(study, sources, engine, threads)
    budget = _budget(spec, minutes, trials)
    folder = own_folder(spec, out)
    sets, held_out = search_sets(spec, base)
    space = Trials(spec, base, [*sets, *held_out], folder)
    runner = Runner(folder.path, sets, spec.keep_vectors, scheduler)
    final = None
    if held_out:
        final = Runner(
            own_folder(spec, folder.path / HELD_OUT).path, held_out, spec.keep_vectors, scheduler
        )
    with _alone_in(folder):
        found = _resumed(spec, space, runner)
        seconds = None
        if budget.minutes:
            seconds = budget.minutes * 60 - _closing_seconds(spec, space.cell({}), sets, final)
        found.run(budget.trials, seconds, started)
        ran = [one for one in folder.cells() if folder.record(one.run) or folder.failure(one.run)]
        winner, looks, comparison = found.winner, found.record.looks, None
        run = winner.runs[-1].cell.run
        _report(folder, folder.manifest().model_copy(update={"cells": ran, "winner": run}), lang)
        if final:
            looks += [run] * (run not in looks)
            found.save()
            comparison = _score_held_out(spec, space, winner.chosen, final, len(looks), lang)
    return SearchResult(
        best=space.applied(winner.chosen),
        run=folder.path / "runs" / run,
        trials=_trial_frame(found, space),
        comparison=comparison,
        out=folder.path,
        held_out=final.out.path if final else None,
    )


def _budget(study: Study, minutes: float | None, trials: int | None) -> Budget:
    """A budget that is given here replaces the study's."""
    if not study.search:
        raise KovecError(
            "the study has no [search.ranges], where settings are given as in "
            "window = {low = 2, high = 15}"
        )
    budget: Budget = study.search
    if minutes is not None or trials is not None:
        budget = checked(Budget, {"minutes": minutes, "trials": trials})
    if not (budget.minutes or budget.trials):
        raise KovecError("give a budget: --minutes or --trials, or the same keys under [search]")
    return budget


def _alone_in(folder: OutputFolder) -> AbstractContextManager[object]:
    try:
        return folder.run_lock("search").acquire()
    except Timeout:
        raise KovecError(f"another search is running in {folder.path}") from None


def _resumed(study: Study, space: Trials, runner: Runner) -> "Search":
    """The folder's search, if it is of the same things, or else a new one."""
    from kovec.running.search import Search  # It needs an extra.

    folder, sets, shares = runner.out, runner.sets, space.shares()
    metrics = {one.name: study.report.metric_for(one) for one in sets}
    searched = space.cell({}).run, repr(sorted(space.ranges.items())), shares
    key = make_key(searched, sorted((one.key, metrics[one.name]) for one in sets))
    if (record := folder.search() or SearchRecord(key=key)).key != key:
        notice("The start, the ranges or the sets have changed, so the search begins anew.")
        record = SearchRecord(key=key, looks=record.looks)
    # While it goes through its earlier rounds again, the later ones stay in the report.
    listed = {cell.run: cell for cell in folder.cells() if cell.run in record.runs}
    note = "A search chose on these sets, so its best scores on them are too high."
    manifest = _manifest(study, sets, [], note)

    def begin(cells: list[Cell]) -> None:
        listed.update({cell.run: cell.record for cell in cells})
        record.runs = list(listed)
        folder.write_search(record)
        folder.begin(manifest.model_copy(update={"cells": list(listed.values())}))

    return Search(runner, metrics, space.ranges, shares, space.cell, record, begin)


def _closing_seconds(
    study: Study, start: Cell, sets: list[Evaluation], final: Runner | None
) -> float:
    """For the reports, and for the winner and the start on the held-out sets."""
    pace = Pace(cache_folder())
    seconds = pace.seconds(report_step(30, len(sets)))
    if final:
        (job,) = final.jobs([start])
        trained = len(study.seeds) - study.keep_vectors
        each = trained * job.seconds(pace, True) + study.keep_vectors * job.seconds(pace, False)
        seconds += each * 2 / min(2, max(final.cores // job.threads, 1))
        seconds += final.seconds(baseline_cells([start], final.sets))
        seconds += pace.seconds(report_step(2, len(final.sets)))
    return seconds


def _score_held_out(
    study: Study, space: Trials, best: dict[str, Setting], runner: Runner, looks: int, lang: str
) -> Comparison | None:
    """With all the study's seeds, as a study of its own."""
    sides = [[space.cell(chosen, seed=seed) for seed in study.seeds] for chosen in (best, {})]
    cells: list[Cell] = list({cell.run: cell for side in sides[::-1] for cell in side}.values())
    cells += [cell for block in study.vectors for cell in space.maker.outside(block)]
    cells += baseline_cells(cells, runner.sets)
    note = "The search did not choose on these sets."
    if looks > 1:
        note += f" But {looks} winners have now been scored on them: do not pick among those."
        notice(note)
    manifest = _manifest(study, runner.sets, cells, note, winner=sides[0][0].run)
    runs = runner.run(cells, on_start=lambda: runner.out.begin(manifest))
    results = _report(runner.out, manifest, lang)
    for failure in filter(None, (run.failure for run in runs)):
        raise CellsFailed(f"a cell failed on the held-out sets ({failure}). Run again to retry it")
    winner, start = (side[0].record.settings for side in sides)
    if not best:
        return None
    first, second = ({n: v for n, v in one.items() if n != "seed"} for one in (winner, start))
    return replace(compare_stored(results, first, second), first="the winner", second="the start")


def _manifest(
    study: Study, sets: list[Evaluation], cells: list[Cell], note: str, winner: str = ""
) -> Manifest:
    """Without the study's claims and its choice of rows, which are about a grid."""
    shown = Presentation(rank_by=study.report.rank_by)
    analysis = Expectations(margins=study.margins, report=shown).model_dump(mode="json")
    manifest = study_manifest(study, sets, cells)
    own = {"notes": [*manifest.notes, note], "analysis": analysis, "winner": winner}
    return manifest.model_copy(update=own)


def _report(folder: OutputFolder, manifest: Manifest, lang: str) -> Results:
    notice(f"Writing {folder.path / 'report.html'}")
    with folder.showing(manifest):
        results = load_results([folder.path])
        write_report(results, folder.path, lang)
    return results


def _trial_frame(found: "Search", space: Trials) -> pd.DataFrame:
    rows = [
        {"trial": trial.number, **dict.fromkeys(found.ranges), **space.applied(trial.chosen)}
        | {"state": "out of time" if trial.state == "waiting" else trial.state}
        | {"share": found.shares[len(trial.runs) - 1], "run": trial.runs[-1].cell.run}
        | {"gain": trial.gains[-1] if len(trial.gains) == len(trial.runs) else None}
        for trial in found.trials
        if trial.runs
    ]
    return pd.DataFrame(rows).convert_dtypes()
