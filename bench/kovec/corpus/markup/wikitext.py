"""The prose of a MediaWiki page. The steps follow in the order in which a page takes them."""

import re
from collections import Counter
from functools import lru_cache, partial

from kovec.corpus.markup.parsing import (
    GAP,
    SECTION_SIGN,
    Brackets,
    Nest,
    decode_entities,
    finish_paragraphs,
    protect,
    render_formula,
    render_inline_code,
    strip_within_limits,
)
from kovec.corpus.markup.templates import country, forms_by_name, shown_words

_REDIRECT = re.compile(r"\s*+#(?:redirect|넘겨주기)[\s:]*+\[\[", re.IGNORECASE)


def strip_wikitext(
    text: str, dropped: Counter[str], namespaces: frozenset[str] = frozenset()
) -> list[str]:
    """Return the page's paragraphs, and count what was removed in `dropped`.

    `namespaces` holds the dump's own names for the file, media and category namespaces. The
    Korean and English names always work.
    """
    return strip_within_limits(text, dropped, partial(_strip, namespaces=namespaces))


def _strip(text: str, dropped: Counter[str], namespaces: frozenset[str]) -> list[str]:
    if _REDIRECT.match(text):
        dropped["redirects"] += 1
        return []
    # The order matters: braces in a formula are no template, a template's pipes are no table.
    text = _replace_opaque_elements(text, dropped)
    text = _replace_templates(text, dropped)
    text = _remove_magic_words(text, dropped)
    text = _replace_links(text, dropped, namespaces)
    text = _remove_html_tables(text, dropped)
    lines = _remove_tables(text.split("\n"), dropped)
    text = _join_paragraphs(lines, dropped)
    return finish_paragraphs(_remove_formatting_tags(text))


_NAMES_BY_REASON = {
    "references": "ref references",
    "formulas": "math chem ce hiero score",
    "code blocks": "code pre source syntaxhighlight",
    "galleries": "gallery imagemap",
    "headings": "h1 h2 h3 h4 h5 h6",
    "ruby readings": "rt rp",
    "embedded objects": "timeline graph mapframe maplink categorytree inputbox indicator "
    "templatedata templatestyles includeonly style script",
}
_REASONS = {name: reason for reason, names in _NAMES_BY_REASON.items() for name in names.split()}
_OPAQUE_NAMES = "|".join([*_REASONS, "nowiki"])
_OPAQUE_OPENER = re.compile(rf"<(?:!--|({_OPAQUE_NAMES})(?=[\s/>])[^<>]*+>)", re.I | re.ASCII)
_CLOSERS = {
    name: re.compile(rf"</{name}\s*+>", re.I | re.ASCII) for name in _OPAQUE_NAMES.split("|")
}
_END_OF_LINE = re.compile(r"[ \t]*+\n")

_BLOCK_NAMES = "p|div|center|blockquote|poem|hr|ul|ol|li|dl|dt|dd|table|caption|tbody|tr|td|th"
_INLINE_NAMES = (
    "b|i|u|s|q|em|strong|small|big|sub|sup|span|font|tt|kbd|samp|var|cite|abbr|dfn|del|ins|strike|"
    "mark|bdi|bdo|data|time|wbr|ruby|rb|rtc|noinclude|onlyinclude|section"
)
# Attributes must hold an equals sign, or `a<b and c>d` would be a bold tag.
_ATTRIBUTES = r"(?:[\s/]*+|\s[^<>=]*+=[^<>]*+)"
_FORMATTING_TAG = re.compile(
    rf"</?(?:(br)|({_BLOCK_NAMES})|{_INLINE_NAMES}|{_OPAQUE_NAMES}){_ATTRIBUTES}>", re.I | re.ASCII
)
_TABLE_TAG = re.compile(rf"(</?table{_ATTRIBUTES}>)", re.I | re.ASCII)


def _replace_opaque_elements(text: str, dropped: Counter[str]) -> str:
    """Remove comments and the elements whose content is not prose, and protect <nowiki>."""
    pieces = []
    position = 0
    # Searching again for a closer that is known to be missing would take quadratic time.
    never_closed = set()
    while opener := _OPAQUE_OPENER.search(text, position):
        pieces.append(text[position : opener.start()])
        position = opener.end()
        if not opener[1]:
            dropped["comments"] += 1
            position = _end_of_comment(text, opener.start())
            continue
        name = opener[1].lower()
        if opener[0].endswith("/>"):
            pieces.append(_render_element(opener, "", "", dropped))
        elif name not in never_closed and (closer := _CLOSERS[name].search(text, position)):
            content, position = text[position : closer.start()], closer.end()
            pieces.append(_render_element(opener, content, text[position : position + 1], dropped))
        else:
            never_closed.add(name)
            dropped["unmatched brackets"] += 1
            pieces.append(GAP)
    pieces.append(text[position:])
    return "".join(pieces)


