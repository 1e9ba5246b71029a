"""Making a test set of a file's rows. A row is an item, a heading, a title, or an error."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from bench.errors import KovecError
from bench.progress import notice
from bench.scoring.evalset import EvalSet, Item, analogy_set, similarity_set
from bench.scoring.outcomes import Group, Section
from bench.scoring.tables import Row, is_number, read_rows, usual_width

_HANGUL = re.compile("[가-힣]")
_NUMBERED = r"(word|term|w|input|question|단어|낱말|어휘|입력|질문)[ _-]?[1-4a-d]|[a-d][*'2]?"
_ANSWER = r"answer|expected|target|정답"
_COLUMN_NAME = re.compile(
    f"{_NUMBERED}|{_ANSWER}|(첫|둘|셋|넷|두|세|네) ?(번째|째) ?(단어|낱말)", re.IGNORECASE
)
_RATING_NAME = re.compile(
    r"score|sim|rating|mean|human|gold|점수|유사도|관련도|평균", re.IGNORECASE
)
_GROUPS: dict[Group, re.Pattern[str]] = {
    "semantic": re.compile(r"^sem|의미|섹션 S\d", re.IGNORECASE),
    "grammatical": re.compile(r"^(syn\d|syntac|gram)|문법|통사|섹션 G\d", re.IGNORECASE),
}
_MOST_TITLE_ROWS = 8


def read_set(
    path: Path,
    name: str,
    encoding: str = "utf-8",
    group: Group | None = None,
    quotable: bool = False,
) -> EvalSet:
    rows = read_rows(path, encoding)
    table = _Table.of(path, [row for row in rows if not row.is_heading]).in_named_order()
    if table.rating is None:
        return analogy_set(name, _sections(table, rows, group), quotable)
    body = table.body()
    return similarity_set(name, list(map(table.item, body)), table.ratings(body), quotable)


@dataclass(frozen=True)
class _Table:
    """Which columns hold the words and the rating, as most rows have them."""

    path: Path
    rows: list[Row]
    words: list[int]
    rating: int | None
    width: int

    @classmethod
    def of(cls, path: Path, rows: list[Row]) -> "_Table":
        if not rows:
            raise KovecError(f"{path} has no items")
        width = usual_width(rows)
        usual = [row for row in rows if len(row.cells) == width]
        columns = list(zip(*(row.cells for row in usual), strict=True))
        numbers = [i for i, cells in enumerate(columns) if _mostly(map(is_number, cells))]
        words = [i for i, cells in enumerate(columns) if i not in numbers and _mostly(cells)]
        if numbers and numbers[0] < min(words, default=0) and _counts_up(columns[numbers[0]]):
            numbers = numbers[1:] if len(numbers) > 1 or len(words) == 4 else numbers
        if not numbers and len(words) == 4:
            return cls(path, rows, words, None, width)
        if len(numbers) == 1 and len(words) > 2:
            korean = [i for i in words if _mostly(map(_HANGUL.search, columns[i]))]
            before = [i for i in words if i < numbers[0]]
            words = korean if len(korean) == 2 else before
        if len(numbers) == 1 and len(words) == 2:
            return cls(path, rows, words, numbers[0], width)
        if not numbers and len(words) == 3:  # So that the first bad rating is the error.
            return cls(path, rows, words[:2], words[2], width)
        several = " It has several columns of numbers: keep one, and quote a decimal comma."
        raise KovecError(
            f"{path}, line {usual[-1].line}: a row must be two words and a rating, or the four "
            f"words of an analogy, not {usual[-1].cells}.{several if len(numbers) > 1 else ''}"
        )

    def in_named_order(self) -> "_Table":
        """With the words in the order that a header numbers them: word2 may stand before word1."""
        for header in filter(self._is_header, self.rows[: _MOST_TITLE_ROWS + 1]):
            if len(header.cells) == self.width:
                named = [(header.cells[column].lower(), column) for column in self.words]
                numbered = sorted(pair for pair in named if re.fullmatch(_NUMBERED, pair[0]))
                answers = [pair for pair in named if re.fullmatch(_ANSWER, pair[0])]
                if len(numbered + answers) == len(named):
                    return replace(self, words=[column for _, column in numbered + answers])
        return self

    def body(self, first_heading: int = 0) -> list[Row]:
        """The rows below any title and header."""
        top = self.rows[: _MOST_TITLE_ROWS + 1]
        if self.rating is not None:
            top = top[: next((i for i, row in enumerate(top) if self._is_item(row)), len(top))]
        header = next((i for i, row in enumerate(top) if self._is_header(row)), None)
        if header is None:
            start = len(list(takewhile(lambda row: self._is_title(row, first_heading), top)))
        else:
            start = header + 1
        for row in self.rows[:start]:
            full = self.rating is not None and len(row.cells) == self.width
            if full and row.cells[self.rating or 0][:1].isdigit():
                raise self._malformed(row)
            if not self._is_header(row):
                notice(f"{self.path}, line {row.line}: read as a title: {' '.join(row.cells)}")
        if start == len(self.rows):
            raise KovecError(f"{self.path} has no items")
        return self.rows[start:]

    def item(self, row: Row) -> Item:
        if not self._is_item(row):
            raise self._malformed(row)
        return tuple(row.cells[column] for column in self.words)

    def ratings(self, body: list[Row]) -> list[float]:
        written = {row.line: row.cells[self.rating or 0] for row in body}
        commas = {line: text for line, text in written.items() if "," in text}
        thousands = any(re.fullmatch(r"\d{3}|.*\..*", text) for text in written.values())
        for line, text in commas.items():
            if thousands and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
                raise KovecError(
                    f"{self.path}, line {line}: the comma in {text} may mark decimals or "
                    "thousands; write ratings with a point and no grouping"
                )
        return [float(text.replace(",", ".")) for text in written.values()]

    def _malformed(self, row: Row) -> KovecError:
        wanted = "four words" if self.rating is None else "two words and a rating"
        return KovecError(f"{self.path}, line {row.line}: expected {wanted}, not {row.cells}")

    def _is_item(self, row: Row) -> bool:
        needed = [*self.words, *([] if self.rating is None else [self.rating])]
        # A column that the header names may be filled in a few rows only.
        named = (len(top.cells) for top in self.rows[:_MOST_TITLE_ROWS] if self._is_header(top))
        spare = row.cells[self.width :]
        if spare and (len(row.cells) > max(named, default=0) or any(map(is_number, spare))):
            return False
        if len(row.cells) <= max(needed) or not all(row.cells[column] for column in needed):
            return False
        return self.rating is None or is_number(row.cells[self.rating])

    def _is_header(self, row: Row) -> bool:
        cells = [cell for cell in row.cells if cell]
        names = sum(bool(_COLUMN_NAME.fullmatch(cell)) for cell in cells)
        if len(cells) < 3:
            return False
        if self.rating is None:
            # A Korean set does not open with a question in another script.
            foreign = row is self.rows[0] and not any(map(_HANGUL.search, cells))
            korean = any(map(_HANGUL.search, self.rows[-1].cells))
            numbered = [cell[-1] for cell in cells[-4:]] == list("1234") and names >= 3
            return numbered or (korean and (names >= 3 or foreign))
        if is_number(row.cells[min(self.rating, len(row.cells) - 1)]) and len(cells) <= self.width:
            return False
        latin = not any(map(_HANGUL.search, cells)) and _HANGUL.search(str(self.rows[-1].cells))
        return names >= 2 or bool(latin) or bool(_RATING_NAME.search(cells[-1]))

    def _is_title(self, row: Row, first_heading: int) -> bool:
        """With no header below it, only a row that cannot be a damaged item is a title."""
        if self._is_item(row):
            return False
        last_word = re.split(r"[\s,;]", row.cells[-1])[-1]
        alone = len(row.cells) == 1 and " " in row.cells[0] and not is_number(last_word)
        return row.line < first_heading or (alone and self.rating is not None)


def _sections(
    table: _Table, rows: list[Row], group: Group | None
) -> list[tuple[Section, list[Item]]]:
    headings = [row for row in rows if row.is_heading]
    first_heading = headings[0].line if headings else 0
    sections: dict[str, list[Item]] = {}
    name = "all"
    for row in sorted(headings + table.body(first_heading)):
        if row.is_heading:
            name = " ".join(filter(None, row.cells)).lstrip(":# ") or f"line {row.line}"
        elif row.line < first_heading:
            raise KovecError(
                f"{table.path}, line {row.line}: this stands above the first section, so it may "
                "be a title or a question. Delete it, or put a line like ': name' above it"
            )
        else:
            sections.setdefault(name, []).append(table.item(row))
    return [
        (Section(name=name, group=group or _group_of(name)), items)
        for name, items in sections.items()
    ]


def _group_of(name: str) -> Group | None:
    return next((group for group, pattern in _GROUPS.items() if pattern.search(name)), None)


def _mostly(flags: Iterable[object]) -> bool:
    marks = [bool(flag) for flag in flags]
    return 2 * sum(marks) >= len(marks)


def _counts_up(cells: tuple[str, ...]) -> bool:
    """Whether a column is row numbers."""
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    return len(numbers) >= len(cells) - 1 and numbers == sorted(set(numbers))
