"""All that chance decides: subsampling, the widths of windows, and negatives.

A random number is a hash of a key and a counter, not the next state of a generator. So any part
of any epoch can be drawn by any thread, and a checkpoint has no generator to save. A stretch of the
corpus may even start inside a unit: it looks past its ends, and sees what its neighbours see.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kovec.models.kernels.native.jit import compiled, inlined
from kovec.models.word2vec import NEGATIVE_EXPONENT

_HALF = np.uint64(32)
_LARGEST = 2**32 - 1


@inlined
def random_bits(key: np.uint64, counter: int) -> np.uint64:
    """Number `counter` of the SplitMix64 sequence that starts at `key`."""
    bits = key + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def below(bits: np.uint64, limit: int) -> int:
    """A number in range(limit) from the upper half of `bits`, without a division."""
    return np.int64(((bits >> _HALF) * np.uint64(limit)) >> _HALF)  # type: ignore[return-value]


def keep_thresholds(counts: NDArray[np.int64], sample: float) -> NDArray[np.uint32]:
    """Each word's chance of surviving subsampling, scaled to 32 bits, by gensim's formula."""
    if sample == 0:
        return np.full(len(counts), _LARGEST, dtype=np.uint32)
    threshold = sample * counts.sum()
    chances = (np.sqrt(counts / threshold) + 1) * threshold / counts
    return (np.minimum(chances, 1) * _LARGEST).astype(np.uint32)


def alias_table(counts: NDArray[np.int64]) -> NDArray[np.uint64]:
    """Walker's table for counts ** 0.75: for each word, an alias (upper half) and a threshold.

    A draw picks an entry evenly, then takes its word or, above the threshold, its alias. With
    both in one number the choice compiles to no branch, which would often be mispredicted.
    """
    shares = counts.astype(np.float64) ** NEGATIVE_EXPONENT
    shares *= len(shares) / shares.sum()
    table = np.full(len(shares), _LARGEST, dtype=np.uint64)
    _fill_aliases(shares, table)
    return table


@compiled
def _fill_aliases(shares: NDArray[np.float64], table: NDArray[np.uint64]) -> None:
    """Top up each word whose share is under 1 from one that has more. Shares fall with the id."""
    donor = 0
    for rare in range(len(shares) - 1, 0, -1):
        word = rare
        while word != donor and shares[word] < 1 and donor < rare:
            table[word] = np.uint64(donor) << _HALF | np.uint64(shares[word] * _LARGEST)
            shares[donor] -= 1 - shares[word]
            if shares[donor] >= 1 or donor + 1 == rare:
                break
            word, donor = donor, donor + 1  # the donor gave too much, and is topped up in turn


@compiled
def draw_negatives(
    table: NDArray[np.uint64], key: np.uint64, job: int, outputs: NDArray[np.int32]
) -> None:
    """Fill all but the first column of `outputs`, which holds the targets."""
    key = random_bits(key, job)
    steps, columns = outputs.shape
    for step in range(steps):
        for column in range(1, columns):
            bits = random_bits(key, step * columns + column)
            word = below(bits, len(table))
            entry = table[word]
            alias = np.int64(entry >> _HALF)
            outputs[step, column] = alias if np.uint32(bits) > np.uint32(entry) else word


class Text(NamedTuple):
    """The corpus as one epoch sees it. Words without a keep threshold are below min_count."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    keep_thresholds: NDArray[np.uint32]
    subsampling_key: np.uint64
    window_key: np.uint64


class Windows(NamedTuple):
    """The tokens of a stretch that survive, and the windows over them."""

    words: NDArray[np.int32]
    # For each token: its word's row in the matrices, which may be a thread's own copy.
    rows: NDArray[np.int32]
    # For each token: how many tokens of its unit come before it here.
    places: NDArray[np.int32]
    # For each window that has a context: its first, centre and last token.
    spans: NDArray[np.int32]
    # Scratch space.
    kept: NDArray[np.int64]

    @classmethod
    def with_room_for(cls, tokens: int, window: int) -> Self:
        room = tokens + 2 * window + 1
        words, rows, places = np.zeros((3, room), np.int32)
        return cls(words, rows, places, np.empty((tokens, 3), np.int32), np.empty(room, np.int64))

    def first(self, count: int) -> Self:
        return self._replace(spans=self.spans[:count])


