"""A heat map of two settings, with a panel for each set."""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant, levels_of
from kovec.reporting import wording
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import caveats, held_levels, shorten
from kovec.reporting.figures.panels import slice_of
from kovec.reporting.figures.sections import NO_FIGURE
from kovec.reporting.wording import Wording
from kovec.store.records import Setting

# With more levels across than this, there is no room to print the scores.
MOST_LABELLED = 8


def usual_pairs(summary: Summary) -> list[tuple[str, str]]:
    """The study's own, or else the two settings that its grid crosses most fully."""
    if stated := summary.evidence.report.heat_maps:
        return list(dict.fromkeys((across, down) for across, down in stated))
    ranked, crossed = summary.best_first, {}
    for down, across in combinations(summary.evidence.axes, 2):
        # Counting levels is cheap, and rules out the many pairs of a search.
        pairs = {(v.settings.get(across), v.settings.get(down)) for v in ranked}
        if len(pairs) >= sum(map(len, map(set, zip(*pairs, strict=True)))) > 3:
            members = slice_of(ranked, ranked[0], across, down, summary.evidence.axes)
            if _is_grid(members, across, down):
                crossed[across, down] = len(members)
    return sorted(crossed, key=lambda pair: -crossed[pair])[:1]


def heat_map_figure(summary: Summary, across: str, down: str, say: Wording) -> Figure:
    """The other settings are held fixed. Where no grid is left by that, a cell has its best."""
    ranked, axes_of_study = summary.best_first, summary.evidence.axes
    members = slice_of(ranked, ranked[0], across, down, axes_of_study)
    others = [axis for axis in axes_of_study if axis not in (across, down)]
    heading = held_levels(members, others, say, 110)
    having = [variant for variant in ranked if {across, down} <= variant.settings.keys()]
    if not _is_grid(members, across, down) and len(having) > len(members):
        members, heading = having, say("best_of_cell")
    in_study_order = [variant for variant in summary.evidence.variants if variant in members]
    levels = [levels_of(in_study_order, name) for name in (across, down)]
    rankings = [one for one in summary.rankings if any(p.variant in members for p in one.places)]
    height = 0.85 + 0.22 * min(len(levels[1]), 12)
    figure, panels = style.two_across(len(rankings), margin=0.4, row_height=height)
    for axes, ranking in zip(panels, rankings, strict=True):
        cells: dict[tuple[int, int], RankedVariant] = {}
        for place in filter(lambda place: place.variant in members, ranking.places):
            settings = place.variant.settings
            at = levels[1].index(settings[down]), levels[0].index(settings[across])
            cells.setdefault(at, place)
        _draw_panel(axes, ranking, cells, (len(levels[1]), len(levels[0])), say)
        for axis, name, own in zip((axes.xaxis, axes.yaxis), (across, down), levels, strict=True):
            step = -(-len(own) // 12)
            shown = (_level_name(summary, name, level) for level in own[::step])
            labels = [shorten(one, 20) for one in shown]
            crowded = axis is axes.xaxis and sum(style.text_width(one) + 1 for one in labels) > 44
            axis.set_ticks(np.arange(len(own))[::step] + 0.5, labels, rotation=90 * crowded)
            axis.set_label_text(say.term(name))
    if heading:
        figure.suptitle(heading, x=0.01, ha="left", fontsize=7)
    style.add_lines(figure, [], [say("heat_marks")] * (len(levels[0]) <= MOST_LABELLED))
    return style.finish(figure)


def _level_name(summary: Summary, setting: str, level: Setting) -> str:
    usual, names = wording.level(level), summary.evidence.report.names
    return names.get(f"{setting}={usual}") or (setting == "model" and names.get(usual)) or usual


def _is_grid(members: list[Variant], across: str, down: str) -> bool:
    return len(members) >= max(4, len(levels_of(members, across)) + len(levels_of(members, down)))


def _draw_panel(
    axes: Axes,
    ranking: Ranking,
    cells: dict[tuple[int, int], RankedVariant],
    shape: tuple[int, int],
    say: Wording,
) -> None:
    scores = np.full(shape, np.nan)
    for at, place in cells.items():
        scores[at] = place.score.value
    # Differences within the margin count as none, so they must not span the whole scale.
    high = float(np.nanmax(scores))
    low = min(float(np.nanmin(scores)), high - 2 * ranking.margin)
    axes.add_patch(Rectangle((0, 0), *shape[::-1], zorder=0, **NO_FIGURE))
    mesh = axes.pcolormesh(np.ma.masked_invalid(scores), cmap="cividis", vmin=low, vmax=high)
    for (row, column), place in cells.items() if shape[1] <= MOST_LABELLED else []:
        mark = "×" * place.narrow + "*" * (place.standing in ("best", "tied", "ahead"))
        dark = place.score.value < low + 0.55 * (high - low)
        look: dict[str, Any] = {"color": "white" if dark else "black", "fontsize": 6}
        text = wording.figure(place.score.value) + mark
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", **look)
    axes.set_title("\n".join([shorten(ranking.title, 50), *caveats(ranking)]))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(mesh, label=say.heading(ranking.metric), fraction=0.05, pad=0.02)
