"""Wikitext templates and magic words: dropped, but for the few that hold a sentence's words."""

import re
from collections import Counter

from bench.corpus.markup.characters import GAP, protect
from bench.corpus.markup.nesting import Brackets

# Template names, and the arguments to try in turn for the words that they show.
_SHOWN_ARGUMENTS_BY_NAMES = {
    "lang|llang|rtl-lang|color|색": ("2", "text"),
    "transl": ("3", "2"),
    "nowrap|nobr|줄바꿈 금지|small|smaller|작게|big|크게|sub|sup|abbr": ("1",),
    "ruby|루비|nihongo|mvar|수학 변수|formatnum": ("1",),
    "임시링크|임시 링크|ill|interlanguage link": ("lt", "label", "1"),
    "국기나라|국기|flag|flagcountry": ("name", "이름", "1"),
    "인용문|인용문2|quote|blockquote|cquote": ("text", "quote", "1"),
}
_SHOWN_ARGUMENTS = {
    name: keys for names, keys in _SHOWN_ARGUMENTS_BY_NAMES.items() for name in names.split("|")
}
_QUOTATIONS = {"인용문", "인용문2", "quote", "blockquote", "cquote"}
_MEASURES = {"convert", "cvt", "단위 변환"}
_RANGE_WORDS = {"-", "–", "~", "to", "and", "or", "by", "x", "×"}
_SIGNS = {"!": "|", "=": "=", "'": "'", "'s": "'s", "·": "·", "nbsp": " ", "snd": " – "}
_SIGNS |= {"ndash": "–", "mdash": "—"}

_BRACES = Brackets(r"\{\{", "}}")
_NAME = re.compile(r"\s*+(?:(?:틀|template):)?([^|:]*+)", re.IGNORECASE)
_NOT_IN_A_NAME = re.compile(r"[\n\[\]]")
_ARGUMENT_TOKENS = re.compile(r"(\[\[|\]\]|\|)")
_ARGUMENT_KEY = re.compile(r"([\w\s-]++)=")
_MAGIC_WORD = re.compile(
    r"__(?:(?:NO|FORCE)?TOC|NO(?:EDITSECTION|GALLERY|TITLECONVERT|CONTENTCONVERT|TC|CC)"
    r"|(?:NO)?(?:INDEX|NEWSECTIONLINK)|HIDDENCAT|STATICREDIRECT|DISAMBIG"
    r"|[가-힣_]{0,8}(?:목차|편집|분류|색인|갤러리|화랑|변환|새문단|넘겨주기|동음이의)[가-힣_]{0,8}?)__"
)


def replace_templates(text: str, dropped: Counter[str]) -> str:
    return _BRACES.replace(text, lambda _, inside: _render(inside, dropped), dropped)


def remove_magic_words(text: str, dropped: Counter[str]) -> str:
    """Remove switches such as `__목차__`. They go by name, since `__init__` is prose."""
    text, count = _MAGIC_WORD.subn(GAP, text)
    dropped["magic words"] += count
    return text


def _render(inside: str, dropped: Counter[str]) -> str:
    head = _NAME.match(inside)
    assert head  # every part of the pattern is optional
    name = head[1].replace(GAP, "").replace("_", " ").strip().lower()
    if _NOT_IN_A_NAME.search(name):
        # Two stray halves with prose between them, which the wiki shows as text.
        dropped["unmatched brackets"] += 2
        return GAP + inside + GAP
    if words := _shown_words(name, inside[head.end() + 1 :]):
        return f"<p>{words}</p>" if name in _QUOTATIONS else GAP + words + GAP
    dropped["templates"] += 1
    return GAP


def _shown_words(name: str, argument_text: str) -> str:
    if name in _SIGNS:
        return protect(_SIGNS[name])
    if name in _MEASURES:
        arguments = _parse_arguments(argument_text)
        count = 4 if arguments.get("2") in _RANGE_WORDS else 2
        return " ".join(arguments.get(str(key + 1), "") for key in range(count)).strip()
    keys = ("1",) if name.startswith("lang-") else _SHOWN_ARGUMENTS.get(name)
    if not keys:
        return ""
    arguments = _parse_arguments(argument_text)
    return next((arguments[key] for key in keys if arguments.get(key)), "")


def _parse_arguments(text: str) -> dict[str, str]:
    """Key the arguments by name, or by position from "1". A pipe inside a link splits nothing."""
    split: list[list[str]] = [[]]
    open_links = 0
    for token in _ARGUMENT_TOKENS.split(text):
        if token == "|" and not open_links:
            split.append([])
            continue
        open_links = max(0, open_links + (token == "[[") - (token == "]]"))
        split[-1].append(token)
    arguments = {}
    position = 0
    for argument in map("".join, split):
        if key := _ARGUMENT_KEY.match(argument):
            arguments[key[1].strip()] = argument[key.end() :].strip()
        else:
            position += 1
            arguments[str(position)] = argument.strip()
    return arguments
