"""A table as CSV, with every digit, and as Markdown and LaTeX, rounded for reading."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bench.analysis.variants import is_number
from bench.report import wording
from bench.report.escaping import for_latex, for_markdown, for_spreadsheet
from bench.report.wording import Wording

# Columns that hold kovec's own words, which are translated. Any other text is the user's.
TERM_COLUMNS = {"metric", "setting", "standing", "state", "verdict"}
SIGNED_COLUMNS = {"difference", "gap"}
NUMBER_STYLES: dict[str, Callable[[Any], str]] = {
    "train_seconds": wording.seconds,
    "best_seconds": wording.seconds,
    "time_ratio": wording.ratio,
    "p_adjusted": wording.p_value,
    "share": "{:.1%}".format,
    "rating": "{:.2f}".format,
}
# Longer text wraps in LaTeX, and a longer table runs over pages.
LONGEST_UNWRAPPED = 28
LONGEST_ON_ONE_PAGE = 40


@dataclass(frozen=True)
class Cell:
    text: str
    # What the cell sorts by, if it is a number.
    number: float | None = None
    # A ranking's standing, for the page to mark.
    standing: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Shown:
    """A table as people read it."""

    title: str
    headings: list[str]
    rows: list[list[Cell]]

    @property
    def numeric(self) -> list[bool]:
        return [
            any(c.number is not None for c in column) for column in zip(*self.rows, strict=True)
        ]


def show(title: str, frame: pd.DataFrame, settings: list[str], say: Wording) -> Shown:
    """`low` and `high` become one column, empty columns go, and `settings` are never rounded."""
    records = frame.to_dict("records")
    names = [
        name
        for name in frame.columns
        if name != "high" and any(not _blank(record[name]) for record in records)
    ]
    signed = bool(SIGNED_COLUMNS & set(names))

    def cell(record: dict[str, Any], name: str) -> Cell:
        value = record[name]
        if _blank(value):
            return Cell("")
        if name == "low":
            return Cell(say.interval(value, record["high"], signed), value)
        if isinstance(value, bool):
            return Cell(say("yes" if value else "no"))
        if not is_number(value):
            return Cell(say.term(value) if name in TERM_COLUMNS else str(value))
        if name in settings or name in ("seed", "item"):
            return Cell(str(value), value)
        if name in NUMBER_STYLES:
            return Cell(NUMBER_STYLES[name](value), value)
        whole = isinstance(value, int)
        return Cell(f"{value:,}" if whole else wording.figure(value, name in SIGNED_COLUMNS), value)

    rows = [[cell(record, name) for name in names] for record in records]
    return Shown(title, [say.term(name) for name in names], rows)


def to_csv(frame: pd.DataFrame) -> str:
    safe = frame.copy()
    for name in frame.columns:
        if not pd.api.types.is_numeric_dtype(frame[name]):
            safe[name] = pd.Series(map(for_spreadsheet, frame[name]), frame.index, dtype=object)
    return safe.to_csv(index=False, lineterminator="\n")


def to_markdown(table: Shown) -> str:
    lines = [
        [for_markdown(heading) for heading in table.headings],
        ["---:" if numeric else "---" for numeric in table.numeric],
        *([for_markdown(cell.text) for cell in row] for row in table.rows),
    ]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"Table: {for_markdown(table.title)}\n\n{body}"


def to_latex(table: Shown) -> str:
    columns = list(zip(*table.rows, strict=True))
    wrapped = [max(len(cell.text) for cell in column) > LONGEST_UNWRAPPED for column in columns]
    width = min(0.4, 0.55 / max(1, sum(wrapped)))
    layout = "".join(
        f"p{{{width:.2f}\\linewidth}}" if wraps else "r" if numeric else "l"
        for wraps, numeric in zip(wrapped, table.numeric, strict=True)
    )
    long = len(table.rows) > LONGEST_ON_ONE_PAGE
    environment = "longtable" if long else "tabular"
    lines = [
        f"% {for_latex(table.title)}",
        f"% Needs booktabs{', longtable' * long}, and kotex or fontspec for any Hangul.",
        f"\\begin{{{environment}}}{{{layout}}}",
        r"\toprule",
        " & ".join(map(for_latex, table.headings)) + r" \\",
        r"\midrule" + r" \endhead" * long,
        *(" & ".join(for_latex(cell.text) for cell in row) + r" \\" for row in table.rows),
        r"\bottomrule",
        f"\\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _blank(value: object) -> bool:
    return bool(pd.isna(value)) or value == ""
