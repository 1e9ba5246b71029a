"""From a study's blocks to its test sets, corpora and cells."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from kovec.analysis.expectations import check_expectations, check_report
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.sources import Source, find_sources, pin_dump_date
from kovec.corpus.statistics import CorpusStatistics, sources_label
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation
from kovec.evaluations.loading import load_sets
from kovec.keys import make_key
from kovec.models.base import FOLLOWED, LEADING_SETTINGS, MODELS, Model, model_of
from kovec.running.baselines import baseline_cells
from kovec.running.cells import Cell, InputCell, ModelCell
from kovec.store.folder import OutputFolder
from kovec.store.records import Manifest
from kovec.study.inputs import Point, PointMaker, inputs_of
from kovec.study.outside import OutsideVectors
from kovec.study.schema import CORPUS_PATHS, Study, VectorsBlock, accepted

MOST_CELLS = 10_000


@contextmanager
def naming(key: str) -> Iterator[None]:
    """Put the study's key before any message."""
    try:
        yield
    except KovecError as error:
        raise KovecError(f"{key}: {error}") from error


def study_sets(study: Study, base: Path) -> list[Evaluation]:
    with naming("evalsets"):
        return load_sets(study.evalsets, base, study.encoding)


def corpus_recipes(study: Study, base: Path, out: OutputFolder) -> dict[str, CorpusRecipe]:
    found: dict[tuple[str, ...], list[Source]] = {}
    recipes: dict[str, CorpusRecipe] = {}
    points = corpus_points(study, base)
    for _, settings in points:
        CorpusRecipe([], settings)  # A tokenizer that cannot run is reported before any download.
    for entries, settings in points:
        if tuple(entries) not in found:
            with naming("corpus.sources"):
                found[tuple(entries)] = _pinned_sources(entries, base, out)
        recipe = CorpusRecipe(found[tuple(entries)], settings)
        recipes.setdefault(recipe.key, recipe)
    return recipes


def _pinned_sources(entries: Sequence[str], base: Path, out: OutputFolder) -> list[Source]:
    """A resumed study keeps the dump that it began with, even when there is a newer one."""
    earlier = [source.name for corpus in out.corpora() for source in corpus.sources]
    return find_sources([pin_dump_date(entry, earlier) for entry in entries], base)


def study_cells(
    study: Study,
    base: Path,
    sets: list[Evaluation],
    recipes: dict[str, CorpusRecipe],
    out: OutputFolder,
) -> list[Cell]:
    """Prepares each corpus and outside file that neither the cache nor the output folder knows."""
    points, outside, maker = training_points(study), [], CellMaker(study, base, sets, out)
    for number, block in enumerate(study.vectors, 1):
        with naming(f"vectors[{number}]"):
            outside += maker.outside(block)
    trained: dict[str, Cell] = {}
    for key, label in _source_labels(recipes).items():
        corpus = maker.statistics(recipes[key])
        for point in points:
            cell = maker.trained(point, recipes[key], corpus, label)
            trained.setdefault(cell.run, cell)
    cells = [*trained.values(), *outside]
    names = [entry.label for entry in study.evalsets]
    check_expectations(study.own_expectations(), [cell.record for cell in cells], names)
    cells += baseline_cells(cells, sets)
    check_report(study.report, [cell.record for cell in cells], sets)
    return cells


@dataclass
class CellMaker:
    study: Study
    base: Path
    sets: list[Evaluation]
    out: OutputFolder
    _outside: dict[tuple[str, int], list[Cell]] = field(default_factory=dict)
    _sources: dict[tuple[str, ...], list[Source]] = field(default_factory=dict)

    def outside(self, block: VectorsBlock) -> list[Cell]:
        """A file is read once, however many cells name it."""
        if (key := (repr(block), id(block.model))) not in self._outside:
            self._outside[key] = OutsideVectors(block, self.base).cells(self.out)
        return self._outside[key]

    def found(self, entries: tuple[str, ...]) -> list[Source]:
        if entries not in self._sources:
            self._sources[entries] = _pinned_sources(entries, self.base, self.out)
        return self._sources[entries]

    def statistics(self, recipe: CorpusRecipe) -> CorpusStatistics:
        return self.out.corpus(recipe.key) or recipe.prepare()

    def trained(
        self, point: Point, recipe: CorpusRecipe, corpus: CorpusStatistics, label: str = ""
    ) -> ModelCell:
        """With the cells of its inputs."""
        inputs: list[InputCell] = []
        followed: dict[str, Any] = {}
        for setting, named in inputs_of(point):
            with naming(f"{setting}: {named.label}"):
                if not isinstance(named.source, dict):
                    cell = self.outside(named.source)[0]
                elif named.sources:
                    other = CorpusRecipe(self.found(named.sources), recipe.settings)
                    cell = self.trained(named.source, other, self.statistics(other))
                else:
                    cell = self.trained(named.source, recipe, corpus, label)
            inputs.append(InputCell(setting, cell, named.label, named.weight))
            followed |= {name: cell.record.settings[name] for name in named.followed}
        counts = min_counts(self.study, corpus) if "vocab_size" in point else {}
        model = _model(
            point | dict.fromkeys(MODELS[point["model"]].input_settings(), ""), counts, corpus
        )
        held_out = self._held_out if model.holds_out_texts else ()
        return ModelCell.of(model, recipe, corpus, label, inputs, followed, held_out)

    @cached_property
    def _held_out(self) -> list[str]:
        from kovec.evaluations.held_out import held_out_texts

        return held_out_texts(self.sets)


