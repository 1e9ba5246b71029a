"""What a study file may say."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from bench.analysis.spec import Analysis
from bench.corpus.settings import SourceFormat, TokenForm, TokenizerName, Unit
from bench.models.protocol import FINAL_LEARNING_RATE, Engine, Model

T = TypeVar("T")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _lists_of_sources(value: Any) -> Any:
    entries = _listed(value)
    return entries if any(isinstance(entry, list) for entry in entries) else [entries]


def _without_repeats(values: list[T]) -> list[T]:
    return [value for at, value in enumerate(values) if value not in values[:at]]


# One value, or a list of them.
Axis = Annotated[
    list[T],
    Field(min_length=1, max_length=1000),
    BeforeValidator(_listed),
    AfterValidator(_without_repeats),
]
Text = Annotated[str, Field(min_length=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class _Block(BaseModel):
    """A key that is left out takes its default from CorpusSettings or TrainingSettings."""

    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)

    def axes(self) -> dict[str, list[Any]]:
        return {name: values for name, values in self if values is not None}


class CorpusBlock(_Block):
    sources: Annotated[
        Axis[Annotated[list[Text], Field(min_length=1)]], BeforeValidator(_lists_of_sources)
    ]
    tokenizer: Axis[TokenizerName] | None = None
    tokens: Axis[TokenForm] | None = None
    unit: Axis[Unit] | None = None
    hangul_only: Axis[bool] | None = None
    dictionary: Axis[Text] | None = None
    drop_duplicates: Axis[bool] | None = None
    keep_struck: Axis[bool] | None = None
    format: Axis[SourceFormat] | None = None
    text_field: Axis[Text] | None = None
    encoding: Axis[Text] | None = None


class GridBlock(_Block):
    model: Axis[Model] | None = None
    engine: Axis[Engine] | None = None
    vector_size: Axis[Annotated[int, Field(ge=1, le=10_000)]] | None = None
    window: Axis[Annotated[int, Field(ge=1, le=1000)]] | None = None
    min_count: Axis[Annotated[int, Field(ge=1)]] | None = None
    vocab_size: Axis[Annotated[int, Field(ge=2)] | Literal["all"]] | None = None
    epochs: Axis[Annotated[int, Field(ge=1, le=10_000)]] | None = None
    negative: Axis[Annotated[int, Field(ge=1, le=100)]] | None = None
    sample: Axis[Annotated[float, Field(ge=0, lt=1)]] | None = None
    learning_rate: Axis[Annotated[float, Field(ge=FINAL_LEARNING_RATE, le=1)]] | None = None
    seed: Axis[Seed] | None = None


class SetFile(_Block):
    path: Text
    encoding: Text | None = None


def _as_set_file(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


class Study(Analysis):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(min_length=1, max_length=100)]
    notes: Annotated[list[str], BeforeValidator(_listed)] = []
    source_notes: Annotated[list[str], BeforeValidator(_listed)] = []
    seeds: Axis[Annotated[Seed, Field(strict=True)]] = [1]
    evalsets: Axis[Annotated[SetFile, BeforeValidator(_as_set_file)]] = [
        SetFile(path="wordsim-ko"),
        SetFile(path="analogy-ko"),
    ]
    # Of the test sets that are files.
    encoding: Text = "utf-8"
    threads: Annotated[int, Field(ge=1, le=1024, strict=True)] = 1
    keep_vectors: Annotated[bool, Field(strict=True)] = True
    halve_vocab_sizes: Annotated[bool, Field(strict=True)] = False
    corpus: CorpusBlock
    grid: Annotated[list[GridBlock], Field(min_length=1), BeforeValidator(_listed)]

    def analysis(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Analysis.model_fields))
