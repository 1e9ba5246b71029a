"""Quality against what it costs: the time to train, and the speed of encoding."""

import math
from string import ascii_uppercase

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kovec.analysis.ranking import Ranking, TimedVariant, costs, with_front
from kovec.analysis.summary import Summary
from kovec.analysis.variants import TimingSetup, Variant
from kovec.reporting import wording
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import caveats, row_labels, row_notes, shorten
from kovec.reporting.figures.standings import draw_places, standing_keys
from kovec.reporting.wording import Wording

Spots = dict[Axes, dict[Variant, style.Point]]

MARGIN_SHADE = "#ececec"
# With more points than this, only those on the front are named.
ALL_NAMED = 12
# In inches: about the width of a marker.
_SAME_SPOT = 0.05


def front_figure(
    summary: Summary, rankings: list[Ranking], setup: TimingSetup, say: Wording
) -> Figure:
    timed = [costs(ranking)[setup] for ranking in rankings]
    figure, panels, keys, spots = _draw(rankings, timed, False, say)
    for axes, ranking, points in zip(panels, rankings, timed, strict=True):
        axes.set_xlabel(say("time_in_seconds"))
        for one in summary.recommendations:
            if (one.evalset, one.setup) == (ranking.evalset, setup):
                chosen = next(cost for cost in points if cost.place.variant is one.variant)
                axes.plot(chosen.seconds, chosen.place.score.value, **style.RING)
    style.add_keys(figure, [*keys, style.key(say("key_cheapest"), **style.RING)])
    return _with_names(figure, spots, False, say)


def speed_figure(rankings: list[Ranking], machine: str, say: Wording) -> Figure:
    timed = [by_speed(ranking, machine) for ranking in rankings]
    figure, panels, keys, spots = _draw(rankings, timed, True, say)
    for axes, ranking in zip(panels, rankings, strict=True):
        axes.set_xlabel(say("texts_a_second"))
        for floor in ranking.baselines[:1]:
            axes.axhline(floor.score.value, **style.reference_line(0))
            spot, name = (0.01, floor.score.value), shorten(floor.variant.titles[0])
            where = axes.get_yaxis_transform()
            axes.annotate(name, spot, (0, 1.5), where, "offset points", color=style.GREY, size=6)
    if any(ranking.baselines for ranking in rankings):
        keys.append(style.key(say("key_floor"), **style.reference_line(0)))
    style.add_keys(figure, keys)
    return _with_names(figure, spots, True, say)


def by_speed(ranking: Ranking, machine: str) -> list[TimedVariant]:
    """With the seconds that each takes for a text."""
    speeds = [(place.variant.speeds.get(machine), place) for place in ranking.places]
    return with_front([(1 / speed, place) for speed, place in speeds if speed])


def _size(variant: Variant) -> str:
    size = variant.facts["model_bytes"]
    return f", {wording.megabytes(size)} MB" if size else ""


def _draw(
    rankings: list[Ranking], timed: list[list[TimedVariant]], as_speed: bool, say: Wording
) -> tuple[Figure, list[Axes], list[Artist], Spots]:
    """Also the keys, and the points that are to be named."""
    figure, panels = style.two_across(len(rankings), margin=0.6, row_height=2.1)
    named = [[c for c in points if c.on_front or len(points) <= ALL_NAMED] for points in timed]
    spots = {}
    for axes, ranking, points, own in zip(panels, rankings, timed, named, strict=True):
        across = {c.place: 1 / c.seconds if as_speed else max(c.seconds, 1e-3) for c in points}
        best = ranking.places[0].score.value
        least = max(best - ranking.margin, ranking.evaluation.metrics[ranking.metric].lowest)
        axes.axhspan(least, best, color=MARGIN_SHADE, linewidth=0, zorder=0)
        front = [(across[c.place], c.place.score.value) for c in points if c.on_front]
        axes.step([x for x, _ in front], [y for _, y in front], "k", where="post", linewidth=0.7)
        draw_places(axes, [(x, place) for place, x in across.items()], horizontal=False)
        low, high = min(across.values()), max(across.values())
        if high > 3 * low:
            style.use_log_scale(axes, axes.xaxis, low, high)
        axes.margins(0.1)
        axes.set_ylabel(say.heading(ranking.metric))
        axes.set_title("\n".join([shorten(ranking.title, 50), *caveats(ranking)]))
        spots[axes] = {c.place.variant: (across[c.place], c.place.score.value) for c in own}
        style.end_at_one(axes)
    keys = standing_keys(say, [cost.place for points in timed for cost in points])
    keys.append(style.key(say("key_front"), color="black", linestyle="-", linewidth=0.7))
    keys.append(Patch(color=MARGIN_SHADE, label=say("key_margin")))
    return figure, panels, keys, spots


def _letter(axes: Axes, spots: dict[str, style.Point]) -> None:
    """Points that all but cover each other share one label."""
    groups: dict[style.Point, list[str]] = {}
    for letter, spot in spots.items():
        at, within = axes.transData.transform(spot), _SAME_SPOT * axes.figure.dpi
        near = (one for one in groups if math.dist(axes.transData.transform(one), at) < within)
        groups.setdefault(next(near, spot), []).append(letter)
    clear = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.4}
    labels = [(" ".join(sorted(group)), spot) for spot, group in groups.items()]
    style.label_points(axes, labels, upright=True, size=6.5, bbox=clear)


def _with_names(figure: Figure, spots: Spots, sized: bool, say: Wording) -> Figure:
    """A variant has the same letter in every panel, and the letters run from left to right."""
    across = {variant: x for of_panel in spots.values() for variant, (x, _) in of_panel.items()}
    variants = sorted(across, key=across.__getitem__)
    letters = {
        variant: ascii_uppercase[number % 26] + str(number // 26 or "")
        for number, variant in enumerate(variants)
    }
    entries = [
        f"{letters[variant]}  {label}{_size(variant) * sized}".replace("\n", "\n     ")
        for variant, label in zip(variants, row_labels(variants, say, 50, lines=4), strict=True)
    ]
    style.add_lines(figure, entries, row_notes(variants, say, figure))
    style.finish(figure)
    for axes, of_panel in spots.items():
        _letter(axes, {letters[variant]: spot for variant, spot in of_panel.items()})
    return figure
