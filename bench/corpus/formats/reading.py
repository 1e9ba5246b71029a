"""Reading any source, by its format."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.corpus.document import Document
from bench.corpus.formats.lines import read_text, read_wikiextractor
from bench.corpus.formats.mediawiki import read_mediawiki
from bench.corpus.formats.records import read_json_array, read_json_lines, read_parquet
from bench.corpus.formats.source import OpenSource
from bench.corpus.formats.streams import uncompressed
from bench.corpus.settings import CorpusSettings
from bench.text import codec, undecodable

# Each format's reader, and how its files begin. The first that matches is taken.
FORMATS: dict[str, tuple[Callable[[OpenSource], Iterator[Document]], str]] = {
    "mediawiki": (read_mediawiki, r"<\?xml|<!DOCTYPE|<mediawiki"),
    "wikiextractor": (read_wikiextractor, r"<doc "),
    "json": (read_json_array, r"\[\s*(\{|\]\s*$)"),
    "jsonl": (read_json_lines, r"\{\s*\""),
    "parquet": (read_parquet, r"PAR1"),
    "text": (read_text, r""),
}


def read_documents(
    path: Path, settings: CorpusSettings, dropped: Counter[str]
) -> Iterator[tuple[Document, int]]:
    """Each document, with how many of the file's bytes have been read."""
    with path.open("rb") as raw, uncompressed(path, raw) as stream:
        source = OpenSource(path, stream, settings, dropped)
        read, _ = FORMATS[_format_of(source)]
        try:
            for document in read(source):
                yield document, raw.tell()
        except UnicodeError as error:
            raise undecodable(path, settings.encoding) from error


def _format_of(source: OpenSource) -> str:
    if source.settings.format != "auto":
        return source.settings.format
    start = source.stream.peek().decode(codec(source.settings.encoding), "ignore").lstrip()
    found = next(name for name, (_, opening) in FORMATS.items() if re.match(opening, start))
    # Read as plain text, a damaged dump's markup would be trained on.
    named = {".xml", ".json", ".jsonl", ".parquet"}.intersection(source.path.suffixes)
    if found == "text" and named:
        raise source.error(
            f"it does not begin as a {named.pop()} file in {source.settings.encoding} does: see "
            "its first line, or set format or encoding"
        )
    return found
