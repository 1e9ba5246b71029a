"""Variants: each combination of settings with all its seeds."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from kovec.corpus.settings import CorpusSettings
from kovec.evaluations.outcome import Outcome
from kovec.models.base import LEADING_SETTINGS, MODELS, is_floor, trained_at_default
from kovec.store.records import CellRecord, RunRecord, Setting
from kovec.store.results import Run

Settings = dict[str, Setting]
OF_CORPORA = ("sources", *(setting.name for setting in fields(CorpusSettings)))


class TimingSetup(NamedTuple):
    """What must be equal for two training times to be compared."""

    engine: Setting | None
    threads: Setting | None
    machine: str

    def __str__(self) -> str:
        engine = f"word2vec by {self.engine}, " if self.engine else ""
        return f"{engine}threads={self.threads}, {self.machine}"


@dataclass(eq=False)
class Variant:
    settings: Settings
    corpus: str
    vocabulary: int
    # One for each seed, finished or not. A baseline has that for each of its sets.
    runs: list[Run] = field(default_factory=list)
    # In the form that `kovec compare` takes.
    label: str = ""
    # What people read: the model or the study's own names, and the settings that those leave open.
    titles: list[str] = field(default_factory=list)
    named: Settings = field(default_factory=dict)
    # The levels that `named` leaves out, since most of its model's variants have them.
    implied: Settings = field(default_factory=dict)
    # The study's engine, where it has but one: a model without engines is timed beside it.
    usual_engine: Setting | None = None

    def outcomes(self, evalset: str) -> list[Outcome]:
        return [run.outcomes[evalset] for run in self.runs if evalset in run.outcomes]

    def answered(self, evalset: str) -> list[Outcome]:
        """Its outcomes, unless it cannot do what the set needs."""
        return [outcome for outcome in self.outcomes(evalset) if not outcome.blank]

    @property
    def is_baseline(self) -> bool:
        return bool(self.runs[0].cell.baseline_of)

    @property
    def is_floor(self) -> bool:
        """A baseline, or a model that learns nothing. Neither competes."""
        return self.is_baseline or is_floor(self.settings)

    @property
    def records(self) -> list[RunRecord]:
        return [run.record for run in self.runs if run.record]

    @property
    def run(self) -> str:
        """The first finished seed, since the one that scores highest is only the luckiest."""
        return max(self.runs, key=lambda run: run.record is not None).cell.run

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What stands beside its scores. An older record has only the size that was asked for."""
        records = self.records
        sizes = [one.dimensions for one in records] + [self.settings.get("vector_size")]
        speeds = list(self.speeds.values())
        figures = {name for one in records for name in one.figures}
        return {
            **{n: fmean(one.figures[n] for one in records if n in one.figures) for n in figures},
            "run": self.run,
            "dimensions": next(filter(None, sizes), None),
            "train_seconds": self.seconds,
            "texts_per_second": speeds[0] if len(speeds) == 1 else None,
            "model_bytes": next(filter(None, (one.model_bytes for one in records)), None),
            "pretrained": ", ".join(dict.fromkeys(n for one in records for n in one.pretrained)),
        }

    @property
    def speeds(self) -> dict[str, float]:
        """The mean texts a second on each machine."""
        by_machine = defaultdict(list)
        for record in self.records:
            if record.texts_per_second:
                by_machine[record.machine].append(record.texts_per_second)
        return {machine: fmean(speeds) for machine, speeds in by_machine.items()}

    @property
    def timings(self) -> dict[TimingSetup, list[float]]:
        """The finished runs' training times, on each setup."""
        by_setup = defaultdict(list)
        for run in self.runs:
            if run.record and run.record.train_seconds is not None:
                engine = self.settings.get("engine", self.usual_engine)
                threads = self.settings.get("threads", 1)
                by_setup[TimingSetup(engine, threads, run.record.machine)].append(
                    run.record.train_seconds
                )
        return dict(by_setup)

    @property
    def seconds(self) -> float | None:
        """The mean training time, unless the seeds ran on different machines."""
        timings = list(self.timings.values())
        return fmean(timings[0]) if len(timings) == 1 else None

    @cached_property
    def defaulted(self) -> set[str]:
        return trained_at_default(self.settings)

    def differences(self, other: "Variant") -> set[str]:
        """It is none that one model lacks a setting, or that each has it at its own default."""
        shared = (self.settings.keys() & other.settings.keys()) - (self.defaulted & other.defaulted)
        return {name for name in shared if self.settings[name] != other.settings[name]}


Pair = tuple[Variant, Variant]


def matched_pairs(firsts: list[Variant], seconds: list[Variant], setting: str) -> list[Pair]:
    """The pairs that differ in one setting and in nothing else."""
    pairs = [(a, b) for a in firsts for b in seconds if a.differences(b) == {setting}]
    if setting == "tokenizer":  # Eojeol are cut at spaces, so they say nothing of a tokenizer.
        return [pair for pair in pairs if all(v.settings.get("tokens") != "eojeol" for v in pair)]
    return pairs


