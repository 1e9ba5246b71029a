"""Running jobs on a Dask cluster whose workers share the output folder and the cache."""

import logging
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kovec.errors import KovecError
from kovec.progress import notice
from kovec.running.job import Job, versions
from kovec.running.scheduler import Capacity, Pending, usable_memory
from kovec.running.worker import Attempt, Worker

try:
    import distributed
except ImportError as error:
    raise KovecError("--scheduler needs the cluster extra: pip install '.[cluster]'") from error

_CONNECT_SECONDS = 10


class _DeclareResources(distributed.WorkerPlugin):
    """Tells the scheduler what each worker has, those that join later too."""

    name = "kovec-resources"
    idempotent = True

    async def setup(self, worker: Any) -> None:
        memory = worker.memory_manager.memory_limit or usable_memory()
        await worker.set_resources(kovec_threads=worker.state.nthreads, kovec_memory=memory)
        # The scheduler offers waiting cells to a worker only as it starts to run, which was before
        # it had these resources. So it starts again.
        if worker.status == distributed.Status.running:
            worker.status = distributed.Status.paused
            worker.status = distributed.Status.running


@dataclass
class _Submitted:
    done: Callable[[], bool]
    result: Callable[[], Attempt]


class Cluster:
    def __init__(self, client: distributed.Client, largest: Capacity) -> None:
        self.largest, self.cores = largest, sum(client.nthreads().values())
        self._client = client
        # By run: how many workers died after the cell had started on them.
        self._deaths: Counter[str] = Counter()

    def has_room(self, job: Job, running: list[Job]) -> bool:
        return True  # Dask queues it.

    def submit(self, job: Job) -> _Submitted:
        future = self._client.submit(
            _attempt_there,
            _Sealed(job),
            versions(),
            key=f"cell-{job.cell.run}-{uuid.uuid4().hex[:8]}",
            priority=job.cost.seconds,
            # A cell that is only to be scored needs less than its training, and must find a worker.
            resources={
                "kovec_threads": min(job.threads, self.largest.cores),
                "kovec_memory": min(job.cost.memory, self.largest.memory),
            },
        )
        return _Submitted(future.done, partial(self._result, future, job.cell.run))

    def keep_only(self, pending: list[Pending]) -> None:
        """Dask frees what a cell has used."""

    def _result(self, future: distributed.Future, run: str) -> Attempt:
        try:
            return future.result()
        except distributed.KilledWorker as error:
            # Dask also blames the cells that were only queued on a worker when it died.
            starts = self._client.get_events(_starts_topic(run))
            self._deaths[run] += sum(key == future.key for _, key in starts)
            if self._deaths[run] <= error.allowed_failures:
                return Attempt("busy")
            return Attempt("failed", "every Dask worker that started it died")
        except Exception as error:  # Whatever the worker or the connection raised.
            return Attempt("failed", f"Dask: {error!r}")


class _Sealed:
    """Dask would search a dataclass's every field for futures, test sets and all."""

    def __init__(self, job: Job) -> None:
        self.job = job


@contextmanager
def cluster(address: str, shared: list[Path]) -> Iterator[Cluster]:
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KovecError(f"--scheduler: no Dask scheduler answers at {address}") from error
    with client:
        if not client.nthreads():
            notice("Waiting for the first Dask worker")
            client.wait_for_workers(1)
        largest = _check_workers(client, shared)
        client.register_plugin(_DeclareResources())
        yield Cluster(client, largest)


def _check_workers(client: distributed.Client, shared: list[Path]) -> Capacity:
    marks = [folder / f".kovec-{uuid.uuid4().hex}" for folder in shared]
    try:
        for mark in marks:
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
        reports = client.run(_inspect, marks, versions())
    except ImportError as error:
        raise KovecError(f"a Dask worker lacks kovec: {error}") from error
    finally:
        for mark in marks:
            mark.unlink(missing_ok=True)
    for worker, (problem, _) in reports.items():
        if problem:
            raise KovecError(f"the Dask worker at {worker} {problem}")
    return max((capacity for _, capacity in reports.values()), key=lambda c: (c.memory, c.cores))


def _inspect(paths: list[Path], expected: dict[str, str], dask_worker: Any) -> tuple[str, Capacity]:
    memory = dask_worker.memory_manager.memory_limit or usable_memory()
    return _problem(paths, expected), Capacity(dask_worker.state.nthreads, memory)


def _problem(paths: list[Path], expected: dict[str, str]) -> str:
    for name, version in versions().items():
        if version != expected[name]:
            return f"has {name} {version}, and this machine has {expected[name]}"
    for path in paths:
        if not path.exists():
            return (
                f"does not see {path.parent}: --out and KOVEC_CACHE must be on a shared "
                "filesystem, under the same path"
            )
    return ""


def _starts_topic(run: str) -> str:
    return f"kovec-started-{run}"


def _attempt_there(sealed: _Sealed, expected: dict[str, str]) -> Attempt:
    # A worker that joined after the start has not been checked yet.
    if problem := _problem([sealed.job.out.path / "sets"], expected):
        return Attempt("failed", f"its Dask worker {problem}")
    worker = distributed.get_worker()
    worker.log_event(_starts_topic(sealed.job.cell.run), worker.get_current_task())
    return attempt(sealed.job)


def attempt(job: Job) -> Attempt:
    """In a new process, since one that stayed on a Dask worker would outlive the study."""
    with closing(Worker()) as worker:
        return worker.attempt(job)
