"""A table as CSV, with every digit, and as Markdown and LaTeX, rounded for reading."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from kovec.analysis.variants import is_number
from kovec.reporting import wording
from kovec.reporting.escaping import for_latex, for_markdown, for_spreadsheet, one_line
from kovec.reporting.wording import Wording

# Columns that hold kovec's own words, which are translated. Any other text is the user's.
TERM_COLUMNS = {"metric", "setting", "standing", "state", "verdict"}
SIGNED_COLUMNS = {"difference", "gap"}
NUMBER_STYLES: dict[str, Callable[[Any], str]] = {
    "train_seconds": wording.seconds,
    "best_seconds": wording.seconds,
    "texts_per_second": lambda speed: f"{speed:,.0f}" if speed >= 10 else f"{speed:.1f}",
    "model_bytes": wording.megabytes,
    "time_ratio": wording.ratio,
    "p_adjusted": wording.p_value,
    "share": "{:.1%}".format,
    "token_coverage": "{:.1%}".format,
    "mean_rank": wording.mean_rank,
    "candidate_coverage": "{:.1%}".format,
    "antonym_rate": "{:.1%}".format,
    "rating": "{:.2f}".format,
}
# Longer text wraps in LaTeX, and a longer table runs over pages.
LONGEST_UNWRAPPED = 28
LONGEST_ON_ONE_PAGE = 40
# A table with a caption floats, and is continued in another after this many lines.
_LINES_IN_A_FLOAT = 36


@dataclass(frozen=True)
class TableCell:
    text: str
    # What the cell sorts by, if it is a number.
    number: float | None = None
    # A ranking's standing, for the page to mark.
    standing: str = ""
    detail: str = ""
    # The numbers of its footnotes.
    mark: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Shown:
    """A table as people read it."""

    title: str
    headings: list[str]
    rows: list[list[TableCell]]
    footnotes: list[str] = field(default_factory=list)
    # With it, the table is ready for a paper: it states its method.
    caption: str = ""
    # The row above which a rule is drawn.
    rule_at: int | None = None

    @property
    def numeric(self) -> list[bool]:
        return [
            any(c.number is not None for c in column) for column in zip(*self.rows, strict=True)
        ]


def show(title: str, frame: pd.DataFrame, settings: list[str], say: Wording) -> Shown:
    """`low` and `high` become one column, notes become footnotes, and empty columns go."""
    records = frame.to_dict("records")
    names = [
        name
        for name in frame.columns
        if name != "high" and any(not _blank(record[name]) for record in records)
    ]
    signed = bool(SIGNED_COLUMNS & set(names))

    notes = list(dict.fromkeys(one["note"] for one in records if not _blank(one.get("note"))))

    def cell(record: dict[str, Any], name: str) -> TableCell:
        value = record[name]
        if _blank(value):
            return TableCell("")
        if name == "low" and "mean_rank" in record:
            return TableCell(say.rank_interval(value, record["high"]), value)
        if name == "low":
            return TableCell(say.interval(value, record["high"], signed), value)
        if name == "note":
            return TableCell(f"({notes.index(value) + 1})")
        if name in settings:
            return TableCell(wording.level(value), value if is_number(value) else None)
        if isinstance(value, bool):
            return TableCell(say("yes" if value else "no"))
        if not is_number(value):
            return TableCell(say.term(value) if name in TERM_COLUMNS else str(value))
        if name in ("seed", "item"):
            return TableCell(str(value), value)
        return number_cell(name, value)

    rows = [[cell(record, name) for name in names] for record in records]
    footnotes = [f"({number}) {note}" for number, note in enumerate(notes, 1)]
    return Shown(title, [say.term(name) for name in names], rows, footnotes)


def number_cell(column: str, value: float | None) -> TableCell:
    if value is None:
        return TableCell("")
    if column in NUMBER_STYLES:
        return TableCell(NUMBER_STYLES[column](value), value)
    if isinstance(value, int) or abs(value) >= 100:
        return TableCell(f"{value:,.0f}", value)
    return TableCell(wording.figure(value, column in SIGNED_COLUMNS), value)


def to_csv(frame: pd.DataFrame) -> str:
    safe = frame.copy()
    for name in frame.columns:
        if not pd.api.types.is_numeric_dtype(frame[name]):
            safe[name] = pd.Series(map(for_spreadsheet, frame[name]), frame.index, dtype=object)
    return safe.rename(columns=for_spreadsheet).to_csv(index=False, lineterminator="\n")


def to_markdown(table: Shown) -> str:
    lines = [
        [for_markdown(heading) for heading in table.headings],
        ["---:" if numeric else "---" for numeric in table.numeric],
        *(list(map(_in_markdown, row)) for row in table.rows),
    ]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    footnotes = "".join(f"\n{for_markdown(footnote)}\n" for footnote in table.footnotes)
    title = for_markdown(f"{table.title} {table.caption}".strip())
    return f"Table: {title}\n\n{body}{footnotes}"


def _in_markdown(cell: TableCell) -> str:
    text = ("**%s**" if cell.bold else "%s") % for_markdown(cell.text)
    return " ".join(filter(None, [text, for_markdown(cell.detail), cell.mark and f"({cell.mark})"]))


def to_latex(table: Shown) -> str:
    if table.caption:
        return _as_floats(table)
    columns = list(zip(*table.rows, strict=True))
    wrapped = [max(len(cell.text) for cell in column) > LONGEST_UNWRAPPED for column in columns]
    width = 0.36 if len(columns) <= 4 else 0.22
    box = f"\\parbox[t]{{{width}\\linewidth}}{{\\raggedright %s\\strut}}"
    rows = [
        [
            (box if wraps else "%s") % for_latex(cell.text)
            for cell, wraps in zip(row, wrapped, strict=True)
        ]
        for row in table.rows
    ]
    long = len(rows) > LONGEST_ON_ONE_PAGE
    environment = "longtable" if long else "tabular"
    layout = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        f"% {for_latex(table.title)}",
        f"% Needs booktabs{', longtable' * long}, and kotex or fontspec for any Hangul.",
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        f"\\begin{{{environment}}}{{{layout}}}",
        r"\toprule",
        " & ".join(map(for_latex, table.headings)) + r" \\",
        r"\midrule" + r" \endhead" * long,
        *(" & ".join(row) + r" \\" + r" \addlinespace[2pt]" * any(wrapped) for row in rows),
        r"\bottomrule",
        f"\\end{{{environment}}}",
        *(rf"\par\smallskip\noindent {for_latex(footnote)}" for footnote in table.footnotes),
        r"\par}",
    ]
    return "\n".join(lines) + "\n"


def _as_floats(table: Shown) -> str:
    """It is as wide as its figures need, and shrinks to the page's width if that is less."""
    stacked = any(cell.detail.startswith("[") for row in table.rows for cell in row)
    parts: list[list[str]] = [[]]
    lines_used = 0
    for number, row in enumerate(table.rows):
        name = wording.wrap_name(one_line(row[0].text), 34)
        if (lines_used := lines_used + max(len(name), 1 + stacked)) > _LINES_IN_A_FLOAT:
            parts.append([])
            lines_used = max(len(name), 1 + stacked)
        cells = [_stack(list(map(for_latex, name)), "l"), *(_in_latex(c, stacked) for c in row[1:])]
        parts[-1] += [r"\midrule"] * (number == table.rule_at and bool(parts[-1]))
        parts[-1].append(" & ".join(cells) + r" \\" + r" \addlinespace[2pt]" * stacked)
    layout = "l" + "r" * (len(table.headings) - 1)
    headings = [
        _stack([for_latex(line) for line in heading.split("\n")], side)
        for heading, side in zip(table.headings, layout, strict=True)
    ]
    title = for_latex(table.title)
    lines = ["% Needs booktabs, graphicx to shrink it if it is wide, and kotex for any Hangul."]
    for rows in parts:
        first = rf"\caption[{{{title}}}]{{{title} {for_latex(table.caption)}}}\label{{tab:summary}}"
        notes = table.footnotes if rows is parts[-1] else []
        lines += [
            r"\begin{table*}[tp]",
            first if rows is parts[0] else rf"\addtocounter{{table}}{{-1}}\caption[]{{{title}}}",
            r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\sbox0{{\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            " & ".join(headings) + r" \\",
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
            r"\centerline{\usebox0}\smallskip\scriptsize\raggedright",
            *(rf"{for_latex(note)}\par" for note in notes),
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def _in_latex(cell: TableCell, stacked: bool) -> str:
    text = (r"\textbf{\boldmath %s}" if "−" in cell.text else r"\textbf{%s}") if cell.bold else "%s"
    # In front, so that the figures of a column still line up.
    text = rf"\textsuperscript{{({cell.mark})}}\," * bool(cell.mark) + text % for_latex(cell.text)
    if not cell.detail:
        return text
    detail = rf"{{\scriptsize {for_latex(cell.detail)}}}"
    return _stack([text, detail], "r") if stacked else f"{text} {detail}"


def _stack(lines: list[str], side: str) -> str:
    joined = r"\\".join(lines)
    return (
        rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}" if lines[1:] else joined
    )


def _blank(value: object) -> bool:
    return bool(pd.isna(value)) or value == ""
