"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bench import api
from bench.errors import KovecError
from tests.grid.processes import all_gone, descendants, outcomes, start, wait_for
from tests.grid.studies import write_study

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
    from bench.grid import cluster

    address, _ = dask
    huge = write_study(folder, top="threads = 2")
    with pytest.raises(KovecError, match="a cell asks for 2, and there are 1"):
        api.run(huge, "out", scheduler=address)
    # A relative path is another place for the workers, as an unshared folder is.
    with pytest.raises(KovecError, match="does not see"), cluster.cluster(address, [Path("out")]):
        pass
    versions = cluster.versions() | {"gensim": "0.1"}
    monkeypatch.setattr(cluster, "versions", lambda: versions)
    with pytest.raises(KovecError, match=r"has gensim 4.*this machine has 0\.1"):
        api.run(write_study(folder), "out", scheduler=address)


def test_a_worker_dies_and_the_scores_are_those_of_a_local_run(
    dask, folder, monkeypatch, without_workers
):
    address, (doomed, _) = dask
    study = write_study(folder, "window = [2, 3]")
    api.prepare(study)
    process = start("run", study, "--out", "out", "--scheduler", address)
    cells = wait_for(lambda: descendants(doomed.pid, "bench.grid.worker"))
    psutil.Process(doomed.pid).kill()
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert all_gone(cells)
    monkeypatch.setenv("KOVEC_CACHE", str(folder / "local-cache"))
    api.run(study, "local")
    assert len(without_workers) == 2
    assert outcomes(folder / "out") == outcomes(folder / "local")
