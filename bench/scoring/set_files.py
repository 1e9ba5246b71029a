"""Making a test set of a file's rows. A row is an item, a heading, a title, or an error."""

import re
from itertools import takewhile
from pathlib import Path

from bench.errors import KovecError
from bench.progress import notice
from bench.scoring.evalset import EvalSet, Item, analogy_set, similarity_set
from bench.scoring.outcomes import Group, Section
from bench.scoring.set_columns import Columns, find_columns
from bench.scoring.tables import Row, is_number, read_rows

_GROUPS: dict[Group, re.Pattern[str]] = {
    "semantic": re.compile(r"^sem|의미|섹션 S\d", re.IGNORECASE),
    "grammatical": re.compile(r"^(syn\d|syntac|gram)|문법|통사|섹션 G\d", re.IGNORECASE),
}


def read_set(
    path: Path,
    name: str,
    encoding: str = "utf-8",
    group: Group | None = None,
    quotable: bool = False,
) -> EvalSet:
    every_row = read_rows(path, encoding)
    headings = [row for row in every_row if row.is_heading]
    rows = [row for row in every_row if not row.is_heading]
    if not rows:
        raise KovecError(f"{path} has no items")
    columns = find_columns(path, rows)
    first_section = headings[0].line if headings and columns.rating is None else 0
    body = _below_titles(path, rows, columns, first_section)
    items = {row.line: _item(path, row, columns) for row in body}
    if columns.rating is not None:
        ratings = _ratings(path, {row.line: row.cells[columns.rating] for row in body})
        return similarity_set(name, list(items.values()), ratings, quotable)
    if body[0].line < first_section:
        raise KovecError(
            f"{path}, line {body[0].line}: this stands above the first section, so it may be a "
            "title or a question. Delete it, or put a line like ': name' above it"
        )
    return analogy_set(name, _sections(sorted(headings + body), items, group), quotable)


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


def _item(path: Path, row: Row, columns: Columns) -> Item:
    if not columns.fit(row):
        wanted = "four words" if columns.rating is None else "two words and a rating"
        raise KovecError(f"{path}, line {row.line}: expected {wanted}, not {row.cells}")
    return tuple(row.cells[column] for column in columns.words)


def _ratings(path: Path, written: dict[int, str]) -> list[float]:
    may_group = any(re.fullmatch(r"\d{3}|.*\..*", text) for text in written.values())
    for line, text in written.items():
        if may_group and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise KovecError(
                f"{path}, line {line}: the comma in {text} may mark decimals or thousands; "
                "write ratings with a point and no grouping"
            )
    return [float(text.replace(",", ".")) for text in written.values()]


def _sections(
    rows: list[Row], items: dict[int, Item], group: Group | None
) -> list[tuple[Section, list[Item]]]:
    sections: dict[str, list[Item]] = {}
    name = "all"
    for row in rows:
        if row.is_heading:
            name = " ".join(filter(None, row.cells)).lstrip(":# ") or f"line {row.line}"
        else:
            sections.setdefault(name, []).append(items[row.line])
    return [
        (Section(name=name, group=group or _group_of(name)), questions)
        for name, questions in sections.items()
    ]


def _group_of(name: str) -> Group | None:
    return next((group for group, pattern in _GROUPS.items() if pattern.search(name)), None)
