"""What a study may say. The keys of [corpus] and [[grid]] come from the corpus and the models."""

import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar, get_args, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from kovec.analysis.expectations import Expectations
from kovec.corpus.settings import TOKENIZERS, CorpusSettings, TokenForm, choices
from kovec.encoders.files.reading import VectorFormat
from kovec.encoders.lookup import Lookup
from kovec.encoders.pooling import Pooling
from kovec.encoders.pretrained.settings import Precision, StatePooling
from kovec.errors import did_you_mean
from kovec.evaluations.loading import OWN_SETS, SetEntry, Text
from kovec.models.base import FOLLOWED, INPUTS, MODELS, Seed, Threads
from kovec.models.word_model import ReduceTo, RemoveTop
from kovec.study.ranges import SearchBlock

T = TypeVar("T")

_CORPUS_KINDS = get_type_hints(CorpusSettings)
# The settings of a corpus that are paths, and so are relative to the study's file.
CORPUS_PATHS = {name for name, kind in _CORPUS_KINDS.items() if Path in get_args(kind)}


def listed(value: Any) -> Any:
    """A study in Python may have a tuple, a range or an array where a file has a list."""
    several = isinstance(value := _plain(value), list | tuple | range)
    return list(map(_plain, value)) if several else [value]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _lists_of_sources(value: Any) -> Any:
    entries = listed(value)
    return entries if any(isinstance(entry, list | tuple) for entry in entries) else [entries]


def _without_repeats(values: list[T]) -> list[T]:
    return [value for at, value in enumerate(values) if value not in values[:at]]


# One value, or a list of them.
Axis = Annotated[
    list[T],
    Field(min_length=1, max_length=1000),
    BeforeValidator(listed),
    AfterValidator(_without_repeats),
]
PathText = Annotated[Text, BeforeValidator(lambda v: os.fspath(v) if isinstance(v, Path) else v)]
# Its last space matters.
Prompt = Annotated[str, StringConstraints(strip_whitespace=False)]


def explain(error: ErrorDetails) -> str:
    known = re.findall("'([^']+)'", str(error.get("ctx", {}).get("expected", "")))
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if error["type"] == "value_error":
        return message
    return f"{message}, not {error['input']!r:.80}{did_you_mean(str(error['input']), known)}"


@cache
def _validator(model: str, setting: str) -> TypeAdapter[Any]:
    field = MODELS[model].model_fields[setting]
    kind: Any = field.rebuild_annotation()
    return TypeAdapter(kind, config=ConfigDict(strict=True))


def accepted(model: str, setting: str, values: list[Any]) -> list[Any]:
    """The values as the model holds them, without the choices that only other models have."""
    if setting in MODELS[model].input_settings():  # study/inputs.py checks these.
        return values
    kept = []
    for value in values:
        try:
            kept.append(_validator(model, setting).validate_python(value))
        except ValidationError as error:
            if error.errors()[0]["type"] != "literal_error":
                raise ValueError(explain(error.errors()[0])) from error
    return kept


def owners(setting: str) -> list[str]:
    return [name for name, model in MODELS.items() if setting in model.model_fields]


def _reached(setting: str, models: list[str]) -> list[str]:
    """A model passes some settings on to its inputs, which may be of any model."""
    passed_on = setting in FOLLOWED and any(MODELS[name].input_settings() for name in models)
    return list(MODELS) if passed_on else models


def _check_values(setting: str, values: list[Any], models: list[str]) -> None:
    """Each value must suit one of the models that have the setting."""
    having = [model for model in models if model in owners(setting)]
    for value in values:
        if having and not [model for model in having if accepted(model, setting, [value])]:
            if others := [one for one in owners(setting) if accepted(one, setting, [value])]:
                raise ValueError(f'"{value}" applies only to {", ".join(others)}')
            try:
                _validator(having[0], setting).validate_python(value)
            except ValidationError as error:
                raise ValueError(explain(error.errors()[0])) from error


class _Block(BaseModel):
    """A key that is left out takes the default of CorpusSettings or of the model."""

    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)

    def axes(self) -> dict[str, list[Any]]:
        return {name: values for name, values in self if values is not None}


class CorpusAxes(_Block):
    sources: Annotated[
        Axis[Annotated[list[PathText], Field(min_length=1), BeforeValidator(listed)]],
        BeforeValidator(_lists_of_sources),
    ]


class GridAxes(_Block):
    model: Axis[Literal[tuple(MODELS)]] = ["skipgram"]  # type: ignore[valid-type]
    vocab_size: Axis[Annotated[int, Field(ge=2)] | Literal["all"]] | None = None

    @field_validator("*")
    @classmethod
    def _values_suit_the_models(cls, values: Any, info: ValidationInfo) -> Any:
        if values and info.field_name not in GridAxes.model_fields:
            name = str(info.field_name)
            _check_values(name, values, _reached(name, info.data.get("model", [])))
        return values

    @field_validator("*", mode="before")
    @classmethod
    def _a_list_of_inputs_is_one_value(cls, given: Any, info: ValidationInfo) -> Any:
        kinds = (model.input_settings().get(str(info.field_name)) for model in MODELS.values())
        return _lists_of_sources(given) if INPUTS in kinds and given is not None else given

    @model_validator(mode="after")
    def _every_setting_has_a_model(self) -> Self:
        axes = self.axes()
        if "min_count" in axes and self.vocab_size:
            raise ValueError("give min_count or vocab_size, not both")
        for name in axes:
            having = owners("min_count" if name == "vocab_size" else name)
            if not set(having) & set(_reached(name, self.model)):
                raise ValueError(
                    f"{name} does not apply to {' or '.join(self.model)}, only to "
                    + ", ".join(having)
                )
        return self


