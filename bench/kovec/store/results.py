"""All that one or more output folders hold, in memory."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kovec.corpus.statistics import CorpusStatistics
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation
from kovec.evaluations.outcome import Outcome
from kovec.keys import make_key
from kovec.models.base import MODELS, model_of
from kovec.store.folder import EARLIER, OutputFolder
from kovec.store.records import CellRecord, Manifest, RunRecord


@dataclass
class Run:
    """A cell and what became of it. With neither a record nor a failure, it is still to run."""

    cell: CellRecord
    record: RunRecord | None = None
    failure: str | None = None
    # By the set's name. A set is missing where the run has not been scored on it.
    outcomes: dict[str, Outcome] = field(default_factory=dict)


@dataclass
class Results:
    name: str
    notes: list[str]
    runs: list[Run]
    sets: dict[str, Evaluation]
    corpora: dict[str, CorpusStatistics]
    # The `analysis` of each study's manifest, without repeats.
    analyses: list[dict[str, Any]]
    baselines: list[Run] = field(default_factory=list)


def load_results(paths: Sequence[Path]) -> Results:
    """Read output folders as one. A run that stands in several counts once."""
    stored = list(map(_opened, paths))
    results = Results(
        name=" + ".join(dict.fromkeys(manifest.name for _, manifest in stored)),
        notes=list(dict.fromkeys(note for _, manifest in stored for note in manifest.notes)),
        runs=[],
        sets={},
        corpora={},
        analyses=[],
    )
    runs: dict[str, Run] = {}
    for folder, manifest in stored:
        if manifest.analysis not in results.analyses:
            results.analyses.append(manifest.analysis)
        for name, key in manifest.sets.items():
            if results.sets.setdefault(name, folder.evaluation(name, key)).key != key:
                raise KovecError(f"the folders hold different test sets under the name {name}")
        for cell in [*manifest.cells, *manifest.baselines]:
            if cell.corpus not in results.corpora and (corpus := folder.corpus(cell.corpus)):
                results.corpora[cell.corpus] = corpus
            run = load_run(folder, cell, manifest.sets)
            runs[cell.run] = _merge(runs[cell.run], run) if cell.run in runs else run
    for run in runs.values():
        (results.baselines if run.cell.baseline_of else results.runs).append(run)
    return results


def load_run(folder: OutputFolder, cell: CellRecord, sets: dict[str, str]) -> Run:
    """`sets` has the key of each set's name."""
    record = folder.record(cell.run)
    if record and cell.inputs:  # How many words its inputs share is known only once it is built.
        cell = cell.model_copy(update={"vocabulary": record.cell.vocabulary})
    run = Run(_with_version(cell), record, folder.failure(cell.run))
    stored = folder.outcomes(run.record) if run.record else {}
    keys = outcome_keys(cell, record, sets)
    run.outcomes = {name: stored[key] for name, key in keys.items() if key in stored}
    return run


def outcome_keys(
    cell: CellRecord, record: RunRecord | None, sets: dict[str, str]
) -> dict[str, str]:
    """For each set that the cell is scored on, the key under which its outcome is stored."""
    if cell.baseline_of and record and record.format < 3:
        return dict.fromkeys(cell.baseline_of, record.scored[0])
    return {name: sets[name] for name in cell.baseline_of or sets}


def _with_version(cell: CellRecord) -> CellRecord:
    """An older record lacks its model's version, but its key was made from that."""
    if cell.version or not cell.corpus or cell.settings["model"] not in MODELS:
        return cell
    with suppress(ValueError):  # Its settings may be valid no longer.
        model = model_of(cell.settings)
        for version in range(model.version, 0, -1):
            if (
                make_key("run", version, cell.corpus, model.changed_in_stages()[0])
                == cell.vectors_key
            ):
                return cell.model_copy(update={"version": version})
    return cell


def study_of_run(path: Path) -> Path:
    """The output folder of DIR/runs/RUN, or its earlier grid if the run has left the report."""
    folder = path.parents[1]
    for study in [folder, *sorted((folder / EARLIER).glob("*.json"))]:
        manifest = _opened(study)[1]
        if any(cell.run == path.name for cell in [*manifest.cells, *manifest.baselines]):
            return study
    return folder


def _opened(path: Path) -> tuple[OutputFolder, Manifest]:
    if path.is_file() and path.resolve().parent.name == EARLIER:
        folder = OutputFolder(path.resolve().parents[1])
        return folder, folder.manifest(f"{EARLIER}/{path.name}")
    return OutputFolder(path), OutputFolder(path).manifest()


def _merge(first: Run, second: Run) -> Run:
    # A run from before the default pooling changed may have the same name as one from after.
    alike = first.cell.settings.get("pooling") == second.cell.settings.get("pooling")
    if alike and first.record and second.record and first.record.vectors == second.record.vectors:
        first.outcomes |= second.outcomes
        sets = dict.fromkeys([*first.cell.baseline_of, *second.cell.baseline_of])
        first.cell = first.cell.model_copy(update={"baseline_of": list(sets)})
        return first
    # Outcomes of different encoders are never mixed: the fuller run stands.
    return max(first, second, key=lambda run: (len(run.outcomes), run.failure is not None))
