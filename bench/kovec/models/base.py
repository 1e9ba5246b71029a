"""What every model is: its settings, what it will cost, and how it builds an encoder."""

import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from kovec.corpus.encoded import EncodedCorpus
from kovec.corpus.settings import Unit
from kovec.encoders.base import Encoder
from kovec.plugins import Registry
from kovec.progress import Progress, part_of

# Marks a setting that only changes how the trained encoder is used, as in
# `lookup: Annotated[str, AFTER_TRAINING]`. Cells that differ in no other share one training.
AFTER_TRAINING = "after training"
# Mark a setting that names another encoder, or a list of them. A study gives models, files or
# `hf:` names there. The model itself holds only their label, and finds them in `Workspace.inputs`.
INPUT, INPUTS = "an input", "several inputs"
# An input that is trained takes these from the block that names it, unless it has its own.
FOLLOWED = ("seed", "engine", "threads", "min_count")
# The settings that name a cell come first wherever they are shown, in the paper's order.
LEADING_SETTINGS = ("model", "vector_size", "window", "min_count")

VectorSize = Annotated[int, Field(ge=1, le=10_000, description="dimensions")]
Window = Annotated[int, Field(ge=1, le=1000, description="words on each side")]
Sample = Annotated[float, Field(ge=0, lt=1, description="threshold of subsampling; 0 for none")]
Epochs = Annotated[int, Field(ge=1, le=10_000, description="passes over the corpus")]
LearningRate = Annotated[float, Field(ge=1e-4, le=1, description="at the start of training")]
# A study gives its own `seeds` and `threads` to every model that has these two.
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Threads = Annotated[int, Field(ge=1, le=1024)]
Input = Annotated[str, INPUT]
Inputs = Annotated[str, INPUTS]

_UNIT_TOKENS = {"sentence": 26, "paragraph": 62}


class Cost(NamedTuple):
    """What some work is expected to take. The seconds are rough, and serve to order and to warn."""

    seconds: float = 0.0
    # In bytes. `scratch` is disk that is needed only while the work lasts.
    memory: float = 0.0
    disk: float = 0.0
    scratch: float = 0.0


class CorpusSize(NamedTuple):
    tokens: float
    # The words that min_count keeps.
    vocabulary: int
    unit: Unit = "sentence"

    def words_in_window(self, words: float, kept: float = 1.0) -> float:
        """The ends of a unit cut a window short. `kept` is the share that subsampling leaves."""
        length = kept * _UNIT_TOKENS[self.unit]
        return 1 / (1 / words**1.3 + 1 / (1.4 * length) ** 1.3) ** (1 / 1.3)


class Shape(NamedTuple):
    """What is known of an input before it is trained. A number that it lacks is 0."""

    label: str
    words: int
    dimensions: int
    lookup: str = ""


class Given(NamedTuple):
    """An input, ready for use."""

    encoder: Encoder
    label: str = ""
    weight: float = 1.0


class Stopwatch:
    """Training time. It leaves out imports and compiling, and includes shared or resumed work."""

    def __init__(self) -> None:
        self._zero = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._zero

    def add(self, seconds: float) -> None:
        self._zero -= seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = self.seconds
        yield
        self.add(before - self.seconds)


@dataclass(frozen=True)
class Workspace:
    """What a model is given to work with, besides the corpus."""

    progress: Progress = lambda share: None
    # For a model that can resume. The caller deletes the file.
    checkpoint: Path | None = None
    # What `Model.leaders` gave for this model.
    leader: "Model | None" = None
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    # By the setting that names them.
    inputs: Mapping[str, list[Given]] = field(default_factory=dict)
    # The files that the corpus was read from.
    sources: Sequence[Path] = ()
    # For a model that `holds_out_texts`.
    held_out: Sequence[str] = ()

    def part(self, start: float, end: float) -> Self:
        """For a stage of the work that takes its progress from `start` to `end`."""
        return replace(self, progress=part_of(self.progress, start, end))


class Model(BaseModel):
    """A way to make an encoder. Its fields are its settings, and each needs a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    # Raise it when a change, of a default too, gives another encoder from the same input.
    version: ClassVar[int] = 1
    # A floor learns nothing. It is never a study's best run.
    is_floor: ClassVar[bool] = False
    # Whether it must keep the texts of the study's sets out of its training.
    holds_out_texts: ClassVar[bool] = False

    # The name of its entry point.
    model: str = ""

    @abstractmethod
    def build(self, corpus: EncodedCorpus, workspace: Workspace) -> Encoder: ...

    def cost(self, corpus: CorpusSize) -> Cost:
        """On one thread."""
        return Cost(seconds=corpus.tokens * 1e-6)

    def configure(self, encoder: Encoder) -> Encoder:
        """Apply the settings that are marked AFTER_TRAINING."""
        return encoder

    def fitted_to(self, inputs: Mapping[str, list[Shape]]) -> Self:
        """Refuse inputs that cannot serve, or fill in what follows from them, before any trains."""
        return self

    @classmethod
    def input_settings(cls) -> dict[str, str]:
        """The settings that name inputs, each with INPUT or INPUTS."""
        marks = {name: setting.metadata for name, setting in cls.model_fields.items()}
        return {name: mark for name in marks for mark in (INPUT, INPUTS) if mark in marks[name]}

    @classmethod
    def leaders(cls, models: Sequence[Self]) -> Sequence[Self]:
        """For each of a study's models on one corpus, the one whose work it can be cut from."""
        return models

    @classmethod
    def defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Each setting's default, which may depend on the other settings that are `given`."""
        values: dict[str, Any] = {}
        for name, setting in cls.model_fields.items():
            chosen = values | given
            values[name] = setting.get_default(call_default_factory=True, validated_data=chosen)
        return values

    def settings(self) -> dict[str, Any]:
        values = self.model_dump()
        return {name: values[name] for name in (*LEADING_SETTINGS, *values) if name in values}

    def changed_in_stages(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The settings that differ from their defaults: of training, and of what comes after."""
        values, fields = self.model_dump(), type(self).model_fields
        usual = self.defaults(values)
        changed = {name: value for name, value in values.items() if value != usual[name]}
        later = {n: value for n, value in changed.items() if AFTER_TRAINING in fields[n].metadata}
        return {name: value for name, value in changed.items() if name not in later}, later


MODELS: Registry[type[Model]] = Registry("model")


def model_of(settings: Mapping[str, Any]) -> Model:
    """The model that these settings name. Those that it lacks are left out."""
    kind = MODELS.named(settings["model"])
    return kind(**{name: settings[name] for name in kind.model_fields if name in settings})


def at_default(settings: dict[str, Any]) -> set[str]:
    """The settings that a cell has at its model's defaults."""
    if not (kind := MODELS.get(settings.get("model", ""))):
        return set()
    return {name for name, value in kind.defaults(settings).items() if settings.get(name) == value}


def trained_at_default(settings: dict[str, Any]) -> set[str]:
    """Those of them that act on training."""
    return {
        name
        for name in at_default(settings)
        if AFTER_TRAINING not in MODELS[settings["model"]].model_fields[name].metadata
    }


def is_floor(settings: Mapping[str, Any]) -> bool:
    return bool((kind := MODELS.get(settings.get("model", ""))) and kind.is_floor)


def matrix_bytes(rows: int, size: int) -> int:
    """With each row padded to whole cache lines."""
    return rows * -(-size // 16) * 64
