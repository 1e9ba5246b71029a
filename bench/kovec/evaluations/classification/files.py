"""Reading texts and labels from a CSV, TSV, xlsx, JSON or JSON-lines file."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from kovec.corpus.formats.tables import (
    HEADER_WITHIN,
    LETTER,
    TEXT_NAMES,
    Row,
    is_number,
    misfit,
    named_columns,
)
from kovec.errors import KovecError
from kovec.evaluations.classification.splits import Example, Task, split_task
from kovec.evaluations.source import SetSource, existing_file
from kovec.evaluations.word_files import read_word_file
from kovec.evaluations.word_files.columns import names_a_question, names_words

_LABEL_NAMES = [
    {"label", "라벨", "레이블"},
    {"class", "category", "topic", "topic_idx", "sentiment", "분류", "주제", "감성", "감정"},
]
_WORD_NAME = re.compile(r"\bword|단어|낱말|어휘|^w\d$", re.IGNORECASE)
_LEAST_SAMPLE = 100


def is_task(source: SetSource) -> bool:
    file = TaskFile(source)
    if source.options or file.announces_itself():
        return True
    try:
        read_word_file(source)
    except KovecError:
        return file.has_two_columns()
    return False


def read_task(source: SetSource) -> Task:
    sample = _sample_size(source)
    if source.listed:
        edition = source.listed.edition()
        return _listed_task(source.name, edition.origin, sample, *source.listed.own_files())
    origin, tested = source.path.name, None
    if test := source.options.get("test"):
        path = existing_file(test, source.base)
        if not (tested := TaskFile(replace(source, path=path, table=None)).examples()):
            raise KovecError(f"{path} has no texts")
        origin += f", with {path.name} to test on"
    return split_task(source.path.name, TaskFile(source).examples(), tested, origin, sample)


def _sample_size(source: SetSource) -> int:
    given = source.options.get("sample")
    if given is not None and not (given.isdecimal() and int(given) >= _LEAST_SAMPLE):
        raise KovecError(f"sample: give a number of texts of at least {_LEAST_SAMPLE}, not {given}")
    return int(given or 0)


# A study lists one task with several probes, and a listed file cannot change.
@lru_cache(maxsize=2)
def _listed_task(
    name: str, origin: str, sample: int, train: Path, test: Path | None = None
) -> Task:
    tested = TaskFile(SetSource(test)).examples() if test else None
    return split_task(name, TaskFile(SetSource(train)).examples(), tested, origin, sample)


class TaskFile:
    def __init__(self, source: SetSource) -> None:
        self._source, self.path = source, source.path
        self.text_column = source.options.get("text_column")
        self.label_column = source.options.get("label_column")

    def announces_itself(self) -> bool:
        """Whether the file's first lines say that it is a task."""
        return any(_is_header(cells) for _, cells in self._rows(head=True))

    def has_labels(self) -> bool:
        """Whether it has texts beside their labels, by the names or by the look of two columns."""
        head = self._source.json_rows[:1] if self._source.is_json else self._source.head
        kinds = TEXT_NAMES, _LABEL_NAMES
        named = any(all(named_columns(row.cells, None, kind) for kind in kinds) for row in head)
        return named or self.has_two_columns()

    def has_two_columns(self) -> bool:
        """With no names to go by: whether it is texts beside a few labels."""
        rows = [row.cells for row in self._rows()]
        if any(len(cells) > 2 and names_words(cells) for cells in rows[:HEADER_WITHIN]):
            return False  # Word pairs whose ratings are missing.
        pairs = [cells for cells in rows if len(cells) == 2]
        distinct = min((len(set(column)) for column in zip(*pairs, strict=True)), default=0)
        return 10 * len(pairs) > 9 * len(rows) and 3 * distinct < len(pairs)

    def examples(self) -> list[Example]:
        rows = self._rows()
        first, text, label = self._columns(rows)
        width = len(rows[first - 1].cells) if first else 2
        examples = []
        for line, cells in rows[first:]:
            if len(cells) > width:
                raise misfit(self.path, Row(line, cells), width)
            padded = [*cells, *[""] * width]
            if not padded[label]:
                raise KovecError(f"{self.path}, line {line}: the label is missing")
            examples.append(Example(padded[text], _label(padded[label])))
        if 2 * sum(bool(LETTER.search(example.text)) for example in examples) < len(examples):
            raise self._unclear("most of the texts are empty or only numbers")
        return examples

    def _columns(self, rows: list[Row]) -> tuple[int, int, int]:
        """The first row of examples, and the places of the text and the label."""
        for number, (line, cells) in enumerate(rows[:HEADER_WITHIN]):
            texts = named_columns(cells, self.text_column, TEXT_NAMES)
            labels = named_columns(cells, self.label_column, _LABEL_NAMES)
            if len(cells) == 2 and len(texts + labels) == 1:
                texts, labels = texts or [1 - labels[0]], labels or [1 - texts[0]]
                if any(
                    row.cells[labels[0] :][:1] == [cells[labels[0]]] for row in rows[number + 1 :]
                ):
                    break  # An example whose text or label happens to be a column's name.
            if len(texts) == len(labels) == 1:
                return number + 1, texts[0], labels[0]
            if len(cells) > 1 and (texts or labels):
                raise self._unclear(f"line {line} has the columns {', '.join(cells)}")
        pairs = [row.cells for row in rows if len(row.cells) == 2]
        if not pairs or self.text_column or self.label_column:
            raise self._unclear("no header names the texts and the labels")
        label = min((1, 0), key=lambda column: len({cells[column] for cells in pairs}))
        # A header shows by a label that no other row has.
        uses = Counter(cells[label] for cells in pairs)
        return int(rows[0].cells == pairs[0] and uses[pairs[0][label]] == 1), 1 - label, label

    def _unclear(self, cause: str) -> KovecError:
        return KovecError(
            f"{self.path}: {cause}. Name one column `text` and one `label`, or in a study give "
            "text_column and label_column"
        )

    def _rows(self, head: bool = False) -> list[Row]:
        """With `head`, only the rows that may be the header."""
        source = self._source
        if source.is_json:
            return [Row(0, ["text", "label"])] if head else source.json_rows
        return source.head if head else source.rows


def _is_header(cells: list[str]) -> bool:
    """A file of words may have a column of comments, and 문장 or 제목 among its words."""
    texts = [cells[at] for at in named_columns(cells, None, TEXT_NAMES)]
    if len(cells) < 2 or any(is_number(cell) or _WORD_NAME.search(cell) for cell in cells):
        return False
    labelled = named_columns(cells, None, _LABEL_NAMES)
    return not names_a_question(cells) and any(text.isascii() or labelled for text in texts)


def _label(cell: str) -> str:
    """A spreadsheet writes 1 as 1.0, and changes the case of what is typed."""
    return re.sub(r"[.,]0+$", "", cell) if is_number(cell) else cell.casefold()
