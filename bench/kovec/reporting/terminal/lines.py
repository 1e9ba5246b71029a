"""What everything that is printed in the terminal is made of."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kovec.reporting.escaping import one_line
from kovec.reporting.wording import Wording

# Any command takes the start of a run's id.
ID_LENGTH = 8

say = Wording("en")


def plain_table(labels: list[str], figures: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for label in labels:
        table.add_column(Text(one_line(label)), overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_line(console: Console, text: str, style: str = "") -> None:
    console.print(Text(one_line(text), style))
