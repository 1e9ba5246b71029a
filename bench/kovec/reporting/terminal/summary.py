"""What ends a run: the summary table, the answer, and the commands to try next."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rich import box
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from kovec.analysis.selectors import has_levels, wanted_settings
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant, describe
from kovec.cache import CacheEntry
from kovec.errors import KovecError
from kovec.reporting import sentences
from kovec.reporting.escaping import one_line
from kovec.reporting.summary_table import AT_A_GLANCE, SummaryTable
from kovec.reporting.table_formats import Shown, TableCell
from kovec.reporting.terminal.lines import ID_LENGTH, print_line, say
from kovec.store.results import Results

SHOWN_UNFINISHED = 10
# A setting's name wraps, but is left at least this many columns.
_NARROWEST_NAME = 24
VERDICT_STYLES = {"supported": "green", "contradicted": "red", "undecided": "yellow"}


def print_summary(study: Results | Summary, console: Console, folders: Sequence[Path] = ()) -> None:
    """What ends a run: the summary table, the answer, and what to try next on these folders."""
    summary = study if isinstance(study, Summary) else Summary(study)
    results = summary.results
    for key, corpus in results.corpora.items():
        name = f"Corpus ({summary.corpus_labels[key]})" if len(results.corpora) > 1 else "Corpus"
        print_line(console, f"{name}: {sentences.corpus_sentence(corpus, say)}")
    _print_claims(summary, console)
    _print_summary_table(SummaryTable(summary, say, AT_A_GLANCE), console)
    _print_unfinished(summary, console)
    if results.notes:
        console.print()
    for line in (line for note in results.notes for line in note.splitlines()):
        print_line(console, line)
    console.print()
    print_line(console, " ".join(sentences.answer_sentences(summary, say)), "bold")
    for purpose, arguments in _next_commands(summary, folders) if folders else []:
        print_line(console, f"{purpose}:")
        console.print(Text(one_line(f"  kovec {shlex.join(arguments)}")), soft_wrap=True)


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
        print_line(console, line, "dim")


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


def _print_claims(summary: Summary, console: Console) -> None:
    if summary.judgements:
        console.print()
        print_line(console, "Claims", "bold")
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
        print_line(console, say("holes", count=len(runs), total=summary.run_count), "bold red")
    for one in runs[:SHOWN_UNFINISHED]:
        seed = describe(one.run.cell.settings, ["seed"])
        label = ", ".join(filter(None, [one.variant.label, seed]))
        print_line(console, ": ".join(filter(None, [one.state, label, one.detail])))
    if len(runs) > SHOWN_UNFINISHED:
        print_line(
            console, f"... and {len(runs) - SHOWN_UNFINISHED} more in tables/holes.csv", "dim"
        )
