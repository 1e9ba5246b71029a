"""Worker processes that never outlive the command that started them."""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import TypeVar

from kovec.errors import KovecError

T = TypeVar("T")
U = TypeVar("U")

# Workers fill the cores already, so BLAS must not start threads of its own in each.
ONE_BLAS_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def usable_cores() -> int:
    """The cores that CPU affinity and cgroup quotas leave to this process."""
    import loky

    return int(loky.cpu_count())


def pause_since(started: float) -> float:
    """The seconds to wait between looks at some work, which would slow it if they were many."""
    return min(max((time.monotonic() - started) / 200, 0.01), 0.25)


def ordered_map(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """`map` on all cores, reading only a few items ahead so that memory stays flat."""
    import loky

    workers = usable_cores()
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_BLAS_THREAD
    )
    pending: deque[Future[U]] = deque()
    try:
        for item in items:
            with _deaf_to_ctrl_c():
                pending.append(pool.submit(function, item))
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except loky.BrokenProcessPool as error:
        raise KovecError("a worker process was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    follow_parent(parent)
    # Each full collection goes through a tokenizer's large tables, and finds nothing to free.
    gc.set_threshold(100_000)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers started here inherit the mask, so Ctrl-C cannot break into their imports."""
    if sys.platform == "win32":
        yield
        return
    # Starting this helper lifts the mask, so it must not be left to the first worker's launch.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def follow_parent(pid: int) -> None:
    """Make this worker end when that process does, however it ends."""
    # Ctrl-C reaches the whole process group; the parent alone decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(pid,), daemon=True).start()


def _exit_with(pid: int) -> None:
    import psutil

    try:
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)