def _remove_html_tables(text: str, dropped: Counter[str]) -> str:
    pieces = _TABLE_TAG.split(text)
    nest = Nest(dropped)
    for before, tag in zip(pieces[::2], pieces[1::2], strict=False):
        nest.write(before)
        if not tag.startswith("</"):
            nest.open(tag)
        elif nest.innermost:
            nest.close()
            nest.write("\n\n")
            dropped["tables"] += 1
    nest.write(pieces[-1])
    return nest.finish()


def _remove_formatting_tags(text: str) -> str:
    """Remove the tags that enclose prose. A block's tags end the paragraph."""
    return _FORMATTING_TAG.sub(lambda tag: " " if tag[1] else "\n" if tag[2] else GAP, text)


def _end_of_comment(text: str, start: int) -> int:
    closer = text.find("-->", start + len("<!--"))
    if closer < 0:
        return len(text)  # the wiki hides the rest of the page too
    end = closer + len("-->")
    # A comment on a line of its own takes the line with it, and so splits no paragraph.
    if text[start - 1 : start] == "\n" and (blank := _END_OF_LINE.match(text, end)):
        return blank.end()
    return end


def _render_element(
    opener: re.Match[str], content: str, following: str, dropped: Counter[str]
) -> str:
    name = opener[1].lower()
    if name == "nowiki":
        return GAP + protect(decode_entities(content))
    if name in ("math", "chem", "ce"):
        return render_formula(content, following, dropped)
    if name == "code":
        code = decode_entities(_FORMATTING_TAG.sub("", content))
        return render_inline_code(code, _REASONS[name], dropped)
    if name in ("source", "syntaxhighlight") and "inline" in opener[0]:
        return render_inline_code(content, _REASONS[name], dropped)
    dropped[_REASONS[name]] += 1
    return GAP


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


def _replace_templates(text: str, dropped: Counter[str]) -> str:
    return _BRACES.replace(text, lambda _, inside: _render_template(inside, dropped), dropped)


def _remove_magic_words(text: str, dropped: Counter[str]) -> str:
    """Remove switches such as `__목차__`. They go by name, since `__init__` is prose."""
    text, count = _MAGIC_WORD.subn(GAP, text)
    dropped["magic words"] += count
    return text


def _render_template(inside: str, dropped: Counter[str]) -> str:
    head = _NAME.match(inside)
    assert head  # every part of the pattern is optional
    name = head[1].replace(GAP, "").replace("_", " ").strip()
    if _NOT_IN_A_NAME.search(name):
        # Two stray halves with prose between them, which the wiki shows as text.
        dropped["unmatched brackets"] += 2
        return GAP + inside + GAP
    if words := _shown_words(name, inside[head.end() + 1 :]):
        return GAP + words + GAP
    dropped["templates"] += 1
    return GAP


def _shown_words(name: str, argument_text: str) -> str:
    known, folded = forms_by_name("wikitext"), name.lower()
    forms = known.get(folded) or ("-" in name and known.get(folded.partition("-")[0] + "-*"))
    # Capitals tell {{VIE}}, the country, from {{vie}}, the language.
    return country(name) or (shown_words(forms, *_parse_arguments(argument_text)) if forms else "")


def _parse_arguments(text: str) -> tuple[list[str], dict[str, str]]:
    """The positional arguments and the named ones. A pipe inside a link splits nothing."""
    split: list[list[str]] = [[]]
    open_links = 0
    for token in _ARGUMENT_TOKENS.split(text):
        if token == "|" and not open_links:
            split.append([])
            continue
        open_links = max(0, open_links + (token == "[[") - (token == "]]"))
        split[-1].append(token)
    positional, named = [], {}
    for argument in map("".join, split):
        if key := _ARGUMENT_KEY.match(argument):
            named[key[1].strip()] = argument[key.end() :].strip()
        else:
            positional.append(argument.strip())
    return positional, named


_FILE_NAMESPACES = {"파일", "그림", "이미지", "미디어", "file", "image", "media"}
_CATEGORY_NAMESPACES = {"분류", "category"}
_SISTER_PROJECTS = {"w", "s", "q", "b", "n", "d", "m", "c", "mw", "voy", "wikt", "doi", "commons"}
_SISTER_PROJECTS |= {"wiktionary", "wikisource", "wikiquote", "wikibooks"}
# Lower case only, so that titles such as [[CSI: 마이애미]] and [[Re:제로]] stay.
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]{1,9}){0,2}|simple")
_FILE_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")

# Of three opening brackets the first is punctuation: [[[서울]]] shows [서울].
_LINK_BRACKETS = Brackets(r"\[\[(?!\[(?!\[))", "]]")
_EXTERNAL_LINK = re.compile(
    r"\[(?:(?:https?:|ftps?:|ircs?:)?//|mailto:)[^\s\[\]<]++[ \t]*+"
    r"(?:((?>(?:[^\[\]\n]++|\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n/:]*+\](?=[^\[\]\n]*+\]))*))\])?",
    re.IGNORECASE,
)


