"""Fitting a table of word vectors so that sums of its rows point where a teacher's vectors do."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from kovec.encoders.embedding import row_lengths, unit_rows

Rows = NDArray[np.float32]

# These were chosen on korsts-dev and korquad-dev.
# How strongly a row is held to the teacher's vector of the word alone.
_HOLD = 15.0
# From 0 to 1: how far texts are whitened, and how far the rows' lengths move to SIF's weights.
_WHITENING, _EVENING = 0.75, 0.8

_STEPS = 12
_TEXTS_WHITENED = 20_000


def fit_table(
    of_words: Rows, weights: Rows, bags: "scipy.sparse.csr_array", of_texts: Rows
) -> Rows:
    """From the teacher's vectors of words and of texts. `bags @ table` gives the texts' sums."""
    weights = weights[:, None]
    table = (of_words - of_words.mean(axis=0)) * weights
    table /= np.median(row_lengths(bags @ table)) or 1
    targets, used = unit_rows(of_texts - of_texts.mean(axis=0))[0], np.unique(bags.indices)
    # Only directions count, so each text's sum is scaled to length 1.
    sums, lengths = unit_rows(bags @ table)
    scaled = (scipy.sparse.diags_array(1 / np.maximum(lengths, 1e-6)) @ bags)[:, used]
    # Least squares would shrink the rows by the mean cosine.
    cosine = max(np.vdot(sums, targets) / len(targets), 0.5)
    table[used] += _ridge(scaled, targets / cosine - sums)
    table = table @ _whitening(np.asarray(unit_rows(bags[:_TEXTS_WHITENED] @ table)[0]))
    return table * (weights / np.maximum(row_lengths(table), 1e-9)[:, None]) ** _EVENING


def _ridge(bags: "scipy.sparse.csr_array", targets: Rows) -> Rows:
    """Ridge regression by conjugate gradients, with all the dimensions as one system."""
    shape, transposed = (bags.shape[1], targets.shape[1]), bags.T.tocsr()
    diagonal = transposed.power(2).sum(axis=1)[:, None] + _HOLD

    def operator(function: Callable[[Rows], Rows]) -> LinearOperator:
        size = shape[0] * shape[1]
        return LinearOperator(
            (size, size), lambda flat: function(flat.reshape(shape)).ravel(), dtype=np.float32
        )

    normal = operator(lambda rows: transposed @ (bags @ rows) + _HOLD * rows)
    scaling = operator(lambda rows: rows / diagonal)
    return cg(normal, (transposed @ targets).ravel(), maxiter=_STEPS, M=scaling)[0].reshape(shape)


def _whitening(texts: Rows) -> Rows:
    values, axes = np.linalg.eigh((texts.T @ texts).astype(float))
    # Few texts say little about many dimensions, so they are whitened less.
    values = values / (values.mean() or 1) + texts.shape[1] / len(texts)
    return (axes * values ** (-_WHITENING / 2) @ axes.T).astype(np.float32)
