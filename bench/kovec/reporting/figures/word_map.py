"""Chosen words in two dimensions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from kovec.reporting.figures import style

_WIDTH, _HEIGHT = style.TWO_COLUMNS, 5.0


def draw_word_map(
    words: Sequence[str], units: NDArray[np.float32], pairs: Sequence[tuple[int, int]], title: str
) -> Figure:
    """On the first two principal components, with an arrow for each pair of rows."""
    left, singular, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = left[:, :2] * singular[:2]
    shares = singular**2 / max((singular**2).sum(), 1e-30)
    with style.house_style():
        figure = style.new_figure(_WIDTH, _HEIGHT)
        axes = figure.subplots()
        arrow = {"arrowstyle": "->", "color": style.GREY, "linewidth": 0.5, "shrinkB": 3}
        for start, end in pairs:
            axes.annotate("", points[end], points[start], arrowprops=arrow, zorder=1)
        is_end = np.isin(range(len(words)), [end for _, end in pairs])
        for number, chosen in enumerate((~is_end, is_end)):
            axes.plot(*points[chosen].T, **style.series_style(number, linestyle="none"))
        # Equal scales, or arrows that are parallel would not look it.
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.1)
        axes.set(
            title=" ",
            xlabel=f"Component 1 ({shares[0]:.0%} of the variance)",
            ylabel=f"Component 2 ({shares[1]:.0%})",
        )
        figure.draw_without_rendering()
        style.label_points(axes, list(zip(words, map(tuple, points), strict=True)))
        axes.set_title(title)  # Only now, since `finish` gives it a font with Hangul.
        return style.finish(figure)
