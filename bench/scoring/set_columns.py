"""Which of a table's columns hold a test set's words and its rating, and which row is a header."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.errors import KovecError
from bench.scoring.tables import Row, is_number

_MOST_TITLE_ROWS = 8

_HANGUL = re.compile("[가-힣]")
_NUMBERED = r"(word|term|w|input|question|단어|낱말|어휘|입력|질문)[ _-]?[1-4a-d]|[a-d][*'2]?"
_ANSWER = r"answer|expected|target|정답"
_COLUMN_NAME = re.compile(
    f"{_NUMBERED}|{_ANSWER}|(첫|둘|셋|넷|두|세|네) ?(번째|째) ?(단어|낱말)", re.IGNORECASE
)
_RATING_NAME = re.compile(
    r"score|sim|rating|mean|human|gold|점수|유사도|관련도|평균", re.IGNORECASE
)


@dataclass(frozen=True)
class Columns:
    words: list[int]
    # None in an analogy set.
    rating: int | None
    # The number of cells that most rows have.
    width: int
    header: Row | None = None

    def fit(self, row: Row) -> bool:
        """Whether the row is an item."""
        needed = [*self.words, *([] if self.rating is None else [self.rating])]
        # A column that the header names may be filled in a few rows only.
        named = len(self.header.cells) if self.header else 0
        spare = row.cells[self.width :]
        if spare and (len(row.cells) > named or any(map(is_number, spare))):
            return False
        if len(row.cells) <= max(needed) or not all(row.cells[column] for column in needed):
            return False
        return self.rating is None or is_number(row.cells[self.rating])


def find_columns(path: Path, rows: list[Row]) -> Columns:
    columns = _as_most_rows_have_them(path, rows)
    header = _question_header(rows) if columns.rating is None else _pair_header(rows, columns)
    if header and len(header.cells) == columns.width:
        # The header may put word2 before word1, or the answer first.
        named = [(header.cells[column].lower(), column) for column in columns.words]
        numbered = sorted(pair for pair in named if re.fullmatch(_NUMBERED, pair[0]))
        answers = [pair for pair in named if re.fullmatch(_ANSWER, pair[0])]
        if len(numbered + answers) == len(named):
            columns = replace(columns, words=[column for _, column in numbered + answers])
    return replace(columns, header=header)


def _as_most_rows_have_them(path: Path, rows: list[Row]) -> Columns:
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (width >= 3, widths[width], width <= 4))
    usual = [row for row in rows if len(row.cells) == width]
    columns = list(zip(*(row.cells for row in usual), strict=True))
    numbers = [at for at, cells in enumerate(columns) if _mostly(map(is_number, cells))]
    words = [at for at, cells in enumerate(columns) if at not in numbers and _mostly(cells)]
    row_numbers = numbers and numbers[0] < min(words, default=0) and _counts_up(columns[numbers[0]])
    if row_numbers and (len(numbers) > 1 or len(words) == 4):
        numbers = numbers[1:]
    if not numbers and len(words) == 4:
        return Columns(words, None, width)
    if len(numbers) == 1 and len(words) > 2:
        korean = [at for at in words if _mostly(map(_HANGUL.search, columns[at]))]
        words = korean if len(korean) == 2 else [at for at in words if at < numbers[0]]
    if len(numbers) == 1 and len(words) == 2:
        return Columns(words, numbers[0], width)
    several = " It has several columns of numbers: keep one, and quote a decimal comma."
    raise KovecError(
        f"{path}, line {usual[-1].line}: a row must be two words and a rating, or the four words "
        f"of an analogy, not {usual[-1].cells}.{several if len(numbers) > 1 else ''}"
    )


def _pair_header(rows: list[Row], columns: Columns) -> Row | None:
    for row in rows[: _MOST_TITLE_ROWS + 1]:
        if columns.fit(row):
            break
        cells = list(filter(None, row.cells))
        rated = len(row.cells) <= columns.width and is_number(row.cells[-1])
        if len(cells) >= 3 and not rated:
            foreign = _is_korean(rows[-1]) and not _is_korean(row)
            if foreign or _column_names(row) >= 2 or _RATING_NAME.search(cells[-1]):
                return row
    return None


def _question_header(rows: list[Row]) -> Row | None:
    """Four words look like a question, so a header has to show that it is none."""
    uses = Counter(cell for row in rows for cell in row.cells)
    for row in rows[: _MOST_TITLE_ROWS + 1]:
        cells = list(filter(None, row.cells))
        if len(cells) < 4 or any(uses[cell] > 1 for cell in cells):
            continue
        foreign = row is rows[0] and not _is_korean(row)
        numbered = _is_numbered(row) and not _is_numbered(rows[-1])
        if _is_korean(rows[-1]) and (foreign or numbered or _column_names(row) >= 3):
            return row
        if _column_names(row) >= 3 and min(map(len, cells)) > 2:
            return row
    return None


def _column_names(row: Row) -> int:
    return sum(bool(_COLUMN_NAME.fullmatch(cell)) for cell in row.cells)


def _is_numbered(row: Row) -> bool:
    return all(cell.endswith(("1", "2", "3", "4")) for cell in row.cells if cell)


def _is_korean(row: Row) -> bool:
    return any(map(_HANGUL.search, row.cells))


def _mostly(flags: Iterable[object]) -> bool:
    marks = [bool(flag) for flag in flags]
    return 2 * sum(marks) >= len(marks)


def _counts_up(cells: tuple[str, ...]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    return len(numbers) >= len(cells) - 1 and numbers == sorted(set(numbers))
