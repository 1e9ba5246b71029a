"""A table's header, the columns that hold its words and its rating, and the ratings' values.

The rating's column is chosen before its cells are parsed, so that no other can stand in for it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from kovec.corpus.formats.tables import HEADER_WITHIN, NUMBER, Row, is_number, is_workbook
from kovec.errors import KovecError
from kovec.progress import notice

UNCALCULATED = (
    "A formula has no value until it is calculated: open the file in a spreadsheet and save it"
)

# As people write one: 7.5, 7,5, 7.5점, 75% or 7.5/10.
_RATING = re.compile(rf"(?P<number>{NUMBER})점?(?P<unit>%|/\d+(?:\.\d+)?)?점?")
_MEANT_AS_RATING = re.compile(r"=.+|[★☆]+|[-+−]?[.,]?\d[^가-힣]*(점.*)?")
_HANGUL = re.compile("[가-힣]")
_NUMBERED = r"(word|term|w|input|question|단어|낱말|어휘|입력|질문)[ _-]?[1-4a-d]|[a-d][*'2]?"
_ANSWER = r"answer|expected|target|정답"
_WORD_NAME = re.compile(
    f"{_NUMBERED}|{_ANSWER}|(첫|둘|셋|넷|두|세|네) ?(번째|째) ?(단어|낱말)", re.IGNORECASE
)
_MEAN_NAME = re.compile(r"mean(?!ing)|average|avg|평균", re.IGNORECASE)
_RATING_NAME = re.compile(
    f"{_MEAN_NAME.pattern}|score|sim|rating|relatedness|human|gold|점수|평점|유사[도성]|[관연][련관][도성]",
    re.IGNORECASE,
)
# Columns that hold neither a word nor the rating, even as `score_sd` or `유사도 순위`.
_OTHER_NAME = re.compile(
    r"(?<![a-z])(id|no|num|n(?! ?=)|index|idx|row|rank|count|freq|frequency|sd|std|stdev|var|"
    r"variance|raters|year|difficulty|relation|type|category|section|pos|notes?|comments?)"
    r"(?![a-z])|^#$|^unnamed|번호|[순연]번|순위|빈도|횟수|편차|분산|인원|자 ?수|연도|난이도|"
    r"관계(?! ?(점수|유사도))|유형|종류|범주|분류|품사|비고|메모|설명|출처",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Columns:
    words: list[int]
    # None in an analogy set.
    rating: int | None
    # The number of cells that most rows have.
    width: int
    header: Row | None = None
    rating_name: str = ""
    holding: str = "words"

    def fit(self, row: Row) -> bool:
        """Whether the row is an item."""
        # A column that the header names may be filled in a few rows only.
        named = self.header.cells if self.header else []
        spare = row.cells[self.width :]
        if spare and len(row.cells) > len(named):
            return False
        # The decimals of 7,5 would slip into a column of remarks.
        if spare and self.rating == self.width - 1 and spare[0].isdecimal():
            return False
        rated = self.rating is None or bool(_rating(row.cell(self.rating)))
        return rated and all(map(row.cell, self.words))


def names_words(cells: list[str], least: int = 2) -> bool:
    return sum(bool(_WORD_NAME.fullmatch(cell)) for cell in cells) >= least


def names_a_question(cells: list[str]) -> bool:
    return names_words(cells, least=3) or sum(map(_is_numbered, cells)) == 4


def find_columns(path: Path, rows: list[Row], spaced: bool) -> Columns:
    header = _header(rows)
    body = [row for row in rows if not header or row.line > header.line]
    if not body:
        raise KovecError(f"{path} has no items: no two words and a rating, and no four words")
    table = _Table(path, body)
    names = header.cells if header else []
    if spaced and len(names) > table.width:
        names = []  # Spaces have also parted its names, as in `word 1`.
    elif len(names) == table.width - 1 and table.counts_up(0) and names_words(names[:2]):
        names = ["", *names]  # R gives its row numbers no cell in the header.
    words, rating = _by_names(table, names) if names else _by_cells(table)
    name = "" if rating is None else Row(0, names).cell(rating) or str(rating + 1)
    return Columns(words, rating, table.width, header, name)


def looks_rated(cell: str) -> bool:
    """Also true of what is meant as a rating and cannot be read, so that it is not passed over."""
    return bool(_MEANT_AS_RATING.fullmatch(cell))


def read_ratings(path: Path, written: dict[int, str]) -> list[float]:
    """The values of cells that are ratings, by their lines. They must all have one unit."""
    parts = {line: match for line, cell in written.items() if (match := _rating(cell))}
    may_group = any(re.fullmatch(r"\d{3}|.*\..*", match["number"]) for match in parts.values())
    ratings = []
    first_in_unit: dict[str | None, str] = {}
    for line, match in parts.items():
        if may_group and re.fullmatch(r"[1-9]\d{0,2},\d{3}", match["number"]):
            raise KovecError(
                f"{path}, line {line}: the comma in {written[line]} may mark decimals or "
                "thousands; write ratings with a point and no grouping"
            )
        value = Decimal(match["number"].replace(",", "."))
        if value:  # Zero is the same in every unit.
            first_in_unit.setdefault(match["unit"], written[line])
        if len(first_in_unit) > 1:
            raise KovecError(
                f"{path}, line {line}: the ratings {' and '.join(first_in_unit.values())} are in "
                "different units; write them all in one"
            )
        ratings.append(float(value.scaleb(-2) if match["unit"] == "%" else value))
    # Some programs store 0 as the value of each formula that they write.
    if is_workbook(path) and not any(ratings):
        raise KovecError(f"{path}: every rating is 0. {UNCALCULATED}")
    return ratings


def _rating(cell: str) -> re.Match[str] | None:
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return _RATING.fullmatch(re.sub(r" (?=[%/점])|(?<=/) ", "", plain))


class _Table:
    """What the columns hold in the rows of the usual width."""

    def __init__(self, path: Path, rows: list[Row]) -> None:
        self.path = path
        widths = Counter(len(row.cells) for row in rows)
        self.width = max(widths, key=lambda width: (width >= 3, widths[width], width <= 4))
        self.rows = [row for row in rows if len(row.cells) == self.width]
        self.numbers = self.holding(looks_rated, range(self.width))
        self.texts = [at for at in self.holding(bool, range(self.width)) if at not in self.numbers]

    def holding(self, test: Callable[[str], object], columns: Iterable[int]) -> list[int]:
        """Those of the columns in which at least half of the cells pass the test."""
        passed = {at: sum(bool(test(row.cell(at))) for row in self.rows) for at in columns}
        return [at for at, count in passed.items() if 2 * count >= len(self.rows)]

    def integers(self, column: int) -> list[int]:
        """The column's values, if all but one at most are whole numbers that never repeat."""
        cells = [row.cell(column) for row in self.rows]
        numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,18}", cell)]
        return numbers if len(set(numbers)) == len(numbers) >= len(cells) - 1 else []

    def counts_up(self, column: int) -> bool:
        return bool(numbers := self.integers(column)) and numbers == sorted(numbers)

    def row_numbers(self) -> list[int]:
        leading = [at for at in self.numbers[:1] if at < min(self.texts, default=0)]
        return list(filter(self.counts_up, leading))

    def pair_among(self, columns: list[int], rating: int) -> list[int]:
        """Further columns of text are often the English words, or remarks after the rating."""
        choices = (
            columns,
            self.holding(_HANGUL.search, columns),
            [at for at in columns if at < rating],
        )
        return next((pair for pair in choices if len(pair) == 2), [])

    def unclear(self, cause: str = "") -> KovecError:
        last = self.rows[-1]
        return KovecError(
            f"{self.path}, line {last.line}: a row must be two words and a rating, or the four "
            f"words of an analogy, not {last.cells}. {cause}A header such as word1, word2, score "
            "or a, b, c, d says which columns to read, and so does word with synonym, category or "
            "definition"
        )


