"""Changes to word vectors that need no training: centring, and dropping principal components."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kovec.encoders.embedding import Embedding, unit_rows
from kovec.errors import KovecError

SPARSE_REFUSAL = (
    "centre, remove_top and reduce_to are for dense vectors, and these have a dimension for each "
    'word: use model = "ppmi-svd"'
)

_ROWS_AT_ONCE = 10_000


class Centring(NamedTuple):
    # Of the unit vectors, and of their outer products.
    mean: NDArray[np.float64]
    moments: NDArray[np.float64]
    # N-grams are summed before a word's length is known, so they get the nearest linear map.
    # That keeps the result an ordinary fastText model, which can be exported.
    linear: NDArray[np.float64]

    @classmethod
    def of(cls, embedding: Embedding) -> Self:
        vectors, lengths = embedding.dense_vectors(), embedding.lengths[embedding.lengths > 0]
        sums = [block.sum(axis=0, dtype=float) for block in _unit_blocks(vectors)]
        mean = np.sum(sums, axis=0) / len(lengths)
        moments = _products(_unit_blocks(vectors)) / len(lengths)
        to_length = np.linalg.pinv(moments, 1e-6, hermitian=True) @ mean
        return cls(mean, moments, (np.eye(len(mean)) - np.outer(to_length, mean)) / lengths.mean())


def post_process(embedding: Embedding, remove_top: int = 0, reduce_to: int = 0) -> Embedding:
    """Unit vectors less their mean and their first principal components, on the next axes."""
    vectors, known = embedding.vectors, embedding.lengths > 0
    if not isinstance(vectors, np.ndarray):
        raise KovecError(SPARSE_REFUSAL)
    size, words = vectors.shape[1], int(known.sum())
    check_dimensions(size, remove_top, reduce_to)
    if words < remove_top + 2:
        raise KovecError(
            f"centring, with remove_top = {remove_top}, would leave nothing of {words:,} words"
        )
    mean, moments, linear = Centring.of(embedding)
    axes = _axes(moments - np.outer(mean, mean))
    top, kept = axes[:, :remove_top], axes[:, remove_top : remove_top + reduce_to]
    matrix = kept if reduce_to else np.eye(size) - top @ top.T

    result = np.empty((len(vectors), matrix.shape[1]), np.float32)
    for number, block in enumerate(_unit_blocks(vectors)):
        block -= mean.astype(np.float32)
        turned = block @ matrix.astype(np.float32) if remove_top or reduce_to else block
        result[number * _ROWS_AT_ONCE :][: len(block)] = turned
    result[~known] = 0
    subwords = embedding.subwords and embedding.subwords.projected(linear @ matrix)
    return replace(embedding, vectors=result, subwords=subwords)


def check_dimensions(size: int, remove_top: int, reduce_to: int) -> None:
    for name, given in (("remove_top", remove_top), ("reduce_to", reduce_to)):
        if not isinstance(given, int | np.integer) or given < 0:
            raise KovecError(f"{name}: {given!r} is not a whole number of 0 or more")
    if remove_top >= size:
        raise KovecError(f"remove_top: {remove_top:,} would leave none of {size:,} dimensions")
    if reduce_to > size - remove_top:
        left = f"that remove_top leaves of {size:,}" if remove_top else "that the vectors have"
        raise KovecError(
            f"reduce_to: {reduce_to:,} is more than the {size - remove_top:,} dimensions {left}"
        )


def principal_axes(blocks: Iterable[NDArray[np.float32]]) -> NDArray[np.float32]:
    """Of centred rows that come in blocks: a column for each axis, by falling variance."""
    return _axes(_products(blocks)).astype(np.float32)


def _unit_blocks(vectors: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        yield np.asarray(unit_rows(vectors[start : start + _ROWS_AT_ONCE])[0])


def _products(blocks: Iterable[NDArray[np.float32]]) -> NDArray[np.float64]:
    return np.asarray(sum((block.T @ block).astype(float) for block in blocks))


def _axes(covariance: NDArray[np.float64]) -> NDArray[np.float64]:
    axes = np.linalg.eigh(covariance)[1][:, ::-1]
    # A solver may give an axis either sign. Here its largest part is positive.
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
