"""One cell's job: the only place where training, scoring and storing meet."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.cache import CacheEntry
from bench.corpus.encoded import EncodedCorpus
from bench.errors import KovecError
from bench.grid.costs import Cost
from bench.grid.machine import machine_name, versions
from bench.models.protocol import TrainingSettings
from bench.models.trainers import trainer
from bench.scoring.evalset import EvalSet
from bench.store.folder import OutputFolder
from bench.store.records import Cell, RunRecord
from bench.store.vectors import store_vectors, stored_vectors, vectors_digest


@dataclass(frozen=True)
class Job:
    cell: Cell
    sets: list[EvalSet]
    out: OutputFolder
    cache: Path
    keep_vectors: bool
    cost: Cost

    @property
    def vectors(self) -> CacheEntry:
        return CacheEntry("vectors", self.cell.run, self.cache)

    @property
    def threads(self) -> int:
        return int(self.cell.settings["threads"])

    def is_done(self) -> bool:
        return self.out.has_scores(self.cell.run, [evalset.layout.key for evalset in self.sets])

    def needs_training(self) -> bool:
        return not self.is_done() and not self.vectors.exists()


def perform(job: Job, progress: Callable[[float], None], peak_memory: Callable[[], int]) -> None:
    """The caller holds the cell's locks."""
    from bench.scoring.score import score_set
    from bench.scoring.vector_files import keyed_vectors

    if job.vectors.exists():
        record, words, vectors = stored_vectors(job.vectors.path)
        if vectors_digest(vectors) != record.vectors:
            job.vectors.delete()
            raise KovecError("its cached vectors were damaged; the next run trains it again")
    else:
        record, words, vectors = _train(job, progress, peak_memory)
        if job.keep_vectors:
            store_vectors(job.vectors, record, words, vectors)
    earlier = job.out.record(job.cell.run)
    scored = earlier.scored if earlier and earlier.vectors == record.vectors else []
    keyed = keyed_vectors(words, vectors)
    settings: dict[str, Any] = job.cell.settings
    form = None if settings["tokenizer"] == "pretokenized" else settings["tokens"]
    outcomes = {
        evalset.layout.key: score_set(keyed, evalset, form)
        for evalset in job.sets
        if evalset.layout.key not in scored
    }
    finished = record.model_copy(update={"cell": job.cell, "scored": [*scored, *outcomes]})
    job.out.write_run(finished, outcomes)
    job.vectors.discard_unfinished()


def _train(
    job: Job, progress: Callable[[float], None], peak_memory: Callable[[], int]
) -> tuple[RunRecord, list[str], NDArray[np.float32]]:
    given: dict[str, Any] = job.cell.settings
    settings = TrainingSettings(
        **{field.name: given[field.name] for field in fields(TrainingSettings)}
    )
    corpus = EncodedCorpus.open(CacheEntry("corpora", job.cell.corpus, job.cache).path)
    job.vectors.unfinished.mkdir(parents=True, exist_ok=True)
    checkpoint = job.vectors.unfinished / "checkpoint"
    trained = trainer(settings.engine)(corpus, settings, progress, checkpoint)
    if not np.isfinite(np.einsum("ij,ij->i", trained.vectors, trained.vectors)).all():
        job.vectors.discard_unfinished()
        raise KovecError("training diverged: lower learning_rate")
    record = RunRecord(
        cell=job.cell,
        train_seconds=trained.seconds,
        peak_memory_bytes=peak_memory(),
        machine=machine_name(),
        versions=versions(),
        trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
        vectors=vectors_digest(trained.vectors),
        scored=[],
    )
    return record, corpus.words[: job.cell.vocabulary], trained.vectors