def study_manifest(study: Study, sets: list[Evaluation], cells: list[Cell]) -> Manifest:
    return Manifest(
        name=study.name,
        notes=study.source_notes + study.notes,
        cells=[cell.record for cell in cells if not cell.record.baseline_of],
        baselines=[cell.record for cell in cells if cell.record.baseline_of],
        sets={evaluation.name: evaluation.key for evaluation in sets},
        analysis=study.analysis(),
    )


def corpus_points(study: Study, base: Path) -> list[tuple[list[str], CorpusSettings]]:
    """Each corpus's source entries and settings."""
    _check_size(study)
    points = []
    for values in _combinations(study.corpus.axes()) if study.corpus else []:
        entries = values.pop("sources")
        for name in CORPUS_PATHS & values.keys():
            path = base / Path(values[name]).expanduser()
            values[name] = None if values[name] == "none" else path.absolute()
        points.append((entries, CorpusSettings(**values)))
    return points


def training_points(study: Study) -> list[Point]:
    points: dict[int | str, Point] = {}
    maker = PointMaker(study)
    for axes in _model_axes(study):
        for values in _combinations(axes):
            passed_on = {name: values[name] for name in FOLLOWED if name in values}
            point = maker.point(values, passed_on)
            if "vocab_size" in values:
                point |= {"min_count": None, "vocab_size": values["vocab_size"]}
            # Two models in memory may read alike, so only their cells can tell such points apart.
            points[len(points) if inputs_of(point) else repr(point)] = point
    return list(points.values())


def min_counts(study: Study, corpus: CorpusStatistics) -> dict[int | str, int]:
    """The min_count that each of the study's vocabulary sizes gives on this corpus."""
    sizes = {size for block in study.grid for size in block.vocab_size or []}
    counts: dict[int | str, int] = {"all": 1} if "all" in sizes else {}
    before = corpus.vocabulary_size() if "all" in sizes else None
    for size in sorted((size for size in sizes if isinstance(size, int)), reverse=True):
        too_large = study.halve_vocab_sizes and before is not None and size >= before
        counts[size] = corpus.min_count_for(before // 2 if before and too_large else size)
        before = corpus.vocabulary_size(counts[size])
    return counts


def _model_axes(study: Study) -> Iterator[dict[str, list[Any]]]:
    """The axes that each model of each block has. The others would only repeat its cells."""
    usual: dict[str, list[Any]] = {
        "seed": study.seeds,
        "engine": study.engine or [],
        "threads": [study.threads],
    }
    for block in study.grid:
        given = usual | block.axes()
        order = dict.fromkeys([*usual, *LEADING_SETTINGS, *given])
        for model in block.model:
            own = [name for name in order if name in given and name in MODELS[model].model_fields]
            axes = {name: accepted(model, name, given[name]) for name in own} | {"model": [model]}
            if MODELS[model].input_settings():
                axes = {name: given[name] for name in FOLLOWED if name in given} | axes
            if block.vocab_size and "min_count" in MODELS[model].model_fields:
                axes["vocab_size"] = block.vocab_size
            yield {name: values for name, values in axes.items() if values}


def _combinations(axes: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _check_size(study: Study) -> None:
    def size(axes: dict[str, list[Any]]) -> int:
        return prod(map(len, axes.values()))

    blocks = sum(map(size, _model_axes(study)))
    if study.corpus and (cells := size(study.corpus.axes()) * blocks) > MOST_CELLS:
        raise KovecError(f"grid: it has {cells:,} cells, and the limit is {MOST_CELLS:,}")


def _model(point: Point, counts: dict[int | str, int], corpus: CorpusStatistics) -> Model:
    asked = "vocab_size" if "vocab_size" in point else "min_count"
    settings = point | {"min_count": counts[point[asked]]} if asked == "vocab_size" else point
    if asked in point and (vocabulary := corpus.vocabulary_size(settings["min_count"])) < 2:
        raise KovecError(
            f"{asked}: {point[asked]} leaves {vocabulary} of this corpus's "
            f"{corpus.vocabulary_size():,} words, too few to train"
        )
    return model_of(settings)


def _source_labels(recipes: dict[str, CorpusRecipe]) -> dict[str, str]:
    """File names, with a digest where different texts would get the same label."""
    labels, texts = {}, {}
    for key, recipe in recipes.items():
        labels[key] = sources_label(source.path.name for source in recipe.sources)
        texts[key] = make_key([source.sha256 for source in recipe.sources])
    return {
        key: f"{label} ({texts[key][:6]})"
        if any(labels[other] == label and texts[other] != texts[key] for other in labels)
        else label
        for key, label in labels.items()
    }
