"""Contextual vectors: the states of a two-way language model. See docs/bilm.md."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from kovec.encoders.base import Encoder, FoundWords, State, TextVectors
from kovec.encoders.embedding import Embedding, dense, unit_rows
from kovec.encoders.pooling import Pooler, hashed_vectors, sif_weights
from kovec.encoders.static import StaticEncoder
from kovec.encoders.tokenized import TokenizedTexts, TokenVectors
from kovec.errors import KovecError
from kovec.progress import progress_bar
from kovec.text import HANGUL, checked_texts

if TYPE_CHECKING:
    from kovec.encoders.bilm.network import Reader

Layer = int | Literal["mean"]
BilmPooling = Literal["whitened", "mean"]
Rows = NDArray[np.float32]

_TOKENS_AT_ONCE = 4096
# Fewer are read too quickly for a progress bar.
_MANY_TOKENS = 50_000
_CONFIGURED = ("layers", "measured", "layer", "pooling")
# Before the names of its own arrays, which are saved beside those of its tokens.
_OWN = "bilm."


def require_torch() -> None:
    if not find_spec("torch"):
        raise KovecError("bilm needs PyTorch, the neural extra: pip install '.[neural]'")


def check_layer(layer: Any, layers: int) -> None:
    if layer != "mean" and (type(layer) is not int or not -layers - 1 <= layer <= layers):
        raise KovecError(f'layer: this model has 0 to {layers} and "mean", but not {layer!r}')


@dataclass(frozen=True, eq=False, repr=False)
class BilmEncoder(Encoder):
    settings_of_use = ("layer", "pooling", "lookup")

    # What the network reads: it tokenizes texts, and finds each token's own vector.
    tokens: StaticEncoder
    # The LSTMs' weights, the vectors of a `rare` word and a `boundary`, and each layer's pooling.
    arrays: dict[str, NDArray[Any]]
    layers: int
    measured: dict[str, float] = field(default_factory=dict)
    layer: Layer = "mean"
    pooling: BilmPooling = "whitened"

    def __post_init__(self) -> None:
        check_layer(self.layer, self.layers)
        if self.pooling not in (known := get_args(BilmPooling)):
            raise KovecError(f"pooling: bilm has {' and '.join(known)}, but not {self.pooling!r}")

    def __repr__(self) -> str:
        shown = "".join(f", {name} {value:,.1f}" for name, value in self.measured.items())
        words = len(self.tokens.embedding.words)
        return (
            f"<kovec bilm: {words:,} words, {self._size:,} dimensions, layer {self.layer}{shown}>"
        )

    @property
    def figures(self) -> dict[str, float]:
        return dict(self.measured)

    @property
    def vocabulary(self) -> Embedding:
        return self._alone.embedding

    def used_as(self, settings: Mapping[str, Any]) -> Self:
        own = {
            name: settings[name] for name in ("layer", "pooling") if settings.get(name) is not None
        }
        return replace(
            self, tokens=self.tokens.configured({"lookup": settings.get("lookup")}), **own
        )

    def embed(self, texts: list[str]) -> Rows:
        return self._pooled(self.tokens.tokens_of(texts))

    def in_context(self, texts: str | Sequence[str]) -> list[tuple[list[str], Rows]]:
        """Each text's tokens, and a row for each. A token that is not read has zeros."""
        tokens = self.tokens.tokens_of(checked_texts([texts] if isinstance(texts, str) else texts))
        words, rows = np.array(tokens.texts.words, object), self._rows(tokens, np.float32)
        spans = (slice(*span) for span in pairwise(tokens.texts.offsets))
        return [(words[tokens.texts.ids[span]].tolist(), rows[span]) for span in spans]

    def look_up(self, items: Sequence[Sequence[str]]) -> FoundWords:
        return self._alone.look_up(items)

    def notes_on(self, texts: Sequence[str]) -> list[str]:
        return self.tokens.notes_on(texts)

    def text_vectors(self, texts: Sequence[str]) -> TextVectors:
        tokens = self.tokens.token_vectors(texts)
        placed = replace(tokens, place=lambda vectors: self._pooler.place(dense(vectors)))
        return TextVectors(self._pooled(tokens), placed)

    def token_vectors(self, texts: Sequence[str]) -> TokenVectors:
        tokens = self.tokens.token_vectors(texts)
        return replace(tokens, in_context=self._rows(tokens, np.float16))

    def fitted(self, ids: NDArray[np.int32], offsets: NDArray[np.int64]) -> Self:
        """With each layer's whitening, from these texts. The id after the words' is a rare word."""
        table, arrays = self.tokens.embedding, dict(self.arrays)
        vectors = np.vstack([dense(table.vectors), arrays["rare"]])
        sample = TokenizedTexts([*table.words, ""], ids, offsets)
        tokens = TokenVectors(sample, vectors, np.ones(len(vectors), bool))
        # Each token counts for as much as it will weigh in a text.
        counts = np.ceil(1000 * np.append(sif_weights(table.shares), 0)[ids]).astype(np.int64)
        layers: list[Layer] = ["mean", *range(self.layers + 1)]
        for layer in layers:
            rows = replace(self, layer=layer)._rows(tokens, np.float32)
            pooler = Pooler.fit("whitened", Embedding([""] * len(rows), rows, None, counts), dense)
            arrays |= {f"{layer}.{name}": array for name, array in pooler.arrays().items()}
        return replace(self, arrays=arrays)

    def state(self) -> State:
        config, arrays = self.tokens.state()
        own = {name: getattr(self, name) for name in _CONFIGURED}
        named = {_OWN + name: array for name, array in self.arrays.items()}
        return State(own | {"tokens": config}, dict(sorted((arrays | named).items())))

    @classmethod
    def restore(cls, state: State) -> Self:
        require_torch()
        config, arrays = state
        tokens = StaticEncoder.restore(State(config["tokens"], arrays))
        own = {name: config[name] for name in _CONFIGURED}
        return cls(tokens, _under(_OWN, arrays), **own)

    @property
    def _size(self) -> int:
        return 2 * len(self.arrays["boundary"])

    @cached_property
    def _reader(self) -> "Reader":
        from kovec.encoders.bilm.network import Reader

        return Reader.of(self.arrays, self._size // 2, self.layers)

    @cached_property
    def _pooler(self) -> Pooler:
        if self.pooling == "mean":
            return Pooler("mean")
        layer = self.layer if self.layer == "mean" else self.layer % (self.layers + 1)
        return Pooler.restore("whitened", _under(f"{layer}.", self.arrays))

    @cached_property
    def _alone(self) -> StaticEncoder:
        """Each word of the vocabulary, read as a sentence of its own."""
        table = self.tokens.embedding
        count = len(table.words)
        texts = TokenizedTexts(table.words, np.arange(count, dtype=np.int32), np.arange(count + 1))
        rows = self._rows(
            TokenVectors(texts, dense(table.vectors), np.ones(count, bool)), np.float32
        )
        return replace(self.tokens, embedding=Embedding(table.words, rows, None, table.counts))

    def _read(self, tokens: TokenVectors) -> Iterator[tuple[NDArray[np.int64], Rows]]:
        """Batches of places in `tokens.texts.ids`, [place, text], and the states there."""
        from kovec.encoders.bilm.network import equally_long, framed, pieces

        texts, known = tokens.texts, tokens.known
        table = np.vstack([tokens.vectors, self.arrays["boundary"]])
        table[:-1][~known] = self.arrays["rare"]
        # Marks and numbers that it has no vector for were left out of the corpus too.
        is_korean = np.array([bool(re.search(f"[{HANGUL}]", word)) for word in texts.words], bool)
        read, done = np.flatnonzero((known | is_korean)[texts.ids]), 0
        bounds = pieces(np.searchsorted(read, texts.offsets))
        with progress_bar("Reading texts", shown=len(read) > _MANY_TOKENS) as advance:
            for starts, length in equally_long(bounds, np.arange(len(bounds) - 1), _TOKENS_AT_ONCE):
                places = read[starts + np.arange(length)[:, None]]
                layers = self._reader.layers(table[framed(texts.ids[places], len(known))])
                yield places, layers.mean(axis=0) if self.layer == "mean" else layers[self.layer]
                advance((done := done + places.size) / len(read))

    def _rows(self, tokens: TokenVectors, kind: type) -> NDArray[Any]:
        rows: NDArray[Any] = np.zeros((len(tokens.texts.ids), self._size), kind)
        for places, states in self._read(tokens):
            rows[places] = states
        return rows

    def _pooled(self, tokens: TokenVectors) -> Rows:
        """As static vectors are pooled, with a known token's state in place of its vector."""
        texts, known = tokens.texts, tokens.known
        text = np.repeat(np.arange(len(texts.offsets) - 1), np.diff(texts.offsets))
        weights = known[texts.ids].astype(np.float32)
        if self.pooling == "mean":
            sums = np.zeros((len(texts.offsets) - 1, self._size), np.float32)
            weights /= np.maximum(np.bincount(text, weights), 1)[text]
        else:
            rarest = self.tokens.embedding.shares.min()
            of_words = sif_weights(np.array([self._shares.get(one, rarest) for one in texts.words]))
            spelt = np.zeros((len(known), self._size), np.float32)
            unknown = np.flatnonzero(~known)
            spelt[unknown] = hashed_vectors([texts.words[at] for at in unknown], self._size)
            sums = texts.counts.sqrt() @ (spelt * of_words[:, None].astype(np.float32))
            _, same, times = np.unique(
                text * len(known) + texts.ids, return_inverse=True, return_counts=True
            )
            weights *= of_words[texts.ids] / np.sqrt(times[same])
        for places, states in self._read(tokens):
            terms = self._pooler.place(states.reshape(-1, self._size)).reshape(states.shape)
            np.add.at(sums, text[places[0]], np.einsum("pt,ptd->td", weights[places], terms))
        return sums if self.pooling == "mean" else dense(unit_rows(sums)[0])

    @cached_property
    def _shares(self) -> dict[str, float]:
        return self.tokens.word_shares()


def _under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
