"""From a document to its paragraphs of prose."""

import re
from collections import Counter

from bench.corpus.document import Document
from bench.corpus.markup.extracted import strip_extracted
from bench.corpus.markup.namumark import strip_namumark
from bench.corpus.markup.wikitext import strip_wikitext
from bench.text import normalise

# What a removed template leaves in brackets: 서울(), 위키(, ), (, 1950년), (漢字, ).
_LEADING_MARKS = re.compile(r"\([ ,;:]+")
_TRAILING_MARKS = re.compile(r"(?<![ ,;:])[ ,;:]+\)")
_EMPTY_BRACKETS = re.compile(r" ?\(\)")


def paragraphs(document: Document, dropped: Counter[str], keep_struck: bool = False) -> list[str]:
    match document.markup:
        case "plain":
            return [line for line in map(normalise, document.text.split("\n")) if line]
        case "extracted":
            lines = strip_extracted(document.text, dropped)
        case "wikitext":
            lines = strip_wikitext(document.text, dropped, document.namespaces)
        case "namumark":
            lines = strip_namumark(document.text, dropped, keep_struck)
    return [line for line in map(_tidy_brackets, map(normalise, lines)) if line]


def _tidy_brackets(line: str) -> str:
    if "(" not in line:
        return line
    line = _TRAILING_MARKS.sub(")", _LEADING_MARKS.sub("(", line))
    return _EMPTY_BRACKETS.sub("", line).strip()
