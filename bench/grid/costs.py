"""What a cell is expected to take. The times are rough, and serve to order and to warn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# Nanoseconds on one Zen 3 core for each update of a pair of rows: a fixed part, and a part for
# each dimension. Fitted to the speed table in docs/engines.md.
_NANOSECONDS = {"gensim": (220, 0.65), "native": (5, 0.3), "native-shared": (5, 0.145)}
_SENTENCE_TOKENS, _PARAGRAPH_TOKENS = 26, 62
# The share of Wikipedia's lemma tokens that subsampling keeps at 1e-3.
_KEPT = 0.66
_PROCESS_BYTES = 350_000_000
_BYTES_PER_WORD = 500


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int
    disk: int


def likely_vocabulary(tokens: float, min_count: int) -> int:
    """Heaps' law, fitted to Wikipedia and to the vocabulary sizes that the paper reports."""
    return int(60 * (tokens / min_count) ** 0.47)


def estimate(settings: Mapping[str, Any], tokens: float, vocabulary: int) -> Cost:
    size, window = settings["vector_size"], settings["window"]
    kept = min(1.0, _KEPT * (settings["sample"] / 1e-3) ** 0.1) if settings["sample"] else 1.0
    length = kept * (_SENTENCE_TOKENS if settings["unit"] == "sentence" else _PARAGRAPH_TOKENS)
    # A window averages window + 1 words, and the ends of the unit cut it short.
    context = 1 / (1 / (window + 1) ** 1.3 + 1 / (1.4 * length) ** 1.3) ** (1 / 1.3)
    targets, engine = settings["negative"] + 1, settings["engine"]
    if settings["model"] == "skipgram":
        updates = context * targets
    else:
        updates, engine = 0.4 * context + 1.1 * targets, engine.removesuffix("-shared")
    fixed, per_dimension = _NANOSECONDS[engine]
    nanoseconds = tokens * kept * settings["epochs"] * updates * (fixed + per_dimension * size)
    matrix = vocabulary * (size + -size % 16) * 4
    return Cost(
        seconds=nanoseconds / 1e9 / settings["threads"],
        memory=2 * matrix + vocabulary * _BYTES_PER_WORD + _PROCESS_BYTES,
        disk=vocabulary * (size * 4 + 12),
    )
