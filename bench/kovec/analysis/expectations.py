"""The `claims`, `references`, `margins` and `report` of a study file."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from kovec.analysis.selectors import has_levels, row_selector
from kovec.analysis.variants import Settings, full_settings, show_level
from kovec.errors import KovecError, did_you_mean
from kovec.evaluations.base import EVALUATIONS, Evaluation
from kovec.evaluations.metrics import Metric
from kovec.store.records import CellRecord, Setting

TIME = "train_seconds"
# What the summary table can show beside the scores.
FACTS = ("dimensions", TIME, "texts_per_second", "model_bytes")
# Names for the levels of a numeric setting, for studies that learn their values from the corpus.
POSITIONS = ("lowest", "second-lowest", "middle", "second-highest", "highest")

Expectation = Literal[
    "higher",
    "lower",
    "slightly-higher",
    "slightly-lower",
    "much-higher",
    "much-lower",
    "flat",
    "peak",
    "at-least",
    "about",
    "per-doubling",
]
WITH_FACTOR = ("at-least", "about", "per-doubling")

_OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Levels = Annotated[list[Setting], _OneOrMore]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_Pair = Annotated[list[str], Field(min_length=2, max_length=2)]
# One set, or several to be pooled.
Sets = str | list[str] | None
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Margins(Strict):
    """The largest differences that count as none."""

    correlation: Positive = Field(default=0.03, lt=1)
    accuracy: Positive = Field(default=0.02, lt=1)
    # Of a task's accuracy and macro F1.
    task: Positive = Field(default=0.01, lt=1)
    # Of the metrics that rank candidates, such as the mean reciprocal rank.
    retrieval: Positive = Field(default=0.01, lt=1)
    # Relative: 0.1 is a factor of 1.1 either way.
    time: Positive = 0.1

    def of(self, metric: Metric) -> float:
        _require("a metric's margin", metric.margin, Margins.model_fields)
        return getattr(self, metric.margin)


class Elsewhere(Strict):
    """Another set, or other cells, on which a claim's effect is measured again."""

    evalset: Sets = None
    where: dict[str, Levels] = {}


class Claim(Strict):
    """That `metric` at the `levels` of a `setting` is as expected, `against` other levels."""

    text: str
    text_ko: str = ""
    metric: str
    evalset: Sets = None
    setting: str
    levels: Levels = []
    # Left out, it is every other level.
    against: Levels = []
    expect: Expectation
    factor: Positive | None = None
    margin: Positive | None = None
    where: dict[str, Levels] = {}
    # With it, the claim is about the effect here less the effect there.
    minus: Elsewhere | None = None

    @property
    def evalsets(self) -> list[str]:
        return [self.evalset] if isinstance(self.evalset, str) else self.evalset or []

    @property
    def sets_label(self) -> str:
        return " + ".join(self.evalsets)

    def subtracted(self) -> Self | None:
        if not self.minus:
            return None
        there = {
            "evalset": self.minus.evalset or self.evalset,
            "where": self.where | self.minus.where,
        }
        return self.model_copy(update=there | {"minus": None})

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        timed = self.metric == TIME
        if self.expect in WITH_FACTOR and not timed:
            raise ValueError(f'expect = "{self.expect}" needs metric = "{TIME}"')
        if (self.expect in WITH_FACTOR) != (self.factor is not None):
            raise ValueError(f"`factor` goes with, and only with, {', '.join(WITH_FACTOR)}")
        if timed == bool(self.evalsets):
            raise ValueError(f"`evalset` goes with every metric but {TIME}")
        if self.expect == "per-doubling" and self.against:
            raise ValueError("`against` has no meaning with per-doubling")
        if self.expect != "per-doubling" and not self.levels:
            raise ValueError("`levels` is missing")
        if any(level in self.against for level in self.levels):
            raise ValueError("`levels` and `against` share a level")
        for sets in (part.evalsets for part in (self, self.subtracted() or self)):
            if len(set(sets)) < len(sets):
                raise ValueError("`evalset` names a set twice")
        if there := self.subtracted():
            if timed or self.expect == "peak":
                raise ValueError(f"`minus` goes with neither {TIME} nor peak")
            if ({*there.evalsets}, there.where) == ({*self.evalsets}, self.where):
                raise ValueError("`minus` needs another `evalset` or another `where`")
        return self


class Reference(Strict):
    """A figure from elsewhere, drawn as a line beside a set's scores."""

    label: str
    label_ko: str = ""
    evalset: str
    metric: str
    value: float = Field(ge=-1, le=1)
    # With it, the figure is also a point among the scores by corpus size.
    corpus_tokens: Positive | None = None


def _pairs(given: object) -> object:
    one = isinstance(given, list) and given and isinstance(given[0], str)
    return [given] if one else given


class Column(Strict):
    """Of the summary table: a set, on the metric that ranks it unless another is named."""

    evalset: str
    metric: str = ""

    @model_validator(mode="before")
    @classmethod
    def _as_table(cls, given: object) -> object:
        return {"evalset": given} if isinstance(given, str) else given


