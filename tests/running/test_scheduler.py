from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from kovec.models.base import Cost
from kovec.running.scheduler import Capacity, ThisMachine, cgroup_limits, schedule
from kovec.running.worker import Attempt


def job(name, seconds, memory=1, threads=1, after=""):
    cell = SimpleNamespace(run=name)
    return SimpleNamespace(
        cell=cell, cost=Cost(seconds, memory, 0), threads=threads, after=list(after)
    )


class Instant:
    """Threads whose every job ends at once."""

    def __init__(self, *results):
        self.results = list(results)

    def submit(self, *_):
        future = Future()
        future.set_result(Attempt(self.results.pop(0) if self.results else "trained"))
        return future


def rounds(jobs, cores, memory, threads=None):
    seen = []
    machine = ThisMachine(Capacity(cores, memory), threads or Instant())
    ended = list(schedule(jobs, machine, lambda running: seen.append(running)))
    assert len(ended) == len(jobs)
    return ["".join(each.cell.run for each in running) for running in seen if running]


@pytest.mark.parametrize(
    ("jobs", "expected"),
    [
        ([job("a", 1), job("b", 3), job("c", 2)], ["bc", "a"]),
        ([job("a", 3, memory=6), job("b", 2, memory=6), job("c", 1, memory=4)], ["ac", "b"]),
        ([job("a", 2, threads=2), job("b", 1, threads=2)], ["a", "b"]),
        ([job("a", 1), job("b", 2), job("c", 9, after="ab")], ["ba", "c"]),
    ],
    ids=["longest first", "memory", "threads", "inputs first"],
)
def test_what_runs_side_by_side(jobs, expected):
    assert rounds(jobs, cores=2, memory=10) == expected


def test_a_cell_that_another_kovec_holds_is_put_off(monkeypatch):
    monkeypatch.setattr("kovec.running.scheduler._SECONDS_BEFORE_ASKING_AGAIN", 0)
    assert rounds([job("a", 2), job("b", 1)], 1, 10, Instant("busy")) == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("seconds", "most_late", "most_looks"), [(1, 0.01, 101), (600, 0.25, 4000)]
)
def test_a_long_cell_is_seldom_looked_at_and_a_short_one_is_not_kept_waiting(
    monkeypatch, seconds, most_late, most_looks
):
    pauses, future = [], Future()

    def sleep(pause):
        pauses.append(pause)
        if sum(pauses) >= seconds:
            future.set_result(Attempt("trained"))

    clock = SimpleNamespace(sleep=sleep, monotonic=lambda: sum(pauses))
    for module in ("running.scheduler", "processes"):
        monkeypatch.setattr(f"kovec.{module}.time", clock)
    rounds([job("a", seconds)], 1, 10, SimpleNamespace(submit=lambda *_: future))
    assert sum(pauses) <= seconds + most_late
    assert len(pauses) <= most_looks


def test_cgroup_limits_of_both_versions_and_of_parents(tmp_path):
    (tmp_path / "cgroup").write_text("0::/slurm/job\n4:memory:/old\n3:cpu:/old\n")
    for name, limit in {
        "slurm/job/memory.max": "max",
        "slurm/memory.max": "500",
        "memory/old/memory.limit_in_bytes": "700",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(limit + "\n")
    assert cgroup_limits(tmp_path / "cgroup", tmp_path) == [500, 700]
