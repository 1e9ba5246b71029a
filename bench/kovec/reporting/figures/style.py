"""What all figures share: sizes, marks, fonts and saving. pyplot is never used."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Affine2D
from PIL import Image

from kovec.reporting.escaping import one_line
from kovec.reporting.figures import fonts

Point = tuple[float, float]

# 89 mm and 183 mm, in inches.
ONE_COLUMN, TWO_COLUMNS = 3.5, 7.2
FORMATS = ("png", "svg", "pdf")
_DPI = 300
# The height of a line of small text, in inches.
_LINE = 0.125
# Of a label in Latin letters, in points.
_LABEL_HEIGHT, _LETTER_WIDTH = 9.0, 3.8
# Okabe and Ito's colour-blind palette, then Tol's. Markers and dashes say the same in greyscale.
COLOURS: tuple[str, ...] = (
    "#0072b2",
    "#d55e00",
    "#222222",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
COLOURS += ("#882255", "#999933")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
DASHES = ("-", "--", ":", "-.")
GREY = "#666666"
STANDING_MARKS: dict[str, dict[str, Any]] = {
    "best": {"marker": "*", "markersize": 9, "color": COLOURS[1]},
    "tied": {"marker": "o", "color": COLOURS[0]},
    "tied baseline": {"marker": "D", "markersize": 3.2, "color": COLOURS[6]},
    "undecided": {"marker": "s", "color": GREY},
    "below": {"marker": "o", "color": GREY, "markerfacecolor": "white"},
    "ahead": {"marker": "^", "color": COLOURS[3]},
    "low coverage": {"marker": "x", "color": COLOURS[7]},
    "not compared": {"marker": "+", "color": GREY},
}
RING: dict[str, Any] = {
    "marker": "o",
    "markersize": 11,
    "markerfacecolor": "none",
    "markeredgecolor": "black",
    "markeredgewidth": 1,
    "linestyle": "none",
    "zorder": 4,
}
STYLE: dict[Any, Any] = {
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.titlelocation": "left",
    # Stated, or every drawing would measure the whole panel to place its title.
    "axes.titley": 1.0,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 6.5,
    "legend.columnspacing": 0.8,
    "legend.borderaxespad": 0.2,
    "legend.borderpad": 0.3,
    "legend.handletextpad": 0.4,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0.8,
    "hatch.linewidth": 0.4,
    "xtick.labelsize": 6.5,
    "ytick.labelsize": 6.5,
    # A dollar sign in a user's name is no formula.
    "text.parse_math": False,
    # Hinting changes a text's width with the resolution, and the layout is made only once.
    "text.hinting": "no_hinting",
    "savefig.dpi": _DPI,
    "pdf.fonttype": 42,
    # The same results give the same bytes.
    "svg.hashsalt": "kovec",
}
_SAVING: dict[str, dict[str, Any]] = {
    # As bare pixels, which are compressed once they have their palette.
    "png": {"format": "tiff"},
    "svg": {"format": "svg", "metadata": {"Date": None}},
    "pdf": {"format": "pdf", "metadata": {"CreationDate": None}},
}


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the caller's matplotlib settings are, they come back afterwards."""
    with matplotlib.style.context(["default", STYLE]):
        yield


