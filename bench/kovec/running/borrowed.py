"""Inputs that `keep_vectors = false` lets stay only until what is made from them is done."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kovec.running.job import Job
from kovec.store.folder import OutputFolder


class Borrowed:
    """A file marks each loan, so that a resumed command deletes those vectors and no others."""

    def __init__(self, out: OutputFolder, jobs: list[Job]) -> None:
        self._folder = out.borrowed
        by_run = {job.cell.run: job for job in jobs}
        for job in jobs:
            for source in (by_run[run] for run in job.after if run in by_run):
                key = source.vectors.key
                if job.keep_vectors:
                    for mark in self._marks(key):
                        mark.unlink()
                elif job.needs_training() and (self._marks(key) or not source.vectors.exists()):
                    self._folder.mkdir(parents=True, exist_ok=True)
                    (self._folder / f"{key}.{job.cell.run}").touch()
        for job in (job for job in jobs if job.cell.inputs and job.is_done()):
            self.give_back(job)

    def give_back(self, done: Job) -> None:
        for one in done.cell.inputs:
            entry = replace(done.vectors, key=one.cell.record.vectors_key)
            with suppress(FileNotFoundError):
                (self._folder / f"{entry.key}.{done.cell.run}").unlink()
                if not self._marks(entry.key):
                    with entry.locked("Waiting for another kovec that is using these vectors"):
                        entry.delete()

    def _marks(self, key: str) -> list[Path]:
        return list(self._folder.glob(f"{key}.*"))