def _by_cells(table: _Table) -> tuple[list[int], int | None]:
    numbers = [at for at in table.numbers if at not in table.row_numbers()]
    if not numbers and len(table.texts) == 4:
        return table.texts, None
    if len(numbers) > 1:
        raise table.unclear(
            "It has several columns of numbers: keep one, and quote a decimal comma. "
        )
    if not table.numbers or not (words := table.pair_among(table.texts, table.numbers[-1])):
        raise table.unclear()
    rating = table.numbers[-1]
    if rating < words[0] and len(table.integers(rating)) == len(table.rows) > 1:
        raise table.unclear("Its only numbers look like the rows' numbers. ")
    if rating > words[1] + 1 and rating - 1 not in table.texts + table.numbers:
        raise table.unclear("The column after the words is empty. ")
    return words, rating


def _by_names(table: _Table, names: list[str]) -> tuple[list[int], int | None]:
    name = Row(0, names).cell
    columns = [at for at in range(max(len(names), table.width)) if not _OTHER_NAME.search(name(at))]
    named = [at for at in columns if _WORD_NAME.fullmatch(name(at)) and at not in table.numbers]
    rated = [at for at in columns if _RATING_NAME.search(name(at))]
    texts = [at for at in table.texts if at in columns and at not in rated]
    if len(texts) < 2 and not named:
        texts = [at for at in table.texts if at not in rated]
    numbered = [at for at in texts if _is_numbered(name(at))]
    korean = table.holding(_HANGUL.search, numbered)
    if len(named) == 4 and not (rated and len(korean) == 2):
        return _in_order(named, names), None
    # With no known name, the rating is in the one column that is left, be it empty.
    left = [at for at in columns if at not in table.texts + named + table.row_numbers()]
    ratings = rated or [at for at in left if name(at) or at in table.numbers]
    if not rated and not (ratings and len(named) == 2):
        # Where the header has no known names, 분류 may be that of a column of words.
        for words in (numbered, texts, [] if ratings or named else table.texts):
            if len(words) == 4:
                return _in_order(words, names), None
    rating = _one_rating(table, names, ratings)
    translated = len(korean) == 2 and not table.holding(_HANGUL.search, named)
    choices = (korean if translated else named, numbered, table.pair_among(texts, rating))
    if not (pair := next((pair for pair in choices if len(pair) == 2), None)):
        raise table.unclear()
    if not rated and len(names) > 3:
        notice(f"{table.path}: the ratings are read from the column {name(rating) or rating + 1}")
    return _in_order(pair, names), rating