def _with_axes(name: str, base: type[_Block], kinds: dict[str, Any]) -> Any:
    axis: Any = Axis
    added: Any = {key: (axis[kind] | None, None) for key, kind in kinds.items()}
    return create_model(name, __base__=base, **added)


if TYPE_CHECKING:
    CorpusBlock = CorpusAxes
    GridBlock = GridAxes
else:
    CorpusBlock = _with_axes(
        "CorpusBlock",
        CorpusAxes,
        {name: Text if kind is str else kind for name, kind in _CORPUS_KINDS.items()}
        | dict.fromkeys(CORPUS_PATHS, PathText)
        | {name: Literal[known] for name, known in choices().items()},
    )
    GridBlock = _with_axes(
        "GridBlock",
        GridAxes,
        {
            name: Any
            for model in MODELS.values()
            for name in model.model_fields
            if name not in ("model", "threads")
        },
    )


class VectorsBlock(_Block):
    """A file, a folder or "hf:NAME", or in Python any `model` that `kovec.score` takes."""

    path: PathText | None = None
    model: Any = None
    name: Text | None = None
    format: VectorFormat | None = None
    encoding: Text = "utf-8"
    tokenizer: Literal[tuple(TOKENIZERS)] | None = None  # type: ignore[valid-type]
    tokens: TokenForm | None = None
    vocab_size: Annotated[int, Field(ge=2)] | None = None
    lookup: Axis[Lookup] | None = None
    pooling: Axis[Literal[Pooling, StatePooling]] | None = None
    centre: Axis[bool] | None = None
    remove_top: Axis[RemoveTop] | None = None
    reduce_to: Axis[ReduceTo] | None = None
    layer: Axis[int] | None = None
    query_prompt: Prompt | None = None
    passage_prompt: Prompt | None = None
    prompt: Prompt | None = None
    precision: Precision | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_table(cls, given: Any) -> Any:
        table = dict(given) if isinstance(given, dict) else {"model": given}
        if isinstance(table.get("model"), str | Path) and "path" not in table:
            table["path"] = table.pop("model")
        if ("path" in table) == ("model" in table):
            raise ValueError("give the vectors' `path`, or in Python a `model`, and not both")
        return table

    @property
    def label(self) -> str:
        own = getattr(self.model, "__name__", type(self.model).__name__).strip("<>")
        return self.name or (Path(self.path).name if self.path else own)


class Study(Expectations):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(min_length=1, max_length=100)]
    # The built-in study that this one adds to.
    extends: Text | None = None
    notes: Annotated[list[str], BeforeValidator(listed)] = []
    source_notes: Annotated[list[str], BeforeValidator(listed)] = []
    seeds: Axis[Annotated[Seed, Field(strict=True)]] = [1]
    evalsets: Axis[SetEntry] = [SetEntry(path=name) for name in OWN_SETS]
    # Of the test sets that are files.
    encoding: Text = "utf-8"
    # Of the blocks that name none.
    engine: Axis[Text] | None = None
    threads: Annotated[Threads, Field(strict=True)] = 1
    keep_vectors: Annotated[bool, Field(strict=True)] = True
    halve_vocab_sizes: Annotated[bool, Field(strict=True)] = False
    corpus: CorpusBlock | None
    grid: Annotated[list[GridBlock], Field(min_length=1), BeforeValidator(listed)]
    search: SearchBlock | None = None
    vectors: Annotated[list[VectorsBlock], BeforeValidator(listed)] = []
    # How many of the claims, and of the references, come from the study that this one extends.
    _inherited: tuple[int, int] = (0, 0)

    @field_validator("engine")
    @classmethod
    def _engine_exists(cls, engines: list[str] | None) -> list[str] | None:
        _check_values("engine", engines or [], list(MODELS))
        return engines

    @field_validator("vectors")
    @classmethod
    def _names_differ(cls, blocks: list[VectorsBlock]) -> list[VectorsBlock]:
        names = [*MODELS, *(block.label for block in blocks)]
        for name in filter(lambda name: names.count(name) > 1, names):
            raise ValueError(f"{name} would name two models: give the vectors another `name`")
        return blocks

    @model_validator(mode="before")
    @classmethod
    def _vectors_alone_need_no_training(cls, given: Any) -> Any:
        alone = isinstance(given, dict) and not given.keys() & {"corpus", "grid", "search"}
        return given | {"corpus": None, "grid": None} if alone and given.get("vectors") else given

    @field_validator("grid", mode="wrap")
    @classmethod
    def _grid_has_a_corpus(cls, given: Any, checked: Any, info: ValidationInfo) -> Any:
        if info.data.get("corpus", True) is not None:
            return checked(given)
        if given:
            raise ValueError("it needs a corpus to train on")
        return []

    def inherit(self, claims: int, references: int) -> None:
        self._inherited = claims, references

    def own_expectations(self) -> Expectations:
        """What its own file says, so that a mistake is numbered as it stands there."""
        claims, references = self._inherited
        return Expectations(claims=self.claims[claims:], references=self.references[references:])

    def analysis(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Expectations.model_fields))