class Presentation(Strict):
    """A study's [report]."""

    # Each set is ranked by the first of these that it has, or else by its own first metric.
    rank_by: Annotated[list[str], _OneOrMore] = []
    # What to call a set, a model, or the rows that have some settings, as "model=cbow,window=5".
    names: dict[str, Name] = {}
    # Of the summary table, in order. A column may also be one of FACTS.
    rows: Annotated[list[str], _OneOrMore] = []
    columns: Annotated[list[Column], _OneOrMore] = []
    spread: Literal["auto", "interval", "seeds"] = "auto"
    # Pairs of settings: across, and down.
    heat_maps: Annotated[list[_Pair], BeforeValidator(_pairs)] = []

    def metric_for(self, evaluation: Evaluation) -> str:
        wanted = [name for name in self.rank_by if name in evaluation.metrics]
        return next((name for name in wanted if evaluation.scope(name).any()), evaluation.headline)

    @classmethod
    def merged(cls, stated: Sequence[Self]) -> Self:
        """The first study decides, but its choice of rows or columns hides none of another's."""
        fields: dict[str, object] = {
            "names": {key: name for one in stated[::-1] for key, name in one.names.items()},
            "spread": next((one.spread for one in stated if one.spread != "auto"), "auto"),
        }
        for key in ("rank_by", "heat_maps", "rows", "columns"):
            lists = [getattr(one, key) for one in stated]
            if all(lists) or key in ("rank_by", "heat_maps"):
                fields[key] = [entry for entries in lists for entry in entries]
        return cls.model_validate(fields)


class Expectations(Strict):
    claims: list[Claim] = []
    references: list[Reference] = []
    margins: Margins = Margins()
    report: Presentation = Presentation()


def check_expectations(
    expected: Expectations, cells: list[CellRecord], set_names: list[str]
) -> None:
    """Refuse a claim or reference that names an unknown setting, set or metric."""
    settings = {name for cell in cells for name in cell.settings} - {"seed"}
    metrics = {name for kind in EVALUATIONS.values() for name in kind.metrics}
    for number, claim in enumerate(expected.claims, 1):
        key = f"claims[{number}]"
        _require(f"{key}.metric", claim.metric, [*metrics, TIME])
        for name in claim.evalsets:
            _require(f"{key}.evalset", name, set_names)
        _require(f"{key}.setting", claim.setting, settings)
        for name in claim.where:
            _require(f"{key}.where", name, settings)
        if there := claim.subtracted():
            for name in there.evalsets:
                _require(f"{key}.minus.evalset", name, set_names)
            for name in there.where:
                _require(f"{key}.minus.where", name, settings)
    for number, reference in enumerate(expected.references, 1):
        _require(f"references[{number}].metric", reference.metric, metrics)
        _require(f"references[{number}].evalset", reference.evalset, set_names)


def check_report(report: Presentation, cells: list[CellRecord], sets: list[Evaluation]) -> None:
    """Refuse a [report] that names what the study lacks. `cells` include the baselines."""
    metrics = {evaluation.name: evaluation.metric_names for evaluation in sets}
    settings = full_settings(cells)
    for name in report.rank_by:
        _require("report.rank_by", name, {name for known in metrics.values() for name in known})
    for column in report.columns:
        _require("report.columns", column.evalset, [*metrics, *FACTS * (not column.metric)])
        if column.metric:
            _require(f"report.columns: {column.evalset}", column.metric, metrics[column.evalset])
    for text in report.rows:
        _check_row("report.rows", text, settings, [])
    for text in report.names.keys() - metrics.keys():
        _check_row("report.names", text, settings, [*metrics])
    titles = [report.names.get(name, name) for name in metrics]
    for title in filter(lambda title: titles.count(title) > 1, titles):
        raise KovecError(f"report.names: {title!r} would name two test sets")
    for across, down in report.heat_maps:
        check_heat_map("report.heat_maps", across, down, settings)


def check_heat_map(key: str, across: str, down: str, settings: list[Settings]) -> None:
    for name in (across, down):
        _require(key, name, {name for one in settings for name in one} - {"seed"})
    if across == down or not any({across, down} <= one.keys() for one in settings):
        raise KovecError(f"{key}: give two different settings that one model has")


def _check_row(key: str, text: str, settings: list[Settings], sets: list[str]) -> None:
    if "=" not in text:
        _require(key, text, [*{str(one["model"]) for one in settings}, *sets])
    wanted = row_selector(text)
    for name in wanted:
        _require(key, name, {name for one in settings for name in one} - {"seed"})
    if not any(has_levels(one, wanted) for one in settings):
        levels = {n: dict.fromkeys(show_level(s[n]) for s in settings if n in s) for n in wanted}
        choices = "; ".join(f"{name} can be {', '.join(levels[name])}" for name in wanted)
        raise KovecError(f"{key}: no row has the settings {text}; {choices}")


def _require(key: str, name: str, known: Iterable[str]) -> None:
    known = sorted(known)
    if name in known:
        return
    if name == "vocab_size":
        hint = f"; use min_count, with levels such as {', '.join(POSITIONS)}"
    else:
        hint = did_you_mean(name, known) or f"; choose from {', '.join(known)}"
    raise KovecError(f"{key}: {name!r} is unknown{hint}")
