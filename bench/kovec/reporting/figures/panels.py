"""The paper's figures 4 to 6 for any grid: a measure against min_count, a panel for each axis."""

import math
from dataclasses import dataclass
from statistics import fmean
from string import ascii_lowercase
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kovec.analysis.ranking import Ranking
from kovec.analysis.summary import Summary
from kovec.analysis.variants import TimingSetup, Variant, axes_of, is_number, levels_of
from kovec.reporting import wording
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import (
    caveats,
    held_levels,
    reference_label,
    shorten,
    standing_label,
)
from kovec.reporting.wording import Wording

PANELS_ACROSS = 3
# How a standing changes its series' marker. The best and those ahead of it keep it as it is.
STANDING_CHANGES: dict[str, dict[str, Any]] = {
    "tied": {},
    "undecided": {},
    "below": {"markerfacecolor": "white"},
    "low coverage": {"marker": "x", "markersize": 5},
    "not compared": {"marker": "+", "markersize": 5},
}


@dataclass(frozen=True)
class Point:
    value: float
    low: float
    high: float
    standing: str = ""
    covered: int | None = None


def score_panels(summary: Summary, ranking: Ranking, say: Wording) -> Figure:
    points = {
        place.variant: Point(
            place.score.value,
            place.score.low,
            place.score.high,
            standing=place.standing,
            covered=place.score.covered,
        )
        for place in ranking.places
    }
    label = f"{say.heading(ranking.metric)} ({shorten(ranking.title, 22)})"
    figure, ringed = _draw(summary, points, ranking.places[0].variant, label, say)
    keys: list[Artist] = []
    if ringed:
        # Or a ring below other points would look like a mistake.
        outscored = any(point.value > ranking.places[0].score.value for point in points.values())
        keys += [
            style.key(say("key_best_covered") if outscored else say.term("best"), **style.RING)
        ]
    plain: dict[str, Any] = {"marker": "o", "color": style.GREY}
    keys += [
        style.key(standing_label(standing, ranking.places, say), **plain | change)
        for standing, change in STANDING_CHANGES.items()
        if any(point.standing == standing for point in points.values())
    ]
    for number, reference in enumerate(summary.references(ranking)):
        for axes in figure.axes:
            axes.axhline(reference.value, **style.reference_line(number))
        keys.append(style.key(reference_label(reference, say), **style.reference_line(number)))
    for axes in figure.axes:
        style.end_at_one(axes)
    _put_legends_under_titles(figure)
    style.add_keys(figure, [*keys, *map(style.key, caveats(ranking))])
    return style.finish(figure)


def time_panels(
    summary: Summary, timings: dict[Variant, list[float]], setup: TimingSetup, say: Wording
) -> Figure:
    longest = max(map(max, timings.values()))
    unit, scale = ("hours", 3600) if longest > 7200 else ("seconds", 1)
    points = {
        variant: Point(fmean(times) / scale, min(times) / scale, max(times) / scale)
        for variant, times in timings.items()
    }
    fastest = min(points, key=lambda variant: points[variant].value)
    figure, ringed = _draw(summary, points, fastest, say(f"time_in_{unit}"), say)
    figure.axes[0].set_ylim(bottom=0)
    _put_legends_under_titles(figure)
    keys: list[Artist] = [style.key(say("key_fastest"), **style.RING)] if ringed else []
    style.add_keys(figure, [*keys, style.key(shorten(str(setup), 60))])
    return style.finish(figure)


