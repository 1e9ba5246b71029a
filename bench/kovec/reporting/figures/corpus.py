"""Figures about the corpus: scores against its size, and its vocabulary against min_count."""

from collections import defaultdict
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kovec.analysis.estimator import Score
from kovec.analysis.ranking import Ranking
from kovec.analysis.summary import Summary
from kovec.reporting.figures import style
from kovec.reporting.figures.labels import caveats, reference_label, shorten
from kovec.reporting.wording import Wording
from kovec.store.records import Setting

FEWEST_CORPORA = 3
MOST_CURVES = 8
MOST_LABELLED = 8
_OF_THE_TEXT = ("sources", "corpus")

# The scores of variants that differ only in their text, by rising size in millions of tokens.
Curve = list[tuple[float, Score]]
# The settings that those variants share.
Shared = tuple[tuple[str, Setting], ...]


def size_curves(summary: Summary, ranking: Ranking) -> dict[Shared, Curve]:
    """Those that hold the best scores come first."""
    others = [axis for axis in summary.axes if axis not in _OF_THE_TEXT]
    curves: dict[Shared, Curve] = defaultdict(list)
    for place in ranking.places:
        if corpus := summary.results.corpora.get(place.variant.corpus):
            settings = place.variant.settings
            shared = tuple((axis, settings[axis]) for axis in others if axis in settings)
            curves[shared].append((corpus.tokens / 1e6, place.score))
    return {
        shared: sorted(curve, key=lambda point: point[0])
        for shared, curve in curves.items()
        if len({size for size, _ in curve}) >= FEWEST_CORPORA
    }


def corpus_size_figure(summary: Summary, rankings: list[Ranking], say: Wording) -> Figure:
    figure, panels = style.two_across(len(rankings), margin=0.5, row_height=2)
    of_each_set = [size_curves(summary, ranking) for ranking in rankings]
    series = list(dict.fromkeys(shared for curves in of_each_set for shared in curves))
    looks = {shared: style.series_style(n) for n, shared in enumerate(series[:MOST_CURVES])}
    keys: list[Artist] = [
        style.key(shorten(", ".join(say.levels(dict(shared))), 50), **look)
        for shared, look in looks.items()
        if shared
    ]
    if len(looks) < len(series):
        keys.append(style.key(say("first_of", shown=len(looks), total=len(series))))
    for axes, ranking, curves in zip(panels, rankings, of_each_set, strict=True):
        for shared, curve in curves.items():
            if look := looks.get(shared):
                sizes, found = zip(*curve, strict=True)
                ends = [score.low for score in found], [score.high for score in found]
                axes.vlines(sizes, *ends, color=look["color"], linewidth=0.6, alpha=0.7)
                axes.plot(sizes, [score.value for score in found], **look)
        keys += _draw_references(axes, summary, ranking, say)
        style.use_log_scale(axes, axes.xaxis, *axes.dataLim.intervalx)
        axes.set(xlabel=say("million_tokens"), ylabel=say.heading(ranking.metric))
        axes.set_title("\n".join([shorten(ranking.title, 50), *caveats(ranking)]))
        axes.grid()
        style.end_at_one(axes)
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


def vocabulary_figure(summary: Summary, say: Wording) -> Figure:
    """A curve for each corpus, with a mark at each min_count that the study uses."""
    corpora = [corpus for corpus in summary.results.corpora.values() if corpus.frequencies]
    figure = style.new_figure(style.ONE_COLUMN, 2.6)
    axes = figure.add_subplot()
    keys: list[Artist] = []
    for number, corpus in enumerate(corpora):
        counts, words = np.array(corpus.frequencies).T
        sizes = np.cumsum(words[::-1])[::-1]
        # A min_count between two counts keeps what the higher of them keeps.
        spans = np.column_stack([[1, *counts[:-1] + 1], counts]).ravel()
        axes.plot(spans, np.repeat(sizes, 2), **style.series_style(number, marker="none"))
        used = {
            int(variant.settings["min_count"]): variant.vocabulary
            for variant in summary.evidence.variants
            if variant.corpus == corpus.key and "min_count" in variant.settings
        }
        axes.plot(list(used), list(used.values()), **style.series_style(number, linestyle="none"))
        label = shorten(summary.corpus_labels[corpus.key], 50)
        keys.append(style.key(label, **style.series_style(number)))
        if len(corpora) == 1 and len(used) <= MOST_LABELLED:
            lines = [say("kept", min_count=c, words=size) for c, size in sorted(used.items())]
            axes.text(0.03, 0.04, "\n".join(lines), transform=axes.transAxes, fontsize=6.5)
    style.use_log_scale(axes, axes.xaxis, 1, max(c.frequencies[-1][0] for c in corpora))
    style.use_log_scale(axes, axes.yaxis, 1, max(c.vocabulary_size() for c in corpora))
    axes.set(xlabel=say.term("min_count"), ylabel=say("vocabulary_size"))
    axes.grid()
    if len(corpora) > 1:
        style.add_keys(figure, keys)
    return style.finish(figure)
