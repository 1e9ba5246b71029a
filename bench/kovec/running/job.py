"""One cell's job: the only place where building, scoring and storing meet."""

import platform
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

from kovec.cache import CacheEntry
from kovec.encoders.base import Encoder
from kovec.encoders.cached import reporting_to
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation, Scoring
from kovec.models.base import Cost, Given, Workspace
from kovec.progress import Progress, Stages, part_of
from kovec.running.cells import Cell, ModelCell
from kovec.running.costs import scoring_seconds
from kovec.running.measures import measures_of
from kovec.running.pace import (
    Pace,
    Step,
    handling_step,
    machine_name,
    record_steps,
    scoring_step,
    training_step,
)
from kovec.store.encoders import encoder_digest, store_encoder, stored_encoder, stored_record
from kovec.store.folder import OutputFolder
from kovec.store.records import CellRecord, RunRecord

_RECORDED_PACKAGES = ("kovec", "gensim", "numba", "numpy", "scipy", "scikit-learn")


@dataclass(frozen=True)
class Job:
    cell: Cell
    sets: list[Evaluation]
    out: OutputFolder
    cache: Path
    keep_vectors: bool
    # Of training and scoring together.
    cost: Cost
    # Whether a cell that is still to be built needs its vectors. It may then have no sets.
    is_input: bool = False

    @property
    def after(self) -> list[str]:
        """The runs that must end before it starts."""
        return [one.cell.run for one in self.cell.inputs]

    @property
    def vectors(self) -> CacheEntry:
        return CacheEntry("vectors", self.cell.record.vectors_key, self.cache)

    @property
    def threads(self) -> int:
        return self.cell.threads

    @property
    def is_baseline(self) -> bool:
        return bool(self.cell.record.baseline_of)

    @property
    def is_kept(self) -> bool:
        return self.keep_vectors or self.is_input

    def record(self) -> RunRecord | None:
        """A cell that is only an input has its record in the cache alone."""
        if self.sets or not self.vectors.exists():
            return self.out.record(self.cell.run)
        return stored_record(self.vectors.path)

    def is_done(self) -> bool:
        if self.is_input and not self.vectors.exists():
            return False
        if not self.sets:
            return True
        keys = [evaluation.key for evaluation in self.sets]
        return not self.cell.in_process and self.out.has_scores(self.cell.run, keys)

    def needs_training(self) -> bool:
        return bool(self.cell.record.corpus) and not self.is_done() and not self.vectors.exists()

    def seconds_to_score(self, sets: list[Evaluation]) -> float:
        return scoring_seconds(self.cell.record.settings, sets)

    def seconds(self, pace: Pace, trains: bool) -> float:
        """How long it is likely to take on this machine."""
        settings, words = self.cell.record.settings, self.cell.record.vocabulary
        steps = [scoring_step(settings, words, one, False) for one in self.sets]
        steps += [self.training] if trains and self.training else []
        return sum(map(pace.seconds, [*steps, handling_step(settings, words, False)]))

    @property
    def training(self) -> Step | None:
        if not isinstance(cell := self.cell, ModelCell):
            return None
        settings = (cell.leader or cell.model).settings()
        return training_step(settings, cell.size, cell.cost().seconds)


