"""A study's summary in the terminal."""

from rich.console import Console
from rich.text import Text

from bench.analysis.frames import score_frame
from bench.store.results import Results


def print_summary(results: Results, console: Console) -> None:
    scores = score_frame(results)[["run", "evalset", "metric", "value"]]
    console.print(Text(scores.to_string(index=False)))
