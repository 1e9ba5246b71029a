"""A study's summary, and a comparison, in the terminal."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from rich import box
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from kovec.analysis.comparison import Comparison
from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant, describe, has_levels, wanted_settings
from kovec.cache import CacheEntry
from kovec.errors import KovecError
from kovec.reporting import sentences
from kovec.reporting.escaping import one_line
from kovec.reporting.summary_table import AT_A_GLANCE, SummaryTable
from kovec.reporting.table_formats import Shown, TableCell
from kovec.reporting.wording import Wording, figure, mean_rank, p_value
from kovec.store.results import Results

SHOWN_PLACES = 12
SHOWN_OVERALL = 5
SHOWN_UNFINISHED = 10
# Any command takes the start of a run's id.
ID_LENGTH = 8
# A setting's name wraps, but is left at least this many columns.
_NARROWEST_NAME = 24
_LONGEST_ITEM = 60
# Each standing's mark, and what the key says of it.
MARKS = {
    "best": ("*", "best"),
    "tied": ("=", "could be the best (95%)"),
    "tied baseline": ("+", "a floor that may be as good as the best"),
    "undecided": ("?", "set too small to tell"),
    "ahead": ("!", "beats the best"),
    "low coverage": ("~", "listed last, since it lacks many of the words"),
    "not compared": ("-", "not compared"),
}
VERDICT_STYLES = {"supported": "green", "contradicted": "red", "undecided": "yellow"}

say = Wording("en")


def print_summary(study: Results | Summary, console: Console, folders: Sequence[Path] = ()) -> None:
    """What ends a run: the summary table, the answer, and what to try next on these folders."""
    summary = study if isinstance(study, Summary) else Summary(study)
    results = summary.results
    for key, corpus in results.corpora.items():
        name = f"Corpus ({summary.corpus_labels[key]})" if len(results.corpora) > 1 else "Corpus"
        _line(console, f"{name}: {sentences.corpus_sentence(corpus, say)}")
    _print_claims(summary, console)
    _print_summary_table(SummaryTable(summary, say, AT_A_GLANCE), console)
    _print_unfinished(summary, console)
    if results.notes:
        console.print()
    for line in (line for note in results.notes for line in note.splitlines()):
        _line(console, line)
    console.print()
    _line(console, " ".join(sentences.answer_sentences(summary, say)), "bold")
    for purpose, arguments in _next_commands(summary, folders) if folders else []:
        _line(console, f"{purpose}:")
        console.print(Text(one_line(f"  kovec {shlex.join(arguments)}")), soft_wrap=True)


def print_rankings(summary: Summary, console: Console) -> None:
    """Each set's ranking, and all that the sets say together."""
    for ranking in summary.rankings:
        _print_ranking(summary, ranking, console)
    if summary.overall:
        _print_overall(summary, console)
    places = [place for ranking in summary.rankings for place in _shown_places(ranking)]
    shown = {place.mark for place in places}
    shown |= {place.standing for place in summary.overall[:SHOWN_OVERALL]}
    if keys := [" ".join(key) for standing, key in MARKS.items() if standing in shown]:
        _line(console, "   ".join(keys), "dim")
    for note in sentences.row_notes([place.variant for place in places], say):
        _line(console, note, "dim")
    for sentence in sentences.recommendation_sentences(summary, None, say):
        _line(console, sentence)
    _print_predictions(summary, console)
    console.print()


def print_comparison(comparison: Comparison, console: Console, flips: int = 10) -> None:
    """`flips` is how many flipped items are listed for each set and side."""
    _line(console, f"first:  {comparison.first}")
    _line(console, f"second: {comparison.second}")
    for evalset, rows in comparison.differences.groupby("evalset", sort=False):
        console.print()
        _line(console, str(evalset), "bold")
        console.print(_difference_table(rows))
        counts = rows.dropna(subset="items")
        if len(counts):
            items = ", ".join(f"{row.items:,} ({row.metric})" for row in counts.itertuples())
            _line(
                console, say("comparison_items", items=items, margin=rows["margin"].iloc[0]), "dim"
            )
        if (pairs := rows["pairs"].iloc[0]) > 1:
            _line(console, f"A mean over {pairs} pairs of otherwise equal cells.", "dim")
        for note in filter(None, rows["note"].unique()):
            _line(console, f"Note: {note}", "yellow")
        _print_flips(comparison.flipped[comparison.flipped["evalset"] == evalset], console, flips)
    console.print()
    _line(console, say("comparison_key"), "dim")
    if (comparison.differences["seeds"] == 1).any():
        _line(console, say("one_seed_warning"), "dim")


