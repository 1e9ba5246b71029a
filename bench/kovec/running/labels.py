"""What cells are called in progress lines and listings."""

from collections import defaultdict
from collections.abc import Sequence

from kovec.analysis.variants import Settings, axes_of, inputs_of, varying
from kovec.models.base import LEADING_SETTINGS, at_default
from kovec.store.records import CellRecord, Setting


def naming_settings(cells: list[Settings]) -> list[Settings]:
    """Each cell's settings that tell it from the others, and those that always name one."""
    by_model: dict[Setting, list[Settings]] = defaultdict(list)
    for settings in cells:
        by_model[settings["model"]].append(settings)
    within = {model: varying(alike) for model, alike in by_model.items()}
    axes = set(axes_of(cells))

    def naming(settings: Settings) -> Settings:
        # A default goes without saying, unless another cell of the same model departs from it.
        implied = at_default(settings) - {*within[settings["model"]]}
        named = {*LEADING_SETTINGS, *inputs_of(settings), *axes - implied}
        return {name: value for name, value in settings.items() if name in named}

    return list(map(naming, cells))


def spelt(settings: Settings) -> str:
    return " ".join(
        str(value) if name == "model" else f"{name}={value}" for name, value in settings.items()
    )


def describe(cells: Sequence[CellRecord]) -> dict[str, str]:
    """A label for each cell, by its run."""
    return {
        cell.run: spelt(named)
        + f" (baseline of {', '.join(cell.baseline_of)})" * bool(cell.baseline_of)
        for cell, named in zip(cells, naming_settings([one.settings for one in cells]), strict=True)
    }
