"""Real Dask schedulers and workers, on loopback."""

import asyncio
import json
import logging
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import kovec
from kovec.errors import KovecError
from tests.running.processes import all_gone, descendants, outcomes, start, wait_for
from tests.running.studies import SETS, scattered_cells, write_study

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", file]
    worker = ["worker", "--nthreads", "1", "--memory-limit", "2GB", "--no-nanny"]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *role, *common, "--dashboard-address", "127.0.0.1:0"],
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
            stderr=subprocess.DEVNULL,
        )
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]

    def address():
        with suppress(OSError, ValueError):
            return json.loads(file.read_text())["address"]

    try:
        with distributed.Client(wait_for(address), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address(), processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_are_checked_before_any_training(dask, folder, monkeypatch, without_workers):
    from kovec.running import cluster

    address, _ = dask
    huge = write_study(folder, top="threads = 2")
    with pytest.raises(KovecError, match="a cell asks for 2, and there are 1"):
        kovec.run(huge, "out", scheduler=address)
    # A relative path is another place for the workers, as an unshared folder is.
    with pytest.raises(KovecError, match="does not see"), cluster.cluster(address, [Path("out")]):
        pass
    versions = cluster.versions() | {"gensim": "0.1"}
    monkeypatch.setattr(cluster, "versions", lambda: versions)
    with pytest.raises(KovecError, match=r"has gensim 4.*this machine has 0\.1"):
        kovec.run(write_study(folder), "out", scheduler=address)


def test_any_cells_score_as_they_do_locally(dask, folder, monkeypatch, without_workers):
    scores = kovec.Runner("out", SETS, scheduler=dask[0]).scores(scattered_cells()[1:])
    assert not without_workers
    monkeypatch.setenv("KOVEC_CACHE", str(folder / "local-cache"))
    assert scores == kovec.Runner("local", SETS).scores(scattered_cells()[1:])
    assert [list(one) for one in scores] == [SETS, SETS]


def test_a_search_over_an_ensemble_finds_what_it_finds_locally(
    dask, folder, monkeypatch, without_workers
):
    monkeypatch.setattr("kovec.api.searching.write_report", lambda results, out, lang: None)
    members = [{"model": "random", "vector_size": size} for size in (4, 6)]
    study = {
        "evalsets": SETS,
        "corpus": {"sources": ["text.txt"], "tokenizer": "pretokenized"},
        "grid": [{"model": "ensemble", "members": members}],
        "search": {"ranges": {"members.2.weight": [3]}, "trials": 1, "held_out": [], "shares": []},
    }
    remote = kovec.search(study, "out", scheduler=dask[0]).trials
    assert not without_workers
    monkeypatch.setenv("KOVEC_CACHE", str(folder / "local-cache"))
    assert list(remote.state) == ["finished", "finished"]
    assert remote.equals(kovec.search(study, "local").trials)


def test_a_worker_dies_and_the_scores_are_those_of_a_local_run(
    dask, folder, monkeypatch, without_workers
):
    address, (doomed, _) = dask
    study = write_study(folder, "window = [2, 3]")
    kovec.prepare(study)
    process = start("run", study, "--out", "out", "--scheduler", address)
    cells = wait_for(lambda: descendants(doomed.pid, "kovec.running.worker"))
    psutil.Process(doomed.pid).kill()
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert all_gone(cells)
    monkeypatch.setenv("KOVEC_CACHE", str(folder / "local-cache"))
    kovec.run(study, "local")
    assert len(without_workers) == 2
    assert outcomes(folder / "out") == outcomes(folder / "local")


@pytest.fixture
def lone_worker(folder, without_workers):
    """A cluster in this process whose one worker can be replaced. A cell may lose one worker."""
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        memory_limit="100GB",
        local_directory=folder / "dask",
        scheduler_kwargs={"allowed_failures": 1, "dashboard": False},
        silence_logs=logging.CRITICAL,
        **local,
    ) as cluster:
        yield cluster


def run_with_deaths(cluster, study, monkeypatch, is_deadly):
    """Run a study. Where `is_deadly(job)`, the worker dies under the cell and is then replaced."""
    from kovec.running.cluster import attempt

    dying = queue.SimpleQueue()

    def attempt_or_die(job):
        if not is_deadly(job):
            return attempt(job)
        dying.put((distributed.get_worker(), dead := threading.Event()))
        return dead.wait()

    async def replace(worker):
        await asyncio.sleep(0.1)  # As a real cell takes a moment to start.
        await cluster.scheduler.remove_worker(worker.address, stimulus_id="died", close=False)
        await worker.close(executor_wait=False)
        new = distributed.Worker(
            cluster.scheduler_address,
            nthreads=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            memory_limit="100GB",
            local_directory=study.parent / "dask",
        )
        replacements.append(await new)

    # Over a network, the news that a worker runs arrives before its resources do.
    async def set_resources_late(worker, **resources):
        await asyncio.sleep(0.1)
        await set_resources(worker, **resources)

    replacements, set_resources = [], distributed.Worker.set_resources
    monkeypatch.setattr(distributed.Worker, "set_resources", set_resources_late)
    monkeypatch.setattr("kovec.running.cluster.attempt", attempt_or_die)
    monkeypatch.setattr("kovec.running.scheduler._SECONDS_BEFORE_ASKING_AGAIN", 0)

    def ended():
        if not dying.empty():
            worker, dead = dying.get()
            cluster.sync(replace, worker)
            dead.set()
        return not command.is_alive()

    def run():
        with suppress(kovec.CellsFailed):
            kovec.run(study, study.parent / "out", scheduler=cluster.scheduler_address)

    command = threading.Thread(target=run, daemon=True)
    command.start()
    wait_for(ended, seconds=60)
    for worker in replacements:
        cluster.sync(worker.close)
    return kovec.status(study.parent / "out"), len(replacements)


def test_a_study_finishes_when_its_last_worker_is_replaced(lone_worker, folder, monkeypatch):
    deaths = iter([True])
    status, died = run_with_deaths(
        lone_worker, write_study(folder), monkeypatch, lambda job: next(deaths, False)
    )
    assert (list(status.state), died) == (["done", "done"], 1)


def test_a_cell_that_kills_its_workers_fails_and_those_behind_it_do_not(
    lone_worker, folder, monkeypatch
):
    study = write_study(folder, "epochs = [50, 1, 2]")  # The longest starts first.
    status, died = run_with_deaths(
        lone_worker, study, monkeypatch, lambda job: job.cell.record.settings["epochs"] == 50
    )
    assert (list(status.state), died) == (["failed", "done", "done"], 2)
    assert status.detail[0] == "every Dask worker that started it died"
