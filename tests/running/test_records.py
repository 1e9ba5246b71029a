"""What a run's record says of its model."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import kovec
from kovec.analysis.variants import gather_variants
from kovec.encoders.base import FunctionEncoder
from kovec.encoders.cached import cached_rows, reporting_to
from kovec.models.base import MODELS
from kovec.progress import Stages
from kovec.running.measures import measures_of
from kovec.running.worker import _Memory
from kovec.store.results import load_results
from tests.running.studies import write_study


def test_sizes_are_those_after_post_processing(folder, without_workers):
    kovec.run(write_study(folder, 'model = "random"\nreduce_to = [0, 3]'), "out")
    whole, reduced = (run.record for run in load_results([folder / "out"]).runs)
    assert (whole.dimensions, reduced.dimensions) == (8, 3)
    assert whole.model_bytes - reduced.model_bytes >= whole.cell.vocabulary * 5 * 4
    assert whole.texts_per_second is None


def test_the_speed_leaves_out_loading_and_the_cache(monkeypatch):
    clock = SimpleNamespace(now=0.0, calls=0)
    clock.process_time = lambda: clock.now

    def compute(texts):
        clock.now += len(texts) / 200 + 30 * (clock.calls < 2)
        clock.calls += 1
        return np.ones((len(texts), 3), np.float32)

    encoder = FunctionEncoder(lambda texts: cached_rows("0" * 16, texts, compute, ""))
    encoder.encode(texts := [f"글 {number}" for number in range(100)])
    clock.calls = 0
    monkeypatch.setattr("kovec.running.measures.time", clock)
    measures = measures_of(encoder, [SimpleNamespace(texts=texts, words=[])], timed=True)
    assert (measures["dimensions"], measures["texts_per_second"]) == (3, 200)


def test_long_encodings_move_a_cells_progress_which_never_falls():
    shares, texts = [], [f"{number:03}" for number in range(512)]
    with reporting_to(stages := Stages(shares.append)):
        for key in "112":
            cached_rows(key * 16, texts, lambda block: np.ones((len(block), 2), np.float32), "")
    stages(0.1)
    assert shares == pytest.approx([1 / 3, 2 / 3, 7 / 9, 8 / 9, 8 / 9])


def test_two_versions_of_a_model_are_never_pooled(folder, monkeypatch, without_workers):
    kovec.run(write_study(folder, 'model = "random"', "seeds = [1]"), "old")
    manifest = json.loads((folder / "old/study.json").read_bytes())
    version = manifest["cells"][0].pop("version")  # As it was stored before records had it.
    (folder / "old/study.json").write_text(json.dumps(manifest))
    kovec.run(write_study(folder, 'model = "random"', "seeds = [2]"), "same")
    monkeypatch.setattr(MODELS["random"], "version", version + 1)
    kovec.run(write_study(folder, 'model = "random"', "seeds = [3]"), "new")
    merged = load_results([folder / name for name in ("old", "same", "new")])
    assert [len(variant.runs) for variant in gather_variants(merged.runs)] == [2, 1]


def test_what_earlier_cells_left_is_no_part_of_a_peak():
    def job(model):
        return SimpleNamespace(
            after=[], cell=SimpleNamespace(record=SimpleNamespace(settings={"model": model}))
        )

    memory = _Memory()
    assert memory.left_over(job("glove"), held=100) == 0
    memory.learn(job("glove"), needed=80)
    assert memory.left_over(job("glove"), held=450) == 270
    assert memory.left_over(job("random"), held=450) == 350
