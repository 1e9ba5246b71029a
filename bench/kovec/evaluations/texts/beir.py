"""BEIR's layout: a folder with corpus.jsonl, queries.jsonl and qrels/test.tsv."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from kovec.corpus.formats.streams import uncompressed
from kovec.corpus.formats.tables import Row, head_and_lines, is_number
from kovec.errors import KovecError
from kovec.evaluations.source import SetSource, parsed_json
from kovec.evaluations.texts.collection import Collection, Judgement, collect, read_grade
from kovec.text import codec, normalise, undecodable

_LAYOUT = "BEIR's layout is a folder with corpus.jsonl, queries.jsonl and qrels/test.tsv"
_QUERY_ID = re.compile(r"(query|q)[ _-]?id", re.IGNORECASE)
_PASSAGE_ID = re.compile(r"(corpus|doc|document|passage|p)[ _-]?id", re.IGNORECASE)
_GRADE = re.compile(r"score|rel|relevance", re.IGNORECASE)


def is_beir(source: SetSource) -> bool:
    """A folder, or one of its files."""
    if source.table is not None:
        return False
    if source.is_folder or _is_qrels(source.path):
        return True
    return source.path.name.startswith(("corpus.jsonl", "queries.jsonl")) and all(
        any(source.path.parent.glob(f"{name}.jsonl*")) for name in ("corpus", "queries")
    )


def read_beir(source: SetSource) -> Collection:
    given = source.path if source.is_folder else source.path.absolute()
    folder = given if source.is_folder else given.parents[given.parent.name == "qrels"]
    corpus, asked = (_one_file(folder, f"{name}.jsonl*") for name in ("corpus", "queries"))
    qrels = (
        given if _is_qrels(given) else _one_file(folder, "qrels/test.*", "qrels/[!.]*", "qrels.*")
    )
    rows = _qrels_rows(SetSource(qrels, source.encoding))
    queries = {name: text for name, _, text in _records(asked, source.encoding)}
    wanted = {row.cells[1] for row in rows}
    passages: list[str] = []
    numbers, titles = {}, {}
    for name, title, text in _records(corpus, source.encoding):
        if name in wanted:
            numbers[name], titles[len(passages)] = len(passages), title
        passages.append(f"{title} {text}".strip())
    judgements = []
    for line, (query, passage, grade) in rows:
        for name, known, path in ((query, queries, asked), (passage, numbers, corpus)):
            if name not in known:
                raise KovecError(f"{qrels}, line {line}: {path.name} has no id {name!r:.60}")
        judgements.append(Judgement(line, query, numbers[passage], read_grade(qrels, line, grade)))
    return collect(qrels, judgements, passages, titles, queries)


def _is_qrels(path: Path) -> bool:
    return path.is_file() and "qrels" in (path.absolute().parent.name, path.name.partition(".")[0])


def _one_file(folder: Path, *patterns: str) -> Path:
    """The file of the first pattern that has any."""
    for pattern in patterns:
        if len(found := sorted(folder.glob(pattern))) == 1:
            return found[0]
        if found:
            names = " and ".join(str(path.relative_to(folder)) for path in found)
            choice = ", or name that file as the set" if "qrels" in pattern else ""
            raise KovecError(f"{folder} has {names}: keep one{choice}")
    raise KovecError(f"{folder} has no {patterns[0].rstrip('.*')}. {_LAYOUT}")


def _qrels_rows(source: SetSource) -> list[Row]:
    """Each as a query's id, a passage's id and a grade."""
    rows = source.json_rows if source.is_json else source.rows
    rows = [row if row.cells[1:] else Row(row.line, row.cell(0).split()) for row in rows]
    if not rows:
        raise KovecError(f"{source.path} is empty")
    headers = (at for at, row in enumerate(rows) if any(map(_QUERY_ID.fullmatch, row.cells)))
    rows = rows[next(headers, 0) :]
    first = rows[0].cells
    named = [
        at
        for name in (_QUERY_ID, _PASSAGE_ID, _GRADE)
        for at, cell in enumerate(first)
        if name.fullmatch(cell)
    ]
    # TREC's own files have a column of zeros after the query.
    columns = named if len(named) == 3 else [0, 2, 3] if len(first) == 4 else [0, 1, 2]
    body = rows if any(map(is_number, first)) or re.search(r"\d", first[0]) else rows[1:]
    for line, cells in body:
        if len(cells) > len(first) or len(cells) <= max(columns):
            raise KovecError(
                f"{source.path}, line {line}: expected a query's id, a passage's id and a "
                f"relevance, not {cells}"
            )
    return [Row(line, [cells[at] for at in columns]) for line, cells in body]


def _records(path: Path, encoding: str) -> Iterator[tuple[str, str, str]]:
    """Each line's id, title and text. The file is never held whole."""
    seen: set[str] = set()
    for number, line in enumerate(_lines(path, encoding), 1):
        if not line.strip():
            continue
        record = parsed_json(path, line.rstrip(), number)
        fields = record if isinstance(record, dict) else {}
        name, text = fields.get("_id", fields.get("id")), fields.get("text")
        if not isinstance(name, str | int) or not isinstance(text, str):
            raise KovecError(f"{path}, line {number}: expected an object with `_id` and `text`")
        if (name := normalise(str(name))) in seen:
            raise KovecError(f"{path}, line {number}: an earlier line has the id {name!r:.60} too")
        seen.add(name)
        yield name, normalise(str(fields.get("title") or "")), normalise(text)


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open("rb") as raw, uncompressed(path, raw) as stream:
        try:
            yield from head_and_lines(path, io.TextIOWrapper(stream, codec(encoding)))[1]
        except UnicodeError as error:
            raise undecodable(path, encoding) from error
