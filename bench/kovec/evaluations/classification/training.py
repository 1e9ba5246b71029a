"""The neural probes, and the training loop that they share."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kovec.devices import best_device, own_random_state
from kovec.encoders.tokenized import TokenizedTexts
from kovec.evaluations.classification.splits import Task

BATCH = 128
LEARNING_RATE = 2e-3
LONGEST_TEXT = 256
# Validation comes after each epoch, but within these bounds of steps.
STEPS_BETWEEN_CHECKS = (50, 500)
MOST_CHECKS, PATIENCE = 20, 3
# Every model's vectors are scaled to this root mean square, which is about word2vec's own.
SCALE = 0.2
HIDDEN, DROPOUT = 128, 0.3
_WIDTHS, _FILTERS = (2, 3, 4), 64
# The first rows of a network's table of words.
PADDING, _UNKNOWN, _FIRST_WORD = 0, 1, 2


class Averaging(nn.Module):
    """A deep averaging network (Iyyer et al. 2015)."""

    width = HIDDEN

    def __init__(self, size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(size, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()
        )

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        return self.layers((words * real).sum(dim=1) / real.sum(dim=1))


class Recurrent(nn.Module):
    """Reads from left to right, so padding at the end changes no earlier state."""

    width = HIDDEN

    def __init__(self, kind: Callable[..., nn.Module], size: int) -> None:
        super().__init__()
        self.layer = kind(size, HIDDEN, batch_first=True)

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        return _largest(self.layer(words)[0], real)


class Convolutional(nn.Module):
    """Kim's (2014). A filter sees a word and those before it, and so never the padding."""

    width = len(_WIDTHS) * _FILTERS

    def __init__(self, size: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(size, _FILTERS, n, padding=n - 1) for n in _WIDTHS)

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        channels, length = words.transpose(1, 2).contiguous(), words.shape[1]
        found = torch.cat([one(channels)[:, :, :length] for one in self.filters], dim=1)
        return _largest(found.transpose(1, 2), real).relu()


_ENCODERS: dict[str, Callable[[int], Averaging | Recurrent | Convolutional]] = {
    "dan": Averaging,
    "rnn": partial(Recurrent, nn.RNN),
    "lstm": partial(Recurrent, nn.LSTM),
    "gru": partial(Recurrent, nn.GRU),
    "cnn": Convolutional,
}


class InContext(nn.Module):
    """In place of a table of words: a fixed row for each token of each text."""

    rows: Tensor

    def __init__(self, rows: NDArray[np.float16]) -> None:
        super().__init__()
        # They can take gigabytes, so they stay in 16 bits and are never copied with the weights.
        self.register_buffer("rows", torch.from_numpy(rows), persistent=False)
        sample = rows[:: 1 + len(rows) // 10_000].astype(float)
        squares = np.mean(sample**2, axis=1)
        self._scale = SCALE / np.sqrt(squares[squares > 0].mean()) if squares.any() else 1.0

    def forward(self, ids: Tensor) -> Tensor:
        rows = self.rows[(ids - _FIRST_WORD).clamp(min=0)].float()
        return rows * self._scale * (ids >= _FIRST_WORD).unsqueeze(2)


class Classifier(nn.Module):
    """A network makes one vector of a text, and a linear layer makes classes of that."""

    def __init__(self, probe: str, vectors: Tensor, classes: int) -> None:
        super().__init__()
        network, _, tuned = probe.partition("-")
        self.words: nn.Module = nn.Embedding.from_pretrained(vectors, not tuned, PADDING)
        self.encoder = _ENCODERS[network](vectors.shape[1])
        self.output = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(self.encoder.width, classes))

    def forward(self, ids: Tensor) -> Tensor:
        """`ids` has a row for each text: at least one word, then any padding."""
        return self.output(self.encoder(self.words(ids), (ids != PADDING).unsqueeze(2)))


def _largest(states: Tensor, real: Tensor) -> Tensor:
    return states.masked_fill(~real, -torch.inf).max(dim=1).values


