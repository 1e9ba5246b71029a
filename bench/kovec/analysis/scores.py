"""Each run's scores with their 95% intervals: by set, by section and by item."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kovec.analysis.evidence import stored_expectations
from kovec.analysis.expectations import Presentation
from kovec.analysis.variants import full_settings, inputs_of, varying
from kovec.evaluations.base import Evaluation, Record
from kovec.evaluations.metrics import Blank
from kovec.evaluations.outcome import Outcome
from kovec.stats.bootstrap import Mask
from kovec.store.results import Results

FIXED_SETTINGS = ["model", "engine", "vector_size", "window", "min_count", "seed"]
OF_THE_ENCODER = ("dimensions", "texts_per_second", "model_bytes")
FIGURES = ["metric", "value", "low", "high", "items", "covered"]

# Gives the rows of any outcome on one set, whose selections of items it has made beforehand.
Scorer = Callable[[Outcome], list[Record]]


def score_frame(results: Results) -> pd.DataFrame:
    """A row for each run, set and metric."""
    return _run_frame(results, _scorer, [])


def section_frame(results: Results) -> pd.DataFrame:
    """A row for each run, set and section."""
    report = Presentation.merged([one.report for one in stored_expectations(results)])
    return _run_frame(
        results, lambda one: _section_scorer(one, report.metric_for(one)), ["section", "group"]
    )


def item_frame(results: Results) -> pd.DataFrame:
    """A row for each run, set and item. Items are numbered from 1, in the set's order."""
    frames = [
        pd.DataFrame({"run": run.cell.run, "evalset": name, **_items(results.sets[name], outcome)})
        for run in [*results.runs, *results.baselines]
        for name, outcome in run.outcomes.items()
    ]
    if not frames:
        return pd.DataFrame(columns=["run", "evalset", "item", "covered"])
    return pd.concat(frames, ignore_index=True)


def frame_of(rows: list[Record], columns: list[str]) -> pd.DataFrame:
    """Whole numbers stay whole where some rows lack them, as a model may lack a window."""
    columns = list(dict.fromkeys(columns))
    frame = pd.DataFrame(rows, columns=columns)
    for name in columns:
        kinds = {type(row.get(name)) for row in rows}
        if kinds == {int, type(None)}:
            frame[name] = pd.array([row.get(name) for row in rows], dtype="Int64")
    return frame.astype({name: float for name in ("value", "low", "high") if name in columns})


def _run_frame(
    results: Results, scorer: Callable[[Evaluation], Scorer], keys: list[str]
) -> pd.DataFrame:
    runs = [*results.runs, *results.baselines]
    settings = full_settings([run.cell for run in runs])
    rows_of = {name: scorer(evaluation) for name, evaluation in results.sets.items()}
    rows = [
        {
            **own,
            **row,
            "run": run.cell.run,
            "evalset": name,
            "train_seconds": run.record.train_seconds,
            "vocabulary": run.cell.vocabulary,
            "machine": run.record.machine,
            "baseline": bool(run.cell.baseline_of),
            **{name: getattr(run.record, name) for name in OF_THE_ENCODER},
            "pretrained": ", ".join(run.record.pretrained),
        }
        for run, own in zip(runs, settings, strict=True)
        if run.record
        for name, outcome in run.outcomes.items()
        for row in rows_of[name](outcome)
    ]
    inputs = [name for own in settings for name in inputs_of(own)]
    others = [name for name in [*varying(settings), *inputs] if name not in FIXED_SETTINGS]
    columns = ["run", *FIXED_SETTINGS, "evalset", *keys, *FIGURES, "train_seconds", *others]
    columns += ["baseline"] if results.baselines else []
    facts = [name for name in (*OF_THE_ENCODER, "pretrained") if any(row[name] for row in rows)]
    return frame_of(rows, [*columns, "vocabulary", "lookup", "note", "machine", *facts])


def score_rows(evaluation: Evaluation, outcome: Outcome) -> list[Record]:
    """A row for each metric: `metric, value, low, high, items, covered, lookup, note`.

    Where there is no figure, `value`, `low` and `high` are None and `note` says why.
    """
    return _scorer(evaluation)(outcome)


def section_rows(evaluation: Evaluation, outcome: Outcome) -> list[Record]:
    """The headline metric of each section: `section`, `group`, and then as `score_rows`."""
    return _section_scorer(evaluation, evaluation.headline)(outcome)


def _scorer(evaluation: Evaluation) -> Scorer:
    scopes = {name: evaluation.scope(name) for name in evaluation.metric_names}

    def rows_of(outcome: Outcome) -> list[Record]:
        rows = [_row(evaluation, outcome, name, scope) for name, scope in scopes.items()]
        bare = rows[0] | {"low": None, "high": None}
        return rows + [bare | {"metric": name, "value": v} for name, v in outcome.figures.items()]

    return rows_of


def _section_scorer(evaluation: Evaluation, metric: str) -> Scorer:
    # A metric of one group of sections says nothing of the others.
    metric = evaluation.headline if evaluation.metrics[metric].group else metric
    scopes = [evaluation.in_section(number) for number in range(len(evaluation.sections))]
    return lambda outcome: [
        {"section": section.name, "group": section.group} | _row(evaluation, outcome, metric, scope)
        for section, scope in zip(evaluation.sections, scopes, strict=True)
    ]


def _row(evaluation: Evaluation, outcome: Outcome, metric: str, scope: Mask) -> Record:
    measured = evaluation.measure(outcome, metric, scope)
    value = low = high = None
    notes = [outcome.note, evaluation.note]
    if isinstance(measured, Blank):
        notes.insert(0, measured.reason)
    else:
        value, (low, high) = measured.value, evaluation.metrics[metric].interval(measured)
    return {
        "metric": metric,
        "value": value,
        "low": low,
        "high": high,
        "items": int(scope.sum()),
        "covered": int((outcome.covered & scope).sum()),
        "lookup": outcome.lookup,
        "note": "; ".join(filter(None, notes)),
    }


def _items(evaluation: Evaluation, outcome: Outcome) -> Record:
    columns: Record = {"item": np.arange(1, evaluation.items + 1), "covered": outcome.covered}
    if evaluation.words:
        columns["words"] = [" ".join(words) for words in evaluation.words]
    if evaluation.sections:
        columns["section"] = [evaluation.sections[at].name for at in evaluation.section_of]
    return columns if outcome.blank else columns | evaluation.item_columns(outcome)
