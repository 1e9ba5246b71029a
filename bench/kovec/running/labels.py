"""What cells are called in progress lines and listings."""

from collections.abc import Sequence

from kovec.analysis.variants import Settings, axes_of
from kovec.models.base import (
    LEADING_SETTINGS,
    MODELS,
)
from kovec.store.records import CellRecord


def naming_settings(settings: list[Settings]) -> list[str]:
    """The settings that tell each cell from the others, and those that always name one."""
    kinds = (MODELS[name] for name in {str(one["model"]) for one in settings} if name in MODELS)
    inputs = {name for kind in kinds for name in kind.input_settings()}
    given = {name for name in inputs if any(one.get(name) for one in settings)}
    named = {*LEADING_SETTINGS, *axes_of(settings), *given}
    return [name for name in dict.fromkeys(n for one in settings for n in one) if name in named]


def describe(cells: Sequence[CellRecord]) -> dict[str, str]:
    """A label for each cell, by its run."""
    named = naming_settings([cell.settings for cell in cells if not cell.baseline_of])
    return {
        cell.run: " ".join(
            str(value) if name == "model" else f"{name}={value}"
            for name, value in cell.settings.items()
            if name in named
        )
        + f" (baseline of {', '.join(cell.baseline_of)})" * bool(cell.baseline_of)
        for cell in cells
    }
