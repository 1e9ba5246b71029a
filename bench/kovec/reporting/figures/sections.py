"""A heat map of a set's sections by variant."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.summary import Summary
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import caveats, row_labels, row_notes, shorten
from kovec.reporting.wording import Wording

MOST_VARIANTS = 30
MOST_SECTIONS = 50
# With more cells than this, there is no room to print their values.
MOST_LABELLED = 200
NO_FIGURE: dict[str, Any] = {
    "facecolor": "white",
    "edgecolor": "#999999",
    "hatch": "/////",
    "linewidth": 0,
}


def section_figure(summary: Summary, ranking: Ranking, say: Wording) -> Figure:
    every_section = summary.results.sets[ranking.evalset].sections
    sections, places = every_section[:MOST_SECTIONS], ranking.places[:MOST_VARIANTS]
    variants = len(places)
    places += ranking.baselines
    scores = _scores(summary, ranking, places)[: len(sections)]
    # Scores that are all low, as those of a ranking among many words are, would be one colour.
    highest = float(np.nan_to_num(scores).max())
    top = highest if 0 < highest < 0.5 else 1
    labels = row_labels([place.variant for place in places], say, 48, lines=2)
    names = [shorten(section.name, 50) for section in sections]
    wide = len(places) > 4 or max(map(style.text_width, names)) > 24
    longest = max(style.text_width(line) for label in labels for line in label.split("\n"))
    below = 0.05 * longest
    figure = style.new_figure(
        style.TWO_COLUMNS if wide else style.ONE_COLUMN,
        1.2 + below + 0.135 * max(4, len(sections)),
    )
    axes = figure.add_subplot()
    # Hatched rather than blank, since a blank cell would read as one end of the scale.
    axes.add_patch(Rectangle((0, 0), len(places), len(sections), zorder=0, **NO_FIGURE))
    mesh = axes.pcolormesh(np.ma.masked_invalid(scores), cmap="cividis", vmin=0, vmax=top)
    if ranking.baselines:
        axes.axvline(variants, color="white", linewidth=2)
    if scores.size <= MOST_LABELLED and len(places) <= 16:
        for row, column in np.argwhere(np.isfinite(scores)):
            value = scores[row, column]
            look: dict[str, Any] = {
                "color": "white" if value < 0.55 * top else "black",
                "fontsize": 6,
            }
            text = f"{value:.{2 if top == 1 else 3}f}"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", **look)
    crowded = len(labels) * longest > 8 * figure.get_figwidth()
    axes.set_xticks(np.arange(len(places)) + 0.5, labels, rotation=90 if crowded else 0)
    axes.set_yticks(np.arange(len(sections)) + 0.5, names)
    axes.set(xlim=(0, len(places)), ylim=(len(sections), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(
        mesh,
        label=say.heading(section_metric(summary, ranking)),
        fraction=0.05,
        aspect=25,
        pad=0.02,
    )
    title = shorten(ranking.title)
    if len(sections) < len(every_section):
        title += f" ({say('first_of', shown=len(sections), total=len(every_section))})"
    axes.set_title("\n".join([title, *caveats(ranking)]))
    if np.isnan(scores).any():
        style.add_keys(figure, [Patch(label=say("key_uncovered"), **NO_FIGURE)])
    total = len(ranking.places)
    cut = [say("best_settings", shown=variants, total=total)] * (variants < total)
    style.add_lines(figure, [], cut + row_notes([place.variant for place in places], say, figure))
    return style.finish(figure)


def section_metric(summary: Summary, ranking: Ranking) -> str:
    return summary.sections["metric"][summary.sections["evalset"] == ranking.evalset].iloc[0]


def _scores(summary: Summary, ranking: Ranking, places: list[RankedVariant]) -> NDArray[np.float64]:
    """A row for each section and a column for each place: the mean over seeds."""
    rows = summary.sections[summary.sections["evalset"] == ranking.evalset]
    by_run = {run: values.to_numpy() for run, values in rows.groupby("run")["value"]}
    columns = [
        np.mean([by_run[run.cell.run] for run in place.variant.runs if run.cell.run in by_run], 0)
        for place in places
    ]
    return np.column_stack(columns)