class Steps(NamedTuple):
    """A step is one draw of negatives and the context words that it serves.

    Step `s` trains `contexts[bounds[s]:bounds[s + 1]]` against `outputs[s]`: the target, then
    the negatives.
    """

    contexts: NDArray[np.int32]
    bounds: NDArray[np.int64]
    outputs: NDArray[np.int32]

    @classmethod
    def with_room_for(cls, tokens: int, window: int, pairs_per_step: int, negative: int) -> Self:
        steps = tokens * -(-2 * window // pairs_per_step)
        return cls(
            contexts=np.empty(tokens * 2 * window, dtype=np.int32),
            bounds=np.zeros(steps + 1, dtype=np.int64),
            outputs=np.empty((steps, 1 + negative), dtype=np.int32),
        )

    def first(self, count: int) -> Self:
        return self._replace(bounds=self.bounds[: count + 1], outputs=self.outputs[:count])


@inlined
def _survives(text: Text, position: int) -> bool:
    word = text.ids[position]
    if word >= len(text.keep_thresholds):
        return False
    return np.uint32(random_bits(text.subsampling_key, position)) <= text.keep_thresholds[word]


@inlined
def _widen(text: Text, position: int, limit: int, direction: int, survivors: int) -> int:
    """Walk from `position` until that many survivors are passed or `limit` is reached."""
    while position != limit and survivors > 0:
        survivors -= _survives(text, position)
        position += direction
    return position


@compiled
def plan_windows(
    text: Text, unit: int, start: int, stop: int, window: int, windows: Windows
) -> tuple[int, int]:
    """Fill `windows` with those centred in `ids[start:stop]`. `unit` holds `start`.

    Returns the numbers of windows made and of tokens dealt with, as a centre or by being dropped.
    """
    count = base = tokens = 0
    kept = windows.kept
    while unit + 1 < len(text.offsets) and text.offsets[unit] < stop:
        unit_start, unit_stop = text.offsets[unit], text.offsets[unit + 1]
        left = _widen(text, max(start, unit_start) - 1, unit_start - 1, -1, window) + 1
        right = _widen(text, min(stop, unit_stop), unit_stop, 1, window)
        length = 0
        for position in range(left, right):
            kept[length] = position
            survives = _survives(text, position)
            length += survives
            tokens += (start <= position) & (position < stop) & (not survives)

        for centre in range(length):
            windows.words[base + centre] = windows.rows[base + centre] = text.ids[kept[centre]]
            windows.places[base + centre] = centre
            if start <= kept[centre] < stop:
                bits = random_bits(text.window_key, kept[centre])
                reach = 1 + below(bits, window)
                windows.spans[count, 0] = base + max(centre - reach, 0)
                windows.spans[count, 1] = base + centre
                windows.spans[count, 2] = base + min(centre + reach, length - 1)
                count += length > 1
                tokens += 1
        base += length
        unit += 1
    return count, tokens


@inlined
def span(windows: Windows, number: int) -> tuple[int, int, int]:
    return windows.spans[number, 0], windows.spans[number, 1], windows.spans[number, 2]


@inlined
def context_token(first: int, centre: int, number: int) -> np.uint64:
    return np.uint64(first + number + (first + number >= centre))


@compiled
def cut_steps(windows: Windows, rows: NDArray[np.int32], pairs_per_step: int, steps: Steps) -> int:
    """Fill `steps`, but for the negatives, and count them. `rows` has each token's input row."""
    step = pair = 0
    for number in range(len(windows.spans)):
        first, centre, last = span(windows, number)
        for i in range(last - first):
            steps.contexts[pair + i] = rows[context_token(first, centre, i)]
        window_end = pair + last - first
        while pair < window_end:
            pair = min(pair + pairs_per_step, window_end)
            steps.outputs[step, 0] = windows.rows[centre]
            step += 1
            steps.bounds[step] = pair
    return step
