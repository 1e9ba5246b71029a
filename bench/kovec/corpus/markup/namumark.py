"""The prose of a Namuwiki page. The steps follow in the order in which a page takes them."""

import re
from collections import Counter
from functools import partial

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
from kovec.corpus.markup.templates import forms_by_name, shown_words

_REDIRECT = re.compile(r"\s*+#(?:redirect|넘겨주기)(?:\s|\[\[|$)", re.IGNORECASE)


def _pair_pattern(sign: str) -> re.Pattern[str]:
    """Match text between doubled signs. Without its partner a mark is text: 안녕~~ or ^^."""
    sign = re.escape(sign)
    # Between two Latin letters or digits the mark is a range, as in 1--3, and opens nothing.
    not_a_range = rf"(?!(?<=[A-Za-z0-9]{sign}{sign})[A-Za-z0-9])" if sign[-1] in "-~" else ""
    return re.compile(rf"{sign}{sign}(?!{sign}){not_a_range}(.+?){sign}{sign}")


_STRUCK = [_pair_pattern(sign) for sign in "~-"]
_UNDERLINED_RAISED_OR_LOWERED = [_pair_pattern(sign) for sign in "_^,"]


def strip_namumark(text: str, dropped: Counter[str], keep_struck: bool = False) -> list[str]:
    """Return the page's paragraphs, and count what was removed in `dropped`.

    Struck-out text is Namuwiki's way to make an aside, and is dropped unless `keep_struck`.
    """
    return strip_within_limits(text, dropped, partial(_strip, keep_struck=keep_struck))


def _strip(text: str, dropped: Counter[str], keep_struck: bool) -> list[str]:
    if _REDIRECT.match(text):
        dropped["redirects"] += 1
        return []
    text = _replace_blocks(text, dropped)
    text = "\n".join(_keep_prose_lines(text.split("\n"), dropped))
    text = _replace_brackets(text, dropped).replace(_BLOCK_BREAK, "\n")
    for pattern in _STRUCK:
        text, count = pattern.subn(rf"{GAP}\1{GAP}" if keep_struck else GAP, text)
        dropped["struck-out passages"] += 0 if keep_struck else count
    for pattern in _UNDERLINED_RAISED_OR_LOWERED:
        text = pattern.sub(rf"{GAP}\1{GAP}", text)
    return finish_paragraphs(text)


# Ends a paragraph inside a finished block. To the table row or footnote around it, the block is
# then one line. Pages have lost their own carriage returns by now.
_BLOCK_BREAK = "\r"

_COLOUR = r"#[0-9A-Za-z]{3,20}+"
_SIZE_OR_COLOUR = rf"(?:[+-][1-5]|{_COLOUR}(?:,#?[0-9A-Za-z]{{3,20}}+)?)(?: |(?=\n))"
_STYLED = r"""#!wiki(?>(?: *+[\w-]++=(?:"[^"{}]*+"|'[^'{}]*+'))*)"""
_FOLDING = r"#!folding[^\n{}]*+"
_BRACES = Brackets(rf"\{{\{{\{{(?:{_STYLED}|{_FOLDING}|{_SIZE_OR_COLOUR})?", "}}}")

# A search for the end of a formula stops at the next formula, which keeps it linear.
_READ_FIRST = re.compile(
    r"\\(?P<escaped>.)"
    r"|\n(?P<comment>##.*)"
    r"|\[math\((?P<macro>(?:(?!\[math\().)*?)\)\]"
    r"|<math>(?P<tag>(?:(?!<math>).)*?)</math>"
    # Inside a literal a backslash escapes nothing: {{{\}}} is closed.
    r"|\{\{\{(?![#+-])(?P<literal>[^{}\n]*+)\}\}\}",
    re.IGNORECASE,
)


def _replace_blocks(text: str, dropped: Counter[str]) -> str:
    """Keep the prose of styled, folded, coloured and sized blocks. Drop all but short code."""
    text = _READ_FIRST.sub(lambda match: _render_first(match, dropped), "\n" + text)
    return _BRACES.replace(
        text, lambda opener, inside: _render_block(opener[3:], inside, dropped), dropped
    )


def _render_first(match: re.Match[str], dropped: Counter[str]) -> str:
    if match.lastgroup == "escaped":
        return GAP + protect(match["escaped"])
    if match.lastgroup == "literal":
        return render_inline_code(match["literal"], "literal blocks", dropped)
    if match.lastgroup == "comment":
        dropped["comments"] += 1
        return ""
    following = match.string[match.end() : match.end() + 1]
    return render_formula(match["macro"] or match["tag"] or "", following, dropped)


def _render_block(header: str, inside: str, dropped: Counter[str]) -> str:
    if not header:
        if inside.startswith("#!"):  # syntax, html, latex
            dropped["code blocks"] += 1
            return GAP
        return render_inline_code(decode_entities(inside), "literal blocks", dropped)
    first_line, *lines = inside.split("\n")
    prose = _keep_prose_lines(lines, dropped)
    # After #!wiki or #!folding the first line is the rest of the style or of the label.
    if not (header.startswith("#!") and lines):
        prose.insert(0, first_line)
    if header.startswith("#!folding"):
        dropped["folding labels"] += 1
    edge = _BLOCK_BREAK if header.startswith("#!") and "inline" not in header else ""
    return GAP + edge + _BLOCK_BREAK.join(prose) + edge + GAP