def perform(
    job: Job,
    progress: Progress = lambda share: None,
    peak_memory: Callable[[], int] = lambda: 0,
    start_up: float = 0.0,
) -> None:
    """The caller holds the cell's locks. A worker's first job has the seconds of its `start_up`."""
    cell, started, first = job.cell.record, time.perf_counter(), start_up > 0
    steps: list[Step] = []
    training = None if job.vectors.exists() else job.training
    scoring = min(1.0, job.seconds_to_score(job.sets) / job.cost.seconds)
    record, encoder, seconds = _encoder(job, part_of(progress, 0, 1 - scoring), peak_memory)
    if encoder and job.sets:
        encoder = job.cell.configure(encoder)
        # A user's function may run anywhere, on any number of cores.
        measures = measures_of(encoder, job.sets, timed=not job.cell.in_process)
        owed = list(dict.fromkeys([*record.pretrained, *encoder.pretrained]))
        record = record.model_copy(update=measures | {"pretrained": owed})
    cell = cell.model_copy(update={"vocabulary": record.cell.vocabulary})
    handling = max(time.perf_counter() - started - seconds, 0)
    if training and seconds:
        steps.append(training.took(seconds))
    outcomes, versions = {}, record.versions
    if (earlier := job.out.record(cell.run)) and earlier.vectors == record.vectors:
        outcomes, versions = job.out.outcomes(earlier), earlier.versions | versions
    to_score = [evaluation for evaluation in job.sets if evaluation.key not in outcomes]
    for number, evaluation in enumerate(to_score):
        started = time.perf_counter()
        start, end = (
            1 - scoring * job.seconds_to_score(rest) / job.seconds_to_score(to_score)
            for rest in (to_score[number:], to_score[number + 1 :])
        )
        stages = Stages(part_of(progress, start, end))
        context = Scoring(int(cell.settings.get("seed", 1)), stages)
        with reporting_to(stages):
            outcomes[evaluation.key] = job.cell.score(evaluation, encoder, context)
        versions = versions | evaluation.versions()
        # After each set, since a neural probe can take longer than the training did.
        job.out.write_run(record.model_copy(update={"cell": cell, "versions": versions}), outcomes)
        step = scoring_step(cell.settings, cell.vocabulary, evaluation, first)
        steps.append(step.took(time.perf_counter() - started))
    job.vectors.discard_unfinished()
    steps.append(handling_step(cell.settings, cell.vocabulary, first).took(start_up + handling))
    record_steps(job.cache, steps)


def _encoder(
    job: Job, progress: Progress, peak_memory: Callable[[], int]
) -> tuple[RunRecord, Encoder | None, float]:
    """With the seconds that it has now trained for, apart from its inputs."""
    entry, cell = job.vectors, job.cell.record
    if entry.exists():
        return *_stored(entry), 0
    inputs: dict[str, list[Given]] = defaultdict(list)
    sources: dict[str, RunRecord] = {}
    for one in job.cell.inputs:
        if not (of_input := replace(entry, key=one.cell.record.vectors_key)).exists():
            raise KovecError(f"{one.label} is not in the cache: it was pruned, or cannot be saved")
        sources[of_input.key], stored = _stored(of_input)
        inputs[one.setting].append(Given(one.cell.configure(stored), one.label, one.weight))
    entry.unfinished.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(progress, entry.unfinished / "checkpoint", inputs=dict(inputs))
    try:
        encoder = job.cell.build(workspace)
    except KovecError:  # It would fail again from the same checkpoint.
        entry.discard_unfinished()
        raise
    seconds = workspace.stopwatch.seconds if cell.corpus else None
    record = new_record(cell, encoder, seconds, peak_memory())
    if sources:
        record = _with_sources(record, encoder, list(sources.values()))
    if encoder and job.is_kept and not job.cell.in_process:
        store_encoder(entry, record, encoder)
    return record, encoder, seconds or 0


def _stored(entry: CacheEntry) -> tuple[RunRecord, Encoder]:
    record, stored = stored_record(entry.path), stored_encoder(entry.path)
    if encoder_digest(stored) != record.vectors:
        entry.delete()
        raise KovecError("its cached vectors were damaged; the next run makes them again")
    return record, stored


def _with_sources(
    record: RunRecord, encoder: Encoder | None, sources: list[RunRecord]
) -> RunRecord:
    """What a model's inputs took, and what they owe to pretrained models, is its own too."""
    cell, every = record.cell, [record, *sources]
    if isinstance(encoder, StaticEncoder):  # Only now is it known which words its inputs share.
        cell = cell.model_copy(update={"vocabulary": len(encoder.embedding.words)})
    whole = {
        "cell": cell,
        "train_seconds": sum(one.train_seconds or 0 for one in every),
        "peak_memory_bytes": max(one.peak_memory_bytes for one in every),
        "pretrained": list(dict.fromkeys(name for one in every for name in one.pretrained)),
    }
    return record.model_copy(update=whole)


def new_record(
    cell: CellRecord, encoder: Encoder | None, seconds: float | None = None, peak_memory: int = 0
) -> RunRecord:
    return RunRecord(
        cell=cell,
        train_seconds=seconds,
        peak_memory_bytes=peak_memory,
        machine=machine_name(),
        versions=_versions_loaded(),
        trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
        vectors=encoder_digest(encoder) if encoder else "none",
        scored=[],
        pretrained=encoder.pretrained if encoder else [],
        figures=encoder.figures if encoder else {},
    )


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in _RECORDED_PACKAGES}
    return {"python": platform.python_version(), **packages}


_versions_loaded = cache(versions)