def full_settings(cells: list[CellRecord]) -> list[Settings]:
    """Each cell's settings. Where equal ones hide a difference, `corpus` or `version` is added."""
    recorded: dict[Setting, set[str]] = defaultdict(set)
    for cell in filter(lambda cell: cell.corpus, cells):
        recorded[cell.settings["model"]] |= cell.settings.keys()
    of_any = {name for names in recorded.values() for name in names if name in OF_CORPORA}
    settings = [_with_defaults(cell, recorded[cell.settings["model"]] | of_any) for cell in cells]
    corpora = defaultdict(set)
    for cell, own in zip(cells, settings, strict=True):
        if cell.corpus:
            corpora[tuple(map(own.get, OF_CORPORA))].add(cell.corpus)
    if any(len(keys) > 1 for keys in corpora.values()):
        for cell, own in zip(cells, settings, strict=True):
            own |= {"corpus": cell.corpus[:8]} if cell.corpus else {}
    lineages = defaultdict(set)
    for cell, own in zip(cells, settings, strict=True):
        lineages[own["model"], frozenset((own | {"seed": 0}).items())].add(cell.lineage)
    mixed = {model for (model, _), found in lineages.items() if len(found) > 1}
    for cell, own in zip(cells, settings, strict=True):
        own |= {"version": cell.lineage} if cell.corpus and own["model"] in mixed else {}
    return settings


def _with_defaults(cell: CellRecord, recorded: set[str]) -> Settings:
    """A cell that was stored before a setting existed has it at its default."""
    if not cell.corpus or not (lacking := recorded - cell.settings.keys()):
        return dict(cell.settings)
    usual: dict[str, Any] = {one.name: one.default for one in fields(CorpusSettings)}
    del usual["tokens"], usual["pieces"]  # A cell lacks one because its tokenizer does.
    if kind := MODELS.get(str(cell.settings.get("model"))):
        usual |= kind.defaults(cell.settings)
    filled = {name: "none" if level is None else level for name, level in usual.items()}
    return cell.settings | {name: level for name, level in filled.items() if name in lacking}


def gather_variants(runs: list[Run]) -> list[Variant]:
    variants: dict[tuple[frozenset[tuple[str, Setting]], str], Variant] = {}
    runs = [part for run in runs for part in _for_each_set(run)]
    for run, settings in zip(runs, full_settings([run.cell for run in runs]), strict=True):
        seed = settings.pop("seed", None)
        # In merged folders, one name may stand for two files of outside vectors.
        file = "" if run.cell.corpus or run.cell.baseline_of else run.cell.vectors_key
        variant = variants.setdefault(
            (frozenset(settings.items()), file),
            Variant(settings, run.cell.corpus, run.cell.vocabulary),
        )
        # A seed trained twice, in two merged folders, is still one seed.
        twins = [
            other
            for other in variant.runs
            if other.cell.settings.get("seed") == seed
            and other.cell.baseline_of == run.cell.baseline_of
        ]
        variant.runs = [other for other in variant.runs if not any(other is one for one in twins)]
        variant.runs.append(max([*twins, run], key=lambda twin: len(twin.outcomes)))
    axes = axes_of([variant.settings for variant in variants.values()])
    engines = levels_of(list(variants.values()), "engine")
    for variant in variants.values():
        variant.usual_engine = engines[0] if len(engines) == 1 else None
        variant.label = describe(variant.settings, axes or ["model"])
    return list(variants.values())


def _for_each_set(run: Run) -> list[Run]:
    """In merged folders, two runs of one baseline may have only some of their sets in common."""
    return [
        replace(
            run,
            cell=run.cell.model_copy(update={"baseline_of": [name]}),
            outcomes={name: run.outcomes[name]} if name in run.outcomes else {},
        )
        for name in run.cell.baseline_of
    ] or [run]


def varying(settings: list[Settings]) -> list[str]:
    """The settings that take several values."""
    names = dict.fromkeys([*LEADING_SETTINGS, *(name for one in settings for name in one)])
    return [name for name in names if len({one[name] for one in settings if name in one}) > 1]


def axes_of(settings: list[Settings]) -> list[str]:
    """The settings that vary, but for those that only follow each model's own default."""
    chosen = {name for one in settings for name in one.keys() - trained_at_default(one)}
    return [name for name in varying(settings) if name in chosen]


def levels_of(variants: list[Variant], setting: str) -> list[Setting]:
    """Numbers rise. Names keep the study's order."""
    levels = list(dict.fromkeys(v.settings[setting] for v in variants if setting in v.settings))
    return sorted(levels) if all(map(is_number, levels)) else levels


def inputs_of(settings: Settings) -> Settings:
    """The settings that say what a model is made from, such as an ensemble's members."""
    kind = MODELS.get(str(settings["model"]))
    return {n: settings[n] for n in (kind.input_settings() if kind else ()) if settings.get(n)}


def is_number(level: object) -> bool:
    return isinstance(level, int | float) and not isinstance(level, bool)


def show_level(level: Setting) -> str:
    """As a study file spells it, but for an empty text, which could not be seen."""
    return str(level).lower() if isinstance(level, bool) else str(level) or "none"


def describe(settings: Settings, names: list[str]) -> str:
    """In the form that `kovec compare` takes."""
    return ", ".join(f"{name}={show_level(settings[name])}" for name in names if name in settings)
