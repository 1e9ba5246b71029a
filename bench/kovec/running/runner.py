"""The Runner: any list of cells in, their results out."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kovec.encoders.tokenized import TokenizedTexts
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation
from kovec.evaluations.loading import load_set
from kovec.evaluations.metrics import Blank
from kovec.locations import cache_folder
from kovec.progress import counted, duration, file_size, notice, progress_bar
from kovec.running.borrowed import Borrowed
from kovec.running.cells import Cell, ModelCell, share_work
from kovec.running.costs import whole_cost
from kovec.running.job import Job, perform
from kovec.running.labels import describe
from kovec.running.pace import Timeline, current_pace
from kovec.running.scheduler import Capacity, Executor, schedule, this_machine
from kovec.store.folder import OutputFolder
from kovec.store.results import Run, load_run

# For a worker to start, and to import what it needs.
_SECONDS_TO_START = 3


class Runner:
    """Scores cells on some sets into an output folder, on this machine or on Dask."""

    def __init__(
        self,
        out: str | Path,
        sets: Iterable[Evaluation | str | Path],
        keep_vectors: bool = True,
        scheduler: str | None = None,
    ) -> None:
        """A set may be given by its name or its path. `scheduler` is the address of Dask's."""
        self.out = OutputFolder(Path(out).expanduser().absolute())
        self.sets = [one if isinstance(one, Evaluation) else load_set(str(one)) for one in sets]
        self.keep_vectors = keep_vectors
        self.scheduler = scheduler
        if len({one.name for one in self.sets}) < max(len(self.sets), 1):
            raise KovecError("a Runner needs at least one set, and a different name for each")

    def jobs(self, cells: Sequence[Cell]) -> list[Job]:
        return jobs_of(cells, self.sets, self.out, self.keep_vectors)

    def run(
        self,
        cells: Sequence[Cell],
        on_start: Callable[[], None] = lambda: None,
        on_cell: Callable[[], None] = lambda: None,
    ) -> list[Run]:
        """Do what is not yet done, and give each cell's run. One that fails has a `failure`.

        `on_start` is called once nothing stands in the way, before the first cell starts, and
        `on_cell` each time that one is done.
        """
        jobs = with_inputs(self.jobs(cells))
        to_do = [job for job in jobs if not job.is_done()]
        training = trainings(to_do)
        _announce(jobs, to_do, len(training))
        with self._executor(needed=bool(to_do)) as executor:
            if reason := refusal(list(training.values()), jobs, executor.largest):
                raise KovecError(reason)
            if training and not self.scheduler:
                _suggest_threads(list(training.values()), executor.largest.cores)
            self._prepare(jobs, to_do)
            held = [job for job in to_do if job.cell.in_process]
            for job in held:  # If the function now fails, its old scores must not stand.
                shutil.rmtree(self.out.path / "runs" / job.cell.run, ignore_errors=True)
            on_start()
            for job in held:
                perform(job)
            borrowed = Borrowed(self.out, jobs)
            timed = [job if job.cell.run in training else _only_scoring(job) for job in to_do]
            labels = describe([job.cell.record for job in jobs])
            apart = [job for job in timed if not job.cell.in_process]

            def on_done(job: Job) -> None:
                borrowed.give_back(job)
                on_cell()

            failures = _run(apart, executor, labels, set(training), on_done)
        keys = {evaluation.name: evaluation.key for evaluation in self.sets}
        runs = [load_run(self.out, cell.record, keys) for cell in cells]
        return [replace(run, failure=failures.get(run.cell.run)) for run in runs]

    @cached_property
    def cores(self) -> int:
        with self._executor(needed=True) as executor:
            return executor.cores

    def seconds(self, cells: Sequence[Cell]) -> float:
        """How long `run` is likely to take, by the pace of this machine's earlier runs."""
        to_do = [job for job in with_inputs(self.jobs(cells)) if not job.is_done()]
        expected = _expected_seconds(to_do, set(trainings(to_do)))
        return _side_by_side(to_do, expected, self.cores) + _SECONDS_TO_START * bool(to_do)

    def scores(self, cells: Sequence[Cell], metric: str = "") -> list[dict[str, float]]:
        """Run the cells, and give each one's score on each set that could score it, by name.

        The score is `metric`, on the sets that have it, or else each set's headline.
        """
        chosen = {one.name: one for one in self.sets if not metric or metric in one.metrics}
        if not chosen:
            raise KovecError(f"none of these sets has the metric {metric}")
        scores: list[dict[str, float]] = []
        for run in self.run(cells):
            scores.append({})
            for name in filter(run.outcomes.__contains__, chosen):
                used = metric or chosen[name].headline
                score = chosen[name].measure(run.outcomes[name], used, chosen[name].scope(used))
                if not isinstance(score, Blank):
                    scores[-1][name] = score.value
        return scores

    def _executor(self, needed: bool) -> AbstractContextManager[Executor]:
        if not (self.scheduler and needed):
            return this_machine()
        from kovec.running.cluster import cluster

        return cluster(self.scheduler, [self.out.path, cache_folder()])

    def _prepare(self, jobs: list[Job], to_do: list[Job]) -> None:
        """What several cells share is made here, on all cores."""
        lacking = [job.cell for job in to_do if not job.vectors.exists()]
        lacking += [one.cell for cell in lacking for one in cell.inputs]
        for cell in {cell.record.corpus or cell.run: cell for cell in lacking}.values():
            cell.prepare(self.out)
        texts = {(one.key, job.cell.tokenizing): one.texts for job in to_do for one in job.sets}
        for (_, tokenizing), of_set in texts.items():
            if tokenizing and of_set:
                TokenizedTexts.cached(of_set, tokenizing)
        trained = [job.cell for job in jobs if isinstance(job.cell, ModelCell)]
        for corpus in {cell.corpus.key: cell.corpus for cell in trained}.values():
            self.out.write_corpus(corpus)
        for evaluation in self.sets:
            self.out.write_evaluation(evaluation)


