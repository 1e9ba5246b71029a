"""Files of rated sentence pairs, and how they are told from those of word pairs."""

import re
from dataclasses import replace

from kovec.corpus.formats.tables import HEADER_WITHIN, Row, named_columns, tidied
from kovec.errors import KovecError
from kovec.evaluations.base import Item
from kovec.evaluations.classification.files import TaskFile
from kovec.evaluations.source import SetSource
from kovec.evaluations.word_files import read_pairs
from kovec.evaluations.word_files.columns import Columns, find_columns, looks_rated, names_words
from kovec.progress import notice

# An interval ranks every pair in each of a thousand resamples at once.
MOST_PAIRS = 50_000

_SIDE = r"[ _.-]?[12ab]"
_SENTENCE_NAME = re.compile(
    rf"(sentences?|sent|문장){_SIDE}|(첫|둘|두) ?(번째|째) ?문장", re.IGNORECASE
)
# These may stand above words too.
_TEXT_NAME = re.compile(
    rf"{_SENTENCE_NAME.pattern}|(texts?|s|q|question|텍스트|질문){_SIDE}", re.IGNORECASE
)
_RATING_NAMES = [{"score", "labels.label"}, {"similarity", "similarity_score"}, {"label", "라벨"}]
# Three words, or two with the ending of a sentence.
_SENTENCE = re.compile(r"\S+ \S+( .+|[.?!다요까죠])")
# Of the texts in a file whose header does not say what they are.
_MAYBE_SENTENCES, _SURELY_SENTENCES = 0.25, 0.6


def has_sentence_pairs(source: SetSource) -> bool:
    if source.options:
        return False
    head = source.json_rows[:HEADER_WITHIN] if source.is_json else source.head
    if any(sum(bool(_SENTENCE_NAME.fullmatch(c)) for c in row.cells) == 2 for row in head):
        return True
    named = any(len(_text_columns(row)) == 2 for row in head)
    of_words = any(names_words(row.cells) for row in head)
    if not named and (of_words or TaskFile(source).announces_itself()):
        return False
    if not any(sum(" " in cell for cell in row.cells) >= 2 for row in head):
        return False
    rows = _rows(source)
    share = sum(map(_sentences_in, rows)) / (2 * len(rows))
    if _MAYBE_SENTENCES < share <= _SURELY_SENTENCES:
        forced = f"{source.path}:sentences"
        notice(f"{source.path} is read as words. If it has sentences, name it as {forced}")
    return share > _SURELY_SENTENCES


def read_sentence_pairs(source: SetSource) -> tuple[list[Item], list[float]]:
    path, rows = source.path, _rows(source)
    if len(rows) > MOST_PAIRS + HEADER_WITHIN:
        raise KovecError(f"{path} has {len(rows):,} rows, and the most is {MOST_PAIRS:,} pairs")
    if not rows:
        raise KovecError(f"{path} has no items")
    columns = replace(_columns(source, rows), holding="sentences")
    # A sentence too may begin with #.
    rows = [row for row in rows if columns.fit(row) or not _is_comment(row)]
    pairs, ratings, _ = read_pairs(path, rows, columns)
    left_out = source.listed.left_out if source.listed else []
    kept = [at for at in range(len(pairs)) if at + 1 not in left_out]
    return [pairs[at] for at in kept], [ratings[at] for at in kept]


def _rows(source: SetSource) -> list[Row]:
    if source.is_json:
        return list(tidied(source.json_rows))
    if source.listed:  # KorSTS has no quoting, and some of its sentences are in quotes.
        lines = enumerate(source.text.split("\n"), 1)
        return list(tidied(Row(number, line.split("\t")) for number, line in lines))
    return source.rows


def _columns(source: SetSource, rows: list[Row]) -> Columns:
    for row in rows[:HEADER_WITHIN]:
        texts, ratings = _text_columns(row), named_columns(row.cells, None, _RATING_NAMES)
        if len(texts) == 2 and len(ratings) == 1:
            return Columns(texts, ratings[0], len(row.cells), row, row.cells[ratings[0]])
    advice = "A header with sentence1, sentence2 and score says which columns to read"
    try:
        columns = find_columns(source.path, [r for r in rows if not _is_comment(r)] or rows, False)
    except KovecError as error:
        raise KovecError(
            f"{source.path}: a row must be two sentences and one rating, and it is not clear "
            f"where they are in {rows[-1].cells}. {advice}"
        ) from error
    if columns.rating is None:
        raise KovecError(f"{source.path} has no column of ratings. {advice}")
    return columns


def _sentences_in(row: Row) -> int:
    """Of a rated pair. Beside two words, sentences are remarks."""
    words = sum(bool(re.fullmatch("[가-힣]+", cell)) for cell in row.cells)
    if words > 1 or not any(map(looks_rated, row.cells)):
        return 0
    return min(2, sum(bool(_SENTENCE.fullmatch(cell)) for cell in row.cells))


def _text_columns(header: Row) -> list[int]:
    named = (at for at, cell in enumerate(header.cells) if _TEXT_NAME.fullmatch(cell))
    return sorted(named, key=header.cell)


def _is_comment(row: Row) -> bool:
    return len(row.filled) == 1 and row.filled[0].startswith(("#", "```"))