_BLANK = " \t" + GAP
# A list mark counts only after a space, so "1. 서론" at the margin is text.
_LINE_MARKS = re.compile(
    r"(?>(?:>|[ \t]++(?:\*|1\.(?![0-9])(?:#[0-9]++)?|[aAiI]\.(?:#[0-9]++|(?=\s)))?)*)"
)
_HEADING = re.compile(r"={1,6}#? .* #?={1,6}$|={2,6}[^=].*==$")
_ROW_START = re.compile(r"\|\||\|[^|]++\|(?=<|.*\|\|)")
_CELL_BORDER = re.compile(r"(?>(?:\|\|)+)(?>(?:<[^<>]*+>)*)")
_RULE = re.compile(r"-{4,}+$")


def _keep_prose_lines(lines: list[str], dropped: Counter[str]) -> list[str]:
    """Return the lines without their marks, and a blank one for a heading, a rule or a row."""
    kept: list[str] = []
    # A cell may hold line breaks, so a row runs on until a line ends it.
    open_row: list[str] = []
    in_table = False
    for line in lines:
        marks = _LINE_MARKS.match(line)
        content = line[marks.end() if marks else 0 :]
        bare = content.strip(_BLANK)
        if content.startswith("=") and _HEADING.match(bare):
            dropped["headings"] += 1
            kept += [*_as_text(open_row), ""]
            open_row, in_table = [], False
        elif open_row or _ROW_START.match(content):
            open_row.append(content)
            if bare.endswith("||") and (len(open_row) > 1 or bare != "||"):
                dropped["tables"] += not in_table
                kept.append("")
                open_row, in_table = [], True
        else:
            kept.append("" if _RULE.match(content.rstrip()) else content)
            in_table = False
    return kept + _as_text(open_row)


def _as_text(unclosed_row: list[str]) -> list[str]:
    """The wiki shows a row that never ends as ordinary text."""
    return [_CELL_BORDER.sub(" ", line) for line in unclosed_row if not _RULE.match(line)]


_MACROS_BY_REASON = {
    "includes": "include",
    "videos": "youtube kakaotv nicovideo vimeo navertv",
    "date macros": "age dday date datetime",
    "macros": "anchor pagecount clearfix 목차 tableofcontents 각주 footnote",
    "formulas": "math",
}
_REASONS = {name: reason for reason, names in _MACROS_BY_REASON.items() for name in names.split()}
_MACRO_NAMES = "|".join([*_REASONS, "br", "ruby"])
# Of three opening brackets the first is punctuation.
_TOKENS = re.compile(
    rf"(\[(?:\[(?!\[(?!\[))|\*|(?:{_MACRO_NAMES})(?:\(|(?=\])))?|\]\]*|\n\n*)", re.I | re.ASCII
)
_LINK, _FOOTNOTE = "[[", "[*"
_DROPPED_NAMESPACES = {"파일": "file links", "file": "file links", "분류": "category links"}
_WEB_ADDRESS = re.compile(r"(?:https?|ftp)://", re.IGNORECASE)
_NAMED_ARGUMENT = re.compile(r", *+(\w++) *+=")


def _replace_brackets(text: str, dropped: Counter[str]) -> str:
    nest = Nest(dropped)
    pieces = _TOKENS.split(text)
    for before, token in zip(pieces[::2], pieces[1::2], strict=False):
        nest.write(before)
        if token[0] == "[":
            nest.open(token)
        elif token[0] == "]":
            _close(nest, len(token), dropped)
        else:
            # A link ends with its line; a footnote or macro at the latest with a blank line.
            while nest.innermost in (_LINK, "["):
                nest.abandon()
            if len(token) > 1:
                nest.abandon_all()
            nest.write(token)
    nest.write(pieces[-1])
    return nest.finish()


def _close(nest: Nest, unused: int, dropped: Counter[str]) -> None:
    """Spend a run of closing brackets on what is open, innermost first."""
    while unused and (opener := nest.innermost):
        if opener != _LINK:
            nest.write(_render_single(opener, nest.close(), dropped))
            unused -= 1
        elif unused > 1:
            nest.write(GAP + _render_link(nest.close(), dropped) + GAP)
            unused -= 2
        else:
            break
    if unused > 1:
        dropped["unmatched brackets"] += 1
    nest.write("]" if unused == 1 else GAP * bool(unused))


def _render_single(opener: str, inside: str, dropped: Counter[str]) -> str:
    if opener == _FOOTNOTE:
        dropped["footnotes"] += 1
        return GAP
    name = opener.strip("[(").lower()
    if name == "br":
        return " "
    if words := _shown_words(name, inside.removesuffix(")")):
        return GAP + words + GAP
    if name in _REASONS:
        dropped[_REASONS[name]] += 1
        return GAP
    return f"{opener}{inside}]"


def _shown_words(name: str, argument_text: str) -> str:
    first, *pairs = _NAMED_ARGUMENT.split(argument_text)
    forms = forms_by_name("namumark").get(first.strip().lower() if name == "include" else name)
    # A space is a value: with "출력= " a flag shows no name.
    named = {key: text.strip() or text for key, text in zip(pairs[::2], pairs[1::2], strict=True)}
    return shown_words(forms, [first.strip()], named) if forms else ""


def _render_link(inside: str, dropped: Counter[str]) -> str:
    target, _, label = inside.partition("|")
    namespace, colon, _ = target.partition(":")
    if colon and (reason := _DROPPED_NAMESPACES.get(namespace.lower())):
        dropped[reason] += 1
        return ""
    if _WEB_ADDRESS.match(target):
        dropped["web addresses"] += 1
        return label
    if label.strip():
        return label
    page, *section = SECTION_SIGN.split(target.strip(), maxsplit=1)
    # [[:분류:이름]] links to a category, [[/이름]] to a subpage and [[../]] to the parent.
    if len(page) > 1:
        page = page.removeprefix("../").removeprefix(":").removeprefix("/")
    return page or "".join(section)
