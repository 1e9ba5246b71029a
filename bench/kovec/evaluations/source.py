"""Where a test set comes from: the catalogue, a file, or a table in memory."""

import io
import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kovec.corpus.formats.base import read_bounded
from kovec.corpus.formats.tables import (
    HEADER_WITHIN,
    Row,
    delimited_rows,
    head_and_lines,
    is_workbook,
    sample_rows,
    sheet_rows,
    sniff,
    tidied,
)
from kovec.downloads import Download
from kovec.errors import KovecError, did_you_mean
from kovec.evaluations import thesaurus
from kovec.evaluations.dictionary import krdict
from kovec.locations import data_folder
from kovec.text import normalise

LARGEST_FILE = 200_000_000

_JSON_START = re.compile(r"\s*(\[\s*)?\{\s*\"")


class Edition(BaseModel):
    """One copy of a set. A file whose address is only a name is looked for in the mirror."""

    # What results call it.
    origin: str = ""
    files: list[Download]

    def is_at_hand(self) -> bool:
        return all(file.find() for file in self.files)


class ListedSet(BaseModel):
    """An entry of the catalogue: kovec's own `file`, `editions` to download, or the dictionary."""

    kind: str
    items: int
    source: str
    licence: str
    flaws: str
    file: str = ""
    editions: list[Edition] = []
    dictionary: bool = False
    # The group of all its sections.
    group: str | None = None
    # With it, the entry NAME-PART is a part of what the set NAME is made from.
    part: str = ""
    # The numbers, from 1, of the file's items that another set has too.
    left_out: list[int] = []
    # What must stand beside every score on it.
    note: str = ""

    @property
    def address(self) -> str:
        if self.dictionary:
            return krdict.ARCHIVES[0].url
        return self.editions[0].files[0].url if self.editions else ""

    def edition(self) -> Edition:
        return next(filter(Edition.is_at_hand, self.editions), self.editions[0])

    def fetch(self) -> list[Path]:
        """All that a study on it needs, so that it can then run offline."""
        of_baselines = thesaurus.FILES.values() if self.dictionary else ()
        return [*self.own_files(), *(file.fetch() for file in of_baselines)]

    def own_files(self) -> list[Path]:
        if self.dictionary:
            return [krdict.fetch()]
        if self.file:
            return [data_folder("evalsets") / self.file]
        return [file.fetch() for file in self.edition().files]

    def is_at_hand(self) -> bool:
        if self.dictionary:
            return krdict.is_at_hand()
        return bool(self.file) or self.edition().is_at_hand()


@cache
def listed_sets() -> dict[str, ListedSet]:
    entries = tomllib.loads((data_folder("evalsets") / "catalogue.toml").read_text("utf-8"))
    for name, entry in entries.items():
        if part := entry.get("part"):
            whole = entries[name.removesuffix(f"-{part}")]
            entries[name] = whole | entry | {"source": f"part of {whole['source']}"}
    return {name: ListedSet(**entry) for name, entry in entries.items()}


@dataclass(frozen=True, eq=False)
class SetSource:
    """What an evaluation reads a set from."""

    # For a table in memory, only its name.
    path: Path
    encoding: str = "utf-8"
    # What follows the colon in a name such as nsmc:lstm.
    mode: str = ""
    # The further keys of its entry in `evalsets`, and the folder that their paths start from.
    options: Mapping[str, str] = field(default_factory=dict)
    base: Path = Path()
    # Of a named set. `path` is then the first of its files.
    name: str = ""
    table: list[Row] | None = None

    @property
    def listed(self) -> ListedSet | None:
        return listed_sets().get(self.name)

    @property
    def is_folder(self) -> bool:
        return self.table is None and self.path.is_dir()

    @cached_property
    def text(self) -> str:
        return read_bounded(self.path, self.encoding, LARGEST_FILE)

    @cached_property
    def rows(self) -> list[Row]:
        """The rows that are not blank, of a CSV, TSV or xlsx file or of the table in memory."""
        return list(tidied(self.rows_as_written()))

    @cached_property
    def json_rows(self) -> list[Row]:
        """The records under a header at line 0. Those of an array are numbered in place of lines.

        What is nested has a dotted name, such as `labels.label` or `passages.1`.
        """
        whole = self.text.lstrip().startswith("[")
        records: dict[int, dict[str, str]] = {}
        for start, part in enumerate([self.text] if whole else self.text.split("\n"), 1):
            if part.strip():
                found = parsed_json(self.path, part, start)
                for line, record in enumerate(found, 1) if whole else [(start, found)]:
                    if not isinstance(record, dict):
                        raise KovecError(f"{self.path}, line {line}: expected an object")
                    records[line] = dict(_flattened(record, ""))
        names = list(dict.fromkeys(name for record in records.values() for name in record))
        rows = [Row(line, [one.get(name, "") for name in names]) for line, one in records.items()]
        return [Row(0, list(map(normalise, names))), *rows]

    def rows_as_written(self) -> Iterable[Row]:
        if self.table is not None:
            return self.table
        if is_workbook(self.path):
            return sheet_rows(self.path, largest=LARGEST_FILE)
        first, lines = head_and_lines(self.path, io.StringIO(self.text))
        return delimited_rows(self.path, lines, sniff(first))

    @property
    def is_json(self) -> bool:
        if self.table is not None or is_workbook(self.path):
            return False
        return bool({".json", ".jsonl"} & set(self.path.suffixes) or _JSON_START.match(self.text))

    @cached_property
    def head(self) -> list[Row]:
        """The rows that may be its header. No fault further down keeps them from being read."""
        if self.table is not None or is_workbook(self.path):
            return self.rows[:HEADER_WITHIN]
        first, _ = head_and_lines(self.path, io.StringIO(self.text))
        return list(tidied(sample_rows(first, sniff(first))))[:HEADER_WITHIN]


def _flattened(value: object, name: str) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        yield name, "" if value is None else normalise(str(value))
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from _flattened(inner, f"{name}.{key}" if name else str(key))


def parsed_json(path: Path, text: str, line: int = 1) -> Any:
    """`line` is that of the file at which the text starts."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        place = getattr(error, "lineno", 1) + line - 1
        raise KovecError(f"{path}, line {place}: this is not valid JSON") from error


def existing_file(name: str, base: Path, or_folder: bool = False) -> Path:
    path = base / Path(name).expanduser()
    if not (path.is_file() or (or_folder and path.is_dir())):
        hint = did_you_mean(name, listed_sets()) or "; `kovec sets` lists the names"
        raise KovecError(f"{name} is neither a test set's name nor a file{hint}")
    return path
