"""Cells: the things that a Runner scores. Each knows how to come by its encoder."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

from kovec.cache import CacheEntry
from kovec.corpus.encoded import EncodedCorpus
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.statistics import CorpusStatistics
from kovec.encoders.base import Encoder
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation, Scoring
from kovec.evaluations.outcome import Outcome
from kovec.keys import make_key
from kovec.models.base import (
    MODELS,
    CorpusSize,
    Cost,
    Model,
    Shape,
    Workspace,
    matrix_bytes,
)
from kovec.running.costs import vector_size
from kovec.store.encoders import stored_encoder
from kovec.store.folder import OutputFolder
from kovec.store.records import CellRecord, Setting


class InputCell(NamedTuple):
    """A cell whose encoder another is made from."""

    # The setting that names it.
    setting: str
    cell: "Cell"
    label: str
    weight: float = 1.0

    @property
    def shape(self) -> Shape:
        words, settings = self.cell.record.vocabulary, self.cell.record.settings
        size = settings.get("reduce_to") or settings.get("vector_size", 0)
        return Shape(self.label, words, int(size), str(settings.get("lookup", "")))


@dataclass(kw_only=True)
class Cell:
    record: CellRecord
    # How its encoder tokenizes texts, if it does so as a corpus does.
    tokenizing: CorpusSettings | None = None
    inputs: list[InputCell] = field(default_factory=list)
    # Whether its own encoding of the sets, which no estimate covers, takes most of its time.
    encodes_slowly: ClassVar[bool] = False

    @property
    def run(self) -> str:
        return self.record.run

    @property
    def threads(self) -> int:
        return int(self.record.settings.get("threads", 1))

    @property
    def in_process(self) -> bool:
        """Whether it is scored in the caller's own process, afresh each time."""
        return False

    def ancestors(self) -> "dict[str, Cell]":
        """By their runs: its inputs and theirs, each after those that it is made from."""
        found: dict[str, Cell] = {}
        for one in self.inputs:
            found |= one.cell.ancestors() | {one.cell.run: one.cell}
        return found

    def cost(self) -> Cost:
        """Of coming by the encoder."""
        matrix = matrix_bytes(self.record.vocabulary, vector_size(self.record.settings))
        return Cost(matrix * 2e-9, matrix, matrix)

    def prepare(self, out: OutputFolder) -> None:
        """Make what `build` needs. It runs in the caller's process, before any cell starts."""

    def build(self, workspace: Workspace) -> Encoder | None:
        """The encoder, where the cache lacks it."""
        raise KovecError("its vectors have left the cache; the next run reads them again")

    def configure(self, encoder: Encoder) -> Encoder:
        """The stored encoder as this cell uses it."""
        return encoder

    def word_shares(self) -> dict[str, float]:
        """Each word's share of running text, for a baseline to weigh words as this cell does."""
        encoder = stored_encoder(CacheEntry("vectors", self.record.vectors_key).path)
        return encoder.word_shares() if isinstance(encoder, StaticEncoder) else {}

    def sets_among(self, sets: list[Evaluation]) -> list[Evaluation]:
        return sets

    def score(self, evaluation: Evaluation, encoder: Any, scoring: Scoring) -> Outcome:
        return replace(evaluation.outcome(encoder, scoring), seeded=evaluation.has_chance)


