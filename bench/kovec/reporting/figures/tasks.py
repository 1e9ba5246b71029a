"""Figures about a task: its score against each score on words, and its probes side by side."""

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kovec.analysis.across_sets import Prediction
from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.summary import Summary
from kovec.analysis.variants import levels_of, show_level
from kovec.evaluations.loading import without_mode
from kovec.reporting import wording
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import caveats, shorten
from kovec.reporting.wording import Wording

ACROSS = 4


def prediction_figure(summary: Summary, found: list[Prediction], say: Wording) -> Figure:
    """Of one task. Colours tell the first axis's levels, and shapes help them or tell a second."""
    across, down = min(ACROSS, len(found)), -(-len(found) // ACROSS)
    figure = style.new_figure(
        style.TWO_COLUMNS if across > 1 else style.ONE_COLUMN, 0.7 + 1.9 * down
    )
    shown = {place.variant for one in found for place, _ in one.places}
    variants = [variant for variant in summary.evidence.variants if variant in shown]
    everywhere = [axis for axis in summary.axes if all(axis in v.settings for v in variants)]
    looks: dict[tuple[str, object], dict[str, str]] = {}
    keys: list[Artist] = []
    aspects = [["color"], ["marker"]]
    if len(everywhere) < 2 or len(levels_of(variants, everywhere[0])) > len(style.COLOURS):
        aspects = [["color", "marker"]]
    for axis, own in zip(everywhere, aspects, strict=False):
        for number, level in enumerate(levels_of(variants, axis)):
            looks[axis, level] = {aspect: style.series_style(number)[aspect] for aspect in own}
            label = f"{say.term(axis)} " * (axis != "model") + shorten(show_level(level), 20)
            keys.append(
                style.key(label, **{"marker": "o", "color": style.GREY} | looks[axis, level])
            )
    for number, one in enumerate(found):
        axes = figure.add_subplot(down, across, number + 1, sharey=next(iter(figure.axes), None))
        _draw_panel(axes, one, looks, say)
        if number % across:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(f"{say.heading(one.task.metric)} ({shorten(one.task.title, 20)})")
    for axes in figure.axes:
        style.end_at_one(axes)
        style.end_at_one(axes, horizontal=True)
    style.add_keys(figure, keys)
    return style.finish(figure)


def _draw_panel(
    axes: Axes, one: Prediction, looks: dict[tuple[str, object], dict[str, str]], say: Wording
) -> None:
    for on_words, on_task in one.places:
        look = {"marker": "o", "color": style.GREY}
        for setting in on_words.variant.settings.items():
            look |= looks.get(setting, {})
        x, y, color = on_words.score, on_task.score, look["color"]
        axes.hlines(y.value, x.low, x.high, color, linewidth=0.5, alpha=0.45)
        axes.vlines(x.value, y.low, y.high, color, linewidth=0.5, alpha=0.45)
        axes.plot(x.value, y.value, marker=look["marker"], color=color, linestyle="none")
    assert one.figures
    value, low, high = one.figures
    axes.set_title(
        "\n".join([f"ρ = {wording.figure(value)} ({say.interval(low, high)})", *caveats(one.words)])
    )
    axes.set_xlabel(f"{say.heading(one.words.metric)} ({shorten(one.words.title, 16)})")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def probe_figure(task: str, rankings: list[Ranking], say: Wording) -> Figure:
    """On the study's best vectors, and on random ones."""
    figure = style.new_figure(style.ONE_COLUMN, 1.2 + 0.2 * len(rankings))
    axes = figure.add_subplot()
    looks = [style.series_style(number, linestyle="none") for number in (0, 1)]
    for row, ranking in enumerate(rankings):
        best = ranking.places[0]
        twins = [
            place
            for place in ranking.baselines
            if _is_twin(place) and place.variant.differences(best.variant) == {"model"}
        ]
        for place, look, shift in zip([best, *twins], looks, (-0.13, 0.13), strict=False):
            score = place.score
            axes.hlines(row + shift, score.low, score.high, color=look["color"], linewidth=0.8)
            axes.plot(score.value, row + shift, **look)
    keys: list[Artist] = [
        style.key(say("key_best_vectors"), **looks[0]),
        style.key(say("key_random_vectors"), **looks[1]),
    ]
    plain = [p for p in rankings[0].baselines if p.variant.is_baseline and not _is_twin(p)]
    for place in plain[:1]:
        axes.axvline(place.score.value, color=style.GREY, linestyle="--", linewidth=0.7)
        label = str(place.variant.settings["model"])
        keys.append(style.key(label, color=style.GREY, linestyle="--"))
    names = [without_mode(one.evalset)[1] or say("default_probe") for one in rankings]
    axes.set_yticks(range(len(rankings)), names)
    axes.set(
        ylim=(len(rankings) - 0.5, -0.5),
        xlabel=say.heading(rankings[0].metric),
        title=shorten(task),
    )
    axes.grid(axis="x")
    style.end_at_one(axes, horizontal=True)
    style.add_keys(figure, keys)
    return style.finish(figure)


def _is_twin(baseline: RankedVariant) -> bool:
    """Whether it is the same probe on vectors of a model's size."""
    return baseline.variant.is_baseline and "vector_size" in baseline.variant.settings