class _NotebookFigure(Figure):
    """Jupyter draws a plain one only once pyplot has been imported."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return render(self, "png"), {"width": round(110 * self.get_figwidth())}


def new_figure(width: float, height: float) -> Figure:
    return _NotebookFigure(figsize=(width, height), layout="constrained")


def two_across(panels: int, margin: float, row_height: float) -> tuple[Figure, list[Axes]]:
    across = min(2, panels)
    down = math.ceil(panels / across)
    figure = new_figure(TWO_COLUMNS if across > 1 else ONE_COLUMN, margin + row_height * down)
    return figure, [figure.add_subplot(down, across, number + 1) for number in range(panels)]


def _set_fonts(figure: Figure) -> None:
    texts = figure.findobj(Text)
    for text in texts:
        text.set_text("\n".join(map(one_line, text.get_text().split("\n"))))
    fonts.use_hangul_if_needed(texts)


def height_of(figure: Figure, legends: list[Legend]) -> float:
    """Of the highest, in inches."""
    _set_fonts(figure)
    return max((legend.get_window_extent().height for legend in legends), default=0) / figure.dpi


def finish(figure: Figure) -> Figure:
    """Give the figure a font that has its letters, and lay it out once for all formats."""
    _set_fonts(figure)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure


def render(figure: Figure, suffix: str) -> bytes:
    file = io.BytesIO()
    with house_style(), fonts.as_truetype(figure) if suffix == "pdf" else nullcontext():
        figure.savefig(file, **_SAVING[suffix])
    return _with_palette(file) if suffix == "png" else file.getvalue()


def render_all(figure: Figure) -> dict[str, bytes]:
    return {suffix: render(figure, suffix) for suffix in FORMATS}


def series_style(number: int, **changes: Any) -> dict[str, Any]:
    return {
        "color": COLOURS[number % len(COLOURS)],
        "marker": MARKERS[number % len(MARKERS)],
        "linestyle": DASHES[number % len(DASHES)],
        **changes,
    }


def reference_line(number: int) -> dict[str, Any]:
    return {"color": GREY, "linestyle": (0, (6, 2) + (1, 2) * number), "linewidth": 0.7}


def key(label: str, **style: Any) -> Line2D:
    """An entry for a legend."""
    return Line2D([], [], label=label, **{"linestyle": "none", **style})


def add_keys(figure: Figure, keys: list[Artist]) -> None:
    labels = [str(one.get_label()) for one in keys]
    if labels:
        columns = legend_columns(labels, figure.get_figwidth())
        # The figure grows with its legend, so that the panels keep their height.
        figure.set_figheight(figure.get_figheight() + 0.14 * ((len(labels) - 1) // columns))
        figure.legend(keys, labels, loc="outside lower center", ncols=columns, markerscale=0.85)


def add_lines(figure: Figure, entries: list[str], notes: list[str]) -> None:
    """Under the figure and its keys: entries in as many columns as fit, and then whole lines."""
    width, height = figure.get_size_inches()
    lines = [line for entry in entries for line in entry.split("\n")]
    across = max(1, int(width / (0.15 + 0.052 * max(map(text_width, lines), default=0))))
    down = -(-len(entries) // across)
    columns = ["\n".join(entries[n * down : (n + 1) * down]).splitlines() for n in range(across)]
    columns[0] += [""] * (max(map(len, columns)) - len(columns[0])) + notes
    room = _LINE * len(columns[0]) + 0.04
    figure.set_figheight(height := height + room)
    for number, column in enumerate(columns):
        for row, line in enumerate(column, 1):
            figure.text(0.01 + number / across, (room - _LINE * row) / height, line, fontsize=6.5)
    for legend in figure.legends:
        legend.set_bbox_to_anchor((0, room / height, 1, 1))
        room += height_of(figure, [legend]) + 0.08
    figure.set_layout_engine("constrained", rect=(0, room / height, 1, 1 - room / height))


def label_points(
    axes: Axes, labels: Sequence[tuple[str, Point]], upright: bool = False, **look: Any
) -> None:
    """Each text goes on the side of its point where it covers least. Lay the figure out first.

    Of equally good sides, it takes the right, or with `upright` the top.
    """
    to_points = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    marked = [line for line in axes.lines if line.get_linestyle() == "None"]
    spots = [to_points.transform(line.get_xydata()) for line in marked]
    widths = np.repeat([line.get_markersize() for line in marked], list(map(len, spots)))
    centres = marks = np.concatenate(spots)
    sizes = np.column_stack([widths, widths])
    for text, point in labels:
        spot = to_points.transform(point)
        size = np.array([_LETTER_WIDTH * text_width(text) + 2, _LABEL_HEIGHT])
        x, y = (size + widths[abs(marks - spot).max(axis=1) < 1].max()) / 2 + (0.5, 1)
        sides = [(0, y)] * upright + [(x, 0), (-x, 0), (0, y), (0, -y)]
        sides += [(x, y), (-x, y), (x, -y), (-x, -y)]
        overlaps = (sizes + size) / 2 - abs(centres - spot - np.array(sides)[:, None])
        side = sides[overlaps.clip(0).prod(axis=2).sum(axis=1).argmin()]
        axes.annotate(text, point, side, "data", "offset points", ha="center", va="center", **look)
        centres, sizes = np.vstack([centres, spot + side]), np.vstack([sizes, size])


def end_at_one(axes: Axes, horizontal: bool = False) -> None:
    """No score is past 1, so no axis of scores is. Call it once all is drawn."""
    low, high = axes.get_xlim() if horizontal else axes.get_ylim()
    if low < -1 or high > 1:
        (axes.set_xlim if horizontal else axes.set_ylim)(max(low, -1), min(high, 1))
        for line in axes.lines:
            line.set_clip_on(False)


def text_width(text: str) -> int:
    """In Latin letters: a syllable of Hangul is as wide as two."""
    return sum(2 if ord(letter) >= 0x1100 else 1 for letter in text)


def legend_columns(labels: list[str], inches: float) -> int:
    """The columns of the lowest legend that fits, going by the width of an average letter."""
    widths = [0.31 + 0.05 * text_width(label) for label in labels]
    for rows in range(1, len(labels)):
        columns = math.ceil(len(labels) / rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= inches:
            return columns
    return 1


def use_log_scale(axes: Axes, axis: Axis, low: float, high: float) -> None:
    """With plain numbers, since matplotlib's own logarithmic labels are formulas."""
    (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
    steps = (1,) if high > 200 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 5, 7)
    # Side by side, six-figure labels a decade apart would touch.
    crowded = axis is axes.xaxis and high > 30_000 * low
    axis.set_major_locator(LogLocator(100 if crowded else 10, subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def _with_palette(pixels: io.BytesIO) -> bytes:
    """A figure has few colours: 256 show it alike, in under half the bytes."""
    colours, smaller = Image.open(pixels).convert("RGB"), io.BytesIO()
    paletted = colours.quantize(method=Image.Quantize.MAXCOVERAGE)
    paletted.save(smaller, "png", dpi=(_DPI, _DPI))
    return smaller.getvalue()