def _one_rating(table: _Table, names: list[str], columns: list[int]) -> int:
    name = Row(0, names).cell
    # Each rater may have a numbered column beside their mean.
    means = [at for at in columns if not name(at)[-1:].isdigit()]
    if len(means) == 1 and _MEAN_NAME.search(name(means[0])):
        return means[0]
    if len(columns) > 1:
        listed = ", ".join(name(at) or f"column {at + 1}" for at in columns)
        raise KovecError(
            f"{table.path} has several columns of numbers that may be the rating ({listed}): "
            "keep one, and quote a decimal comma"
        )
    if not columns:
        raise table.unclear(f"None of its columns ({', '.join(names)}) is a rating. ")
    return columns[0]


def _in_order(words: list[int], names: list[str]) -> list[int]:
    """The header may put word2 before word1, or the answer first."""
    named = [(Row(0, names).cell(at).lower(), at) for at in words]
    numbered = sorted(pair for pair in named if re.fullmatch(_NUMBERED, pair[0]))
    answers = [pair for pair in named if re.fullmatch(_ANSWER, pair[0])]
    return [at for _, at in numbered + answers] if len(numbered + answers) == len(words) else words


def _header(rows: list[Row]) -> Row | None:
    """Of the rows above the first that has its numbers, the one with the most signs of a header."""
    table = _Table(Path(), rows)
    signs: dict[int, int] = {}
    for number, row in enumerate(rows[:HEADER_WITHIN]):
        if table.numbers and all(looks_rated(row.cell(at)) for at in table.numbers):
            break
        if len(row.filled) < 3 or (len(row.cells) <= table.width and is_number(row.cells[-1])):
            continue
        pair = names_words(row.cells)
        rated = any(map(_RATING_NAME.search, row.cells))
        if table.numbers or (rated and (pair or table.width < 4)):
            foreign = _is_korean(rows[-1]) and not _is_korean(row)
            counted = any(_OTHER_NAME.search(row.cell(at)) for at in table.numbers)
            numbered = sum(map(_is_numbered, row.cells)) >= 2
            signs[number] = 2 * pair + rated + foreign + counted + numbered
    if any(signs.values()):
        return rows[max(signs, key=signs.__getitem__)]
    return _question_header(rows)


def _question_header(rows: list[Row]) -> Row | None:
    """Four words look like a question, so a header has to show that it is none."""
    uses = Counter(cell for row in rows for cell in row.cells)
    korean = _is_korean(rows[-1])
    for row in rows[:HEADER_WITHIN]:
        cells = [cell for cell in row.filled if not _OTHER_NAME.fullmatch(cell)]
        if len(row.filled) < 4 or any(uses[cell] > 1 or is_number(cell) for cell in cells):
            continue
        foreign = row is rows[0] and not _is_korean(row)
        numbered = sum(map(_is_numbered, cells)) >= 4 > sum(map(_is_numbered, rows[-1].cells))
        named = names_words(cells, least=3 if len(cells) == len(row.filled) else 2)
        if korean and (foreign or numbered or named):
            return row
        if named and (len(row.filled) > 4 or min(map(len, cells)) > 2):
            return row
    return None


def _is_numbered(name: str) -> bool:
    return name.endswith(("1", "2", "3", "4")) and not looks_rated(name)


def _is_korean(row: Row) -> bool:
    return any(map(_HANGUL.search, row.cells))
