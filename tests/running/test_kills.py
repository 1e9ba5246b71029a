"""Real processes, killed for real."""

import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

import kovec
from kovec.running.cells import OutsideCell
from kovec.running.worker import Worker
from kovec.store.results import load_results
from tests.running.processes import all_gone, descendants, outcomes, start, wait_for
from tests.running.studies import scattered_cells, write_inputs, write_study

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")


def unbroken(study, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("KOVEC_CACHE", str(folder / "unbroken-cache"))
        kovec.run(study, folder / "unbroken")
    return outcomes(folder / "unbroken")


def test_kills_in_every_stage_end_in_the_scores_of_an_unbroken_run(
    folder, cache, monkeypatch, without_workers
):
    write_inputs(folder, sentences=60_000)
    study, out = write_study(folder, "window = [1, 2, 3]\nepochs = 1\nsample = 0.0"), folder / "out"
    draw = random.Random(6)

    def training():
        return any(float(path.read_text() or 0) > 0 for path in out.glob(".running/*.progress"))

    stages = [
        (signal.SIGKILL, 0.2, lambda: list(cache.glob("corpora/*/*/ids.int32"))),
        (signal.SIGINT, 0.3, lambda: descendants(process.pid, "loky_posix")),
        (signal.SIGTERM, 0.5, lambda: descendants(process.pid, "kovec.running.worker")),
        (signal.SIGINT, 0.3, training),
        # Vectors are being stored or have just been, and are not yet scored.
        (signal.SIGKILL, 0.01, lambda: list(cache.glob("vectors/**/vectors.npy"))),
    ]
    for kill, within, reached in stages:
        process = start("run", study, "--out", out)
        wait_for(reached)
        time.sleep(draw.uniform(0, within))
        children = descendants(process.pid)
        # Ctrl-C goes to the whole group, and a kill to the parent alone.
        (os.killpg if kill == signal.SIGINT else os.kill)(process.pid, kill)
        wait_for(lambda children=children: all_gone(children), seconds=20)
        errors = process.communicate()[1]
        assert "Traceback" not in errors, errors
        assert process.returncode != 0
    assert set(kovec.status(out).state) <= {"done", "waiting"}
    process = start("run", study, "--out", out)
    assert process.communicate()[1]
    assert process.returncode == 0
    assert outcomes(out) == unbroken(study, folder, monkeypatch)
    assert "unfinished" not in set(kovec.cache_usage().kind)


def test_a_killed_cell_fails_alone_and_is_retried(folder, without_workers):
    study, out = write_study(folder), folder / "out"
    kovec.prepare(study)
    process = start("run", study, "--out", out)
    worker = wait_for(lambda: descendants(process.pid, "kovec.running.worker"))[0]
    worker.suspend()
    assert "running" in set(kovec.status(out).state)
    worker.kill()
    assert "1 of 2 cells failed (killed by SIGKILL" in process.communicate()[1]
    assert process.returncode == 1
    assert Counter(kovec.status(out).state) == {"done": 1, "failed": 1}
    assert sum("memory" in (run.failure or "") for run in load_results([out]).runs) == 1
    kovec.run(study, out)
    assert [work for work, _ in without_workers] == ["train"]
    assert not any(run.failure for run in load_results([out]).runs)


def test_a_disk_that_takes_no_more_fails_cleanly_and_resumes(folder, monkeypatch, without_workers):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    study, out = write_study(folder, "[[grid]]\nvector_size = 1000"), folder / "out"
    # The scoring kernel is compiled and cached here, before files are limited.
    expected = unbroken(study, folder, monkeypatch)
    process = start("run", study, "--out", out, preexec_fn=small_disk)
    errors = process.communicate()[1]
    assert "1 of 2 cells failed (OSError" in errors
    assert "Traceback" not in errors
    kovec.run(study, out)
    assert outcomes(out) == expected


def test_commands_that_share_a_cache_or_a_folder_train_each_cell_once(folder):
    study = write_study(folder)
    processes = [start("run", study, "--out", out) for out in ("out", "out", "other")]
    logs = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0, 0], logs
    assert logs.count(": trained in") == 2
    assert outcomes(folder / "out") == outcomes(folder / "other")


def test_a_worker_serves_several_cells_and_is_replaced_after_a_failure(folder):
    def process_of(job):
        result = worker.attempt(job).result
        return result, [process.pid for process in descendants(os.getpid(), "running.worker")]

    _, first, second = kovec.Runner("out", ["pairs.csv"]).jobs(scattered_cells())
    broken = replace(first, cell=OutsideCell(record=first.cell.record))  # Not in the cache.
    with closing(Worker()) as worker:
        assert process_of(broken) == ("failed", [])
        result, processes = process_of(first)
        assert (result, len(processes)) == ("trained", 1)
        assert process_of(second) == ("trained", processes)
    assert not descendants(os.getpid(), "running.worker")
