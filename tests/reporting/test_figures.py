import io
import subprocess
import sys
from itertools import pairwise

import matplotlib
import pytest
from matplotlib.image import imread
from matplotlib.text import Text
from PIL import Image, ImageChops

from kovec.analysis.summary import Summary
from kovec.reporting.figures import style
from kovec.reporting.figures.catalogue import report_figures
from kovec.reporting.wording import Wording
from tests.analysis.synthetic import CORPUS, cross, make_results, paper_grid
from tests.reporting.awkward import NAME


def draw(results, name, lang="en"):
    plans = report_figures(Summary(results), Wording(lang))
    return next(plan for plan in plans if plan.name.startswith(name)).draw()


def plotted(axes, size=3.8):
    return sorted(
        y
        for line in axes.lines
        if line.get_linestyle() == "None" and line.get_markersize() == size
        for y in line.get_ydata()
    )


def test_the_papers_panels_hold_the_right_cells_and_ring_the_best():
    results = make_results(paper_grid())
    scores = Summary(results).scores.query("metric == 'accuracy'")
    figure = draw(results, "accuracy")
    held = [
        "vector_size == 300 and window == 10",
        "model == 'skipgram' and window == 10",
        "model == 'skipgram' and vector_size == 300",
    ]
    coverage = scores[["min_count", "covered"]].drop_duplicates().sort_values("min_count")
    ticks = [f"{min_count}\n({covered})" for min_count, covered in coverage.to_numpy()]
    for axes, condition in zip(figure.axes, held, strict=True):
        assert plotted(axes) == pytest.approx(sorted(scores.query(condition)["value"]))
        assert [tick.get_text() for tick in axes.get_xticklabels()] == ticks
    rings = [y for axes in figure.axes for y in plotted(axes, style.RING["markersize"])]
    assert rings == [scores["value"].max()]
    assert figure.get_figwidth() == style.TWO_COLUMNS


@pytest.mark.parametrize(
    ("grid", "panels"),
    [
        ([{}], 1),
        (cross(model=["skipgram", "cbow"]), 1),
        ([*cross(window=[5, 10]), {"model": "glove", "window": None}], 2),
        ([*cross(window=[5, 10]), *cross(vector_size=[100, 500])], 2),
        (cross(window=[5, 9], epochs=[1, 2], negative=[1, 2], sample=[0, 1], min_count=[1, 3]), 4),
    ],
)
def test_any_grid_gets_panels_that_show_its_best_cell(grid, panels):
    results = make_results(grid)
    figure = draw(results, "pearson")
    best = Summary(results).rankings[0].places[0].score.value
    assert len(figure.axes) == panels
    assert best in [y for axes in figure.axes for y in plotted(axes)]


def test_a_search_gets_named_labels_and_a_panel_for_each_step():
    steps = {"negative": 9, "epochs": 9, "sample": 0.1, "learning_rate": 0.1, "window": 9}
    grid = [{}, *({name: level} for name, level in steps.items())]
    results = make_results([*grid, {"vector_size": 50, "min_count": 9}])
    ranking = draw(results, "ranking")
    labels = {text.get_text() for text in ranking.axes[0].get_yticklabels()}
    assert labels > {"skipgram, negative 9 (300\xa0d)", "skipgram, size 50, min_count 9"}
    assert "skipgram have size 300, window 10, min_count 1, epochs 5" in ranking.texts[0].get_text()
    # Size and min_count never change alone.
    assert [len(plotted(axes)) for axes in draw(results, "pearson").axes] == [2] * len(steps)


def test_the_ring_has_a_key_only_where_a_panel_has_the_ring():
    def keys(grid):
        results = make_results(grid)
        results.runs[-1].record.train_seconds = 1e-3
        return [text.get_text() for text in draw(results, "time").legends[0].texts]

    ring, compared = Wording("en")("key_fastest"), cross(window=[5, 10])
    assert ring in keys(compared)
    assert ring not in keys([*compared, {"vector_size": 50, "min_count": 9}])


def test_a_title_gives_each_models_own_default_and_no_floor_is_the_fastest():
    grid = [{}, {"epochs": 9}, {"model": "glove", "epochs": 25}, {"model": "random"}]
    results = make_results(grid)
    results.runs[-1].record.train_seconds = 1e-3
    panels = draw(results, "time").axes
    assert "By algorithm\nepochs\xa05/25" in [axes.get_title("left")[4:] for axes in panels]
    assert 1e-3 not in [y for axes in panels for y in plotted(axes)]


def test_no_letter_of_the_front_covers_a_point_or_another_letter():
    grid = cross(window=[2, 3, 4, 5, 6, 40])
    results = make_results(grid, quality=lambda s: 0.3 + s["window"] / 100, seconds=lambda s: 9)
    results.runs[-1].record.train_seconds = 1000
    for axes in draw(results, "front").axes:
        boxes = [text.get_window_extent() for text in axes.texts]
        marked = [line for line in axes.lines if line.get_linestyle() == "None"]
        points = [axes.transData.transform(xy) for line in marked for xy in line.get_xydata()]
        assert sorted(" ".join(text.get_text() for text in axes.texts).split()) == [*"ABCDEF"]
        assert not any(box.contains(*point) for box in boxes for point in points)
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_settings_that_differ_in_several_ways_are_only_ranked():
    reference = {"label": "Theirs", "evalset": "pairs", "metric": "pearson", "value": 0.7}
    grid = [{"window": 5, "min_count": 3}, {"window": 10, "vector_size": 100}]
    results = make_results(grid, analysis={"references": [reference]})
    names = {plan.name for plan in report_figures(Summary(results), Wording("en"))}
    assert names == {"ranking", "sections-questions", "front", "vocabulary"}
    assert [0.7, 0.7] in [list(line.get_xdata()) for line in draw(results, "ranking").axes[0].lines]


