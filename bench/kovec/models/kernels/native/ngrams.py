"""fastText's words, each composed from its own row and the rows of its n-grams.

A token is composed into a slot when the first window reaches it, and is trained there as a plain
word is. When no window can reach it any more, what it has learnt is added to each of its rows.
Until then other tokens with the same n-grams do not see it, and all make the same correction. In a
long unit or a wide window they would overshoot, so there the tokens are composed again in between.
"""

from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kovec.encoders.embedding import Embedding
from kovec.encoders.subwords import NgramScheme, Subwords
from kovec.models.kernels.native.jit import inlined
from kovec.models.kernels.native.sampling import Windows, span
from kovec.models.kernels.native.simd import mix_rows
from kovec.models.kernels.native.tiles import Matrix, Rows, add_to_each, row, six_rows, sum_rows
from kovec.models.kernels.native.weights import padded_zeros

# The most that a thread holds back from the n-grams: the sum of the squared lengths of the windows,
# times the learning rate. At four times this, a window of 50 over a few words diverges.
MOST_HELD_BACK = 1000.0


class Parts(NamedTuple):
    """Word `w` is the sum of the input rows `rows[starts[w]:starts[w + 1]]`, times their shares.

    Its rarest rows come first, since those are worth prefetching.
    """

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    shares: NDArray[np.float32]
    # For each word, the sum of its shares: itself and its n-grams.
    sizes: NDArray[np.float32]

    def of(self, words: NDArray[np.int32]) -> "Parts":
        """Numbered as these tokens are. Training then reads them in order, not from all over."""
        firsts = self.starts[words]
        lengths = self.starts[words + 1] - firsts
        starts = np.concatenate([[0], np.cumsum(lengths)])
        picks = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
        return Parts(starts, self.rows[picks], self.shares[picks], self.sizes[words])


class Ngrams:
    """A row for each word and each bucket that a word reaches, or none without a scheme.

    Those that belong to the very same words get the very same updates, so they share one row.
    """

    def __init__(
        self, words: list[str], counts: NDArray[np.int64], scheme: NgramScheme | None
    ) -> None:
        self._words, self._scheme = words, scheme
        # A word's own row is told from the buckets by a negative number.
        hashed = (
            [[-1 - n, *scheme.buckets_of(word)] for n, word in enumerate(words)] if scheme else []
        )
        sizes = np.array(list(map(len, hashed)), np.int64)
        owners = np.repeat(np.arange(len(hashed)), sizes)
        self._keys, keys = np.unique(np.fromiter(chain(*hashed), np.int64), return_inverse=True)
        # A sum of 64 random bits for each word tells one set of words from another.
        marks = np.random.default_rng(0).integers(2**63, size=len(hashed))
        signatures = np.zeros(len(self._keys), np.int64)
        np.add.at(signatures, keys, marks[owners])
        _, firsts, groups, shares = np.unique(
            signatures, return_index=True, return_inverse=True, return_counts=True
        )
        stands_for_group = np.isin(keys, firsts)
        owners, used = owners[stands_for_group], groups[keys[stands_for_group]]
        # As with plain words, the commonest rows come first.
        ranks = np.argsort(np.argsort(-np.bincount(used, counts[owners]), kind="stable"))
        self._rows = ranks[groups]
        used = used[np.lexsort((-ranks[used], owners))]
        starts = np.searchsorted(owners, np.arange(len(hashed) + 1))
        self.input_rows = len(firsts) if scheme else len(words)
        self.parts = Parts(
            starts,
            ranks[used].astype(np.int32),
            shares[used].astype(np.float32),
            sizes.astype(np.float32),
        )

    def embedding(self, inputs: Matrix) -> Embedding:
        if not self._scheme:
            return Embedding(self._words, inputs)
        starts, rows, shares, sizes = self.parts
        vectors = sparse.csr_array((shares, rows, starts)) @ inputs
        vectors /= sizes[:, None]
        of_ngrams = self._keys >= 0
        subwords = Subwords(self._scheme, self._keys[of_ngrams], inputs[self._rows[of_ngrams]])
        return Embedding(self._words, vectors, subwords)


