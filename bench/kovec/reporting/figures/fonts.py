"""The font that has Hangul, and a TrueType copy of it for PDF files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from string import printable
from tempfile import TemporaryDirectory
from typing import Any

import pylopdf_fonts_ko
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text


def use_hangul_if_needed(texts: list[Text]) -> None:
    latin = get_font(findfont(FontProperties(family=["DejaVu Sans"])))
    if any(not latin.get_char_index(ord(letter)) for letter in _letters(texts)):
        for text in texts:
            # By file, since registering the font would change matplotlib for the caller too.
            font = FontProperties(fname=pylopdf_fonts_ko.sans_path(), size=text.get_fontsize())
            text.set_fontproperties(font)
            text.set_linespacing(1.35)


@contextmanager
def as_truetype(figure: Figure) -> Iterator[None]:
    """matplotlib embeds the Korean font's cubic curves only as Type 3, which journals refuse."""
    texts = [text for text in figure.findobj(Text) if text.get_fontproperties().get_file()]
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if texts:
            # The labels of ticks are made as the figure is drawn.
            _write_truetype(_letters(texts) | {*printable, "−"}, Path(folder, "font.ttf"))
        try:
            for text in texts:
                text.get_fontproperties().set_file(Path(folder, "font.ttf"))
            yield
        finally:
            for text in figure.findobj(Text) if texts else []:
                text.get_fontproperties().set_file(pylopdf_fonts_ko.sans_path())


def _letters(texts: list[Text]) -> set[str]:
    return {letter for text in texts for letter in text.get_text()} - {"\n"}


def _write_truetype(letters: set[str], path: Path) -> None:
    source, _, names = _source()
    kept = {code: names[code] for code in sorted(map(ord, letters)) if code in names}
    glyphs = {name: _quadratic(name) for name in [".notdef", *kept.values()]}
    builder = FontBuilder(source["head"].unitsPerEm, isTTF=True)
    builder.updateHead(created=source["head"].created, modified=source["head"].modified)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(kept)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: source["hmtx"][name] for name in glyphs})
    builder.setupHorizontalHeader(ascent=source["hhea"].ascent, descent=source["hhea"].descent)
    builder.setupPost()
    for table in ("name", "OS/2"):
        builder.font[table] = source[table]
    builder.save(path)


@cache
def _source() -> tuple[TTFont, Any, dict[int, str]]:
    font = TTFont(pylopdf_fonts_ko.sans_path())
    return font, font.getGlyphSet(), font.getBestCmap()


@cache
def _quadratic(name: str) -> Any:
    pen = TTGlyphPen(None)
    _source()[1][name].draw(Cu2QuPen(pen, max_err=1, reverse_direction=True))
    return pen.glyph()
