"""What a cell takes besides its training: its process and its scoring."""

from collections.abc import Mapping
from typing import Any

from kovec.analysis.variants import Settings
from kovec.encoders.static import PROJECTED_SIZE
from kovec.evaluations.base import Evaluation
from kovec.models.base import (
    Cost,
)

_PROCESS_BYTES = 400_000_000
_BYTES_PER_WORD = 500


def vector_size(settings: Mapping[str, Any]) -> int:
    return int(settings.get("reduce_to") or settings.get("vector_size", PROJECTED_SIZE))


def scoring_seconds(settings: Mapping[str, Any], sets: list[Evaluation]) -> float:
    return sum(max(evaluation.cost(vector_size(settings)).seconds, 0.01) for evaluation in sets)


def whole_cost(cost: Cost, settings: Settings, vocabulary: int, sets: list[Evaluation]) -> Cost:
    """With the cell's threads, its process and its scoring."""
    scoring = max((evaluation.cost(vector_size(settings)).memory for evaluation in sets), default=0)
    seconds = max(cost.seconds / int(settings.get("threads", 1)), 0.01)
    memory = cost.memory + vocabulary * _BYTES_PER_WORD + _PROCESS_BYTES
    return Cost(
        seconds + scoring_seconds(settings, sets),
        int(memory + scoring),
        int(cost.disk + vocabulary * 12),
        int(cost.scratch),
    )