def _print_summary_table(table: SummaryTable, console: Console) -> None:
    """Columns that do not fit go on in a second table, so that no figure is ever cut."""
    shown, variants = table.shown(), [*table.settings, *table.floors]
    ids = [TableCell("" if one.is_baseline else one.run[:ID_LENGTH]) for one in variants]
    ids += [TableCell("")] * (len(shown.rows) - len(ids))
    if not shown.rows:
        return
    names, *cells = [*zip(*shown.rows, strict=True), ids]
    room = console.width - min(_NARROWEST_NAME, max(cell_len(name.text) for name in names))
    for with_spread in (True, False):
        columns = [
            (heading, [_summary_cell(cell, with_spread) for cell in column])
            for heading, column in zip([*shown.headings[1:], "Run"], cells, strict=True)
        ]
        if sum(_width(*column) for column in columns) <= room:
            break
    parts: list[list[tuple[str, list[Text]]]] = [[]]
    for column in columns:
        if parts[-1] and sum(_width(*one) for one in [*parts[-1], column]) > room:
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        console.print()
        console.print(_summary_part(shown, part))
    keys = [say("key_seeds" if table.by_seeds else "key_brackets")] * with_spread
    keys += [say("key_star")] * any(cell.bold for row in shown.rows for cell in row)
    keys += [say("key_floors")] * bool(table.floors)
    keys += [say("more_rows", count=table.hidden)] * (bool(table.hidden) and not table.chosen)
    for line in filter(None, [" ".join(keys), *shown.footnotes]):
        _line(console, line, "dim")


def _summary_cell(cell: TableCell, with_spread: bool) -> Text:
    text = f"({cell.mark}) " * bool(cell.mark) + "*" * cell.bold + cell.text
    return Text(text + f" {cell.detail}" * bool(with_spread and cell.detail), "bold" * cell.bold)


def _width(heading: str, cells: list[Text]) -> int:
    return 2 + max(*(cell.cell_len for cell in cells), *map(cell_len, _heading_lines(heading)))


def _heading_lines(heading: str) -> list[str]:
    return [part for line in heading.split("\n") for part in chop_cells(one_line(line), 24)]


def _summary_part(shown: Shown, columns: list[tuple[str, list[Text]]]) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    table.add_column(shown.headings[0], overflow="fold")
    for heading, _ in columns:
        table.add_column(Text("\n".join(_heading_lines(heading))), justify="right", no_wrap=True)
    for number, row in enumerate(shown.rows):
        if number == shown.rule_at:
            table.add_section()
        table.add_row(Text(one_line(row[0].text)), *(cells[number] for _, cells in columns))
    return table


def _next_commands(summary: Summary, folders: Sequence[Path]) -> Iterator[tuple[str, list[str]]]:
    if not summary.best_first:
        return
    best, *others = summary.best_first
    if others:
        sides = [_selector(variant, summary) for variant in (best, others[0])]
        places = [part for folder in folders for part in ("--in", str(folder))]
        yield "To see how it differs from the runner-up", ["compare", *sides, *places]
    corpus, cell = summary.results.corpora.get(best.corpus), best.runs[0].cell
    # A particle or a verb would be a dull first look.
    words = [word for word, _ in (corpus.commonest if corpus else []) if word.isalpha()]
    words.sort(key=lambda word: len(word) < 2 or word.endswith("다"))
    kept = CacheEntry("vectors", cell.vectors_key).exists()
    if words and best.vocabulary and kept and len(folders) == 1 and folders[0].is_dir():
        yield "To see the words that it puts near a word", ["neighbors", str(folders[0]), words[0]]


def _selector(variant: Variant, summary: Summary) -> str:
    """Its settings, where it has several seeds and they can be typed. Otherwise its run."""
    with suppress(KovecError):
        wanted = wanted_settings(variant.label)
        found = [v for v in summary.evidence.variants if has_levels(v.settings, wanted)]
        if len(variant.records) > 1 and found == [variant]:
            return variant.label
    return variant.run[:ID_LENGTH]


def _print_ranking(summary: Summary, ranking: Ranking, console: Console) -> None:
    items = summary.results.sets[ranking.evalset].items
    _line(console, f"{ranking.title}: {ranking.metric}, {items:,} items", "bold")
    if _shown_places(ranking):
        console.print(_ranking_table(ranking))
    if (hidden := len(ranking.places) - SHOWN_PLACES) > 0:
        _line(console, f"... and {hidden} more in tables/ranking.csv", "dim")
    _line(console, sentences.ties_sentence(ranking, say))
    for sentence in (
        *sentences.power_sentences(ranking, say),
        *sentences.baseline_sentences(summary, ranking, say),
        *sentences.recommendation_sentences(summary, ranking, say),
    ):
        _line(console, sentence)
    for sentence in sentences.note_sentences(summary, ranking, say):
        _line(console, f"Note: {sentence}", "yellow")
    console.print()


def _shown_places(ranking: Ranking) -> list[RankedVariant]:
    return [*ranking.places[:SHOWN_PLACES], *ranking.baselines]


