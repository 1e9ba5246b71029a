"""Labels that fit in a figure."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from kovec.analysis.expectations import Reference
from kovec.analysis.naming import counted_notes, gist
from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.variants import Settings, Variant, levels_of
from kovec.reporting import sentences
from kovec.reporting.figures.style import text_width
from kovec.reporting.wording import Wording, level, wrap_name

Point = tuple[float, float]
# A label's height and one Latin letter's width, in points.
_LINE, _LETTER = 9.0, 3.8


def shorten(text: str, longest: int = 28) -> str:
    """Both ends are kept, since file names often differ only at the end."""
    if text_width(text) <= longest:
        return text
    kept = (longest - 1) * len(text) // text_width(text) // 2
    return f"{text[:kept]}…{text[-kept:]}"


def wrap(text: str, width: int) -> list[str]:
    """`width` is in Latin letters."""
    return wrap_name(text, width * len(text) // text_width(text))


def row_labels(variants: list[Variant], say: Wording, width: int, lines: int) -> list[str]:
    """With each one's dimensions, where they differ and its name lacks them."""
    sizes = [variant.facts["dimensions"] for variant in variants]
    labels = []
    for variant, size in zip(variants, sizes, strict=True):
        told = len({*sizes} - {None}) < 2 or size in (None, variant.named.get("vector_size"))
        label = say.row(variant) + ("" if told else f" ({size:,}\N{NO-BREAK SPACE}d)")
        wrapped = wrap(label, width)
        rest = shorten(" ".join(wrapped[lines - 1 :]), width + 4)
        labels.append("\n".join([*wrapped[: lines - 1], rest]).strip())
    return labels


def row_notes(variants: list[Variant], say: Wording, figure: Figure) -> list[str]:
    notes = sentences.row_notes(variants, say)
    return [line for note in notes for line in wrap(note, int(18 * figure.get_figwidth()))]


def held_levels(members: list[Variant], axes: list[str], say: Wording, width: int) -> str:
    """A setting has several levels where each model keeps its own default."""
    levels = {axis: "/".join(map(level, levels_of(members, axis))) for axis in axes}
    held: Settings = {axis: shown for axis, shown in levels.items() if shown}
    parts = [shorten(part, 40).replace(" ", "\N{NO-BREAK SPACE}") for part in say.levels(held)]
    return textwrap.fill(", ".join(parts), width, break_on_hyphens=False)


def reference_label(reference: Reference, say: Wording) -> str:
    return f"{shorten(say.either(reference.label, reference.label_ko), 60)}: {reference.value:.3f}"


def caveats(ranking: Ranking) -> list[str]:
    """The gist of scoring's notes, since a figure is soon parted from its caption."""
    variants = [place.variant for place in ranking.places]
    notes = counted_notes(variants, ranking.evalset)
    return [f"{shorten(gist(note), 24)} ({n}/{len(variants)})" for note, n in notes.items()]


def standing_label(standing: str, places: list[RankedVariant], say: Wording) -> str:
    one_seed = f" ({say('one_seed')})" * any(place.score.one_seed for place in places)
    ahead = sorted({place.variant.is_floor for place in places if place.standing == "ahead"})
    labels = {
        "tied": say.term("tied") + one_seed,
        "undecided": say("key_undecided"),
        "below": say("key_below"),
        "tied baseline": say("key_baseline_tied"),
        "ahead": "; ".join(say("key_baseline_ahead" if one else "key_ahead") for one in ahead),
    }
    return labels.get(standing) or say.term(standing)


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
        spot, size = to_points.transform(point), np.array([_LETTER * text_width(text) + 2, _LINE])
        x, y = (size + widths[abs(marks - spot).max(axis=1) < 1].max()) / 2 + (0.5, 1)
        sides = [(0, y)] * upright + [(x, 0), (-x, 0), (0, y), (0, -y)]
        sides += [(x, y), (-x, y), (x, -y), (-x, -y)]
        overlaps = (sizes + size) / 2 - abs(centres - spot - np.array(sides)[:, None])
        side = sides[overlaps.clip(0).prod(axis=2).sum(axis=1).argmin()]
        axes.annotate(text, point, side, "data", "offset points", ha="center", va="center", **look)
        centres, sizes = np.vstack([centres, spot + side]), np.vstack([sizes, size])