def _replace_links(text: str, dropped: Counter[str], namespaces: frozenset[str]) -> str:
    site_names = _fold_names(namespaces)
    text, count = _EXTERNAL_LINK.subn(rf"{GAP}\1{GAP}", text)
    dropped["web addresses"] += count
    return _LINK_BRACKETS.replace(
        text, lambda _, inside: GAP + _render_link(inside, dropped, site_names) + GAP, dropped
    )


@lru_cache(maxsize=8)
def _fold_names(namespaces: frozenset[str]) -> frozenset[str]:
    return frozenset(map(_fold_name, namespaces)) - {""}


def _fold_name(name: str) -> str:
    return name.replace("_", " ").strip().casefold()


def _render_link(inside: str, dropped: Counter[str], site_names: frozenset[str]) -> str:
    target, _, label = inside.partition("|")
    target = target.replace(GAP, "").strip()
    if "\n" in target:
        dropped["unmatched brackets"] += 2
        return inside
    if ":" in target and (reason := _reason_to_drop(target, label, site_names)):
        dropped[reason] += 1
        return ""
    if "]" in target:
        return f"[[{inside}]]"  # no title holds a bracket: this is [[1, 2], [3, 4]]
    return label if label.strip() else _shown_title(target)


def _reason_to_drop(target: str, label: str, site_names: frozenset[str]) -> str:
    prefix = target.partition(":")[0].strip()
    name = _fold_name(prefix)
    if name in _FILE_NAMESPACES:
        return "file links"
    if name in _CATEGORY_NAMESPACES:
        return "category links"
    if name in site_names:
        return "file links" if _FILE_EXTENSION.search(target) else "category links"
    if not label and name not in _SISTER_PROJECTS and _LANGUAGE_CODE.fullmatch(prefix):
        return "language links"
    return ""


def _shown_title(target: str) -> str:
    if ":" in target:
        target = target.removeprefix(":")
        prefix, _, title = target.partition(":")
        if title and (prefix in _SISTER_PROJECTS or _LANGUAGE_CODE.fullmatch(prefix)):
            target = title
    if "#" in target:
        page, *section = SECTION_SIGN.split(target, maxsplit=1)
        return page or section[0]
    return target


_BLANK = " \t" + GAP
_LIST_MARKS = "*#:;"
# A table may start after an indent, or after a tag that centres it.
_TABLE_START = re.compile(rf"(?>(?:[ \t:{GAP}]|<[a-z][^<>]*+>)*)\{{\|(?![^|]*+\|[^|]*\}})")
# Rows whose table a template opened, and the arguments of a template that was never closed.
_ORPHAN_ROW = re.compile(r"\|(?:[-+}](?![^|]*+\|[^|])|[^|=]{1,40}=|.*\|\|)")


def _remove_tables(lines: list[str], dropped: Counter[str]) -> list[str]:
    """Leave a blank line for each table. An unclosed one loses its rows, not the prose after."""
    kept: list[str] = []
    table_starts: list[int] = []
    in_rows = False
    for line in lines:
        start = line.lstrip(_BLANK)
        if "{|" in line and _TABLE_START.match(line):
            dropped["tables"] += 1
            table_starts.append(len(kept))
            kept.append("")
        elif start.startswith("|}"):
            if table_starts:
                del kept[table_starts.pop() :]
            kept += ["", GAP + start[2:]]
            in_rows = False
        elif start.startswith(("|", "!")) and (table_starts or in_rows):
            kept.append("")
        elif _ORPHAN_ROW.match(start):
            dropped["tables"] += 1
            kept.append("")
            in_rows = True
        else:
            kept.append(line)
            in_rows = False
    return kept


def _join_paragraphs(lines: list[str], dropped: Counter[str]) -> str:
    """Return a paragraph a line: wrapped lines joined, list items apart, headings gone."""
    pieces = []
    for line in lines:
        content = line.strip(_BLANK)
        if not content:
            pieces.append("\n")
        elif len(content) > 2 and line.lstrip(GAP)[0] == "=" == content[-1]:
            dropped["headings"] += 1
            pieces.append("\n")
        elif line[0] in _LIST_MARKS:
            pieces += ["\n", line.lstrip(_LIST_MARKS), "\n"]
        elif line.startswith("----"):
            pieces += ["\n", line.lstrip("-"), " "]
        elif line[0] == " ":
            # The wiki sets an indented line apart as preformatted. It is often prose all the same.
            pieces += ["\n", line, "\n"]
        else:
            pieces += [line.rstrip(" \t"), " "]
    return "".join(pieces)