def _print_overall(summary: Summary, console: Console) -> None:
    places = summary.overall[:SHOWN_OVERALL]
    _line(console, f"Overall: mean rank on {len(places[0].ranks)} sets", "bold")
    table = _table(["", "setting"], ["dim.", "mean rank", "95% interval", "run"])
    for place in places:
        figures = [mean_rank(place.mean_rank), say.rank_interval(place.low, place.high)]
        _add_row(table, place.standing, place.variant, figures)
    console.print(table)
    if (hidden := len(summary.overall) - len(places)) > 0:
        _line(console, f"... and {hidden} more in tables/overall.csv", "dim")
    _line(console, sentences.overall_sentence(summary, say))
    console.print()


def _add_row(table: Table, standing: str, variant: Variant, figures: list[str]) -> None:
    mark, _ = MARKS.get(standing, ("", ""))
    size = str(variant.facts["dimensions"] or "")
    cells = [mark, say.row(variant), size, *figures, variant.run[:ID_LENGTH]]
    table.add_row(*(Text(one_line(cell)) for cell in cells), style="bold" * (standing == "best"))


def _ranking_table(ranking: Ranking) -> Table:
    places = _shown_places(ranking)
    several_seeds = any(place.score.seed_sd is not None for place in places)
    # A set of texts may know how many of their tokens are covered, which tells more.
    tokens = [p.variant.outcomes(ranking.evalset)[0].figures.get("token_coverage") for p in places]
    coverage = "covered" if None in tokens else "tokens"
    figures = ["dim.", "score", "95% interval", *["seed sd"] * several_seeds, coverage, "run"]
    table = _table(["", "setting"], figures)
    for place, known in zip(places, tokens, strict=True):
        score = place.score
        cells = [figure(score.value), say.interval(score.low, score.high)]
        cells += ["" if score.seed_sd is None else figure(score.seed_sd)] * several_seeds
        cells += [f"{known:.1%}" if coverage == "tokens" else f"{score.covered:,}"]
        if ranking.baselines and place is ranking.baselines[0]:
            table.add_section()
        _add_row(table, place.mark if ranking.places else "", place.variant, cells)
    return table


def _print_predictions(summary: Summary, console: Console) -> None:
    found = [(one, one.figures) for one in summary.predictions if one.figures]
    if found:
        console.print()
        _line(console, say("prediction_title"), "bold")
    for one, (value, low, high) in found:
        sets = f"{one.words.title} and {one.task.title}, {len(one.places)} settings"
        _line(console, f"{sets}: {figure(value)} ({say.interval(low, high)})")


def _print_claims(summary: Summary, console: Console) -> None:
    if summary.judgements:
        console.print()
        _line(console, "Claims", "bold")
    for judgement in summary.judgements:
        verdict = Text(f"{judgement.verdict:<13}", VERDICT_STYLES[judgement.verdict])
        mark = f" [{say('one_seed')}]" * judgement.one_seed
        console.print(Text.assemble(verdict, one_line(judgement.claim.text), mark))
        details = [sentences.finding_sentence(judgement, one, say) for one in judgement.findings]
        for detail in filter(None, [*details, judgement.note]):
            console.print(Padding.indent(Text(one_line(detail), "dim"), 13))


def _print_unfinished(summary: Summary, console: Console) -> None:
    runs = sorted(summary.unfinished, key=lambda one: one.state != "failed")
    if runs:
        console.print()
        _line(console, say("holes", count=len(runs), total=summary.run_count), "bold red")
    for one in runs[:SHOWN_UNFINISHED]:
        seed = describe(one.run.cell.settings, ["seed"])
        label = ", ".join(filter(None, [one.variant.label, seed]))
        _line(console, ": ".join(filter(None, [one.state, label, one.detail])))
    if len(runs) > SHOWN_UNFINISHED:
        _line(console, f"... and {len(runs) - SHOWN_UNFINISHED} more in tables/holes.csv", "dim")


def _difference_table(rows: pd.DataFrame) -> Table:
    table = _table(["metric"], ["first", "second", "diff", "95% interval", "p"])
    table.add_column("first is", overflow="fold")
    for row in rows.itertuples():
        cells = [""] * 5
        if pd.notna(row.difference):
            cells = [figure(row.first), figure(row.second), figure(row.difference, signed=True)]
            cells += [say.interval(row.low, row.high, signed=True), p_value(row.p_adjusted)]
        table.add_row(row.metric, *cells, row.verdict)
    return table


def _print_flips(flipped: pd.DataFrame, console: Console, limit: int) -> None:
    for side in ("first", "second"):
        rows = flipped[flipped["favours"] == side]
        _line(console, f"Items that flipped to the {side}: {len(rows):,}")
        # One word pair flips many questions at once, so every section has its turn.
        turn = rows.groupby("section").cumcount().sort_values(kind="stable").index
        for row in rows.loc[turn[:limit]].itertuples():
            section = f"({row.section})" if row.section else ""
            words = textwrap.shorten(str(row.words), _LONGEST_ITEM, placeholder=" …")
            _line(console, " ".join(filter(None, [f"  #{row.item}", words, section])), "dim")


def _table(labels: list[str], figures: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for label in labels:
        table.add_column(Text(one_line(label)), overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _line(console: Console, text: str, style: str = "") -> None:
    console.print(Text(one_line(text), style))
