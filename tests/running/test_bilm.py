"""`bilm` in a study, from its cells to a saved model."""

import numpy as np
import pytest

import kovec
from kovec.errors import KovecError
from kovec.store.results import load_results
from tests.evaluations.classification.toy import reviews, write_task

pytest.importorskip("torch", reason="needs the neural extra")
pytestmark = pytest.mark.usefixtures("without_workers")


def study(*sets, **settings):
    corpus = {"sources": ["text.txt"], "tokenizer": "pretokenized"}
    grid = [{"model": "bilm", "vector_size": 8, "epochs": 1} | settings]
    return {"evalsets": ["pairs.csv", *sets], "corpus": corpus, "grid": grid}


def test_layers_share_a_training_and_a_run_keeps_its_layer_and_perplexities(folder, capsys):
    kovec.run(study("questions.txt", layer=[0, 2, "mean"]), "out")
    assert "1 to train" in capsys.readouterr().err
    runs = load_results([folder / "out"]).runs
    models = [kovec.load(folder / "out" / "runs" / run.cell.run) for run in runs]
    assert [model.layer for model in models] == [0, 2, "mean"]
    assert set(runs[0].record.figures) == {"perplexity", "trigram_perplexity"}
    saved = kovec.load(models[1].save("saved"))
    assert saved.figures == runs[0].record.figures
    assert np.array_equal(saved.encode("가강 나산"), models[1].encode("가강 나산"))
    assert not np.allclose(saved.encode("가강 나산"), models[0].encode("가강 나산"))


def test_a_probe_that_tunes_words_gives_a_blank(folder):
    kovec.run(study(), "out")
    write_task(folder / "task.csv", reviews())
    scores = kovec.score("out", "task.csv:dan-tuned")
    assert scores.value.isna().all()
    assert "follow the context" in scores.note[0]


def test_without_torch_it_is_refused_before_any_training(folder, monkeypatch, without_workers):
    monkeypatch.setattr("kovec.encoders.bilm.find_spec", lambda name: None)
    with pytest.raises(KovecError, match="neural extra"):
        kovec.run(study(), "out")
    assert not without_workers
