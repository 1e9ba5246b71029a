"""Variants side by side: their ranking, with intervals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.summary import Summary
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import (
    caveats,
    reference_label,
    row_labels,
    row_notes,
    shorten,
    standing_label,
)
from kovec.reporting.wording import Wording

MOST_ROWS = 30


def ranking_figure(summary: Summary, rankings: list[Ranking], say: Wording) -> Figure:
    """A column for each set, and a row for each variant that does well on any of them."""
    placed = [{place.variant: place for place in ranking.places} for ranking in rankings]
    by_place = sorted(
        ((number, variant) for places in placed for number, variant in enumerate(places)),
        key=lambda entry: entry[0],
    )
    leading = list(dict.fromkeys(variant for _, variant in by_place))
    in_order = dict.fromkeys(variant for places in placed for variant in places)
    rows = [variant for variant in in_order if variant in leading[:MOST_ROWS]]
    cut = [say("best_settings", shown=len(rows), total=len(leading))] * (len(rows) < len(leading))
    variants = len(rows)
    for ranking, places in zip(rankings, placed, strict=True):
        # The lowest baseline stands in the title, since it would squeeze the others into a corner.
        places |= {p.variant: p for p in ranking.baselines if not _is_far_below(ranking, p)}
        rows += [p.variant for p in ranking.baselines if p.variant in places.keys() - set(rows)]
    labels = row_labels(rows, say, 72 - 7 * len(rankings), lines=3)
    narrow = len(rankings) == 1 and max(map(style.text_width, labels)) < 30
    width = style.ONE_COLUMN if narrow else style.TWO_COLUMNS
    # In inches, which are also the units of the axis that they stand on.
    heights = [0.14 + 0.11 * label.count("\n") for label in labels]
    edges = np.cumsum([0, *heights])
    middles = (edges[:-1] + edges[1:]) / 2
    figure = style.new_figure(width, 1.1 + sum(heights))
    columns = figure.subplots(1, len(rankings), squeeze=False)[0]
    references: list[Artist] = []
    for axes, ranking, places in zip(columns, rankings, placed, strict=True):
        shown = [(y, places[v]) for y, v in zip(middles, rows, strict=True) if v in places]
        draw_places(axes, shown, horizontal=True)
        _note_partial_baselines(axes, shown, ranking.evaluation.items)
        for reference in summary.references(ranking):
            line = style.reference_line(len(references))
            axes.axvline(reference.value, **line)
            references.append(style.key(reference_label(reference, say), **line))
        if variants < len(rows):
            axes.axhline(edges[variants], color=style.GREY, linewidth=0.5)
        axes.set(ylim=(edges[-1] + 0.02, -0.02), yticks=[], xlabel=say.heading(ranking.metric))
        name = shorten(ranking.title, 72 // max(2, len(rankings)))
        floor = [
            f"{ranking.evaluation.lowest_baseline} {p.score.value:.3f}"
            for p in ranking.baselines
            if _is_far_below(ranking, p)
        ]
        axes.set_title("\n".join([name, *floor, *caveats(ranking)]))
        style.end_at_one(axes, horizontal=True)
        axes.xaxis.set_major_locator(
            MaxNLocator(3 if len(rankings) > 2 else 4, steps=[1, 2, 5, 10])
        )
        axes.hlines(
            middles,
            0,
            1,
            "#eeeeee",
            linewidth=0.5,
            zorder=0,
            transform=axes.get_yaxis_transform(),
        )
    columns[0].set_yticks(middles, labels)
    standings = standing_keys(say, [p for ps in placed for p in ps.values()])
    style.add_keys(figure, [*standings, *references])
    style.add_lines(figure, [], [*cut, *row_notes(rows, say, figure)])
    return style.finish(figure)


def _is_far_below(ranking: Ranking, baseline: RankedVariant) -> bool:
    return baseline.variant.settings["model"] == ranking.evaluation.lowest_baseline


def _note_partial_baselines(
    axes: Axes, places: Sequence[tuple[float, RankedVariant]], items: int
) -> None:
    for row, place in places:
        if place.variant.is_baseline and (covered := place.score.covered) < items:
            share, end = f"{100 * covered // items}%", (place.score.high, row)
            axes.annotate(share, end, (2, 0), textcoords="offset points", va="center", fontsize=5.5)


def draw_places(
    axes: Axes, places: Sequence[tuple[float, RankedVariant]], horizontal: bool
) -> None:
    for standing, look in reversed(style.STANDING_MARKS.items()):
        chosen = [(at, place.score) for at, place in places if place.mark == standing]
        if not chosen:
            continue
        positions = [at for at, _ in chosen]
        values = [score.value for _, score in chosen]
        ends = [score.low for _, score in chosen], [score.high for _, score in chosen]
        if horizontal:
            axes.hlines(positions, *ends, color=look["color"], linewidth=0.8)
            axes.plot(values, positions, linestyle="none", **look)
        else:
            axes.vlines(positions, *ends, color=look["color"], linewidth=0.5, alpha=0.45)
            axes.plot(positions, values, linestyle="none", zorder=4, **look)


def standing_keys(say: Wording, places: list[RankedVariant]) -> list[Artist]:
    present = {place.mark for place in places}
    return [
        style.key(standing_label(standing, places, say), **look)
        for standing, look in style.STANDING_MARKS.items()
        if standing in present
    ]
