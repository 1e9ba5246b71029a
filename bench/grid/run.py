"""Running a planned study into its output folder."""

import shutil
import time
from collections import Counter
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from bench.analysis.variants import varying
from bench.errors import KovecError
from bench.grid.costs import estimate
from bench.grid.job import Job
from bench.grid.plan import Plan
from bench.grid.scheduler import Capacity, Place, schedule, this_machine
from bench.locations import cache_folder
from bench.progress import duration, file_size, notice, progress_bar
from bench.store.folder import OutputFolder
from bench.store.records import Cell

ALWAYS_NAMED = ("model", "vector_size", "window", "min_count")


def make_jobs(plan: Plan, out: OutputFolder, shard: tuple[int, int] | None = None) -> list[Job]:
    jobs = [
        Job(
            cell,
            plan.sets,
            out,
            cache_folder(),
            plan.study.keep_vectors,
            estimate(cell.settings, plan.corpora[cell.corpus].tokens, cell.vocabulary),
        )
        for cell in plan.cells
    ]
    if not shard:
        return jobs
    # From the plan alone, so that every machine deals the cells alike, done or not.
    number, shards = shard
    loads, mine = [0.0] * shards, []
    for job in sorted(jobs, key=lambda job: (-job.cost.seconds, job.cell.run)):
        lightest = loads.index(min(loads))
        loads[lightest] += job.cost.seconds
        if lightest == number - 1:
            mine.append(job)
    return mine


def describe(cells: list[Cell]) -> dict[str, str]:
    """By run, the settings that tell each cell from the others."""
    named = {*ALWAYS_NAMED, *varying([cell.settings for cell in cells])}
    return {
        cell.run: " ".join(
            str(value) if name == "model" else f"{name}={value}"
            for name, value in cell.settings.items()
            if name in named
        )
        for cell in cells
    }


def refusal(jobs: list[Job], cells: list[Cell], capacity: Capacity) -> str | None:
    """Why these jobs cannot be trained here, if they cannot."""
    for job in jobs:
        if job.threads > capacity.cores:
            return f"threads: a cell asks for {job.threads}, and there are {capacity.cores} cores"
        if job.cost.memory > capacity.memory:
            return (
                f"{describe(cells)[job.cell.run]} needs about {file_size(job.cost.memory)} of "
                f"memory for its {job.cell.vocabulary:,} words, and "
                f"{file_size(capacity.memory)} is free: raise min_count or lower vector_size"
            )
    kept = sum(job.cost.disk for job in jobs if job.keep_vectors)
    # A checkpoint is two matrices, and the old one stands until the new one is whole.
    native = [4 * job.cost.disk for job in jobs if job.cell.settings["engine"] != "gensim"]
    needed = kept + sum(sorted(native)[-capacity.cores :])
    if jobs and needed > (free := _free_disk(jobs[0].cache)):
        return (
            f"the vectors need about {file_size(needed)} in {jobs[0].cache}, and {file_size(free)} "
            "is free: set keep_vectors = false, move KOVEC_CACHE, or see `kovec cache`"
        )
    return None


def run_plan(
    plan: Plan,
    out: OutputFolder,
    shard: tuple[int, int] | None = None,
    scheduler: str | None = None,
) -> dict[str, str]:
    """Do what is not yet done. Returns the cause of each cell that failed, by its run."""
    jobs = make_jobs(plan, out, shard)
    to_do = [job for job in jobs if not job.is_done()]
    to_train = [job for job in to_do if job.needs_training()]
    notice(
        f"{len(jobs)} cells: {len(jobs) - len(to_do)} done already, {len(to_train)} to train, "
        f"{len(to_do) - len(to_train)} only to score"
    )
    with _place(scheduler if to_do else None, out) as place:
        if reason := refusal(to_train, plan.cells, place.largest):
            raise KovecError(reason)
        if not scheduler and to_train:
            _suggest_threads(to_train, place.largest.cores)
        for key in {job.cell.corpus for job in to_train}:
            if plan.recipes[key].prepare().frequencies != plan.corpora[key].frequencies:
                raise KovecError(f"{out.path} was made from other tokens: use a new folder")
        out.begin(plan.manifest(), plan.corpora.values(), [each.layout for each in plan.sets])
        training = {job.cell.run for job in to_train}
        quick = [
            job if job.cell.run in training else replace(job, cost=replace(job.cost, seconds=1))
            for job in to_do
        ]
        return _run_jobs(quick, place, describe(plan.cells))


def _place(scheduler: str | None, out: OutputFolder) -> AbstractContextManager[Place]:
    if not scheduler:
        return this_machine()
    from bench.grid.cluster import cluster

    return cluster(scheduler, [out.path, cache_folder()])


def _run_jobs(jobs: list[Job], place: Place, labels: dict[str, str]) -> dict[str, str]:
    failures: dict[str, str] = {}
    ended: Counter[str] = Counter()
    total, finished, looked = sum(job.cost.seconds for job in jobs), 0.0, 0.0
    with progress_bar("Training") as advance:

        def watch(running: list[Job]) -> None:
            nonlocal looked
            if time.monotonic() - looked > 0.5:
                looked = time.monotonic()
                partly = sum(job.cost.seconds * job.out.progress(job.cell.run) for job in running)
                advance((finished + partly) / total, f"{ended.total()} of {len(jobs)} cells")

        for job, attempt in schedule(jobs, place, watch):
            finished += job.cost.seconds
            ended[attempt.result] += 1
            outcome = {"found": "done by another kovec"}.get(attempt.result, attempt.result)
            if attempt.result == "failed":
                failures[job.cell.run] = attempt.cause
                outcome = f"FAILED: {attempt.cause}"
                with suppress(OSError):  # A full disk may be the cause.
                    job.out.write_failure(job.cell.run, attempt.cause)
            elif attempt.result == "trained" and (record := job.out.record(job.cell.run)):
                outcome = f"trained in {duration(record.train_seconds)}"
            notice(f"[{ended.total()}/{len(jobs)}] {labels[job.cell.run]}: {outcome}")
    return failures


def _suggest_threads(jobs: list[Job], cores: int) -> None:
    spare = cores // len(jobs)
    if spare > jobs[0].threads and max(job.cost.seconds for job in jobs) > 60:
        notice(
            f"Cores will stand idle. threads = {spare} would use them, though scores then no "
            "longer repeat exactly."
        )


def _free_disk(path: Path) -> int:
    return shutil.disk_usage(next(p for p in [path, *path.parents] if p.exists())).free
