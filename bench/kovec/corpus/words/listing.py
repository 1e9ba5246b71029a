"""Reading `user_words`: a plain list with optional tags, or a MeCab user CSV."""

import csv
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from kovec.corpus.formats.tables import (
    HEADER_WITHIN,
    Row,
    is_number,
    is_workbook,
    named_columns,
    sheet_rows,
    tidied,
)
from kovec.corpus.words.lexicon import UserWord
from kovec.errors import KovecError
from kovec.progress import notice
from kovec.text import codec

MOST_WORDS = 200_000
_LARGEST_FILE = 30_000_000
_LONGEST_WORD = 50

_WORD_NAMES = [{"word", "words", "term", "surface", "form", "단어", "용어", "표층형", "형태소"}]
_TAG_NAMES = [{"tag", "tags", "pos", "품사", "태그", "품사 태그", "품사태그"}]
_TAG = re.compile(
    "NN[GPB]|NNBC|N[PR]|V[VAX]|VC[PN]|MM|MA[GJ]|IC|JK[SCGOBVQ]|J[XC]|E[PFC]|ET[NM]|XPN|XS[NVA]|XR"
    "|S[LHN]"
)
_OTHER_NAMES = {"": "NNP", "고유명사": "NNP", "명사": "NNG", "NOUN": "NNG", "일반명사": "NNG"}
_OTHER_NAMES |= {"동사": "VV", "VERB": "VV", "형용사": "VA", "부사": "MAG"}
# Not every tag may follow a space, since 판교 IC is a name.
_TAGGED = re.compile(rf"(.+?)(?: ?/ ?(?=[A-Z]+$)| (?=NN[GP]|V[VA]|MAG|XR))({_TAG.pattern})")
_MECAB_TAG, _MECAB_TYPE, _MECAB_PARTS = 4, 8, 11
_TITLE = re.compile(r".+ (목록|리스트|list|report)|(사용자|용어) ?사전|.+:", re.IGNORECASE)
_TOTAL = re.compile(
    r"(합 ?계|총 ?[계합]|소 ?계|총|계|(grand )?total|sum)"
    r"(?P<count>:? [\d,]+ ?(개|건|단어|words)?)?:?",
    re.IGNORECASE,
)
_BULLET = re.compile(r"([-*•]|\d+[.)]) ")
_MARKUP = re.compile(r"</?\w+>|&nbsp|\*\*")


def read_user_words(path: Path) -> str:
    """As `Lexicon.words`: the same for the same words, however their file was written."""
    if not path.is_file():
        raise KovecError(f"user_words: there is no file {path}")
    if path.stat().st_size > _LARGEST_FILE:
        raise KovecError(f"user_words: {path} is over the limit of {_LARGEST_FILE // 10**6} MB")
    rows = tidied(sheet_rows(path, 1, _LARGEST_FILE) if is_workbook(path) else _text_rows(path))
    listed = [row for row in rows if not row.cells[0].startswith("#")]
    if len(listed) > MOST_WORDS:
        raise KovecError(f"user_words: {path} has over {MOST_WORDS:,} words, which is the limit")
    body = _under_header(_without_total(path, listed))
    if body and body[0].line == listed[0].line:
        body = _without_title(path, body)
    words = set()
    for line, cells in _without_bullets(body):
        try:
            words.add(_user_word(cells))
        except ValueError as error:
            raise KovecError(f"user_words: {path}, line {line}: {error}") from None
    # The column of words may be lost, and one of tags or counts be left.
    if all(is_number(form) or _TAG.fullmatch(form) for form, _, _ in words):
        raise KovecError(f"user_words: {path} has no words in it")
    return "\n".join(map("\t".join, sorted(words)))


def _text_rows(path: Path) -> Iterator[Row]:
    try:
        text = path.read_text(codec("utf-8"))
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise KovecError(
            f"user_words: {path} is not UTF-8 text. Korean Windows saves text as CP949, and "
            'Excel\'s "Unicode text" is UTF-16: save it as UTF-8'
        )
    for number, line in enumerate(text.split("\n"), 1):
        delimiter = max("\t;|,", key=line.count)
        bare = line.partition(" #")[0][:1000].strip(" ")
        if bare.count('"') % 2 and not bare.startswith("#"):
            raise KovecError(f"user_words: {path}, line {number}: its quotes do not match")
        if not re.fullmatch("sep=.|```.*", bare):  # Excel's note of its delimiter, or a fence.
            yield Row(number, next(csv.reader([bare], delimiter=delimiter, skipinitialspace=True)))


