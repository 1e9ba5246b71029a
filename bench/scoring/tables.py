"""A test set's file as rows of cells, however it was saved."""

import csv
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bench.errors import KovecError
from bench.text import codec, normalise, undecodable

LARGEST_FILE = 50_000_000

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_SHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|N/A|DIV/0!)|=-\w+")


class Row(NamedTuple):
    line: int
    # Trimmed, without the empty ones at the end.
    cells: list[str]

    @property
    def is_heading(self) -> bool:
        """A section's line in an analogy file, and a comment in a pair file."""
        return next(filter(None, self.cells)).startswith((":", "#"))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_workbook(path: Path) -> bool:
    """Raises for the spreadsheets that kovec cannot read."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise KovecError(f"{path}: save it as .xlsx or as CSV")
    return path.suffix.lower() == ".xlsx"


def read_rows(path: Path, encoding: str = "utf-8") -> list[Row]:
    """The rows that are not blank."""
    if path.stat().st_size > LARGEST_FILE:
        raise KovecError(f"{path} is over {LARGEST_FILE // 10**6} MB, too large for a test set")
    rows = sheet_rows(path, 3) if is_workbook(path) else _text_rows(path, encoding)
    for row in rows:
        for cell in filter(_SHEET_ERROR.fullmatch, row.cells):
            raise KovecError(
                f"{path}, line {row.line}: {cell} is a spreadsheet's error or formula. It takes a "
                "word like -은 for a formula unless the column is formatted as text"
            )
    return rows


def trimmed_rows(table: Iterable[list[str]]) -> list[Row]:
    rows = []
    for line, raw in enumerate(table, 1):
        cells = list(map(normalise, raw))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
    return rows


def _text_rows(path: Path, encoding: str) -> list[Row]:
    try:
        lines = path.read_text(encoding=codec(encoding)).split("\n")
    except UnicodeError as error:
        raise undecodable(path, encoding) from error

    def split(delimiter: str) -> list[Row]:
        if delimiter == " ":
            return trimmed_rows([[cell.strip('"') for cell in line.split()] for line in lines])
        # A line at a time, so that an unclosed quote cannot swallow the rows below it.
        readers = (csv.reader([line], delimiter=delimiter, skipinitialspace=True) for line in lines)
        return trimmed_rows([next(reader) for reader in readers])

    try:
        splits = [split(delimiter) for delimiter in "\t;,| "]
    except csv.Error as error:
        raise KovecError(f"{path} is not a table: {error}") from error
    # The first that parts most rows into three cells or more. Spaces come last, since they also
    # stand inside cells.
    wide = [sum(len(row.cells) >= 3 and not row.is_heading for row in rows) for rows in splits]
    return next(rows for rows, count in zip(splits, wide, strict=True) if 2 * count >= max(wide))


def sheet_rows(path: Path, least_columns: int) -> list[Row]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise KovecError(f"{path} is not a readable xlsx workbook") from error
    sheets = {
        sheet.title: trimmed_rows(
            [["" if v is None else str(v) for v in row] for row in sheet.values]
        )
        for sheet in book.worksheets
    }
    tables = {
        title: rows
        for title, rows in sheets.items()
        if any(len(row.cells) >= least_columns for row in rows) or len(sheets) == 1
    }
    if len(tables) > 1:
        raise KovecError(f"{path} has a table on several sheets ({', '.join(tables)}): keep one")
    return next(iter(tables.values()), [])
