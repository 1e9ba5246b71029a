"""What every trainer takes and returns."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from bench.corpus.encoded import EncodedCorpus

Model = Literal["skipgram", "cbow"]
Engine = Literal["gensim", "native", "native-shared"]


@dataclass(frozen=True)
class TrainingSettings:
    """One model's resolved settings. The defaults are gensim's."""

    model: Model = "skipgram"
    engine: Engine = "gensim"
    vector_size: int = 100
    window: int = 5
    min_count: int = 5
    epochs: int = 5
    negative: int = 5
    sample: float = 1e-3
    learning_rate: float = 0.025
    seed: int = 1
    threads: int = 1


# Where the linear decay of the learning rate ends, and the power of the counts that negatives
# are drawn by: gensim's values.
FINAL_LEARNING_RATE = 1e-4
NEGATIVE_EXPONENT = 0.75


@dataclass(frozen=True)
class Trained:
    """A row for each word that min_count keeps, and the seconds that training them took.

    `seconds` leaves out imports, compilation and checkpoints, and includes resumed epochs.
    """

    vectors: NDArray[np.float32]
    seconds: float


class Trainer(Protocol):
    def __call__(
        self,
        corpus: EncodedCorpus,
        settings: TrainingSettings,
        progress: Callable[[float], None],
        checkpoint: Path | None = None,
    ) -> Trained:
        """Train, calling `progress` with the share done (0 to 1) at least every few seconds.

        A trainer that can resume keeps its state in the file `checkpoint`. The caller deletes it.
        """
        ...
