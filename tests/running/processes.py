"""Real kovec processes, and waiting on them."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

from kovec.store.results import load_results

# Drawing figures is slow, and is not what these tests are about.
_WITHOUT_REPORT = (
    "import kovec.api.studies as s, kovec.cli.main as m; s.write_report = lambda *a: None; m.main()"
)


def start(*arguments, **options):
    command = [sys.executable, "-c", _WITHOUT_REPORT, *map(str, arguments)]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, encoding="utf-8", start_new_session=True, **pipes, **options)


def wait_for(condition, seconds=120):
    """Listing processes is slow, and must leave the cores to what it waits for."""
    deadline, spent = time.monotonic() + seconds, time.thread_time()
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(min(max(9 * (time.thread_time() - spent), 0.01), 0.05))
        spent = time.thread_time()
    return found


def descendants(pid, named=""):
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if named in " ".join(child.cmdline()) else []
    return found


def all_gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(alive, processes))


def outcomes(out):
    """Each run's vectors and per-item results."""
    return {
        run.cell.run: (
            run.record.vectors,
            run.outcomes["pairs.csv"]["cosines"].tolist(),
            run.outcomes["questions.txt"]["ranks"].tolist(),
        )
        for run in load_results([out]).runs
    }
