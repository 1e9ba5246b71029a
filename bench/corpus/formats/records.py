"""Records with a text field: a JSON array, JSON lines or Parquet. Namuwiki comes in all three."""

import json
import re
from collections.abc import Iterator
from functools import partial

from bench.corpus.document import Document
from bench.corpus.formats.source import LONGEST_RECORD, OpenSource

_ARTICLE_NAMESPACES = ("0", 0, "", "문서", None)
_SPACE = re.compile(r"\s*")
# Hangul written as \uXXXX takes six characters.
_LONGEST_JSON = 3 * LONGEST_RECORD


def read_json_array(source: OpenSource) -> Iterator[Document]:
    for number, record in enumerate(_array_items(source), 1):
        yield from _document(record, source, f"record {number}")


def read_json_lines(source: OpenSource) -> Iterator[Document]:
    for number, line in enumerate(iter(partial(source.text().readline, _LONGEST_JSON), ""), 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise source.error(f"line {number} is truncated or is not JSON") from error
        yield from _document(record, source, f"line {number}")


def read_parquet(source: OpenSource) -> Iterator[Document]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise source.error("Parquet needs the parquet extra: pip install '.[parquet]'") from error
    try:
        table = parquet.ParquetFile(source.stream, buffer_size=1 << 20, pre_buffer=False)
        batches = table.iter_batches(batch_size=128, use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield from _document(record, source, f"row {number}")
    except ArrowException as error:
        raise source.error(f"the Parquet file is truncated or corrupt: {error}") from error


def _document(record: object, source: OpenSource, place: str) -> Iterator[Document]:
    field = source.settings.text_field
    if not isinstance(record, dict):
        raise source.error(f"{place} is not an object with a {field!r} field")
    if not isinstance(text := record.get(field, False), str | None):
        raise source.error(
            f"{place} has no text in {field!r}; its fields are {', '.join(record)}. "
            "Name the right one with text_field"
        )
    namuwiki = {"namespace", "title"} <= record.keys()
    if namuwiki and record["namespace"] not in _ARTICLE_NAMESPACES:
        source.dropped["non-article pages"] += 1
    elif not text:
        source.dropped["empty pages"] += 1
    elif namuwiki:
        yield Document(text, "namumark")
    else:
        extracted = "curid=" in str(record.get("url", ""))
        yield Document(text, "extracted" if extracted else "plain")


def _array_items(source: OpenSource) -> Iterator[object]:
    """The standard library's decoder, a record at a time: it alone takes a lone surrogate."""
    stream, decoder = source.text(), json.JSONDecoder()
    buffer, at, expected, count = "", 0, "[", 0
    while True:
        at = _SPACE.match(buffer, at).end()  # type: ignore[union-attr]
        if at < len(buffer):
            if buffer[at] in expected:
                expected = {"[": "{]", ",": "{", "{": ",]", "]": ""}[mark := buffer[at]]
                if mark != "{":
                    at += 1
                    continue
                try:
                    record, at = decoder.raw_decode(buffer, at)
                except (ValueError, RecursionError):
                    expected = "{"  # Perhaps only cut off by the end of the buffer.
                else:
                    count += 1
                    yield record
                    continue
            else:
                break
        more = stream.read(max(1 << 20, len(buffer) - at))
        if not more and not expected:
            return
        if not more or len(buffer) - at > _LONGEST_JSON:
            break
        buffer, at = buffer[at:] + more, 0
    raise source.error(f"the JSON is truncated or corrupt after record {count}")