def test_a_png_keeps_its_colours_and_resolution():
    figure, full = draw(make_results(cross(window=[5, 10])), "sections"), io.BytesIO()
    picture = Image.open(io.BytesIO(style.render(figure, "png")))
    with style.house_style():
        figure.savefig(full, format="png")
    error = ImageChops.difference(picture.convert("RGB"), Image.open(full).convert("RGB"))
    assert max(high for _, high in error.getextrema()) <= 6
    assert round(picture.info["dpi"][0]) == 300


def test_times_from_two_machines_never_share_a_figure():
    results = make_results(cross(window=[5, 10], machine=["A"]) + cross(window=[2, 3], machine="B"))
    expected = [run.record.train_seconds for run in results.runs[2:]]
    assert plotted(draw(results, "time-2").axes[0]) == pytest.approx(expected)


def test_the_heat_map_holds_each_sections_accuracy():
    results = make_results(cross(min_count=[300, 1]))
    sections = Summary(results).sections
    mesh = draw(results, "sections").axes[0].collections[0].get_array().filled(-1)
    for column, min_count in enumerate([1, 300]):
        values = sections[sections["min_count"] == min_count]["value"].fillna(-1)
        assert mesh[:, column].tolist() == values.tolist()


def test_the_vocabulary_curve_is_the_corpuses():
    results = make_results([{}])
    (corpus,) = results.corpora.values()
    curve = draw(results, "vocabulary").axes[0].lines[0].get_xydata()[::97]
    assert [size for _, size in curve] == [corpus.vocabulary_size(count) for count, _ in curve]


@pytest.mark.filterwarnings("error")
def test_a_figure_saved_by_its_user_has_hangul_and_no_formulas(awkward_results):
    figure = draw(awkward_results, "accuracy", "ko")
    # A missing glyph warns, and the name is no valid formula.
    figure.savefig(io.BytesIO(), format="png", dpi=40)
    texts = [text.get_text() for text in figure.findobj(Text)]
    assert {"에포크 수 (포함 문항 수)", f"{NAME}: 0.400", "spelling mismatch (1/2)"} <= set(texts)


def test_the_callers_matplotlib_settings_neither_matter_nor_change():
    results = make_results([{}])
    plain = style.render(draw(results, "vocabulary"), "svg")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        before = dict(matplotlib.rcParams.copy().find_all("^(?!backend)"))
        assert style.render(draw(results, "vocabulary"), "svg") == plain
        assert dict(matplotlib.rcParams.copy().find_all("^(?!backend)")) == before


def test_the_report_needs_neither_pyplot_nor_gensim():
    heavy = "{'matplotlib.pyplot', 'gensim'} & set(sys.modules)"
    script = (
        f"import sys, kovec.reporting.write, kovec.reporting.terminal.summary; assert not {heavy}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_long_hangul_labels_stay_inside_the_picture():
    with style.house_style():
        figure = style.new_figure(style.TWO_COLUMNS, 1)
        figure.add_subplot().set_yticks([0], ["[G04] 자동사에서 파생된 사동사, 그리고 (20쌍)"])
        picture = imread(io.BytesIO(style.render(style.finish(figure), "png")))
    first_ink = (picture[:, :, 0] < 0.9).any(axis=0).argmax()
    assert 8 <= first_ink <= 30


def test_scores_by_corpus_size_stand_at_their_tokens():
    sizes = {"large": 90, "small": 1, "middle": 9}
    grid = [
        {"sources": name, "corpus": name, "model": model}
        for name in sizes
        for model in ("skipgram", "cbow")
    ]
    reference = {"label": "Theirs", "evalset": "pairs", "metric": "pearson", "value": 0.7}
    results = make_results(grid[:-1], analysis={"references": [reference | {"corpus_tokens": 6e8}]})
    results.corpora = {
        name: CORPUS.model_copy(update={"key": name, "tokens": size * 10**6})
        for name, size in sizes.items()
    }
    scores = Summary(results).scores.query("metric == 'pearson' and model == 'skipgram'")
    by_size = scores.set_index("sources")["value"][["small", "middle", "large"]]
    # CBOW, on two corpora, has no curve.
    curve, point = draw(results, "corpus-size").axes[0].lines
    assert list(curve.get_xdata()) == [1, 9, 90]
    assert list(curve.get_ydata()) == pytest.approx(list(by_size))
    assert point.get_xydata().tolist() == [[600, 0.7]]
    legend = draw(results, "vocabulary").legends[0]
    assert [text.get_text() for text in legend.texts] == [f"sources={name}" for name in sizes]


def test_settings_that_read_alike_have_a_curve_each_by_corpus_size():
    sizes = {"small": 1, "middle": 9, "large": 90}
    samples = (0.00100001, 0.00100002)
    results = make_results(
        [
            {"sources": name, "corpus": name, "sample": sample}
            for name in sizes
            for sample in samples
        ]
    )
    results.corpora = {
        name: CORPUS.model_copy(update={"key": name, "tokens": size * 10**6})
        for name, size in sizes.items()
    }
    curves = draw(results, "corpus-size").axes[0].lines
    assert [list(curve.get_xdata()) for curve in curves] == [[1, 9, 90]] * 2


def test_the_vocabulary_figures_labels_keep_apart():
    results = make_results([{}])
    frequencies = [*CORPUS.frequencies, (6_000_000, 1)]
    results.corpora = {CORPUS.key: CORPUS.model_copy(update={"frequencies": frequencies})}
    boxes = [text.get_window_extent() for text in draw(results, "vocab").axes[0].get_xticklabels()]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes[:-1]))