class Composer(NamedTuple):
    """One thread's slots: for each lane a ring, which is long enough for the widest window."""

    # Of the vocabulary, or in what `for_job` gives, of the job's tokens.
    parts: Parts
    slots: Matrix
    # Each slot as it was composed.
    originals: Matrix
    # For each lane, the tokens in its slots: the first, the one after the last, and how much
    # they hold back.
    held: NDArray[np.int64]
    patience: float
    ring: int
    window: int
    # gensim's skip-gram divides the sum of a word's rows by one less than their number.
    uncounted: int

    @classmethod
    def of(cls, parts: Parts, lanes: int, window: int, size: int, uncounted: int) -> Self:
        ring = 1 << (2 * window).bit_length()
        count = lanes * ring if len(parts.rows) else 0
        slots = padded_zeros(count, size), padded_zeros(count, size)
        held = np.zeros((lanes, 3), np.int64)
        return cls(parts, *slots, held, MOST_HELD_BACK / lanes, ring, window, uncounted)

    def for_job(self, windows: Windows) -> Self:
        if not len(self.slots):
            return self
        # With the token after the last window, whose rows are prefetched.
        tokens = windows.spans[:, 2].max(initial=0) + 2
        return self._replace(parts=self.parts.of(windows.words[:tokens]))


@inlined
def composes(composer: Composer) -> bool:
    return len(composer.slots) > 0


@inlined
def parts_of(composer: Composer, token: int) -> tuple[int, int]:
    """Where the token's rows lie in `composer.parts.rows`."""
    return composer.parts.starts[np.uint64(token)], composer.parts.starts[np.uint64(token + 1)]


@inlined
def rarest_parts(composer: Composer, inputs: Matrix, token: int) -> Rows:
    start, end = parts_of(composer, token)
    return six_rows(inputs, composer.parts.rows[start:end], 0)


@inlined
def slot_of(composer: Composer, windows: Windows, lane: int, token: int) -> int:
    # Each unit starts again at the ring's first slot, which is still in the cache.
    return lane * composer.ring + (windows.places[token] & (composer.ring - 1))


@inlined
def slide(
    composer: Composer, inputs: Matrix, windows: Windows, lane: int, number: int, rate: np.float32
) -> None:
    """Move a lane on to its next window, which has this number."""
    first, centre, last = span(windows, number)
    if windows.places[centre] == 0 or composer.held[lane, 2] * rate > composer.patience:
        close_lane(composer, inputs, windows, lane)
    composer.held[lane, 2] += (last - first) * (last - first)
    reachable = centre - min(windows.places[centre], composer.window)
    _release(composer, inputs, windows, lane, reachable)
    following, width = max(composer.held[lane, 1], reachable), inputs.shape[1]
    for token in range(following, last + 1):
        slot = slot_of(composer, windows, lane, token)
        start, end = parts_of(composer, token)
        rows, shares = composer.parts.rows[start:end], composer.parts.shares[start:end]
        scale = 1 / max(composer.parts.sizes[token] - composer.uncounted, 1)
        sum_rows(row(composer.slots, slot), inputs, rows, scale, shares, ())
        ahead = rarest_parts(composer, inputs, token + 1)[:4]
        mix_rows(
            row(composer.originals, slot),
            (row(composer.slots, slot),),
            (np.float32(1),),
            width,
            ahead,
        )
    composer.held[lane, 0], composer.held[lane, 1] = reachable, max(following, last + 1)


@inlined
def close_lane(composer: Composer, inputs: Matrix, windows: Windows, lane: int) -> None:
    _release(composer, inputs, windows, lane, len(windows.words))
    composer.held[lane, 0] = composer.held[lane, 1] = composer.held[lane, 2] = 0


@inlined
def _release(composer: Composer, inputs: Matrix, windows: Windows, lane: int, before: int) -> None:
    for token in range(composer.held[lane, 0], min(composer.held[lane, 1], before)):
        slot = slot_of(composer, windows, lane, token)
        now, change = row(composer.slots, slot), row(composer.originals, slot)
        mix_rows(change, (now, change), (np.float32(1), np.float32(-1)), inputs.shape[1], ())
        ahead = rarest_parts(composer, inputs, token + 1)[:4]
        start, end = parts_of(composer, token)
        add_to_each(inputs, composer.parts.rows[start:end], change, ahead)
