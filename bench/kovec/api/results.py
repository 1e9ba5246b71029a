"""Output folders in; frames, figures and reports out. Several folders are read as one study."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from kovec.analysis import frames
from kovec.analysis.comparison import Comparison, compare_stored
from kovec.analysis.effects import effect_frame
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import check_heat_map
from kovec.analysis.scores import item_frame, score_frame, section_frame
from kovec.analysis.selectors import Selector
from kovec.analysis.summary import Summary
from kovec.errors import KovecError
from kovec.reporting.figures.catalogue import report_figures
from kovec.reporting.figures.heat_map import heat_map_figure
from kovec.reporting.figures.style import house_style
from kovec.reporting.summary_table import SummaryTable
from kovec.reporting.wording import Wording
from kovec.reporting.write import report_folder, write_report
from kovec.store.results import Results, load_results

Folders = str | Path | Sequence[str | Path]


def scores(folders: Folders) -> pd.DataFrame:
    """A row for each run, set and metric, as in scores.csv."""
    return score_frame(_load(folders))


def sections(folders: Folders) -> pd.DataFrame:
    """A row for each run, set and section."""
    return section_frame(_load(folders))


def items(folders: Folders) -> pd.DataFrame:
    """A row for each run, set and item."""
    return item_frame(_load(folders))


def summary(folders: Folders) -> pd.DataFrame:
    """A row for each setting, floor and reference, and a column for each set: tables/summary."""
    return SummaryTable(Summary(_load(folders)), Wording("en")).frame()


def ranking(folders: Folders) -> pd.DataFrame:
    """A row for each set and setting, best first, with its standing and the front against time."""
    return frames.ranking_frame(Summary(_load(folders)))


def overall(folders: Folders) -> pd.DataFrame:
    """A row for each setting, best first: its mean rank over the sets, with an interval."""
    return frames.overall_frame(Summary(_load(folders)))


def recommendations(folders: Folders) -> pd.DataFrame:
    """The cheapest setting that is equivalent to the best: on every set, and on each."""
    return frames.recommendation_frame(Summary(_load(folders)))


def effects(folders: Folders, each_pair: bool = False) -> pd.DataFrame:
    """The effect of each setting, over the pairs of cells that differ in nothing else."""
    return effect_frame(Evidence(_load(folders)), each_pair)


def claims(folders: Folders) -> pd.DataFrame:
    """The study's claims with their verdicts: a row for each comparison that a claim makes."""
    return frames.claim_frame(Summary(_load(folders)))


def shared_scores(folders: Folders) -> pd.DataFrame:
    """Scores on the items and candidates that all the min_counts of a corpus share."""
    return frames.shared_frame(Evidence(_load(folders)))


def predictions(folders: Folders) -> pd.DataFrame:
    """How well each set of words foretells each task: a rank correlation across the settings."""
    return frames.prediction_frame(Summary(_load(folders)))


def figures(folders: Folders, lang: str = "en") -> dict[str, Figure]:
    """The report's figures, by the names of their files."""
    return {one.name: one.draw() for one in report_figures(Summary(_load(folders)), Wording(lang))}


def heat_map(folders: Folders, across: str, down: str, lang: str = "en") -> Figure:
    """The scores by any two settings, with a panel for each set."""
    study = Summary(_load(folders))
    if not study.best_first:
        raise KovecError("a heat map needs settings that have scores, and this study has none")
    check_heat_map("heat_map", across, down, [variant.settings for variant in study.best_first])
    with house_style():
        return heat_map_figure(study, across, down, Wording(lang))


def report(folders: Folders, out: str | Path | None = None, lang: str = "en") -> Path:
    """Redraw scores.csv, the tables, the figures and the page. Returns the page's path."""
    results = _load(folders)
    target = report_folder(_paths(folders), None if out is None else Path(out))
    write_report(results, target, lang)
    return target / "report.html"


def compare(
    folders: Folders, first: Selector, second: Selector, evalsets: Sequence[str] = ()
) -> Comparison:
    """Two runs by name, or two settings such as "model=cbow,window=5", from stored results."""
    return compare_stored(_load(folders), first, second, _names(evalsets))


def _load(folders: Folders) -> Results:
    if not (paths := _paths(folders)):
        raise KovecError("name at least one output folder")
    return load_results(paths)


def _paths(folders: Folders) -> list[Path]:
    return [Path(name) for name in _names(folders)]


def _names(given: Folders) -> list[str]:
    return [str(one) for one in ([given] if isinstance(given, str | Path) else given)]
