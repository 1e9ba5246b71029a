"""The copies of the most used rows that a native engine's threads train."""

import numpy as np
import pytest

from kovec.models.base import model_of
from kovec.models.kernels.native import copies, trainer
from kovec.models.kernels.native.weights import padded_zeros
from tests.models.test_lanes import CORPUS
from tests.models.test_native import VARIANTS


@pytest.mark.parametrize("settings", VARIANTS)
@pytest.mark.parametrize("thread", [1, 2])
def test_a_job_on_copies_gives_what_it_gives_on_the_shared_rows(settings, thread, monkeypatch):
    monkeypatch.setattr(copies, "_MOST_ROWS", 40)  # Ten rows are copied, and the others shared.
    given = settings | {"threads": 3, "min_count": 1, "sample": 0, "learning_rate": 0.002}
    schedule = trainer.Schedule(CORPUS, model_of(given))

    def after_a_job(thread):
        weights = schedule.initial_weights()
        weights.outputs[:] = np.random.default_rng(0).normal(0, 0.5, weights.outputs.shape)
        shared = weights.first(schedule.shared_rows)
        before = [matrix.copy() for matrix in shared]
        worker = trainer.Worker(schedule, weights, 0, thread)
        worker.run_job(0)
        untouched = np.array_equal(shared.outputs[:10], before[1][:10])
        for own in worker.copies:
            own.merge()
        return untouched, [now - old for now, old in zip(shared, before, strict=True)]

    (direct, wanted), (copied, changes) = after_a_job(0), after_a_job(thread)
    assert (direct, copied) == (False, True)
    for change, expected in zip(changes, wanted, strict=True):
        np.testing.assert_allclose(change, expected, atol=5e-7)


def test_a_merge_keeps_what_others_learnt_and_damps_the_rows_that_lag_most():
    matrix = padded_zeros(8, 16)
    own = copies.Copies(matrix, np.array([100, 0.625, 0.3, 0.1]), thread=1, threads=2)
    matrix[:4] += 10
    own.rows += 1
    own.after_job(np.float32(1))
    assert matrix[:, 0] == pytest.approx([10.5, 10.8, 11, 10, 10.5, 10.8, 11, 1])
    own.merge()
    assert matrix[:, 0] == pytest.approx([10.5, 10.8, 11, 11] * 2)


def test_an_epoch_ends_with_every_copy_merged(monkeypatch):
    settings = {"model": "cbow", "engine": "native-shared", "min_count": 1, "sample": 0}
    schedule = trainer.Schedule(CORPUS, model_of(settings | {"threads": 2, "learning_rate": 0.001}))
    weights = schedule.initial_weights()
    # Whichever thread takes the one job, it trains copies.
    worker = trainer.Worker(schedule, weights, 0, thread=1)
    idle = trainer.Worker(schedule, weights, 0, thread=0)
    monkeypatch.setattr(idle, "run_job", worker.run_job)
    monkeypatch.setattr(trainer, "Worker", lambda *given: (idle, worker)[given[-1]])
    trainer._train_epoch(schedule, weights, 0, lambda share: None)
    assert weights.first(schedule.shared_rows).outputs.any()
