"""Reading `user_words`: a plain list with optional tags, or a MeCab user CSV."""

import csv
import re
from collections.abc import Iterator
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
    words = set()
    for line, cells in _under_header(listed):
        try:
            words.add(_user_word(cells))
        except ValueError as error:
            raise KovecError(f"user_words: {path}, line {line}: {error}") from None
    if not words:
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
    if len(form) > _LONGEST_WORD:
        raise ValueError(f"a word may have {_LONGEST_WORD} characters. Write one word on a line")
    if known in ("VV", "VA") and len(form) > 1:
        form = form.removesuffix("다")
    return UserWord(form, known, parts)