def _under_header(rows: list[Row]) -> list[Row]:
    """With a header, the rows below it as a word and its tag."""
    for at, row in enumerate(rows[:HEADER_WITHIN]):
        words = named_columns(row.cells, None, _WORD_NAMES)
        # Further down a plain list, 단어 is one of its words.
        if words and (not at or len(row.cells) > 1) and not any(map(_TAG.fullmatch, row.cells)):
            below, tags = rows[at + 1 :], named_columns(row.cells, None, _TAG_NAMES)
            if tags == [_MECAB_TAG] and words == [0] and len(row.cells) > _MECAB_PARTS:
                return below
            return [Row(one.line, [*map(one.cell, words[:1] + tags[:1])]) for one in below]
    empty = min((row.cells.index(row.filled[0]) for row in rows), default=0)
    return [Row(line, cells[empty:]) for line, cells in rows]


def _without_title(path: Path, rows: list[Row]) -> list[Row]:
    first, *rest = rows
    if len(rest) < 2 or len(first.filled) > 1 or _has_tag(first):
        return rows
    is_title = bool(_TITLE.fullmatch(first.filled[0]))
    steps = [below.line - above.line for above, below in pairwise(rows)]
    if is_title or steps[0] > max(steps[1:]) or all(len(row.filled) > 1 for row in rest):
        _tell(path, first, "a title", is_title)
    return rest if is_title else rows


def _without_total(path: Path, rows: list[Row]) -> list[Row]:
    if len(rows) < 2 or _has_tag(rows[-1]) or not (named := _TOTAL.fullmatch(rows[-1].filled[0])):
        return rows
    *rest, last = rows
    # Beside its own count, 합계 is a word like any other.
    is_total = bool(named["count"]) or _largest_number([last]) > _largest_number(rest)
    _tell(path, last, "a total", is_total)
    return rest if is_total else rows


def _has_tag(row: Row) -> bool:
    return any(_TAG.fullmatch(cell) or _TAGGED.fullmatch(cell) for cell in row.cells)


def _largest_number(rows: list[Row]) -> int:
    cells = (cell.replace(",", "") for row in rows for cell in row.cells)
    return max(map(int, filter(re.compile(r"\d{1,18}").fullmatch, cells)), default=0)


def _tell(path: Path, row: Row, what: str, left_out: bool) -> None:
    """Any word may stand in a list, so no such guess is made in silence."""
    done = f"is read as a word. If it is {what}, put # before it"
    if left_out:
        done = f"is left out as {what}. If it is a word, give it a tag such as NNP"
    notice(f"user_words: {path}, line {row.line}: {row.filled[0]!r} {done}")


def _without_bullets(rows: list[Row]) -> list[Row]:
    if not all(_BULLET.match(row.cells[0]) for row in rows):
        return rows
    return [Row(line, [cells[0].partition(" ")[2], *cells[1:]]) for line, cells in rows]


def _user_word(cells: list[str]) -> UserWord:
    row, parts = Row(0, cells), ""
    form, tag = cells[0], row.cell(1)
    # MeCab's context ids and cost are left aside: kovec finds those that keep the word whole.
    if len(cells) > _MECAB_TAG and not _TAG.fullmatch(tag):
        tag = cells[_MECAB_TAG]
        parts = row.cell(_MECAB_PARTS) if row.cell(_MECAB_TYPE) == "Inflect" else ""
    elif _TAG.fullmatch(form) and tag and not (_TAG.fullmatch(tag) or is_number(tag)):
        form, tag = tag, form
    elif is_number(tag):  # A count, or a score.
        tag = ""
    elif not tag and (tagged := _TAGGED.fullmatch(form)):
        form, tag = tagged.groups()
    known = _OTHER_NAMES.get(tag.upper(), tag.upper())
    if not all(map(_TAG.fullmatch, known.split("+"))):
        raise ValueError(
            f"{tag[:40]!r} is no part of speech. Write one word on a line, and after it, if you "
            "wish, a tag such as NNP, NNG, VV, VA or MAG"
        )
    if not any(map(str.isalnum, form)):
        raise ValueError("there is no word in its first column")
    if _MARKUP.search(form):
        raise ValueError(f"{form[:40]!r} has HTML or Markdown in it: leave only the word")
    if len(form) > _LONGEST_WORD:
        raise ValueError(f"a word may have {_LONGEST_WORD} characters. Write one word on a line")
    if known in ("VV", "VA") and len(form) > 1:
        form = form.removesuffix("다")
    return UserWord(form, known, parts)