def _draw(
    summary: Summary, points: dict[Variant, Point], best: Variant, label: str, say: Wording
) -> tuple[Figure, bool]:
    """The figure, and whether `best` is ringed in it."""
    panels = lay_out([v for v in summary.evidence.variants if v in points], best)
    across = 2 if len(panels) == 4 else min(len(panels), PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    figure = style.new_figure(
        style.TWO_COLUMNS if across > 1 else style.ONE_COLUMN, 0.6 + 2.4 * down
    )
    for number, (members, x, series, held) in enumerate(panels):
        axes = figure.add_subplot(down, across, number + 1, sharey=next(iter(figure.axes), None))
        _draw_panel(
            axes, {v: points[v] for v in members}, best if len(points) > 1 else None, x, series, say
        )
        if series or held:
            letter = f"({ascii_lowercase[number % 26]}) " * (len(panels) > 1)
            title = letter + say("by_setting", setting=say.term(series or x))
            axes.set_title(
                f"{title}\n{held_levels(members, held, say, 110 // max(2, across))}".strip()
            )
        if number % across:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(label)
    return figure, len(points) > 1 and any(best in panel.members for panel in panels)


def _draw_panel(
    axes: Axes,
    points: dict[Variant, Point],
    best: Variant | None,
    x: str,
    series: str | None,
    say: Wording,
) -> None:
    ticks = levels_of(list(points), x)
    levels = levels_of(list(points), series) if series else [""]
    keys = []
    for number, level in enumerate(levels):
        # Side by side, so that the intervals do not hide one another.
        shift = (number - (len(levels) - 1) / 2) * min(0.13, 0.6 / len(levels))
        line = {
            ticks.index(variant.settings[x]) + shift: variant
            for variant in points
            if series is None or variant.settings[series] == level
        }
        look = style.series_style(number) | ({} if is_number(ticks[0]) else {"linestyle": "none"})
        _draw_line(axes, {place: points[line[place]] for place in sorted(line)}, look)
        for place in (place for place, variant in line.items() if variant is best):
            axes.plot(place, points[line[place]].value, clip_on=False, **style.RING)
        keys.append(style.key(shorten(wording.level(level), 24), **look))
    _label_ticks(axes, points, x, say)
    axes.grid(axis="y")
    if series:
        names = [str(one.get_label()) for one in keys]
        columns = style.legend_columns(names, inches=2.15)
        axes.legend(keys, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns)


def _label_ticks(axes: Axes, points: dict[Variant, Point], x: str, say: Wording) -> None:
    ticks = levels_of(list(points), x)
    labels, title = [shorten(wording.level(tick), 20) for tick in ticks], say.term(x)
    covered = [{one.covered for v, one in points.items() if v.settings[x] == at} for at in ticks]
    slant: dict[str, Any] = {}
    if sum(style.text_width(label) + 1 for label in labels) > 36:
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    # Coverage stands under each level, where it goes by the level alone and there is room.
    elif len(ticks) <= 5 and all(len(counts) == 1 and None not in counts for counts in covered):
        labels = [f"{label}\n({n:,})" for label, (n,) in zip(labels, covered, strict=True)]
        title = say("with_coverage", setting=title)
    axes.set_xticks(range(len(ticks)), labels, **slant)
    axes.set(xlim=(-0.5, len(ticks) - 0.5), xlabel=title)


def _draw_line(axes: Axes, points: dict[float, Point], look: dict[str, Any]) -> None:
    lows, highs = [one.low for one in points.values()], [one.high for one in points.values()]
    axes.vlines(list(points), lows, highs, color=look["color"], linewidth=0.6, alpha=0.7)
    unmarked: dict[str, Any] = look | {"marker": "none"}
    axes.plot(list(points), [one.value for one in points.values()], **unmarked)
    for standing in dict.fromkeys(point.standing for point in points.values()):
        chosen = {place: one.value for place, one in points.items() if one.standing == standing}
        marks: dict[str, Any] = look | {"linestyle": "none"} | STANDING_CHANGES.get(standing, {})
        axes.plot(list(chosen), list(chosen.values()), zorder=3, **marks)


def _put_legends_under_titles(figure: Figure) -> None:
    """Inside a panel, a legend would need room above the scores, and so an axis past 1."""
    legends = [legend for axes in figure.axes if (legend := axes.get_legend())]
    height = style.height_of(figure, legends) if legends else 0
    for axes in figure.axes if legends else []:
        axes.set_title(axes.get_title("left"), pad=3 + 72 * height)


class Panel(NamedTuple):
    members: list[Variant]
    x: str
    # The setting that has a line for each level, where the grid crosses one with x.
    series: str | None
    held: list[str]


def has_panels(variants: list[Variant]) -> bool:
    """Variants that all differ in several settings show the effect of none."""
    return len(variants) == 1 or bool(_comparable_axes(variants))


def lay_out(variants: list[Variant], best: Variant) -> list[Panel]:
    axes, comparable = axes_of([v.settings for v in variants]), _comparable_axes(variants)

    def panel(x: str, series: str | None) -> Panel:
        held = [axis for axis in axes if axis not in (x, series)]
        return Panel(slice_of(variants, best, x, series or x, axes), x, series, held)

    shared_x = _horizontal_axis(variants, comparable)
    crossings = {axis: panel(shared_x, axis) for axis in comparable if axis != shared_x}
    panels = [one if _is_crossed(one) else panel(axis, None) for axis, one in crossings.items()]
    return panels if any(one.series for one in panels) else [panel(shared_x, None), *panels]


def _comparable_axes(variants: list[Variant]) -> list[str]:
    return [
        axis
        for axis in axes_of([variant.settings for variant in variants])
        if any(first.differences(second) == {axis} for first in variants for second in variants)
    ]


def _horizontal_axis(variants: list[Variant], axes: list[str]) -> str:
    everywhere = [axis for axis in axes if all(axis in variant.settings for variant in variants)]
    if "min_count" in everywhere:
        return "min_count"
    levels = {axis: levels_of(variants, axis) for axis in everywhere or axes}
    return max(
        levels, key=lambda axis: (is_number(levels[axis][0]), len(levels[axis])), default="model"
    )


def _is_crossed(panel: Panel) -> bool:
    """Whether it has more than one row and one column of the grid."""
    levels = (len(levels_of(panel.members, axis)) for axis in (panel.x, str(panel.series)))
    return len(panel.members) >= sum(levels)


def slice_of(
    variants: list[Variant], best: Variant, x: str, series: str, axes: list[str]
) -> list[Variant]:
    """The variants of one panel: the other settings are held at values that show the most."""

    def around(anchor: Variant) -> list[Variant]:
        return [
            variant
            for variant in variants
            if {x, series} <= variant.settings.keys()
            and variant.differences(anchor) <= {x, series}
            and all(axis in anchor.settings for axis in axes if axis in variant.settings)
        ]

    return max(
        map(around, variants),
        key=lambda members: (len(levels_of(members, series)) > 1, best in members, len(members)),
    )
