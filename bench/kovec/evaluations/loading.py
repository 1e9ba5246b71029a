"""From an entry of `evalsets` to its evaluation."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from kovec.corpus.formats.tables import Row
from kovec.errors import KovecError, did_you_mean
from kovec.evaluations.base import EVALUATIONS, Evaluation
from kovec.evaluations.likeness import WordEvaluation
from kovec.evaluations.source import SetSource, existing_file, listed_sets

OWN_SETS = ("wordsim-ko", "analogy-ko")
_ALSO_FOR_NAMES = ("candidates", "sample")

Text = Annotated[str, Field(min_length=1)]


class SetEntry(BaseModel):
    """A name, a path or a DataFrame, or a table of one with more keys for its evaluation."""

    model_config = ConfigDict(
        extra="allow", arbitrary_types_allowed=True, str_strip_whitespace=True
    )

    path: Text = ""
    table: list[Row] | None = Field(default=None, alias="data")
    name: Text | None = None
    kind: Text | None = None
    encoding: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_table(cls, given: Any) -> Any:
        if isinstance(given, pd.DataFrame):
            given = {"data": given}
        fields = dict(given) if isinstance(given, dict) else {"path": given}
        if isinstance(frame := fields.get("data"), pd.DataFrame):
            fields["data"] = _frame_rows(frame)
        elif "path" not in fields:
            raise ValueError("give the set's `path`, or a DataFrame as its `data`")
        return {k: os.fspath(v) if isinstance(v, Path) else v for k, v in fields.items()}

    @property
    def label(self) -> str:
        own, options = Path(self.path).name or "table", self.model_extra or {}
        if among := options.get("candidates"):
            own += f" among {Path(str(among)).name}"
        return self.name or own + " sample" * ("sample" in options)


def load_sets(
    entries: Iterable[SetEntry], base: Path = Path(), encoding: str = "utf-8"
) -> list[Evaluation]:
    sets = [load_set(entry, base, encoding) for entry in entries]
    if any(isinstance(each, WordEvaluation) and each.beside_dictionary for each in sets):
        sets = [_beside_dictionary(each) for each in sets]
    names = [each.name for each in sets]
    if twice := [name for name in names if names.count(name) > 1]:
        raise KovecError(f"two sets are named {twice[0]}: rename one, or give it a `name`")
    return sets


def load_set(entry: SetEntry | str, base: Path = Path(), encoding: str = "utf-8") -> Evaluation:
    """A named set is downloaded if it has to be."""
    entry = SetEntry.model_validate(entry) if isinstance(entry, str) else entry
    where, mode = without_mode(entry.path)
    options = {key: str(value) for key, value in (entry.model_extra or {}).items()}
    if listed := listed_sets().get(where):
        if (of_files := [key for key in options if key not in _ALSO_FOR_NAMES]) or entry.kind:
            raise KovecError(f"{', '.join(of_files or ['kind'])}: only for files, not for {where}")
        source = SetSource(listed.own_files()[0], "utf-8", mode, options, base, where)
        kind = EVALUATIONS.named(listed.kind)
    else:
        if mode in EVALUATIONS:
            entry, mode = entry.model_copy(update={"kind": mode}), ""
        in_memory = entry.table is not None
        path = Path(entry.label) if in_memory else existing_file(where, base, or_folder=True)
        source = SetSource(path, entry.encoding or encoding, mode, options, base, table=entry.table)
        kind = EVALUATIONS.named(entry.kind) if entry.kind else _recognise(source)
        if source.is_folder and not kind.reads_folders:
            raise KovecError(f"{path} is a folder, and a set of {kind.item_noun} is one file")
    for key in options.keys() - set(kind.options):
        hint = did_you_mean(key, [*kind.options, *SetEntry.model_fields])
        what = f"a set of {kind.item_noun}, as {source.name or source.path} is"
        raise KovecError(f"{key} is not a key for {what}{hint}")
    if mode and mode not in kind.modes:
        raise KovecError(f"{entry.label}: a set of {kind.item_noun} does not take :{mode}")
    quotable = not listed or bool(listed.file)
    evaluation = kind.read(source).model_copy(update={"name": entry.label, "quotable": quotable})
    return _beside_dictionary(evaluation) if listed and listed.dictionary else evaluation


def _beside_dictionary(evaluation: Evaluation) -> Evaluation:
    if not isinstance(evaluation, WordEvaluation):
        return evaluation
    return evaluation.model_copy(update={"beside_dictionary": True})


def without_mode(name_or_path: str) -> tuple[str, str]:
    """nsmc:lstm as nsmc and lstm. After a file's path, the colon may also name its kind."""
    source, _, mode = name_or_path.rpartition(":")
    if source and any(mode in (name, *kind.modes) for name, kind in EVALUATIONS.items()):
        return source, mode
    if listed := listed_sets().get(source):
        modes = ", ".join(EVALUATIONS.named(listed.kind).modes) or "nothing"
        raise KovecError(f"{name_or_path}: after the colon, {source} takes {modes}")
    return name_or_path, ""


def _recognise(source: SetSource) -> type[Evaluation]:
    faults = []
    # A kind that has the entry's keys is asked first.
    keys = source.options.keys()
    for kind in sorted(EVALUATIONS.values(), key=lambda k: (keys.isdisjoint(k.options), k.turn)):
        try:
            if (kind.reads_folders or not source.is_folder) and kind.recognises(source):
                return kind
        except KovecError as fault:  # A later kind may read the file in another way.
            faults.append(fault)
    raise faults[0] if faults else KovecError(f"{source.path}: give the set's `kind`")


def _frame_rows(frame: pd.DataFrame) -> list[Row]:
    named = not all(isinstance(name, int) for name in frame.columns)
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    lines = enumerate([list(frame.columns)] * named + cells, 1 - named)
    return [Row(line, list(map(str, row))) for line, row in lines]
