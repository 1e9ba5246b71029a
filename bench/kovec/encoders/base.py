"""What every encoder is: something that gives the vectors of words and of texts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.encoders.embedding import Embedding, Vectors
from kovec.errors import KovecError, did_you_mean
from kovec.plugins import Registry
from kovec.text import checked_texts

if TYPE_CHECKING:
    from kovec.encoders.tokenized import TokenVectors

# In place of the row of a word that has no vector.
UNKNOWN = -1
# It stands before the name of a pretrained model.
PRETRAINED_PREFIX = "hf:"


class Unsupported(KovecError):
    """An encoder cannot do what it is asked. A test set then gives it a blank, with this reason."""


@dataclass(frozen=True)
class FoundWords:
    """The rows of some words. Composed words follow the vocabulary's own rows."""

    embedding: Embedding
    rows: dict[str, int]
    composed: Embedding | None = None
    # The policy that found them, and what must stand beside a score that rests on them.
    lookup: str = ""
    notes: list[str] = field(default_factory=list)

    def rows_of(self, items: Sequence[Sequence[str]]) -> NDArray[np.int32]:
        return np.array([[self.rows[word] for word in item] for item in items], np.int32)

    def vectors(self, rows: NDArray[np.integer]) -> Vectors:
        own = len(self.embedding.words)
        is_own = rows < own
        if is_own.all() or not self.composed:
            return self.embedding.vectors[rows]
        parts = [self.embedding.vectors[rows[is_own]], self.composed.vectors[rows[~is_own] - own]]
        stack = scipy.sparse.vstack if self.embedding.is_sparse else np.vstack
        return stack(parts)[np.argsort(np.argsort(~is_own, kind="stable"))]

    def candidates(self, at_once: int) -> Iterator[tuple[int, Vectors]]:
        """Every row, in blocks, each with the number of its first."""
        for first, part in ((0, self.embedding), (len(self.embedding.words), self.composed)):
            for start in range(0, len(part.words), at_once) if part else ():
                yield first + start, part.vectors[start : start + at_once]  # type: ignore[union-attr]

    def word(self, row: int) -> str:
        own = self.embedding.words
        return (
            self.composed.words[row - len(own)] if self.composed and row >= len(own) else own[row]
        )


class TextVectors(NamedTuple):
    vectors: NDArray[np.float32]
    # The tokens that they were pooled from, where the encoder has such.
    tokens: "TokenVectors | None" = None


class State(NamedTuple):
    """All that an encoder is made again from."""

    # What JSON can hold.
    config: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


class Encoder(ABC):
    """A new one needs only `embed`. To be saved it needs `state`, `restore` and an entry point."""

    settings_of_use: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def embed(self, texts: list[str]) -> Any:
        """A row of numbers for each text. There is at least one."""

    def encode(self, texts: str | Iterable[str]) -> NDArray[np.float32]:
        """A row for each text, in 32 bits. One string alone gives one vector."""
        return encoded(self.embed, texts)

    def encode_queries(self, texts: str | Iterable[str]) -> NDArray[np.float32]:
        """As `encode`, for texts that search. Some models put a prompt before those."""
        return self.encode(texts)

    def encode_passages(self, texts: str | Iterable[str]) -> NDArray[np.float32]:
        """As `encode`, for texts that are searched."""
        return self.encode(texts)

    def notes_on(self, texts: Sequence[str]) -> list[str]:
        """What must stand beside a score on these texts, once it has encoded them."""
        return []

    @property
    def vocabulary(self) -> Embedding:
        """Every word that it knows."""
        raise Unsupported(
            "this needs a vocabulary to search, and the model has none. State the candidates for "
            "all models alike, as in kats:krdict"
        )

    @property
    def has_vocabulary(self) -> bool:
        try:
            return self.vocabulary is not None
        except Unsupported:
            return False

    @property
    def pretrained(self) -> list[str]:
        """The pretrained models that it owes something to, each as NAME@REVISION."""
        return []

    @property
    def figures(self) -> dict[str, float]:
        """What was measured of it in training, such as a perplexity. A run's record keeps them."""
        return {}

    @property
    def size_bytes(self) -> int | None:
        """Of its weights, where that is known."""
        try:
            return sum(array.nbytes for array in self.state().arrays.values())
        except Unsupported:
            return None

    def look_up(self, items: Sequence[Sequence[str]]) -> FoundWords:
        """The words of a test set's items. Here each is encoded alone, as a text."""
        words = sorted({word for item in items for word in item})
        table = Embedding(words, self.encode(words))
        rows = {word: UNKNOWN if (row := table.row(word)) is None else row for word in words}
        return FoundWords(table, rows)

    def text_vectors(self, texts: Sequence[str]) -> TextVectors:
        """Of a test set's texts."""
        return TextVectors(self.encode(texts))

    def token_vectors(self, texts: Sequence[str]) -> "TokenVectors":
        raise Unsupported("this needs a vector for each token, and the model gives none")

    def configured(self, settings: Mapping[str, Any]) -> Self:
        """A copy with other settings of use, such as `pooling`."""
        for name in settings:
            if name not in self.settings_of_use:
                has = ", ".join(self.settings_of_use) or "none"
                hint = did_you_mean(name, self.settings_of_use) or f"; it has {has}"
                raise KovecError(f"{name} is no setting of this model{hint}")
        return self.used_as(settings)

    def used_as(self, settings: Mapping[str, Any]) -> Self:
        """With those of a cell's settings that are its `settings_of_use`."""
        return self

    def state(self) -> State:
        raise Unsupported(f"a {type(self).__name__} cannot be saved")

    @classmethod
    def restore(cls, state: State) -> Self:
        raise NotImplementedError

    def save(self, folder: str | Path) -> Path:
        """Write a folder that `kovec.load` reads. It needs no cache."""
        from kovec.encoders.saved import save_encoder

        return save_encoder(self, Path(folder).expanduser())


@dataclass(frozen=True)
class FunctionEncoder(Encoder):
    """Any function from a list of texts to a row for each."""

    function: Callable[[list[str]], Any]

    def embed(self, texts: list[str]) -> Any:
        return self.function(texts)


ENCODERS: Registry[type[Encoder]] = Registry("encoder")


def encoded(embed: Callable[[list[str]], Any], texts: str | Iterable[str]) -> NDArray[np.float32]:
    """What `embed` gives, with the texts and the rows checked."""
    if isinstance(texts, str):
        return encoded(embed, [texts])[0]
    if not (given := checked_texts(texts)):
        return encoded(embed, ["가"])[:0]
    return _checked_rows(embed(given), given)


def _checked_rows(rows: Any, texts: list[str]) -> NDArray[np.float32]:
    if hasattr(rows, "toarray"):  # A sparse matrix.
        rows = rows.toarray()
    elif hasattr(rows, "detach"):  # A tensor of PyTorch.
        rows = rows.detach().float().cpu()
    try:
        matrix = np.asarray(rows, np.float32)
    except (TypeError, ValueError) as error:
        raise KovecError(f"the model must give rows of numbers, all as long: {error}") from error
    if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.shape[1]:
        raise KovecError(
            f"the model must give a row for each text, and for {len(texts):,} it gave the shape "
            f"{matrix.shape}"
        )
    for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1))[:1]:
        raise KovecError(
            f"the model gave NaN or an infinite value for {texts[row][:40]!r}. For a text that it "
            "knows nothing of, it should give zeros"
        )
    return matrix
