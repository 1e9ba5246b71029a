"""The encoders that a study gives to a model as its inputs: other models, or outside vectors."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from kovec.analysis.variants import show_level
from kovec.errors import KovecError, did_you_mean
from kovec.models.base import FOLLOWED, INPUTS, MODELS, Threads, model_of
from kovec.study.schema import (
    CorpusBlock,
    GridBlock,
    Study,
    VectorsBlock,
    accepted,
    explain,
    listed,
)

# A model's settings, with `vocab_size` for `min_count` where the block gives that, and with a
# tuple of `Named` for each setting that names inputs.
Point = dict[str, Any]

_MOST_INPUTS, _DEEPEST = 32, 8


class Named(NamedTuple):
    """One input, as the study names it."""

    label: str
    source: "Point | VectorsBlock"
    weight: float = 1.0
    # The settings that it took from the block.
    followed: tuple[str, ...] = ()
    # Where it is trained on other text than the model that it is given to.
    sources: tuple[str, ...] = ()


@dataclass
class PointMaker:
    study: Study

    def point(self, values: dict[str, Any], passed_on: dict[str, Any], depth: int = 0) -> Point:
        """One model's settings. Its inputs take those in `passed_on` that suit them."""
        kind = MODELS[values["model"]]
        marks = kind.input_settings()
        try:
            point = model_of({n: v for n, v in values.items() if n not in marks}).settings()
        except ValidationError as error:
            raise KovecError(explain(error.errors()[0])) from error
        for name, mark in marks.items():
            given = values.get(name, point[name])
            entries = [] if given == "" else listed(given) if mark == INPUTS else [given]
            if len(entries) > _MOST_INPUTS or depth > _DEEPEST:
                raise KovecError(
                    f"{name}: the limit is {_MOST_INPUTS} inputs, nested {_DEEPEST} deep"
                )
            named = []
            for number, entry in enumerate(entries, 1):
                try:
                    named.append(self._named(entry, passed_on, depth, weighed=mark == INPUTS))
                except KovecError as error:
                    place = f"{name}[{number}]" if mark == INPUTS else name
                    raise KovecError(f"{place}: {error}") from error
            point[name] = tuple(named)
        return point

    def _named(self, entry: Any, passed_on: dict[str, Any], depth: int, weighed: bool) -> Named:
        if isinstance(entry, list | tuple | int | float):
            raise KovecError(f"give a model's name, a path or a table, not {entry!r:.60}")
        table = dict(entry) if isinstance(entry, dict) else {"model": entry}
        weight = table.pop("weight", 1) if weighed else 1
        if type(weight) not in (int, float) or not 0 < weight < math.inf:
            raise KovecError(f"weight: should be a number above 0, not {weight!r}")
        if isinstance(name := table.get("model"), str) and name.strip() in MODELS:
            named = self._trained(table | {"model": name.strip()}, passed_on, depth)
        else:
            named = self._outside(table)
        label = named.label if weight == 1 else f"{weight:g}*{named.label}"
        return named._replace(label=label, weight=float(weight))

    def _trained(self, table: dict[str, Any], passed_on: dict[str, Any], depth: int) -> Named:
        name = table["model"]
        kind = MODELS[name]
        if "vocab_size" in table:
            raise KovecError("vocab_size: give an input its min_count instead")
        threads = table.pop("threads", None)
        sources: list[str] = []
        if "sources" in table:
            sources, *others = checked(CorpusBlock, {"sources": table.pop("sources")}).sources
            if others:
                raise KovecError("sources: an input takes one list of them")
        axes = checked(GridBlock, table).axes()
        for key in (key for key in axes if len(axes[key]) > 1):
            raise KovecError(f"{key}: an input takes one value, and not a list")
        own = {
            key: accepted(name, key, v)[0] if key in kind.model_fields else v[0]
            for key, v in axes.items()
        }
        if threads is not None:
            if "threads" not in kind.model_fields and not kind.input_settings():
                raise KovecError(f"threads does not apply to {name}")
            try:
                own["threads"] = TypeAdapter(Threads).validate_python(threads, strict=True)
            except ValidationError as error:
                raise KovecError(f"threads: {explain(error.errors()[0])}") from error
        taken = {
            key: value
            for key, value in passed_on.items()
            if key not in own and key in kind.model_fields and accepted(name, key, [value])
        }
        further = passed_on | {key: own[key] for key in FOLLOWED if key in own}
        point = self.point(taken | own, further, depth + 1)
        inner = [one for _, one in inputs_of(point)]
        followed = {*taken, *(key for one in inner for key in one.followed if key not in own)}
        usual = kind.defaults(point)
        shown = [
            f"{key}=[{label_of(point[key])}]"
            if key in kind.input_settings()
            else f"{key}={show_level(own[key])}"
            for key in dict.fromkeys([*point, *own])
            # A setting that would otherwise follow the block is shown even at its default.
            if key in own and key != "model" and (key in FOLLOWED or own[key] != usual.get(key))
        ]
        shown += [f"sources={'+'.join(Path(one).name for one in sources)}"] * bool(sources)
        label = f"{name}({' '.join(shown)})" if shown else name
        return Named(label, point, followed=tuple(sorted(followed)), sources=tuple(sources))

    def _outside(self, table: dict[str, Any]) -> Named:
        name = table.get("model")
        blocks = {block.label: block for block in self.study.vectors}
        if isinstance(name, str) and list(table) == ["model"] and name in blocks:
            block = blocks[name]
        elif not table.keys() & {"model", "path"}:
            raise KovecError("give its `model`, or the `path` of its vectors")
        elif (
            isinstance(name, str)
            and not set(name) & set("./\\:")
            and (hint := did_you_mean(name, [*MODELS, *blocks], cutoff=0.8))
        ):
            raise KovecError(f"there is no model named {name}{hint}")
        else:
            block = checked(VectorsBlock, table)
        for key, values in block.axes().items():
            if key != "model" and isinstance(values, list) and len(values) > 1:
                raise KovecError(f"{key}: {block.label} has several, and an input takes one")
        return Named(block.label, block)


def inputs_of(point: Point) -> list[tuple[str, Named]]:
    """Each with the setting that names it."""
    return [(name, one) for name in MODELS[point["model"]].input_settings() for one in point[name]]


def sources_of_inputs(point: Point) -> list[str]:
    trained = [one for _, one in inputs_of(point) if isinstance(one.source, dict)]
    return [entry for one in trained for entry in [*one.sources, *sources_of_inputs(one.source)]]  # type: ignore[arg-type]


def label_of(inputs: tuple[Named, ...]) -> str:
    return " + ".join(one.label for one in inputs)


def checked(kind: type[BaseModel], table: dict[str, Any]) -> Any:
    """A table that stands inside another value, with its first mistake in a line."""
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else ""
        unknown = f"unknown key{did_you_mean(key, [*kind.model_fields, 'weight'])}"
        problem = unknown if first["type"] == "extra_forbidden" else explain(first)
        raise KovecError(f"{key}: {problem}" if key else problem) from error
