"""Which figures a report has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from kovec.analysis.ranking import costs
from kovec.analysis.summary import Summary
from kovec.evaluations.loading import without_mode
from kovec.reporting import sentences
from kovec.reporting.escaping import file_stems
from kovec.reporting.figures.corpus import corpus_size_figure, size_curves, vocabulary_figure
from kovec.reporting.figures.heat_map import heat_map_figure, usual_pairs
from kovec.reporting.figures.panels import has_panels, score_panels, time_panels
from kovec.reporting.figures.sections import section_figure, section_metric
from kovec.reporting.figures.standings import ranking_figure
from kovec.reporting.figures.style import house_style
from kovec.reporting.figures.tasks import prediction_figure, probe_figure
from kovec.reporting.figures.tradeoffs import by_speed, front_figure, speed_figure
from kovec.reporting.wording import Wording

SETS_IN_A_FIGURE = 4


@dataclass(frozen=True)
class ReportFigure:
    # The file's name, without the suffix.
    name: str
    # Where on the page it goes.
    topic: str
    caption: str
    _draw: Callable[[], Figure]

    def draw(self) -> Figure:
        with house_style():
            return self._draw()


def report_figures(summary: Summary, say: Wording) -> list[ReportFigure]:
    figures = [
        *_score_figures(summary, say),
        *_heat_maps(summary, say),
        *_prediction_figures(summary, say),
        *_cost_figures(summary, say),
        *_speed_figures(summary, say),
    ]
    if any(corpus.frequencies for corpus in summary.results.corpora.values()):
        draw = partial(vocabulary_figure, summary, say)
        figures.append(ReportFigure("vocabulary", "corpus", say("vocabulary_caption"), draw))
    return figures


def _score_figures(summary: Summary, say: Wording) -> Iterator[ReportFigure]:
    stems = file_stems(summary.results.sets)
    rankings = [ranking for ranking in summary.rankings if ranking.places]
    several = len(summary.evidence.variants) > 1 or any(
        one.baselines for one in rankings if one.evaluation.of_words
    )
    on_words = [one for one in rankings if one.evaluation.of_words and several]
    on_tasks = [one for one in rankings if not one.evaluation.of_words]
    by_size = [one for one in rankings if size_curves(summary, one)]
    for title, figure, some in (
        ("corpus-size", corpus_size_figure, by_size),
        ("ranking", ranking_figure, on_words),
        ("tasks", ranking_figure, on_tasks),
    ):
        for number, start in enumerate(range(0, len(some), SETS_IN_A_FIGURE)):
            draw = partial(figure, summary, some[start : start + SETS_IN_A_FIGURE], say)
            # The page opens with the ranking that has the study's first set.
            leads = figure is ranking_figure and some[start] is min(
                on_words + on_tasks, key=rankings.index
            )
            topic = "lead" if leads else "scores"
            yield ReportFigure(_numbered(title, number), topic, say(f"{title}_caption"), draw)
    for task in dict.fromkeys(without_mode(one.evalset)[0] for one in on_tasks):
        probes = [one for one in on_tasks if without_mode(one.evalset)[0] == task]
        if any(one.evalset != task for one in probes):
            name, stem = summary.evidence.title(task), stems[probes[0].evalset]
            draw = partial(probe_figure, name, probes, say)
            yield ReportFigure(f"probes-{stem}", "scores", say("probes_caption", task=name), draw)
    # One setting on a task is a single point, which the figures above show already.
    for ranking in (one for one in rankings if one.evaluation.of_words or len(one.places) > 1):
        name, stem = ranking.title, stems[ranking.evalset]
        notes = sentences.note_sentences(summary, ranking, say)
        caption = say("score_caption", evalset=name, metric=say.heading(ranking.metric))
        if has_panels([place.variant for place in ranking.places]):
            draw = partial(score_panels, summary, ranking, say)
            yield ReportFigure(
                f"{ranking.metric}-{stem}", "scores", " ".join([caption, *notes]), draw
            )
        if ranking.evaluation.sections:
            draw = partial(section_figure, summary, ranking, say)
            metric = say.heading(section_metric(summary, ranking))
            caption = say("sections_caption", evalset=name, metric=metric)
            yield ReportFigure(f"sections-{stem}", "sections", caption, draw)


def _heat_maps(summary: Summary, say: Wording) -> Iterator[ReportFigure]:
    for across, down in usual_pairs(summary):
        if any({across, down} <= variant.settings.keys() for variant in summary.best_first):
            caption = say("heat_caption", across=say.term(across), down=say.term(down))
            (stem,) = file_stems([f"{across} by {down}"]).values()
            draw = partial(heat_map_figure, summary, across, down, say)
            yield ReportFigure(f"heat-{stem}", "scores", caption, draw)


def _speed_figures(summary: Summary, say: Wording) -> Iterator[ReportFigure]:
    """On the sets of texts, since the speed is that of encoding texts."""
    rankings = [one for one in summary.rankings if not one.evaluation.of_words] or summary.rankings
    machines = dict.fromkeys(machine for v in summary.best_first for machine in v.speeds)
    timed = {m: [one for one in rankings if len(by_speed(one, m)) > 1] for m in machines}
    for number, machine in enumerate(filter(timed.get, machines)):
        draw = partial(speed_figure, timed[machine], machine, say)
        caption = say("speed_caption", machine=machine)
        yield ReportFigure(_numbered("speed", number), "cost", caption, draw)


def _prediction_figures(summary: Summary, say: Wording) -> Iterator[ReportFigure]:
    for name, stem in file_stems(summary.results.sets).items():
        if found := [
            one for one in summary.predictions if one.figures and one.task.evalset == name
        ]:
            draw = partial(prediction_figure, summary, found, say)
            caption = say("prediction_caption", task=found[0].task.title)
            yield ReportFigure(f"prediction-{stem}", "prediction", caption, draw)


def _cost_figures(summary: Summary, say: Wording) -> Iterator[ReportFigure]:
    trained = [variant for variant in summary.evidence.variants if not variant.is_floor]
    timings = {
        setup: {variant: variant.timings[setup] for variant in trained if setup in variant.timings}
        for setup in summary.setups
    }
    # A time with none to be set against needs no figure.
    for number, setup in enumerate(setup for setup in timings if len(timings[setup]) > 1):
        if has_panels(list(timings[setup])):
            draw = partial(time_panels, summary, timings[setup], setup, say)
            yield ReportFigure(
                _numbered("time", number), "cost", say("time_caption", setup=setup), draw
            )
        timed = [one for one in summary.rankings if len(costs(one).get(setup, [])) > 1]
        if timed:
            draw = partial(front_figure, summary, timed, setup, say)
            yield ReportFigure(
                _numbered("front", number), "cost", say("front_caption", setup=setup), draw
            )


def _numbered(name: str, number: int) -> str:
    return f"{name}-{number + 1}" if number else name
