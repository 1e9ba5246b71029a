import re
import time
from collections import Counter
from pathlib import Path

import pytest

import kovec
from kovec.corpus.markup.namumark import strip_namumark
from kovec.corpus.markup.parsing import MAX_NESTING, MAX_PAGE_CHARACTERS
from kovec.corpus.markup.wikitext import strip_wikitext

# Pieces that, repeated, make a careless stripper search to the end of the page each time.
PATHOLOGICAL = {
    strip_wikitext: [
        *["{{가|", "[[가|", "[[파일:가|", "}}]]", "<ref>가", "<ref ", "<b a=", "<table>", "{|\n"],
        *["[http://a [[가]] ", "''가'''", "&amp", "=", " ", "__가", "<!---->"],
        *["{{날짜|1|", "{{나이|1|2|3}}", "<code><b ", "<math>\\a</math>가"],
        "{{nowrap|" * 50 + "가" + "}}" * 50,
    ],
    strip_namumark: [
        *["[[가|", "[* 가", "[include(", "[math(", "<math>", "{{{", "{{{#!folding ", "}}}]]"],
        *['{{{#!wiki a="', "||가\n", "||<", "1--2", "~", "= ", " *", "\\"],
        *["[age(1-", "[include(틀:국기, 국명=가)]"],
        "[* {{{+1 " * 50 + "가" + "}}}]" * 50,
    ],
}


def cpu_seconds(strip, piece, characters):
    """The least CPU time of three runs on a page of one repeated piece."""
    text = piece * (characters // len(piece))
    runs = []
    for _ in range(3):
        start = time.process_time()
        strip(text, Counter())
        runs.append(time.process_time() - start)
    return min(runs)


@pytest.mark.parametrize(
    ("strip", "piece"),
    [(strip, piece) for strip, pieces in PATHOLOGICAL.items() for piece in pieces],
    ids=lambda value: value[:16] if isinstance(value, str) else None,
)
def test_work_grows_linearly(strip, piece):
    # Thirty times the text is 30 times the work if linear, and 900 times if quadratic. The floor
    # allows for a coarse CPU clock.
    small, large = (cpu_seconds(strip, piece, size) for size in (2_000, 60_000))
    assert large < 150 * small + 0.05


@pytest.mark.parametrize(
    ("strip", "opener", "closer"),
    [
        (strip_wikitext, "{{nowrap|", "}}"),
        (strip_wikitext, "[[문서|", "]]"),
        (strip_namumark, "{{{+1 ", "}}}"),
        (strip_namumark, "[[문서|", "]]"),
    ],
)
def test_only_closed_nesting_beyond_the_limit_skips_a_page(strip, opener, closer):
    def page(depth):
        return "== 제목 ==\n" + opener * depth + "가" + closer * depth

    assert strip(page(MAX_NESTING), Counter()) == ["가"]
    assert strip(opener * 10 * MAX_NESTING + "\n\n본문", Counter())[-1] == "본문"
    dropped = Counter({"headings": 5})
    assert strip(page(MAX_NESTING + 1), dropped) == []
    assert dropped == {"headings": 5, "too deeply nested pages": 1}


@pytest.mark.parametrize("strip", [strip_wikitext, strip_namumark])
def test_only_a_page_beyond_the_size_limit_is_skipped(strip):
    text = "가" * MAX_PAGE_CHARACTERS
    dropped = Counter()
    assert [len(paragraph) for paragraph in strip(text, dropped)] == [MAX_PAGE_CHARACTERS]
    assert strip(text + "가", dropped) == []
    assert dropped == {"oversized pages": 1}


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, `(ab?c)*+` matches wrongly or never ends. Write `(?>(ab?c)*)`."""
    possessive = re.compile(r"(?<!\\)\)([*+?]|\{+[\d,]+\}+)\+")
    assert possessive.search("(ab?c)*+")
    sources = list(Path(kovec.__file__).parent.rglob("*.py"))
    assert [path.name for path in sources if possessive.search(path.read_text("utf-8"))] == []
