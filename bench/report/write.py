"""Writing a report."""

from pathlib import Path

from bench.analysis.frames import score_frame
from bench.atomic import write_text
from bench.store.results import Results


def write_report(results: Results, out: Path, lang: str = "en") -> None:
    write_text(out / "scores.csv", score_frame(results).to_csv(index=False, lineterminator="\n"))