def jobs_of(
    cells: Sequence[Cell], sets: list[Evaluation], out: OutputFolder, keep_vectors: bool
) -> list[Job]:
    """One for each different cell."""
    share_work([one for cell in cells for one in [cell, *cell.ancestors().values()]])
    different = {cell.run: cell for cell in cells}.values()
    return [_job(cell, cell.sets_among(sets), out, keep_vectors) for cell in different]


def _job(cell: Cell, sets: list[Evaluation], out: OutputFolder, keep_vectors: bool) -> Job:
    cost = whole_cost(cell.cost(), cell.record.settings, cell.record.vocabulary, sets)
    return Job(cell, sets, out, cache_folder(), keep_vectors, cost)


def with_inputs(jobs: list[Job]) -> list[Job]:
    """These, and a job without sets for each other model that one of them has to be built from."""
    found = {job.cell.run: job for job in jobs}
    to_build = [job for job in jobs if job.cell.inputs]
    for job in to_build:  # It grows by the inputs that have inputs.
        for one in job.cell.inputs if job.needs_training() else ():
            if one.cell.record.corpus:
                known = found.get(one.cell.run) or _job(one.cell, [], job.out, job.keep_vectors)
                found[one.cell.run] = replace(known, is_input=True)
                to_build.append(found[one.cell.run])
    return list(found.values())


def trainings(jobs: list[Job]) -> dict[str, Job]:
    """By run, the jobs that must train. Of those that share kept vectors, one does."""
    wanted = [job for job in jobs if job.cell.record.corpus and not job.vectors.exists()]
    once = {job.vectors.key if job.is_kept else job.cell.run: job for job in reversed(wanted)}
    return {job.cell.run: job for job in reversed(once.values())}


def refusal(to_train: list[Job], jobs: list[Job], capacity: Capacity) -> str | None:
    """Why some of these jobs cannot be trained here, if they cannot."""
    for job in to_train:
        if job.threads > capacity.cores:
            return f"threads: a cell asks for {job.threads}, and there are {capacity.cores} cores"
        if job.cost.memory > capacity.memory:
            label = describe([one.cell.record for one in jobs])[job.cell.run]
            return (
                f"{label} needs about {file_size(job.cost.memory)} of memory for its "
                f"{job.cell.record.vocabulary:,} words, and {file_size(capacity.memory)} is free: "
                "raise min_count or lower vector_size"
            )
    needed = sum(job.cost.disk for job in to_train if job.is_kept)
    needed += sum(sorted(job.cost.scratch for job in to_train)[-capacity.cores :])
    cache = cache_folder()
    free = shutil.disk_usage(next(path for path in [cache, *cache.parents] if path.exists())).free
    if needed > free:
        return (
            f"the vectors need about {file_size(needed)} in {cache}, and {file_size(free)} is "
            "free: set keep_vectors = false, move KOVEC_CACHE, or see `kovec cache`"
        )
    return None


