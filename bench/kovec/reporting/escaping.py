"""Keeping users' names and words as text, wherever they could be read as code or as a path."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_STEM = 40
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        # At the start of a row, these would be read as arguments of the line break before it.
        **{sign: "{" + sign + "}" for sign in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "×": r"$\times$",
        "±": r"$\pm$",
        "†": r"$^\dagger$",  # \dag may come from a bitmap font, which journals refuse.
        "–": r"\textendash{}",
    }
)


def one_line(text: str) -> str:
    """Without line breaks or terminal codes, and with Hangul composed so that fonts can draw it."""
    return _CONTROLS.sub(" ", unicodedata.normalize("NFC", text))


def for_spreadsheet(value: object) -> object:
    """A spreadsheet would run `=1+1`, and would show the ending `-은` as an error."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def for_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Safe on any system and in LaTeX, and distinct even where case is ignored."""
    stems: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[\W_]+", "-", one_line(name).lower())[-_LONGEST_STEM:].strip("-") or "set"
        stem, number = plain, 1
        while stem in stems.values():
            number += 1
            stem = f"{plain}-{number}"
        stems[name] = stem
    return stems
