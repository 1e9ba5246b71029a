"""Reading queries and their passages: from one table, from SQuAD's JSON, or in BEIR's layout."""

import re
from typing import NamedTuple

from kovec.corpus.formats.tables import HEADER_WITHIN, LETTER, Row, misfit
from kovec.errors import KovecError
from kovec.evaluations.classification.files import TaskFile
from kovec.evaluations.source import SetSource, parsed_json
from kovec.evaluations.texts.beir import is_beir, read_beir
from kovec.evaluations.texts.collection import (
    TRUTH,
    Collection,
    Judgement,
    Query,
    collect,
    read_grade,
)
from kovec.progress import counted, notice
from kovec.text import normalise

_NUMBERED = r"s?([ _.-]?\d+)?"
_VAGUE = r"text|content|body|answer|response|본문|내용|답변|답"
# For each kind of column, a later pattern is tried only where no name fits an earlier one.
_NAMES = {
    "query": [r"(query|question)([ _-]?text)?|queries|questions|anchor|질문|질의|검색어|쿼리"],
    "passages": [
        rf"((passage|context|paragraph)([ _-]?text)?|문단|단락|지문){_NUMBERED}"
        rf"|(pos|positive([ _]passage)?){_NUMBERED}",
        rf"(document|doc|문서){_NUMBERED}",
        _VAGUE,
    ],
    "negatives": [rf"(hard[ _-]?)?(neg|negative([ _]passage)?){_NUMBERED}"],
    "grade": [
        r"(is[ _])?relevant|relevance([ _]score)?|rel|관련[도성]|적합도",
        r"score|grade|label|점수",
    ],
    "article": [r"article([ _-]?id)?|글", r"title|제목"],
}


class _Header(NamedTuple):
    row: Row
    query: list[int]
    passages: list[int]
    negatives: list[int]
    grade: list[int]
    article: list[int]


def is_collection(source: SetSource) -> bool:
    if is_beir(source) or _is_squad(source):
        return True
    if source.options or not (header := _header(source)):
        return False
    vague = re.fullmatch(_VAGUE, header.row.cells[header.passages[0]].lower())
    return not (vague and TaskFile(source).has_labels())


def read_collection(source: SetSource) -> Collection:
    read = read_beir if is_beir(source) else _from_squad if _is_squad(source) else _from_table
    collection = read(source)
    if not collection.queries or len(collection.passages) < 2:
        raise KovecError(
            f"{source.path}: a search needs a query with a relevant passage, and at least 2 "
            f"passages. This has {len(collection.queries):,} and {len(collection.passages):,}"
        )
    return collection


def _is_squad(source: SetSource) -> bool:
    return source.is_json and all(
        f'"{key}"' in source.text for key in ("data", "paragraphs", "qas")
    )


def _from_squad(source: SetSource) -> Collection:
    passages: dict[str, int] = {}
    articles: list[list[Query]] = []
    try:
        for number, article in enumerate(parsed_json(source.path, source.text)["data"]):
            articles.append([])
            for paragraph in article["paragraphs"]:
                at = passages.setdefault(normalise(paragraph["context"]), len(passages))
                asked = (one for one in paragraph["qas"] if not one.get("is_impossible"))
                articles[-1] += [Query(normalise(q["question"]), {at: 1.0}, number) for q in asked]
    except (LookupError, TypeError, AttributeError) as error:
        raise KovecError(
            f"{source.path}, article {len(articles)}: in SQuAD's layout `data` lists articles "
            "with `paragraphs`, each with a `context` and `qas`, each of those with a `question`"
        ) from error
    if source.listed:
        # Every fifth by length, so that long and short articles are shared out alike.
        dev = sorted(range(len(articles)), key=lambda at: len(articles[at]))[2::5]
        wanted = source.listed.part == "dev"
        articles = [one for at, one in enumerate(articles) if (at in dev) == wanted]
    return Collection([query for article in articles for query in article], list(passages))


def _header(source: SetSource) -> _Header | None:
    for row in source.json_rows[:1] if source.is_json else source.head[:HEADER_WITHIN]:
        header = _Header(row, *(_named(row, patterns) for patterns in _NAMES.values()))
        if header.query and header.passages:
            return header
    return None


def _named(row: Row, patterns: list[str]) -> list[int]:
    found = (
        [at for at, cell in enumerate(row.cells) if re.fullmatch(pattern, cell.lower())]
        for pattern in patterns
    )
    return next(filter(None, found), [])


def _from_table(source: SetSource) -> Collection:
    path = source.path
    if not (header := _header(source)):
        raise KovecError(f"{path}: name one column `query` and one `passage`")
    rows = source.json_rows if source.is_json else source.rows
    no_items = header.row.cells, ["```"]
    body = [row for row in rows if row.line > header.row.line and row.cells not in no_items]
    _check_columns(source, header, body)
    numbers: dict[str, int] = {}
    articles: dict[int, str] = {}
    judgements, unasked = [], 0
    for row in body:
        if len(row.cells) > len(header.row.cells):
            raise misfit(path, row, len(header.row.cells))
        given, _ = (
            [numbers.setdefault(text, len(numbers)) for text in map(row.cell, columns) if text]
            for columns in (header.passages, header.negatives)
        )
        query, grade = row.cell(header.query[0]), "".join(map(row.cell, header.grade))
        if not query and (not grade or read_grade(path, row.line, grade) <= 0):
            unasked += 1
            continue
        if not query or not given:
            missing = "passage" if query else "query"
            raise KovecError(f"{path}, line {row.line}: the {missing} is missing")
        relevance = read_grade(path, row.line, grade) if header.grade else 1.0
        judgements += [Judgement(row.line, query, passage, relevance) for passage in given]
        articles |= dict.fromkeys(given, "".join(map(row.cell, header.article[:1])))
    if 2 * sum(bool(LETTER.search(text)) for text in numbers) < len(numbers):
        raise KovecError(f"{path}: most passages are only numbers. Give their texts, not their ids")
    if unasked:
        notice(
            f"{path}: the passages of {counted(unasked, 'row')} without a query are only searched"
        )
    return collect(path, judgements, list(numbers), articles, {})


def _check_columns(source: SetSource, header: _Header, body: list[Row]) -> None:
    """No column may be passed over that could make a passage irrelevant."""
    names = header.row.cells
    stems = {re.sub(r"[\d ._-]", "", names[at].lower()) for at in header.passages}
    for what, columns, several in (
        ("query", header.query, len(header.query) > 1),
        ("relevance", header.grade, len(header.grade) > 1),
        ("passage", header.passages, len(stems) > 1 or (header.grade and header.passages[1:])),
    ):
        if several:
            listed = " and ".join(names[at] for at in columns)
            raise KovecError(f"{source.path}: {listed} may each hold the {what}, so keep one")
    for at in set(range(len(names))) - set(header.article) if not header.grade else ():
        values = {row.cell(at).lower().removesuffix(".0") for row in body} - {""}
        graded = values <= {*"0123ox", *TRUTH} and 1 < len(values) < len(body)
        if (
            graded
            and values & {"0", "x", "no", "false"}
            and not re.search("id|번호", names[at].lower())
        ):
            raise KovecError(
                f"{source.path}: the column {names[at] or at + 1} may say which passages are "
                "relevant. If it does, name it `relevance`, and otherwise delete it"
            )
