"""Training the two-way language model, and measuring its perplexity."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kovec.atomic import atomic_file
from kovec.devices import best_device
from kovec.encoders.bilm.network import Reader, equally_long, framed
from kovec.models.base import Workspace
from kovec.models.bilm.text import Text

if TYPE_CHECKING:
    from kovec.models.bilm import Bilm

BATCH_TOKENS = 1024
# The softmax of training is over so many symbols, drawn anew for each batch.
CANDIDATES = 1024
CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.02
_BETAS = (0.9, 0.99)
_WEIGHT_DECAY = 0.05
_TOKEN_SPREAD = 0.1
_COUNT_POWER = 0.75
_SCORES_AT_ONCE = 2**23


class LanguageModel(nn.Module):
    """One table of token vectors is the input and the output of both directions."""

    def __init__(
        self, counts: NDArray[np.floating], size: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        self.tokens = nn.Embedding(len(counts), size, sparse=True)
        nn.init.normal_(self.tokens.weight, std=_TOKEN_SPREAD)
        self.reader = Reader(size, layers, dropout)
        self.outputs = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(size), nn.Linear(size, size)) for _ in range(2)
        )
        # It starts as the unigram model.
        self.bias = nn.Parameter(torch.tensor(np.log(counts / counts.sum()), dtype=torch.float32))

    def sampled_loss(self, ids: Tensor, candidates: Tensor, log_chances: Tensor) -> Tensor:
        """Summed over both directions. `log_chances` are of each symbol's being a candidate."""
        tokens = self.tokens(ids)
        tops = zip(self.outputs, self.reader(tokens), strict=True)
        guesses = torch.cat([output(self.reader.dropout(states[-1])) for output, states in tops])
        guesses = guesses.flatten(0, 1)
        answers = torch.cat([ids[1:], ids.flip(0)[1:]]).flatten()
        vectors = torch.cat([tokens[1:], tokens.flip(0)[1:]]).flatten(0, 1)
        bias = self.bias - log_chances
        # The first column is for the right answer, where that is not among the candidates.
        columns = torch.cat([candidates[:1], candidates])
        scores = nn.functional.linear(guesses, self.tokens(columns), bias[columns])
        column = torch.searchsorted(candidates, answers, right=True)
        drawn = columns[column] == answers
        own = (guesses * vectors).sum(dim=1) + bias[answers]
        scores[:, 0] = own.masked_fill(drawn, -torch.inf)
        return -scores.log_softmax(1).gather(1, (column * drawn)[:, None]).float().sum()

    def log_probabilities(self, ids: Tensor) -> Iterator[Tensor]:
        """From left to right, over all symbols: a row for each of `ids[1:]`, in blocks."""
        states = self.reader.read(self.reader.rightwards, self.tokens(ids))
        guesses = self.outputs[0](states[-1]).flatten(0, 1)
        for block in guesses.split(max(1, _SCORES_AT_ONCE // len(self.bias))):
            yield (nn.functional.linear(block, self.tokens.weight) + self.bias).log_softmax(1)


class Candidates:
    """Frequent symbols are always drawn, and the others by a power of their counts."""

    def __init__(self, counts: NDArray[np.floating]) -> None:
        self._size, weights = min(CANDIDATES, len(counts)), counts**_COUNT_POWER
        falling = np.sort(weights)[::-1]
        rest = np.cumsum(falling[::-1])[::-1][: self._size]
        self.chances = np.minimum(1, weights * np.max((self._size - np.arange(self._size)) / rest))
        self._ends = np.cumsum(self.chances)[:-1]

    def draw(self, offset: float) -> NDArray[np.int64]:
        """Evenly spaced, so that there are always as many and none comes twice."""
        return np.searchsorted(self._ends, offset + np.arange(self._size), "right")


def train(text: Text, settings: "Bilm", workspace: Workspace) -> LanguageModel:
    if (device := best_device()).type == "mps":  # Apple's GPUs lack sparse gradients.
        device = torch.device("cpu")
    counts = np.bincount(text.stream()[1:], minlength=text.symbols) + 0.5
    torch.manual_seed(settings.seed)
    model = LanguageModel(counts, settings.vector_size // 2, settings.layers, settings.dropout)
    model.to(device)
    dense = [weight for weight in model.parameters() if weight is not model.tokens.weight]
    groups = [
        {"params": [one for one in dense if one.ndim > 1], "weight_decay": _WEIGHT_DECAY},
        {"params": [one for one in dense if one.ndim == 1], "weight_decay": 0},
    ]
    optimizers = [
        torch.optim.AdamW(groups, betas=_BETAS, fused=True),
        torch.optim.SparseAdam([model.tokens.weight], betas=_BETAS),
    ]
    candidates = Candidates(counts)
    log_chances = torch.tensor(np.log(candidates.chances), dtype=torch.float32, device=device)
    steps = settings.epochs * len(_batches(text))
    checkpoint = _Checkpoint(workspace, [model, *optimizers])
    lessons = islice(enumerate(_lessons(text, settings)), checkpoint.resume(), None)
    for step, (batch, offset) in lessons:
        share = (step + 0.5) / steps
        for optimizer in optimizers:
            optimizer.zero_grad()
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate * min(share / _WARM_UP, 1 - share)
        # Dropout follows the step, so that a resumed run is the same run.
        torch.manual_seed(settings.seed * steps + step)
        drawn = torch.as_tensor(candidates.draw(offset), device=device)
        with _fast_arithmetic(device):
            loss = model.sampled_loss(_ids(text, batch, device), drawn, log_chances)
        (loss / BATCH_TOKENS).backward()
        nn.utils.clip_grad_norm_(dense, 1.0)
        for optimizer in optimizers:
            optimizer.step()
        checkpoint.offer(step + 1)
        workspace.progress(share)
    return model.eval()


@torch.no_grad()
def perplexity(model: LanguageModel, text: Text) -> float:
    device, total, predicted = model.bias.device, 0.0, 0
    with _fast_arithmetic(device):
        for batch in _batches(text):
            ids = _ids(text, batch, device)
            answers = ids[1:].reshape(-1, 1)
            predicted += len(answers)
            for block in model.log_probabilities(ids):
                total -= block.gather(1, answers[: len(block)]).sum().item()
                answers = answers[len(block) :]
    return float(np.exp(total / predicted))


_Batch = tuple[NDArray[np.int64], int]


def _batches(text: Text, order: NDArray[np.int64] | None = None) -> list[_Batch]:
    order = np.arange(len(text.bounds) - 1) if order is None else order
    return list(equally_long(text.bounds, order, BATCH_TOKENS))


def _lessons(text: Text, settings: "Bilm") -> Iterator[tuple[_Batch, float]]:
    """Each step's batch, and where its candidates start."""
    generator = np.random.default_rng(settings.seed)
    for _ in range(settings.epochs):
        batches = _batches(text, generator.permutation(len(text.bounds) - 1))
        for at in generator.permutation(len(batches)):
            yield batches[at], generator.random()


def _ids(text: Text, batch: _Batch, device: torch.device) -> Tensor:
    starts, length = batch
    ids = framed(text.ids[starts + np.arange(length)[:, None]], text.boundary)
    return torch.as_tensor(ids, device=device)


def _fast_arithmetic(device: torch.device) -> torch.autocast:
    """Products in 16 bits, on a processor that has them. Others would be many times slower."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


class _Checkpoint:
    def __init__(
        self, workspace: Workspace, parts: list[nn.Module | torch.optim.Optimizer]
    ) -> None:
        self._path, self._stopwatch, self._parts = workspace.checkpoint, workspace.stopwatch, parts
        self._saved = time.monotonic()

    def resume(self) -> int:
        """The steps that were done."""
        if not self._path or not self._path.exists():
            return 0
        saved = torch.load(self._path, "cpu", weights_only=True)
        for part, state in zip(self._parts, saved["states"], strict=True):
            part.load_state_dict(state)
        self._stopwatch.add(saved["seconds"])
        return saved["steps"]

    def offer(self, steps: int) -> None:
        if self._path and time.monotonic() - self._saved >= CHECKPOINT_SECONDS:
            states = [part.state_dict() for part in self._parts]
            with atomic_file(self._path) as staged:
                torch.save(
                    {"states": states, "steps": steps, "seconds": self._stopwatch.seconds}, staged
                )
            self._saved = time.monotonic()