def _announce(jobs: list[Job], to_do: list[Job], to_train: int) -> None:
    cells, waiting = (sum(not job.is_baseline for job in some) for some in (jobs, to_do))
    baselines = f"; {counted(len(to_do) - waiting, 'baseline')} to compute"
    notice(
        f"{counted(cells, 'cell')}: {cells - waiting} done already, {to_train} to train, "
        f"{waiting - to_train} only to score{baselines if len(to_do) > waiting else ''}"
    )


def _only_scoring(job: Job) -> Job:
    seconds = max(job.seconds_to_score(job.sets), 0.01)
    return replace(job, cost=job.cost._replace(seconds=seconds))


def _expected_seconds(jobs: list[Job], training: set[str]) -> dict[str, float]:
    pace = current_pace(cache_folder())
    return {job.cell.run: job.seconds(pace, job.cell.run in training) for job in jobs}


def _side_by_side(
    jobs: list[Job], seconds: dict[str, float], cores: int, running: Container[str] = ()
) -> float:
    """Until the last of the jobs that have `seconds` ends, in the scheduler's order."""
    timeline = Timeline(cores)
    for job in sorted(
        jobs, key=lambda j: (j.cell.run not in running, bool(j.after), -j.cost.seconds)
    ):
        if (run := job.cell.run) in seconds:
            timeline.add(run, timeline.start(job.threads, job.after) + seconds[run], job.threads)
    return timeline.end


def _run(
    jobs: list[Job],
    executor: Executor,
    labels: dict[str, str],
    training: set[str],
    on_done: Callable[[Job], None],
) -> dict[str, str]:
    failures: dict[str, str] = {}
    ended: Counter[str] = Counter()
    expected = _expected_seconds(jobs, training)

    def time_left(running: list[Job]) -> float:
        shares = {job.cell.run: job.out.progress(job.cell.run) for job in running}
        left = {run: seconds * (1 - shares.get(run, 0)) for run, seconds in expected.items()}
        return _side_by_side(jobs, left, executor.cores, shares)

    whole, started, looked = time_left([]), time.monotonic(), 0.0
    with progress_bar("Training") as advance:

        def watch(running: list[Job]) -> None:
            nonlocal looked
            if time.monotonic() - looked > 0.5:
                looked = time.monotonic()
                left, spent = time_left(running), looked - started
                # The estimate holds at first, and gives way to the pace that is seen.
                left *= (spent + 0.1 * whole) / (max(whole - left, 0) + 0.1 * whole)
                count = f"{ended.total()} of {counted(len(jobs), 'cell')}"
                advance(spent / (spent + left), count)

        for job, attempt in schedule(jobs, executor, watch):
            del expected[job.cell.run]
            ended[attempt.result] += 1
            outcome = {"found": "done by another kovec"}.get(attempt.result, attempt.result)
            if attempt.result == "failed":
                failures[job.cell.run] = attempt.cause
                outcome = f"FAILED: {attempt.cause}"
                with suppress(OSError):  # A full disk may be the cause.
                    job.out.write_failure(job.cell.run, attempt.cause)
            else:
                if attempt.result == "trained" and (record := job.record()):
                    outcome = f"trained in {duration(record.train_seconds or 0)}"
                    outcome += ", with its inputs" * bool(job.after)
                job.out.clear_failure(job.cell.run)
                on_done(job)
            notice(f"[{ended.total()}/{len(jobs)}] {labels[job.cell.run]}: {outcome}")
    return failures


def _suggest_threads(jobs: list[Job], cores: int) -> None:
    spare, longest = cores // len(jobs), max(jobs, key=lambda job: job.cost.seconds)
    if (
        "threads" in longest.cell.record.settings
        and spare > longest.threads
        and longest.cost.seconds > 60
    ):
        notice(
            f"Cores will stand idle. threads = {spare} would use them, though scores then no "
            "longer repeat exactly."
        )
