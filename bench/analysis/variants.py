"""A grid's runs, gathered into variants: one combination of settings with all its seeds."""

from collections import defaultdict
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import NamedTuple

from bench.models.protocol import TrainingSettings
from bench.scoring.outcomes import Outcome
from bench.store.records import Cell, Setting
from bench.store.results import Run

Settings = dict[str, Setting]
# The paper's order, then whatever else varies.
LEADING_AXES = ("model", "vector_size", "window", "min_count")


class Rig(NamedTuple):
    """What must be equal for two training times to be compared."""

    engine: Setting | None
    threads: Setting | None
    machine: str


@dataclass(eq=False)
class Variant:
    settings: Settings
    corpus: str
    vocabulary: int
    # One for each seed, finished or not.
    runs: list[Run] = field(default_factory=list)
    label: str = ""

    def outcomes(self, evalset: str) -> list[Outcome]:
        return [run.outcomes[evalset] for run in self.runs if evalset in run.outcomes]

    @property
    def timings(self) -> dict[tuple[Rig, Setting | None], float]:
        """Each finished run's training time, by its rig and seed."""
        engine, threads = self.settings.get("engine"), self.settings.get("threads")
        return {
            (Rig(engine, threads, record.machine), record.cell.settings.get("seed")): (
                record.train_seconds
            )
            for run in self.runs
            if (record := run.record)
        }

    @property
    def seconds(self) -> dict[Rig, float]:
        """The mean training time on each rig."""
        by_rig = defaultdict(list)
        for (rig, _), seconds in self.timings.items():
            by_rig[rig].append(seconds)
        return {rig: fmean(times) for rig, times in by_rig.items()}

    def differs_only_in(self, setting: str, other: "Variant") -> bool:
        """A setting that one of the two models lacks is no difference between them."""
        shared = self.settings.keys() & other.settings.keys()
        return {name for name in shared if self.settings[name] != other.settings[name]} == {setting}


def full_settings(cells: list[Cell]) -> list[Settings]:
    """Each cell's settings, with `corpus` added if equal settings stand for different texts."""
    training = {setting.name for setting in fields(TrainingSettings)}
    common = [
        name
        for name in (cells[0].settings if cells else ())
        if name not in training and all(name in cell.settings for cell in cells)
    ]
    corpora = defaultdict(set)
    for cell in cells:
        corpora[tuple(cell.settings[name] for name in common)].add(cell.corpus)
    if all(len(keys) == 1 for keys in corpora.values()):
        return [dict(cell.settings) for cell in cells]
    return [cell.settings | {"corpus": cell.corpus[:8]} for cell in cells]


def gather_variants(runs: list[Run]) -> list[Variant]:
    variants: dict[frozenset[tuple[str, Setting]], Variant] = {}
    for run, settings in zip(runs, full_settings([run.cell for run in runs]), strict=True):
        seed = settings.pop("seed", None)
        variant = variants.setdefault(
            frozenset(settings.items()), Variant(settings, run.cell.corpus, run.cell.vocabulary)
        )
        # A seed trained twice, in two merged folders, is still one seed.
        twins = [other for other in variant.runs if other.cell.settings.get("seed") == seed]
        variant.runs = [other for other in variant.runs if other.cell.settings.get("seed") != seed]
        variant.runs.append(max([*twins, run], key=lambda twin: len(twin.outcomes)))
    axes = varying([variant.settings for variant in variants.values()])
    for variant in variants.values():
        variant.label = describe(variant.settings, axes or ["model"])
    return list(variants.values())


def varying(settings: list[Settings]) -> list[str]:
    """The settings that take several values."""
    names = dict.fromkeys([*LEADING_AXES, *(name for one in settings for name in one)])
    return [name for name in names if len({one[name] for one in settings if name in one}) > 1]


def levels_of(variants: list[Variant], setting: str) -> list[Setting]:
    """Numbers rise. Names keep the study's order."""
    levels = list(dict.fromkeys(v.settings[setting] for v in variants if setting in v.settings))
    return sorted(levels) if all(map(is_number, levels)) else levels


def is_number(level: object) -> bool:
    return isinstance(level, int | float) and not isinstance(level, bool)


def show_level(level: Setting) -> str:
    """As a study file spells it."""
    return str(level).lower() if isinstance(level, bool) else str(level)


def describe(settings: Settings, names: list[str]) -> str:
    """In the form that `kovec compare` takes."""
    return ", ".join(f"{name}={show_level(settings[name])}" for name in names if name in settings)
