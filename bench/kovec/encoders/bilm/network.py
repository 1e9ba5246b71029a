"""Two stacks of LSTMs that read a text's token vectors, one from each end."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kovec.devices import best_device

# A longer text is read as equal pieces, in training and afterwards.
LONGEST_PIECE = 100
# The tokens' vectors are output weights too, and as short as those they would barely move an LSTM.
_INPUT_GAIN = 4


class Reader(nn.Module):
    """The states of each layer at each token. Sequences are [place, text, dimension]."""

    def __init__(self, size: int, layers: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.rightwards, self.leftwards = (
            nn.ModuleList(nn.LSTM(size, size) for _ in range(layers)) for _ in range(2)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, tokens: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """`tokens` starts and ends with a boundary. Each stack's states are in its own order."""
        return self.read(self.rightwards, tokens), self.read(self.leftwards, tokens.flip(0))

    def read(self, stack: nn.ModuleList, tokens: Tensor) -> list[Tensor]:
        states = [tokens[:-1] * _INPUT_GAIN]
        for depth, lstm in enumerate(stack):
            output = lstm(self.dropout(states[-1]))[0]
            states.append(output + states[-1] if depth else output)
        return states

    @torch.no_grad()
    def layers(self, tokens: NDArray[np.float32]) -> NDArray[np.float32]:
        """[layer, place, text, dimension], without the boundaries. Each direction has length 1."""
        device = next(self.parameters()).device
        rightwards, leftwards = map(torch.stack, self(torch.as_tensor(tokens, device=device)))
        halves = rightwards[:, 1:], leftwards[:, 1:].flip(1)
        return torch.cat([nn.functional.normalize(one, dim=3) for one in halves], 3).cpu().numpy()

    def arrays(self) -> dict[str, NDArray[np.float32]]:
        return {name: weight.cpu().numpy() for name, weight in self.state_dict().items()}

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[np.float32]], size: int, layers: int) -> Self:
        reader = cls(size, layers)
        reader.load_state_dict({name: torch.tensor(arrays[name]) for name in reader.state_dict()})
        return reader.to(best_device()).eval()


def pieces(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The bounds of these texts once the long ones are cut and the empty ones are left out."""
    lengths = np.diff(offsets)
    parts = -(-lengths // LONGEST_PIECE)
    text = np.repeat(np.arange(len(parts)), parts)
    part = np.arange(len(text)) - (np.cumsum(parts) - parts)[text]
    return np.append(offsets[text] + lengths[text] * part // parts[text], offsets[-1])


def equally_long(
    bounds: NDArray[np.int64], order: NDArray[np.int64], tokens: int
) -> Iterator[tuple[NDArray[np.int64], int]]:
    """Batches of about so many tokens that need no padding: their pieces' starts, and length."""
    lengths = np.diff(bounds)[order]
    for length in np.unique(lengths).tolist():
        starts = bounds[order[lengths == length]]
        batches = min(len(starts), -(-len(starts) * (length + 1) // tokens))
        for batch in np.array_split(starts, batches):
            yield batch, length


def framed(ids: NDArray[np.integer], boundary: int) -> NDArray[np.int64]:
    """With the boundary before and after each column."""
    return np.pad(ids.astype(np.int64), ((1, 1), (0, 0)), constant_values=boundary)