def train_and_predict(
    probe: str,
    vectors: NDArray[np.float32],
    task: Task,
    texts: TokenizedTexts,
    seed: int,
    progress: Callable[[float], None],
    in_context: NDArray[np.float16] | None = None,
) -> NDArray[np.int16]:
    """`vectors` has a row for each of the task's words: zeros where the word is unknown.

    `in_context` has one for each token of its texts, and is then read in their place.
    """
    generator = np.random.default_rng(seed)
    device = best_device()
    if in_context is None:
        table, rows = _word_table(vectors, texts.tokens(task.train), generator)
        batches = Batches(rows[texts.ids], texts.offsets, device)
    else:
        table = np.zeros((_FIRST_WORD, in_context.shape[1]), np.float32)
        batches = Batches(_FIRST_WORD + np.arange(len(in_context)), texts.offsets, device)
    labels = torch.as_tensor(task.labels, dtype=torch.long, device=device)
    with own_random_state():
        torch.manual_seed(seed)
        model = Classifier(probe, torch.from_numpy(table), len(task.classes))
        if in_context is not None:
            model.words = InContext(in_context)
        model.to(device)
        learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimizer = torch.optim.Adam(learned, LEARNING_RATE, fused=True)
        steps = int(np.clip(task.train.stop // BATCH, *STEPS_BETWEEN_CHECKS))
        stream = batches.shuffled(task.train, generator)
        best, best_check = -1.0, 0
        for check in range(MOST_CHECKS):
            model.train()
            for step, (numbers, ids) in enumerate(islice(stream, steps)):
                optimizer.zero_grad()
                nn.functional.cross_entropy(model(ids), labels[numbers]).backward()
                # A plain RNN's gradients explode now and then.
                nn.utils.clip_grad_norm_(model.encoder.parameters(), 5.0)
                optimizer.step()
                progress((check + step / steps) / MOST_CHECKS)
            right = predict(model, batches, task.validation) == task.labels[task.validation]
            if right.mean() > best:
                best, best_check, best_state = right.mean(), check, deepcopy(model.state_dict())
            elif check - best_check >= PATIENCE:
                break
    model.load_state_dict(best_state)
    return predict(model, batches, task.test)


def torch_version() -> str:
    """With the kind of device, since each draws other random numbers from one seed."""
    return f"{torch.__version__} on {best_device().type}"


class Batches:
    """Texts of about the same length together, so that little of a batch is padding."""

    def __init__(
        self, ids: NDArray[np.int64], offsets: NDArray[np.int64], device: torch.device
    ) -> None:
        self._ids, self._starts, self._device = np.append(ids, PADDING), offsets[:-1], device
        self._lengths = np.minimum(np.diff(offsets), LONGEST_TEXT)

    def by_length(self, numbers: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        ordered = numbers[np.argsort(self._lengths[numbers], kind="stable")]
        return np.array_split(ordered, -(-len(ordered) // BATCH))

    def shuffled(
        self, texts: slice, generator: np.random.Generator
    ) -> Iterator[tuple[NDArray[np.int64], Tensor]]:
        """Epoch after epoch: the numbers of a batch's texts, and their ids."""
        while True:
            groups = self.by_length(generator.permutation(np.arange(texts.start, texts.stop)))
            for at in generator.permutation(len(groups)):
                yield groups[at], self.padded(groups[at])

    def padded(self, numbers: NDArray[np.int64]) -> Tensor:
        lengths = self._lengths[numbers, None]
        places = np.arange(max(1, lengths.max()))
        ids = self._ids[np.where(places < lengths, self._starts[numbers, None] + places, -1)]
        ids[lengths[:, 0] == 0, 0] = _UNKNOWN
        return torch.as_tensor(ids, device=self._device)


@torch.no_grad()
def predict(model: Classifier, batches: Batches, texts: slice) -> NDArray[np.int16]:
    model.eval()
    predicted = np.empty(texts.stop - texts.start, np.int16)
    for numbers in batches.by_length(np.arange(texts.start, texts.stop)):
        predicted[numbers - texts.start] = model(batches.padded(numbers)).argmax(1).cpu().numpy()
    return predicted


def _word_table(
    vectors: NDArray[np.float32], training: NDArray[np.int32], generator: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """The network's first vectors, and each word's row in them.

    An unknown word that training meets twice gets a random vector, and the others share one.
    """
    known = vectors.any(axis=1)
    has_row = known | (np.bincount(training, minlength=len(vectors)) >= 2)
    rows = np.where(has_row, _UNKNOWN + np.cumsum(has_row), _UNKNOWN)
    table = generator.standard_normal((_UNKNOWN + 1 + has_row.sum(), vectors.shape[1]), np.float32)
    table[PADDING] = 0
    if known.any():
        table[rows[known]] = vectors[known] / np.sqrt(np.mean(vectors[known] ** 2))
    return table * np.float32(SCALE), rows
