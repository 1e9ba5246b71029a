"""Files of rated pairs or analogies. A row is an item, a heading, a title, or an error."""

import io
import re
from bisect import bisect
from collections.abc import Collection
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from kovec.corpus.formats.base import read_bounded
from kovec.corpus.formats.tables import (
    HEADER_WITHIN,
    ONE_COLUMN,
    Row,
    delimited_rows,
    is_number,
    is_workbook,
    sheet_rows,
    sniff,
    tidied,
)
from kovec.errors import KovecError
from kovec.evaluations.source import SetSource
from kovec.evaluations.word_files.columns import (
    UNCALCULATED,
    Columns,
    find_columns,
    names_words,
    read_ratings,
)
from kovec.progress import notice

LARGEST_FILE = 50_000_000

_SHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|N/A|DIV/0!)|=-\w+")
_HEADING = re.compile(r'[\s",;|]*[:#]')


class WordFile(NamedTuple):
    items: list[tuple[str, ...]]
    # A file of pairs has a rating for each item, and one of analogies the heading above each.
    ratings: list[float]
    headings: list[str]


# Several evaluations ask for the same file, and a skipped title is to be reported only once.
@lru_cache(maxsize=1)
def read_word_file(source: SetSource) -> WordFile:
    path = source.path
    every_row, spaced = _read_rows(source)
    rows = _without_headings(every_row, spaced)
    if not rows:
        raise KovecError(f"{path} has no items")
    lines = {row.line for row in rows}
    headings = [row for row in every_row if row.line not in lines]
    columns = find_columns(path, rows, spaced)
    if columns.rating is not None:
        return read_pairs(path, rows, columns)
    first_section = headings[0].line if headings else 0
    body = _below_titles(path, rows, columns, first_section)
    items = {row.line: _item(path, row, columns) for row in body}
    if body[0].line < first_section:
        raise KovecError(
            f"{path}, line {body[0].line}: this stands above the first section, so it may be a "
            "title or a question. Delete it, or put a line like ': name' above it"
        )
    return WordFile(list(items.values()), [], _heading_of_each(items, headings))


def read_pairs(path: Path, rows: list[Row], columns: Columns) -> WordFile:
    assert columns.rating is not None
    body = _below_titles(path, rows, columns, first_section=0)
    if not any(row.cell(columns.rating) for row in body):
        raise KovecError(f"{path}: the column {columns.rating_name} is empty, so nothing is rated")
    pairs = [_item(path, row, columns) for row in body]
    ratings = read_ratings(path, {row.line: row.cells[columns.rating] for row in body})
    return WordFile(pairs, ratings, [])


def _read_rows(source: SetSource) -> tuple[list[Row], bool]:
    """The rows, and whether it is spaces that part their cells."""
    path = source.path
    if source.table is not None:
        return source.rows, False
    rows, spaced = (_sheet(path), False) if is_workbook(path) else _text_rows(path, source.encoding)
    for row in rows:
        for cell in filter(_SHEET_ERROR.fullmatch, row.cells):
            raise KovecError(
                f"{path}, line {row.line}: {cell} is a spreadsheet's error or formula. It takes a "
                "word like -은 for a formula unless the column is formatted as text"
            )
    return rows, spaced


def _text_rows(path: Path, encoding: str) -> tuple[list[Row], bool]:
    lines = io.StringIO(read_bounded(path, encoding, LARGEST_FILE)).readlines()
    items = (line for line in lines if line.strip() and not _HEADING.match(line))
    dialect = sniff(list(islice(items, 1000)), least_columns=3, spaces=True)
    if dialect == ONE_COLUMN:
        dialect = sniff(lines[:1000], spaces=True)
    return list(tidied(delimited_rows(path, lines, dialect))), dialect.delimiter == " "


def _sheet(path: Path) -> list[Row]:
    """A formula that was never calculated stays a formula, so as not to pass for a blank."""
    values = {row.line: row for row in sheet_rows(path, 3, LARGEST_FILE)}
    return list(
        tidied(
            Row(
                line,
                [values.get(line, Row(line, [])).cell(at) or cell for at, cell in enumerate(cells)],
            )
            for line, cells in sheet_rows(path, 3, formulas=True)
        )
    )


def _without_headings(rows: list[Row], spaced: bool) -> list[Row]:
    """A heading opens a section in an analogy file, and is a comment in a pair file."""
    kept = [row for row in rows if not row.filled[0].startswith((":", "#"))]
    for row, below in pairwise(rows[:HEADER_WITHIN]):
        # A header may call its column of row numbers #.
        if (
            not spaced
            and row.cells[0] == "#"
            and names_words(row.cells)
            and is_number(below.cells[0])
        ):
            return sorted([row, *kept])
    return kept


def _below_titles(path: Path, rows: list[Row], columns: Columns, first_section: int) -> list[Row]:
    if header := columns.header:
        titles = [row for row in rows if row.line < header.line]
        if sum(map(columns.fit, titles)) > 1:
            raise KovecError(f"{path}, line {header.line}: a header stands below some items")
    else:
        titles = list(takewhile(lambda row: _is_title(row, columns, first_section), rows))
    for row in titles:
        full = columns.rating is not None and len(row.cells) == columns.width
        if full and row.cells[columns.rating or 0][:1].isdigit():
            _item(path, row, columns)  # A damaged item, not a title.
        notice(f"{path}, line {row.line}: read as a title: {' '.join(row.cells)}")
    if not (body := rows[len(titles) + bool(header) :]):
        raise KovecError(f"{path} has no items")
    return body


def _is_title(row: Row, columns: Columns, first_section: int) -> bool:
    """With no header below it, only a row that cannot be a damaged item is a title."""
    if columns.rating is None:
        return row.line < first_section and not columns.fit(row)
    last_word = re.split(r"[\s,;]", row.cells[-1])[-1]
    return len(row.cells) == 1 and " " in row.cells[0] and not is_number(last_word)


def _item(path: Path, row: Row, columns: Columns) -> tuple[str, ...]:
    if not columns.fit(row):
        wanted = (
            "four words"
            if columns.rating is None
            else f"two {columns.holding} and a rating in the column {columns.rating_name}"
        )
        formula = any(cell.startswith("=") for cell in row.cells)
        advice = f". {UNCALCULATED}" if formula else ""
        raise KovecError(f"{path}, line {row.line}: expected {wanted}, not {row.cells}{advice}")
    return tuple(row.cells[column] for column in columns.words)


def _heading_of_each(items: Collection[int], headings: list[Row]) -> list[str]:
    """`items` are the lines of the questions."""
    names = ["all", *(" ".join(r.filled).lstrip(":# ") or f"line {r.line}" for r in headings)]
    lines = [row.line for row in headings]
    return [names[bisect(lines, line)] for line in items]
