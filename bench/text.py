"""Users' text, as every reader takes it."""

import codecs
import re
import unicodedata
from pathlib import Path

from bench.errors import KovecError

HANGUL = "가-힣ㄱ-ㅣ"

# Soft hyphens, zero-width and direction marks, and a BOM stand inside words.
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# MeCab stops at a NUL and raises at a lone surrogate.
_UNREADABLE = re.compile("[\x00-\x1f\x7f-\x9f\u3164\ud800-\udfff]")


def normalise(text: str) -> str:
    """One line in NFC with single spaces. NFKC would turn ㅋ into an initial jamo."""
    if not text.isprintable() or "\u3164" in text:
        text = _UNREADABLE.sub(" ", _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def codec(encoding: str) -> str:
    """The codec that reads `encoding`, with or without a BOM."""
    try:
        "".encode(encoding)
    except LookupError:
        raise KovecError(f"encoding: there is no encoding named {encoding!r}") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def undecodable(source: Path | str, encoding: str, option: str = "--encoding") -> KovecError:
    return KovecError(
        f"{source} is not {encoding.upper()} text. Korean Windows saves text as CP949, and "
        'Excel\'s "Unicode text" is UTF-16: save it as UTF-8, or set encoding = "cp949" or '
        f'"utf-16" ({option} on the command line)'
    )
