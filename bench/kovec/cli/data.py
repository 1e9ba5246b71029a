"""kovec clean, tokenize, fetch and sets."""

import io
import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kovec
from kovec.cli.options import KeepLatin, Phrases, Pieces, TokenizerName, UserWords
from kovec.corpus.settings import CorpusSettings, TokenForm, Unit
from kovec.progress import notice
from kovec.text import codec, undecodable

Encoding = Annotated[str, Option(help="Of the input, such as cp949.")]


def clean(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="Files, folders or globs.")],
    drop_duplicates: Annotated[
        bool, Option("--drop-duplicates", help="Drop paragraphs that repeat exactly.")
    ] = False,
    keep_struck: Annotated[
        bool, Option("--keep-struck", help="Keep Namuwiki's struck-out text.")
    ] = False,
    format: Annotated[
        str, Option(help="mediawiki, wikiextractor, json, jsonl, parquet, table or text.")
    ] = "auto",
    text_field: Annotated[
        str, Option(help="The text's column in a table, or its dotted path in JSON or Parquet.")
    ] = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Print the prose of dumps, a paragraph a line."""
    from kovec.corpus import prose

    dropped: Counter[str] = Counter()
    for paragraph in prose.clean(
        *sources,
        dropped=dropped,
        drop_duplicates=drop_duplicates,
        keep_struck=keep_struck,
        format=format,
        text_field=text_field,
        encoding=encoding,
    ):
        print(paragraph)
    if counts := (+dropped).most_common():
        notice("Dropped: " + ", ".join(f"{count:,} {reason}" for reason, count in counts))


def tokenize(
    tokens: TokenForm = "lemma",
    tokenizer: TokenizerName = "mecab-ko",
    unit: Unit = "sentence",
    hangul_only: Annotated[bool, Option(help="Drop digits, foreign words and marks.")] = True,
    keep_latin: KeepLatin = False,
    user_words: UserWords = None,
    phrases: Phrases = False,
    pieces: Pieces = CorpusSettings.pieces,
    dictionary: Annotated[Path | None, Option(help="A compiled MeCab dictionary.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Turn standard input into tokens as training sees them."""
    from kovec.corpus import prose

    lines = io.TextIOWrapper(sys.stdin.buffer, codec(encoding), "surrogatepass")
    try:
        for sentence in prose.tokenize(
            lines,
            tokens=tokens,
            tokenizer=tokenizer,
            unit=unit,
            hangul_only=hangul_only,
            keep_latin=keep_latin,
            user_words=user_words,
            phrases=phrases,
            pieces=pieces,
            dictionary=dictionary,
        ):
            print(" ".join(sentence))
    except UnicodeError as error:
        raise undecodable("standard input", encoding) from error


def fetch(
    names: Annotated[
        list[str], Argument(metavar="NAME...", help="A test set, kowiki, or kowiki@YYYYMMDD.")
    ],
) -> None:
    """Download corpora or test sets, and print where they are."""
    print(*kovec.fetch(*names), sep="\n")


def sets() -> None:
    """List the test sets: source, licence, size and flaws."""
    for row in kovec.sets().to_dict("records"):
        where = "downloaded when needed" if row["download"] else "built in"
        print(f"{row['name']}: {row['items']:,} {row['unit']}, {where}")
        for field in ("source", "licence", "flaws"):
            lead = f"  {field:<9}"
            print(textwrap.fill(row[field], 80, initial_indent=lead, subsequent_indent=" " * 11))
        print()
