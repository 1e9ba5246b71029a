"""Jobs are done in worker processes, so that a crash costs only its own cell."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil
from filelock import Timeout

from kovec.errors import KovecError
from kovec.processes import ONE_BLAS_THREAD, follow_parent, pause_since
from kovec.running.job import Job, perform
from kovec.store.records import Setting

_SECONDS_BETWEEN_SAMPLES = 0.1
_SECONDS_BETWEEN_REPORTS = 1.0
# A worker that holds more after a job ends, so that the next cell has the memory.
_MOST_BYTES_KEPT = 550_000_000
# A longer training gets a new process, so that its peak memory is measured and not inferred.
_MOST_SECONDS_IN_A_USED_PROCESS = 60


@dataclass(frozen=True)
class Attempt:
    # "busy": ask again later, as when another kovec is at work on the same cell.
    result: Literal["trained", "scored", "found", "busy", "failed"]
    cause: str = ""


class Worker:
    """Does one job after another in the same process, whose imports take seconds."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._stop = threading.Event()

    def attempt(self, job: Job) -> Attempt:
        try:
            with job.out.run_lock(job.cell.run), job.vectors.lock():
                if job.is_done():
                    return Attempt("found")
                training = job.needs_training()
                job.out.write_progress(job.cell.run, 0)
                if cause := self._perform(job):
                    return Attempt("failed", cause)
                return Attempt("trained" if training else "scored")
        except Timeout:
            return Attempt("busy")
        except OSError as error:
            return Attempt("failed", error.strerror or str(error))

    def interrupt(self) -> None:
        """From another thread, end the job that it is doing."""
        self._stop.set()

    def close(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()
            with suppress(OSError):  # It may have died with its input unread.
                self._input.close()
            self._output.close()
            self._done.unlink(missing_ok=True)
        self._process = None

    def _start(self, job: Job) -> subprocess.Popen[bytes]:
        self.close()
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        # The process makes this file when a job is done. Libraries print to its own output.
        self._done = Path(tempfile.gettempdir(), f"kovec-done-{uuid.uuid4().hex}")
        arguments = map(str, [os.getpid(), time.time(), self._done])
        own = {"PYTHONIOENCODING": "utf-8", "KOVEC_CACHE": str(job.cache)}
        self._process = subprocess.Popen(
            # -P keeps a user's folder named kovec off its path.
            [sys.executable, "-P", "-m", "kovec.running.worker", *arguments],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
            env=os.environ | ONE_BLAS_THREAD | own,
        )
        assert self._process.stdin
        # A pickler remembers what it has written, so each test set is sent only once.
        self._input, self._pickler = self._process.stdin, pickle.Pickler(self._process.stdin)
        return self._process

    def _perform(self, job: Job) -> str:
        """The cause of failure, or "" on success."""
        process = self._process
        is_long = job.cost.seconds > _MOST_SECONDS_IN_A_USED_PROCESS
        if not process or process.poll() is not None or is_long:
            process = self._start(job)
        with suppress(BrokenPipeError):
            self._pickler.dump(job)
            self._input.flush()
        started = time.monotonic()
        while (status := process.poll()) is None:
            if self._done.exists():
                self._done.unlink()
                return ""
            if self._stop.wait(pause_since(started)):
                process.kill()
        if status < 0:
            name = signal.Signals(-status).name
            return f"killed by {name}" + (", as for lack of memory" if name == "SIGKILL" else "")
        self._output.seek(0)
        last_line = self._output.read().decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line.replace(str(job.cache), "CACHE").replace(str(job.out.path), "OUT")
        return (cause or f"exit status {status}") if status else ""


class _Memory:
    """What this process holds only because of earlier jobs, which is no part of a cell's peak."""

    def __init__(self) -> None:
        self._at_first = 0
        # What the first training on each engine imported and compiled. The next needs it too.
        self._needed: dict[Setting, int] = {}

    def left_over(self, job: Job, held: int) -> int:
        self._at_first = self._at_first or held
        return held - self._at_first - self._needed.get(_engine(job), 0)

    def learn(self, job: Job, needed: int) -> None:
        self._needed.setdefault(_engine(job), max(needed, 0))


def _engine(job: Job) -> Setting:
    settings = job.cell.record.settings
    return settings["model"] if job.after else settings.get("engine", settings["model"])


class _Monitor:
    def __init__(self, job: Job, memory: _Memory) -> None:
        self._job = job
        self._memory = memory
        self._at_start = self._peak = _memory_held()
        self._left_over = memory.left_over(job, self._at_start)
        self._once_built = 0
        self._reported = 0.0
        self._ended = threading.Event()

    def perform(self, start_up: float = 0.0) -> int:
        """Returns the bytes that the process still holds."""
        threading.Thread(target=self._sample_memory, daemon=True).start()
        perform(self._job, self._progress, self._peak_memory, start_up)
        self._ended.set()
        gc.collect()
        gc.freeze()  # What is left is mostly modules, which the next collection need not search.
        held = _memory_held()
        if self._once_built:  # That had the encoder in it, and `held` has what scoring imported.
            self._memory.learn(self._job, min(self._once_built, held) - self._at_start)
        return held

    def _progress(self, share: float) -> None:
        if (now := time.monotonic()) - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            with suppress(OSError):  # Not worth failing the cell for.
                self._job.out.write_progress(self._job.cell.run, share)

    def _peak_memory(self) -> int:
        self._once_built = _memory_held()
        return max(self._peak, self._once_built) - self._left_over

    def _sample_memory(self) -> None:
        # Sampled, since the system's own peak also counts the parent and the earlier jobs.
        while not self._ended.wait(_SECONDS_BETWEEN_SAMPLES):
            self._peak = max(self._peak, _memory_held())


def _serve(parent: str, started: str, done: str) -> None:
    # Not by waiting for standard input to close: on Windows, that can block the loading of a DLL.
    follow_parent(int(parent))
    jobs = pickle.Unpickler(sys.stdin.buffer)
    # gensim's threads die in silence, and leave the main one waiting for ever.
    threading.excepthook = lambda raised: _fail(raised.exc_value)
    try:
        memory = _Memory()
        held = _Monitor(jobs.load(), memory).perform(start_up=time.time() - float(started))
        while held < _MOST_BYTES_KEPT:
            Path(done).touch()
            held = _Monitor(jobs.load(), memory).perform()
    except BaseException as error:  # A model that calls sys.exit has failed too.
        _fail(error)
    os._exit(0)


def _memory_held() -> int:
    return int(psutil.Process().memory_info().rss)


def _fail(error: BaseException | None) -> None:
    kind = "" if isinstance(error, KovecError) else f"{type(error).__name__}: "
    cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    print("\n" + kind + " ".join(cause.split()), flush=True)
    os._exit(1)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