@dataclass(kw_only=True)
class ModelCell(Cell):
    """A model to train on a corpus."""

    model: Model
    recipe: CorpusRecipe
    corpus: CorpusStatistics
    leader: Model | None = None
    held_out: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        model: Model,
        recipe: CorpusRecipe,
        corpus: CorpusStatistics | None = None,
        label: str = "",
        inputs: Sequence[InputCell] = (),
        followed: Mapping[str, Setting] | None = None,
        held_out: Sequence[str] = (),
    ) -> Self:
        """Without its statistics, the corpus is prepared now. `label` names its sources.

        `followed` are the settings that its inputs took from it. They are recorded with its own.
        `held_out` are the texts that it must not learn from.
        """
        # The key tells models apart by this name, which one that is made in Python may lack.
        if MODELS.get(model.model) is not type(model):
            model = model.model_copy(update={"model": MODELS.name_of(type(model))})
        corpus = corpus or recipe.prepare()
        model = _with_inputs(model, inputs)
        settings, (of_training, later) = model.settings(), model.changed_in_stages()
        for name in model.input_settings():  # An input counts by what it is, and not by its label.
            of_training.pop(name, None)
            if keys := [(one.cell.run, one.weight) for one in inputs if one.setting == name]:
                of_training[name] = keys
        for name in (name for name in settings if not isinstance(settings[name], Setting)):
            raise KovecError(
                f"{name}: a setting of {model.model} must be a number, a string or a boolean, "
                f"not {settings[name]!r}"
            )
        if held_out:
            of_training["held out"] = make_key(held_out)
        words = max((one.shape.words for one in inputs), default=0)
        if "min_count" in settings:
            words = corpus.vocabulary_size(settings["min_count"])
        settings |= {
            name: value for name, value in (followed or {}).items() if name not in settings
        }
        vectors_key = make_key("run", model.version, recipe.key, of_training)
        record = CellRecord(
            run=make_key(vectors_key, later) if later else vectors_key,
            corpus=recipe.key,
            settings={"sources": label or corpus.label, **recipe.recorded_settings, **settings},
            vocabulary=words,
            shared_vectors=vectors_key if later else "",
            version=model.version,
            inputs=[one.cell.record for one in inputs],
        )
        return cls(
            record=record,
            tokenizing=recipe.tokenizing().for_texts(),
            inputs=list(inputs),
            model=model,
            recipe=recipe,
            corpus=corpus,
            held_out=held_out,
        )

    @property
    def size(self) -> CorpusSize:
        return CorpusSize(self.corpus.tokens, self.record.vocabulary, self.recipe.settings.unit)

    def cost(self) -> Cost:
        own = (self.leader or self.model).cost(self.size)
        return own._replace(memory=own.memory + sum(one.cell.cost().disk for one in self.inputs))

    def prepare(self, out: OutputFolder) -> None:
        if self.recipe.prepare().frequencies != self.corpus.frequencies:
            raise KovecError(f"{out.path} was made from other tokens: use a new folder")

    def build(self, workspace: Workspace) -> Encoder:
        with workspace.stopwatch.paused():
            folder = CacheEntry("corpora", self.record.corpus).path
            corpus = EncodedCorpus.open(folder, self.recipe.settings)
        sources = [source.path for source in self.recipe.sources]
        given = replace(workspace, leader=self.leader, sources=sources, held_out=self.held_out)
        return self.model.build(corpus, given)

    def configure(self, encoder: Encoder) -> Encoder:
        return self.model.configure(encoder)

    def word_shares(self) -> dict[str, float]:
        folder = CacheEntry("corpora", self.record.corpus).path
        corpus = EncodedCorpus.open(folder, self.recipe.settings)
        counts = corpus.counts[: self.record.vocabulary or None]
        return dict(zip(corpus.words, (counts / counts.sum()).tolist(), strict=False))

    def score(self, evaluation: Evaluation, encoder: Encoder, scoring: Scoring) -> Outcome:
        outcome = super().score(evaluation, encoder, scoring)
        has_seed = any("seed" in one.record.settings for one in [self, *self.ancestors().values()])
        # On words, a floor errs on each item apart, and resampling the items shows all of that.
        by_seed = has_seed and not (self.model.is_floor and evaluation.of_words)
        return replace(outcome, seeded=outcome.seeded or by_seed)


@dataclass(kw_only=True)
class OutsideCell(Cell):
    """An encoder that was made elsewhere."""

    # Puts it in the cache. One that cannot be saved, such as a function, is `held` instead.
    store: Callable[[], object] | None = None
    held: Encoder | None = None

    @property
    def in_process(self) -> bool:
        return self.held is not None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"store": None}  # A worker finds it in the cache.

    def prepare(self, out: OutputFolder) -> None:
        if self.store:
            self.store()

    def build(self, workspace: Workspace) -> Encoder | None:
        return self.held or super().build(workspace)

    def configure(self, encoder: Encoder) -> Encoder:
        return encoder.used_as(self.record.settings)


def _with_inputs(model: Model, inputs: Sequence[InputCell]) -> Model:
    """With the labels of its inputs as its settings, and whatever it makes of their shapes."""
    shapes: dict[str, list[Shape]] = defaultdict(list)
    for one in inputs:
        if one.cell.in_process:
            raise KovecError(f"{one.setting}: {one.label} cannot be saved, so it is no input")
        shapes[one.setting].append(one.shape)
    for name in model.input_settings():
        if getattr(model, name) and name not in shapes:
            raise KovecError(f"{name}: give ModelCell.of the cells that it names, as `inputs`")
    labels = {name: " + ".join(shape.label for shape in some) for name, some in shapes.items()}
    return model.model_copy(update=labels).fitted_to(dict(shapes))


def share_work(cells: Sequence[Cell]) -> None:
    """Give each model that has no leader yet the one among these whose work it can be cut from."""
    groups: dict[tuple[str, type[Model]], list[ModelCell]] = defaultdict(list)
    for cell in cells:
        if isinstance(cell, ModelCell) and not cell.leader:
            groups[cell.record.corpus, type(cell.model)].append(cell)
    for (_, kind), group in groups.items():
        for cell, leader in zip(group, kind.leaders([one.model for one in group]), strict=True):
            cell.leader = leader
