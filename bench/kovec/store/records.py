"""The records of an output folder, format 3. None holds an absolute path."""

from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from kovec.corpus.statistics import CorpusStatistics

FORMAT = 3
# Before format 3, a baseline has one outcome, which stands for all its sets. Format 1 also differs
# in a file for each of a run's outcomes, and in not counting a set's items.
READABLE_FORMATS = (1, 2, 3)

Setting = bool | int | float | str


class Stored(BaseModel):
    format: int = FORMAT


class CellRecord(BaseModel):
    """What is stored of a cell: a model with one seed, outside vectors, or a baseline."""

    model_config = ConfigDict(frozen=True)

    run: str
    # Empty for outside vectors, whose `model` is the name that the study gives them.
    corpus: str
    # Every resolved setting: the corpus's (`sources` is a label made of file names), then the
    # model's, then `lookup`. A `vocab_size` of the study is here as the min_count it gave.
    settings: dict[str, Setting]
    # How many words min_count keeps.
    vocabulary: int
    # The key of its vectors, where that is not `run`. Cells that differ only in use share it.
    shared_vectors: str = ""
    # A baseline has no corpus or vectors. It is scored on these sets alone.
    baseline_of: list[str] = []
    # The version of its model. It is 0 for outside vectors, and where an old record lacks it.
    version: int = 0
    # The cells whose encoders it is made from, such as an ensemble's members.
    inputs: "list[CellRecord]" = []

    @field_validator("settings")
    @classmethod
    def _with_pooling(cls, settings: dict[str, Setting]) -> dict[str, Setting]:
        """Word vectors that name no pooling were stored when the mean was the only one."""
        # The oldest records are of word2vec alone, and name no lookup either.
        of_words = "lookup" in settings or settings.get("model") in ("skipgram", "cbow")
        return (
            settings | {"pooling": "mean"} if of_words and "pooling" not in settings else settings
        )

    @property
    def family(self) -> "list[CellRecord]":
        """Its inputs, with theirs, and then itself."""
        return [*(one for source in self.inputs for one in source.family), self]

    @property
    def lineage(self) -> str:
        """What its settings do not tell. Cells that differ in it are not the same model."""
        inputs = [one.lineage if one.corpus else one.run[:6] for one in self.inputs]
        return f"{self.version or 'unknown'}" + f" ({' '.join(inputs)})" * bool(inputs)

    @property
    def vectors_key(self) -> str:
        return self.shared_vectors or self.run


class Manifest(Stored):
    """The study as last run: which cells and sets the folder's report is about."""

    name: str
    # Sentences that every report of the study must show, such as its assumptions.
    notes: list[str] = []
    cells: list[CellRecord]
    baselines: list[CellRecord] = []
    # Each test set's name, and its key.
    sets: dict[str, str]
    # The study's `claims`, `references` and `margins`.
    analysis: dict[str, Any] = {}
    # Only a search has one: the run that won it, or "" until it ends.
    winner: str | None = None


class RunRecord(Stored):
    """A finished cell. It is written last, so all that it names exists."""

    cell: CellRecord
    # Outside vectors have none.
    train_seconds: float | None
    peak_memory_bytes: int
    # The processor's name and core count. Times compare only where this is equal.
    machine: str
    versions: dict[str, str]
    trained_at: str
    # A digest of the vectors that all the outcomes come from.
    vectors: str
    # The keys of the sets that have outcomes.
    scored: list[str]
    # Of the encoder as it was scored. The speed is on the texts of a set, and on one core.
    dimensions: int | None = None
    model_bytes: int | None = None
    texts_per_second: float | None = None
    # What `Encoder.pretrained` gave, for it and for its inputs.
    pretrained: list[str] = []
    # What `Encoder.figures` gave.
    figures: dict[str, float] = {}


class SearchRecord(Stored):
    """What a search has decided. The scores of its trials are in their runs."""

    # Of its starting setting, its ranges, its shares and the sets that it chooses on.
    key: str
    seconds: float = 0.0
    # The values of each trial after the starting setting, which is trial 0.
    trials: list[dict[str, Setting]] = []
    # The trials of each round. A trial's next round is on the next share of the corpus.
    rounds: list[list[int]] = []
    runs: list[str] = []
    # The runs that have been scored on the held-out sets as its winner.
    looks: list[str] = []


class Failure(Stored):
    cause: str


class SetRecord(Stored):
    # The name of its evaluation as `kind`, and that one's fields.
    layout: dict[str, Any]


class CorpusRecord(Stored):
    statistics: CorpusStatistics
