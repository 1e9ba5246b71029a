"""Running jobs side by side, within the cores and the memory, the longest first."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psutil

from kovec.processes import pause_since, usable_cores
from kovec.running.job import Job
from kovec.running.worker import Attempt, Worker

_SECONDS_BEFORE_ASKING_AGAIN = 1.0


class Pending(Protocol):
    def done(self) -> bool: ...

    def result(self) -> Attempt: ...


@dataclass(frozen=True)
class Capacity:
    cores: int
    memory: int


class Executor(Protocol):
    """Where jobs run: this machine or a cluster."""

    # The most that one cell can have.
    largest: Capacity
    # Of all its machines.
    cores: int

    def has_room(self, job: Job, running: list[Job]) -> bool: ...

    def submit(self, job: Job) -> Pending: ...

    def keep_only(self, pending: list[Pending]) -> None:
        """Nothing more can start now, so free whatever these jobs do not use."""


class ThisMachine:
    def __init__(self, capacity: Capacity, threads: ThreadPoolExecutor) -> None:
        self.largest, self.cores = capacity, capacity.cores
        self._threads = threads
        # Each worker, and its latest job.
        self._workers: dict[Worker, Future[Attempt]] = {}

    def has_room(self, job: Job, running: list[Job]) -> bool:
        together = [job, *running]
        return not running or (
            sum(other.threads for other in together) <= self.largest.cores
            and sum(other.cost.memory for other in together) <= self.largest.memory
        )

    def submit(self, job: Job) -> Future[Attempt]:
        idle = (worker for worker, latest in self._workers.items() if latest.done())
        worker = next(idle, None) or Worker()
        self._workers[worker] = self._threads.submit(worker.attempt, job)
        return self._workers[worker]

    def keep_only(self, pending: list[Pending]) -> None:
        unwanted = {one: latest for one, latest in self._workers.items() if latest not in pending}
        for worker in unwanted:
            worker.interrupt()
        wait(unwanted.values())
        for worker in unwanted:
            worker.close()
            del self._workers[worker]


def local_capacity() -> Capacity:
    return Capacity(usable_cores(), usable_memory())


def usable_memory() -> int:
    """The bytes that cells may take: what is free now, within any cgroup's limit."""
    return min([psutil.virtual_memory().available, *cgroup_limits()])


def cgroup_limits(
    membership: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")
) -> list[int]:
    """The memory limits of this process's cgroup and of those above it, as Slurm and Docker set."""
    limits = []
    for line in membership.read_text().splitlines() if membership.is_file() else []:
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        relative = Path(group.lstrip("/"))
        for folder in [relative, *relative.parents]:
            with suppress(OSError, ValueError):  # Absent, or "max".
                limits.append(int((root / controllers / folder / name).read_text()))
    return limits


@contextmanager
def this_machine() -> Iterator[ThisMachine]:
    capacity = local_capacity()
    with ThreadPoolExecutor(capacity.cores) as threads:
        machine = ThisMachine(capacity, threads)
        try:
            yield machine
        finally:
            machine.keep_only([])


def schedule(
    jobs: list[Job], executor: Executor, watch: Callable[[list[Job]], None]
) -> Iterator[tuple[Job, Attempt]]:
    """Yield each job as it ends. `watch` is shown the running ones now and then."""
    waiting = sorted(jobs, key=lambda job: -job.cost.seconds)
    unfinished = {job.cell.run for job in jobs}
    running: list[tuple[Job, Pending]] = []
    not_before: dict[str, float] = {}
    changed, last_start = True, time.monotonic()
    while waiting or running:
        # Looking through thousands of waiting jobs is slow, so it is done only when it may help.
        for job in list(waiting) if changed or not_before else ():
            due = time.monotonic() >= not_before.get(job.cell.run, 0)
            due = due and unfinished.isdisjoint(job.after)
            if due and executor.has_room(job, [other for other, _ in running]):
                waiting = [other for other in waiting if other is not job]
                not_before.pop(job.cell.run, None)
                running.append((job, executor.submit(job)))
                last_start = time.monotonic()
        executor.keep_only([pending for _, pending in running])
        watch([job for job, _ in running])
        time.sleep(pause_since(last_start))
        finished = [entry for entry in running if entry[1].done()]
        changed = bool(finished)
        for job, pending in finished:
            running = [entry for entry in running if entry[0] is not job]
            ended = pending.result()
            if ended.result == "busy":
                not_before[job.cell.run] = time.monotonic() + _SECONDS_BEFORE_ASKING_AGAIN
                waiting.append(job)
                continue
            endings = [(job, ended)]
            for job, ended in endings:  # It grows by the jobs that a failure takes with it.
                unfinished.remove(job.cell.run)
                if ended.result == "failed":
                    endings += _lost_with(job, ended.cause, waiting)
                    waiting = [other for other in waiting if job.cell.run not in other.after]
                yield job, ended


def _lost_with(failed: Job, cause: str, waiting: list[Job]) -> Iterator[tuple[Job, Attempt]]:
    for job in (job for job in waiting if failed.cell.run in job.after):
        label = next(one.label for one in job.cell.inputs if one.cell.run == failed.cell.run)
        yield job, Attempt("failed", f"{label} failed: {cause}")
