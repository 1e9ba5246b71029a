"""How a pretrained model is used, and how that is written after its name."""

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from kovec.encoders.base import PRETRAINED_PREFIX
from kovec.errors import KovecError, did_you_mean

StatePooling = Literal["mean", "cls", "last", "max"]
Precision = Literal["float32", "bfloat16"]


class PretrainedSettings(BaseModel):
    """What is left out is as the model's makers have it, or else the mean of the last layer."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    layer: int | None = None
    pooling: StatePooling | None = None
    query_prompt: str | None = None
    passage_prompt: str | None = None
    # Of all other texts, and of words.
    prompt: str | None = None
    precision: Precision = "float32"

    def changed(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def but(self, **given: Any) -> Self:
        for name in given.keys() - (known := type(self).model_fields).keys():
            hint = did_you_mean(name, known) or f": it has {', '.join(known)}"
            raise KovecError(f"{name} is not a setting of a pretrained model{hint}")
        try:
            return type(self)(**self.changed() | given)
        except ValidationError as error:
            fault = error.errors()[0]
            should = fault["msg"].replace("Input should", "for a pretrained model it should")
            raise KovecError(f"{fault['loc'][0]}: {should}, not {fault['input']!r}") from error


def split_settings(source: str) -> tuple[str, PretrainedSettings]:
    """hf:NAME,layer=8,pooling=cls as NAME and those settings. A prompt may hold commas."""
    name, *parts = re.split(r",\s*([a-z_]+)=", source.removeprefix(PRETRAINED_PREFIX))
    return name.strip(), PretrainedSettings().but(**dict(zip(parts[::2], parts[1::2], strict=True)))
