"""Scores against the size of the corpus."""

import math
from collections import defaultdict
from itertools import cycle
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.analysis.ranking import Ranking
from bench.analysis.summary import Summary
from bench.analysis.variants import Variant, describe
from bench.report.figures import style
from bench.report.figures.labels import caveats, reference_label, shorten
from bench.report.wording import Wording

FEWEST_CORPORA = 3
MOST_CURVES = 8
_OF_THE_TEXT = ("sources", "corpus")

# Variants that differ only in their text, by rising size in millions of tokens.
Curve = list[tuple[float, Variant]]


def size_curves(summary: Summary, ranking: Ranking) -> dict[str, Curve]:
    """By label. Those that hold the best scores come first."""
    others = [axis for axis in summary.axes if axis not in _OF_THE_TEXT]
    curves: dict[str, Curve] = defaultdict(list)
    for variant in (place.variant for place in ranking.places):
        if corpus := summary.results.corpora.get(variant.corpus):
            curves[describe(variant.settings, others)].append((corpus.tokens / 1e6, variant))
    return {
        label: sorted(curve, key=lambda point: point[0])
        for label, curve in curves.items()
        if len({size for size, _ in curve}) >= FEWEST_CORPORA
    }


def corpus_size_figure(summary: Summary, rankings: list[Ranking], say: Wording) -> Figure:
    across = min(2, len(rankings))
    down = math.ceil(len(rankings) / across)
    figure = style.new_figure(style.TWO_COLUMNS if across > 1 else style.ONE_COLUMN, 0.5 + 2 * down)
    labels = list(dict.fromkeys(label for one in rankings for label in size_curves(summary, one)))
    looks = {label: style.series_style(n) for n, label in enumerate(labels[:MOST_CURVES])}
    keys: list[Artist] = [style.key(shorten(label, 50), **looks[label]) for label in looks if label]
    if len(looks) < len(labels):
        keys.append(style.key(say("first_of", shown=len(looks), total=len(labels))))
    for number, ranking in enumerate(rankings, 1):
        axes = figure.add_subplot(down, across, number)
        scores = {place.variant: place.score for place in ranking.places}
        for label, curve in size_curves(summary, ranking).items():
            if look := looks.get(label):
                sizes, found = [size for size, _ in curve], [scores[one] for _, one in curve]
                ends = [score.low for score in found], [score.high for score in found]
                axes.vlines(sizes, *ends, color=look["color"], linewidth=0.6, alpha=0.7)
                axes.plot(sizes, [score.value for score in found], **look)
        keys += _draw_references(axes, summary, ranking, say)
        style.use_log_scale(axes, axes.xaxis, *axes.dataLim.intervalx)
        axes.set(xlabel=say("million_tokens"), ylabel=say.heading(ranking.metric))
        axes.set_title("\n".join([shorten(ranking.evalset, 50), *caveats(ranking)]))
        axes.grid()
    style.add_keys(figure, keys)
    return style.finish(figure)


def _draw_references(axes: Axes, summary: Summary, ranking: Ranking, say: Wording) -> list[Artist]:
    keys: list[Artist] = []
    for reference, marker in zip(summary.references(ranking), cycle("D^sv")):
        if reference.corpus_tokens:
            look: dict[str, Any] = {"marker": marker, "color": style.GREY, "linestyle": "none"}
            axes.plot(reference.corpus_tokens / 1e6, reference.value, **look)
            keys.append(style.key(reference_label(reference, say), **look))
    return keys
