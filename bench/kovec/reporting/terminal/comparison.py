"""A comparison of two sides, with the items that flipped."""

import textwrap

import pandas as pd
from rich.console import Console
from rich.table import Table

from kovec.analysis.comparison import Comparison
from kovec.reporting.terminal.lines import plain_table, print_line, say
from kovec.reporting.wording import figure, p_value

_LONGEST_ITEM = 60


def print_comparison(comparison: Comparison, console: Console, flips: int = 10) -> None:
    """`flips` is how many flipped items are listed for each set and side."""
    print_line(console, f"first:  {comparison.first}")
    print_line(console, f"second: {comparison.second}")
    for evalset, rows in comparison.differences.groupby("evalset", sort=False):
        console.print()
        print_line(console, str(evalset), "bold")
        console.print(_difference_table(rows))
        counts = rows.dropna(subset="items")
        if len(counts):
            items = ", ".join(f"{row.items:,} ({row.metric})" for row in counts.itertuples())
            print_line(
                console, say("comparison_items", items=items, margin=rows["margin"].iloc[0]), "dim"
            )
        if (pairs := rows["pairs"].iloc[0]) > 1:
            print_line(console, f"A mean over {pairs} pairs of otherwise equal cells.", "dim")
        for note in filter(None, rows["note"].unique()):
            print_line(console, f"Note: {note}", "yellow")
        _print_flips(comparison.flipped[comparison.flipped["evalset"] == evalset], console, flips)
    console.print()
    print_line(console, say("comparison_key"), "dim")
    if (comparison.differences["seeds"] == 1).any():
        print_line(console, say("one_seed_warning"), "dim")


def _difference_table(rows: pd.DataFrame) -> Table:
    table = plain_table(["metric"], ["first", "second", "diff", "95% interval", "p"])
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
        print_line(console, f"Items that flipped to the {side}: {len(rows):,}")
        # One word pair flips many questions at once, so every section has its turn.
        turn = rows.groupby("section").cumcount().sort_values(kind="stable").index
        for row in rows.loc[turn[:limit]].itertuples():
            section = f"({row.section})" if row.section else ""
            words = textwrap.shorten(str(row.words), _LONGEST_ITEM, placeholder=" …")
            print_line(console, " ".join(filter(None, [f"  #{row.item}", words, section])), "dim")
