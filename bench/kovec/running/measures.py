"""What a run records of its encoder: its size and its speed."""

import random
import time
from collections.abc import Sequence
from typing import Any

from kovec.corpus.tokenizers.tokenizer import forget_tokenizers
from kovec.encoders.base import Encoder
from kovec.encoders.cached import uncached
from kovec.encoders.static import StaticEncoder
from kovec.evaluations.base import Evaluation

_SECONDS_STATIC, _SECONDS_OTHERWISE = 0.2, 2.0
_FIRST_BATCH, _MOST_TEXTS = 8, 4100
# Sparse vectors have a dimension for each word, and a batch of their texts must stay small.
_MOST_NUMBERS = 10_000_000


def measures_of(encoder: Encoder, sets: list[Evaluation], timed: bool) -> dict[str, Any]:
    """Fields of a RunRecord. The speed is on the first set that has texts."""
    texts = next((one.texts for one in sets if one.texts), ())
    if isinstance(encoder, StaticEncoder):
        dimensions = encoder.vocabulary.vectors.shape[1]
    else:
        words = (word for one in sets for item in one.words for word in item)
        dimensions = len(encoder.encode(texts[0] if texts else next(words, "가")))
    with uncached():
        speed = _texts_per_second(encoder, texts, dimensions) if timed else None
    return {
        "dimensions": dimensions,
        "model_bytes": encoder.size_bytes,
        "texts_per_second": speed,
    }


def _texts_per_second(encoder: Encoder, texts: Sequence[str], dimensions: int) -> float | None:
    """Of its largest batch, by the processor's time: neither threads nor other cells count."""
    drawn = random.Random(0).sample(range(len(texts)), min(len(texts), _MOST_TEXTS))
    if len(sample := list(dict.fromkeys(texts[number] for number in drawn))) < 2:
        return None
    forget_tokenizers()
    encoder.encode([sample.pop()])  # It loads what it needs.
    # A transformer is slow, and reaches its pace only on batches of many texts.
    budget = _SECONDS_STATIC if isinstance(encoder, StaticEncoder) else _SECONDS_OTHERWISE
    size = min(_FIRST_BATCH, len(sample))
    kept: list[tuple[int, float]] = []
    timed: list[tuple[int, float]] = []
    while size <= len(sample) and sum(seconds for _, seconds in kept) < budget:
        started = time.process_time()
        encoder.encode(sample[:size])
        timed.append((size, time.process_time() - started))
        # The slowest batch does not count: a text in it may have been the first to need a library.
        kept = sorted(timed, key=lambda batch: batch[1] / batch[0])[:-1]
        sample, size = sample[size:], min(2 * size, _MOST_NUMBERS // dimensions + 1)
    size, seconds = max(kept or timed)
    return round(size / seconds, 1) if seconds else None
