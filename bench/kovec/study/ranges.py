"""A study's [search]: its budget, its ranges of settings, and its held-out sets."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from kovec.evaluations.loading import SetEntry
from kovec.store.records import Setting

_OneOrMore = BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
_Bound = Annotated[int | float, Field(allow_inf_nan=False)]


class Span(BaseModel):
    """The numbers from `low` to `high`."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    low: _Bound
    high: _Bound
    # Whether each doubling is as likely as any other.
    log: bool = False

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"low, {self.low}, should be under high, {self.high}")
        if self.log and self.low <= 0:
            raise ValueError("with log = true, low should be above 0")
        return self


class Budget(BaseModel):
    model_config = ConfigDict(extra="forbid")

    minutes: Annotated[float, Field(gt=0, le=1e6, strict=True)] | None = None
    trials: Annotated[int, Field(ge=1, le=3000, strict=True)] | None = None


class SearchBlock(Budget):
    # Left out, they are the held-out halves of the study's sets.
    held_out: Annotated[list[SetEntry], _OneOrMore] | None = None
    # The parts of the corpus that a trial must do well on before it gets the whole.
    shares: Annotated[list[Annotated[float, Field(gt=0, lt=1, strict=True)]], _OneOrMore] | None = (
        None
    )
    # By a setting's name, or its place among the inputs, as in members.2.weight.
    ranges: dict[str, Span | list[Setting]]

    @field_validator("ranges", mode="plain")
    @classmethod
    def _read_ranges(cls, given: Any) -> dict[str, Span | list[Setting]]:
        if not isinstance(given, dict) or not (ranges := dict(_ranges(given))):
            raise ValueError("give some settings, as in window = {low = 2, high = 15}")
        return ranges


def _ranges(table: dict[Any, Any], place: str = "") -> Iterator[tuple[str, Span | list[Setting]]]:
    for key, given in table.items():
        name = f"{place}{key}"
        if isinstance(given, dict) and given and not given.keys() & {*Span.model_fields, "min"}:
            yield from _ranges(given, f"{name}.")
        elif isinstance(given, dict) and given.keys() - {"log"} == {"low", "high"}:
            try:
                yield name, Span(**given)
            except ValidationError as error:
                problem = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise ValueError(f"{name}: {problem.replace('Input should', 'should')}") from None
        elif (
            isinstance(given, list | tuple | range)
            and 0 < len(given) <= 1000
            and all(isinstance(one, Setting) for one in given)
        ):
            yield name, list(dict.fromkeys(given))
        else:
            raise ValueError(
                f"{name}: give a list of values to choose from, or numbers as "
                "{low = 2, high = 15}, to which log = true may be added"
            )
