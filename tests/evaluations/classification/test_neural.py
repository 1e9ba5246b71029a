from dataclasses import replace

import numpy as np
import pytest

from tests.evaluations.classification.toy import encode, reviews, task_of

torch = pytest.importorskip("torch", reason="needs the neural extra")

from kovec.evaluations.classification import Classification, training  # noqa: E402

NETWORKS = [mode for mode in Classification.modes if "-" not in mode]
TASK, TEXTS = task_of(reviews())
VECTORS = np.eye(len(TEXTS.words), dtype=np.float32)


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(training, "BATCH", 32)
    monkeypatch.setattr(training, "LEARNING_RATE", 0.01)
    monkeypatch.setattr(training, "STEPS_BETWEEN_CHECKS", (20, 20))
    torch.set_num_threads(1)


def predictions(
    probe, vectors=VECTORS, task=TASK, texts=TEXTS, seed=1, progress=lambda share: None
):
    return training.train_and_predict(probe, vectors, task, texts, seed, progress)


def accuracy(predicted, task=TASK):
    return np.mean(predicted == task.labels[task.test])


@pytest.mark.parametrize("network", NETWORKS)
def test_padding_changes_nothing(network):
    torch.manual_seed(0)
    model = training.Classifier(network, torch.randn(9, 6), 3).eval()
    alone = model(torch.tensor([[3, 4]]))
    padded = model(torch.tensor([[3, 4, 0, 0, 0, 0], [5, 6, 7, 8, 2, 1]]))
    assert torch.allclose(alone[0], padded[0], atol=1e-6)


@pytest.mark.parametrize("network", NETWORKS)
def test_all_but_the_averaging_network_learn_word_order(network):
    task, texts = task_of(reviews(by_order=True))
    found = accuracy(predictions(network, task=task, texts=texts), task)
    assert found < 0.65 if network == "dan" else found > 0.95


def test_only_fine_tuning_parts_words_that_the_vectors_confuse():
    confused = VECTORS.copy()
    confused[TEXTS.words.index("좋다")] = confused[TEXTS.words.index("싫다")]
    assert accuracy(predictions("dan", confused)) < 0.65
    assert accuracy(predictions("dan-tuned", confused)) > 0.95
    assert np.array_equal(confused[TEXTS.words.index("좋다")], VECTORS[TEXTS.words.index("싫다")])


def test_words_without_vectors_get_random_ones():
    assert accuracy(predictions("dan", np.zeros_like(VECTORS))) > 0.95


def test_the_seed_decides_and_the_test_labels_do_not():
    labels = np.random.default_rng(0).integers(2, size=len(TASK.labels)).astype(np.int16)
    noise = replace(TASK, labels=labels)
    flipped = replace(
        TASK, labels=np.where(np.arange(len(labels)) < TASK.test.start, labels, 1 - labels)
    )
    first = predictions("dan", task=noise)
    assert np.array_equal(first, predictions("dan", task=flipped))
    assert not np.array_equal(first, predictions("dan", task=noise, seed=2))


def test_the_callers_random_numbers_are_left_alone():
    from kovec.devices import best_device

    torch.manual_seed(7)
    expected = torch.rand(3, device=best_device())
    torch.manual_seed(7)
    predictions("dan")
    assert torch.equal(torch.rand(3, device=best_device()), expected)


def test_training_stops_early_and_keeps_its_best_state(monkeypatch):
    truth = TASK.labels[TASK.validation]
    wrong_at_each_check, weights = iter([9, 2, 5, 2, 7]), []

    def scripted(model, batches, texts):
        weights.append(model.output[1].weight.detach().clone())
        if texts == TASK.test:
            return None
        return np.where(np.arange(len(truth)) < next(wrong_at_each_check), 1 - truth, truth)

    monkeypatch.setattr(training, "predict", scripted)
    predictions("dan")
    assert [torch.equal(one, weights[-1]) for one in weights[:-1]] == [
        False,
        True,
        False,
        False,
        False,
    ]


def test_empty_and_very_long_texts_are_classified():
    texts = [*TASK.texts[:-2], "", "좋다 " * 5000]
    assert len(predictions("cnn", texts=encode(texts))) == 80


def test_vectors_in_context_are_read_in_place_of_the_words_own():
    """Here every word has the same vector, and a token's row has its text's label."""
    rows = np.eye(2, dtype=np.float16)[np.repeat(TASK.labels, np.diff(TEXTS.offsets))]
    alike = np.ones_like(VECTORS)
    predicted = training.train_and_predict("dan", alike, TASK, TEXTS, 1, lambda share: None, rows)
    assert accuracy(predicted) == 1
